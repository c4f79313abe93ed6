"""From sums to tables: over the points, against a reference, and between clouds."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from seadrift.analysis.clouds import separation, shape
from seadrift.arrays import Floats, Ints
from seadrift.evaluate.bootstrap import draws, interval

PAPER_SCORES = [f"{part}_{name}" for part in "uv" for name in ("mae", "mse", "rmse")]


def over_points(points: pd.DataFrame) -> pd.DataFrame:
    """Each score's mean, standard deviation and interquartile range, and its rank correlation with the coverage."""
    scores = points[PAPER_SCORES]
    low, high = scores.quantile(0.25), scores.quantile(0.75)
    table = {
        "points": len(points),
        "mean": scores.mean(),
        "std": scores.std(),
        "iqr": high - low,
        "middle_mean": scores[(scores >= low) & (scores <= high)].mean(),
        "coverage_r": points[[*PAPER_SCORES, "observed_share"]].corr("spearman").observed_share[PAPER_SCORES],
    }
    return pd.DataFrame(table).rename_axis("score").reset_index()


def against(own: Floats, other: Floats, blocks: Ints, score: Callable[[Floats], Floats], seed: int) -> dict[str, float]:
    """A score and its ratio to another's, with 95% intervals from drawing whole blocks.

    `own` and `other` have a row of sums for each issue time, the first being a count. `score` works on such rows.
    """
    totals = [pd.DataFrame(sums).groupby(blocks).sum().to_numpy() for sums in (own, other)]
    counted = totals[0][:, 0] > 0
    if not counted.any():
        return dict.fromkeys(["score", "low", "high", "ratio", "ratio_low", "ratio_high"], np.nan)
    mine, theirs = (score(draws(int(counted.sum()), seed) @ sums[counted]) for sums in totals)
    ratio = mine / np.where(theirs > 0, theirs, np.nan)
    row = {"score": mine[0], "ratio": ratio[0]}
    for prefix, values in ("", mine), ("ratio_", ratio):
        low, high = interval(values, counted.sum())
        row |= {f"{prefix}low": low, f"{prefix}high": high}
    return row


def between_clouds(a: Floats, b: Floats) -> dict[str, float]:
    """Each is on (2, particle)."""
    row = separation(a[0], a[1], b[0], b[1])._asdict()
    for name, (lon, lat) in ("a", a), ("b", b):
        row |= {f"{measure}_{name}": value for measure, value in shape(lon, lat)._asdict().items()}
    return row
