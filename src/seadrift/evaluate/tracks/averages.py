"""From the scores of cases to those of models, and to paired comparisons between models."""

import numpy as np
import pandas as pd

from seadrift.errors import unknown_name
from seadrift.evaluate.bootstrap import draws, interval

GROUPINGS = ("drogue", "type", "regime", "id")
WEIGHTS = ("case", "drifter", "rows")
MEANS = (
    "separation_km",
    "mean_distance_km",
    "angle_deg",
    "skill",
    "mae_deg",
    "normalised_mse",
    "normalised_mae",
    "energy_km",
    "coverage50",
    "coverage90",
    "radius50_km",
    "radius90_km",
)
"""The scores that are plain means over cases, and so can be compared in pairs."""

_MOMENTS = [f"{part}_{moment}" for part in "uv" for moment in ("mse", "mae", "true_mean", "true_mean_square")]


def check_averaging(by: str | None, weight: str) -> None:
    if by is not None and by not in GROUPINGS:
        raise unknown_name("grouping", by, GROUPINGS)
    if weight not in WEIGHTS:
        raise unknown_name("weight", weight, WEIGHTS)


def average(cases: pd.DataFrame, keys: list[str], weight: str) -> pd.DataFrame:
    """A row of scores for each value of the keys."""
    weights, groups = _weights(cases, keys, weight), [cases[key] for key in keys]
    values = cases[[*MEANS, *_MOMENTS, *{"lead_hours"}.difference(keys)]]
    totals = values.mul(weights, axis=0).groupby(groups, observed=True).sum(min_count=1)
    means = totals.div(weights.groupby(groups, observed=True).sum(), axis=0)
    table = cases.groupby(keys, observed=True).agg(
        cases=("case", "size"),
        drifters=("id", "nunique"),
        failed=("failed", "sum"),
        median_km=("separation_km", "median"),
        median_unclipped_skill=("unclipped_skill", "median"),
    )
    table = table.join(means.drop(columns=_MOMENTS))
    variance = {part: means[f"{part}_true_mean_square"] - means[f"{part}_true_mean"] ** 2 for part in "uv"}
    for name, parts in (("velocity", "uv"), ("u", "u"), ("v", "v")):
        mse, mae = (means[[f"{part}_{moment}" for part in parts]].mean(axis=1) for moment in ("mse", "mae"))
        spread = sum(variance[part] for part in parts) / len(parts)
        table[f"{name}_rmse"], table[f"{name}_mae"] = np.sqrt(mse), mae
        table[f"{name}_r2"] = 1 - mse / np.where(spread > 1e-12, spread, np.nan)
    return table


def compare(cases: pd.DataFrame, keys: list[str], weight: str, reference: str, score: str, seed: int) -> pd.DataFrame:
    """Each model against the reference, with 95% intervals from drawing whole drifters. `keys` start with the model."""
    if score not in MEANS:
        raise unknown_name("score to compare", score, MEANS)
    weights = _weights(cases, keys, weight)
    totals = pd.DataFrame({"score": cases[score] * weights, "weight": weights})
    totals = totals.groupby([*(cases[key] for key in keys), cases.id.rename("drifter")], observed=True).sum(min_count=1)
    rows = {}
    for key, mine in totals.groupby([totals.index.get_level_values(key) for key in keys], observed=True):
        theirs, count = totals.loc[(reference, *key[1:])], len(mine)
        drawn = draws(count, seed)
        own, other = (drawn @ each.score.to_numpy() / (drawn @ mine.weight.to_numpy()) for each in (mine, theirs))
        row = {"drifters": count, score: own[0], "reference": other[0]}
        for name, values in (("difference", own - other), ("ratio", own / np.where(other != 0, other, np.nan))):
            low, high = interval(values, count)
            row |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
        rows[key] = row
    return pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=keys))


def _weights(cases: pd.DataFrame, keys: list[str], weight: str) -> pd.Series:
    if weight == "drifter":
        return 1 / cases.groupby(list({*keys, "id"}), observed=True).case.transform("size")
    return cases.steps.astype(float) if weight == "rows" else pd.Series(1.0, cases.index)
