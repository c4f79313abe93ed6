"""How much of an area the points that `plan --choose` picks cover, beside simpler choices, in the synthetic sea.

python -m benchmarks.accuracy.planning
"""

import numpy as np

import seadrift as sd
from seadrift.cluster import Cluster
from seadrift.planning.scorer import Scorer
from seadrift.synthetic import synthetic_sea

AREA = -11.4, 38.3, -10.2, 39.3
OPTIONS = {"reach_km": 5, "members": 30}


def coverage(sea, lon, lat):
    return sd.plan(sea, AREA, sd.Release(lon, lat), choose=len(lon), **OPTIONS).coverage


def main():
    print("drifters  chosen  best alone  evenly spaced")
    sea = synthetic_sea(days=4).model
    for side in 2, 3, 4:
        plan = sd.plan(sea, AREA, choose=side**2, candidates=400, **OPTIONS)
        survey = plan._found.survey
        visits = Scorer(survey, Cluster(), lambda members: None).score(survey.trials, 0, OPTIONS["members"])["visits"]
        top = np.argsort(visits.sum(axis=1))[-(side**2) :]
        alone = coverage(sea, survey.candidates.lon[top], survey.candidates.lat[top])
        shares = (np.arange(side) + 0.5) / side
        lon, lat = np.meshgrid(*(np.interp(shares, [0, 1], AREA[k::2]) for k in (0, 1)))
        print(f"{side**2:8} {plan.coverage:7.1%} {alone:11.1%} {coverage(sea, lon.ravel(), lat.ravel()):14.1%}")


if __name__ == "__main__":
    main()
