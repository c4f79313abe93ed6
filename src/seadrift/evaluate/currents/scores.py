"""`ErrorSums`: one model's errors, summed as they come, so that no forecast need be kept."""

import numpy as np
import pandas as pd

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.currents.model import Outlook

SUMS = ("values", "missing", "u_mae", "v_mae", "u_mse", "v_mse", "claims", "variance", "coverage50", "coverage90")
"""Each is named for what its mean is. `claims` counts the values that came with a spread."""
_SPREAD_EDGES = np.geomspace(1e-3, 3, 45)  # m/s


class ErrorSums:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.by_issue: list[Floats] = []
        """(step, sum) each"""
        self.by_point = np.zeros((*shape, len(SUMS)))
        self.by_spread = np.zeros((3, len(_SPREAD_EDGES) + 1))
        """The count, the variance claimed and the squared error, in bins of the spread."""

    def add(self, outlook: Outlook, truth: Vectors) -> None:
        """A value with no forecast is scored as still water, so that no model gains by its silence."""
        scored = np.isfinite(truth)
        step, row, column = np.nonzero(scored)
        missing = ~np.isfinite(said := outlook.mean[scored])
        error = np.where(missing, 0, said).astype(complex) - truth[scored]
        spread = np.full(len(error), np.nan) if outlook.spread is None else outlook.spread[scored]
        claims, square = np.isfinite(spread), np.abs(error) ** 2 / 2
        variance = np.where(claims, spread, 0) ** 2
        # For a round Gaussian, the square of the error's length is exponential.
        inside = [claims & (square <= -np.log(1 - share) * variance) for share in (0.5, 0.9)]
        parts = error.real, error.imag
        terms = [np.ones(len(error)), missing, *map(np.abs, parts), *map(np.square, parts), claims, variance, *inside]
        self.by_issue.append(_summed(step, terms, len(truth)).T)
        self.by_point += _summed(row * truth.shape[2] + column, terms, truth[0].size).T.reshape(self.by_point.shape)
        bins = np.searchsorted(_SPREAD_EDGES, spread)
        self.by_spread += _summed(bins, [claims, variance, square * claims], self.by_spread.shape[1])


def scores_from(sums: Floats) -> pd.DataFrame:
    """A row of scores for each row of `SUMS`. Those with no component in their name are over both."""
    totals = pd.DataFrame(sums, columns=SUMS)
    table = totals[["values", "missing"]].astype(int)
    for name in ("mae", "mse"):
        u, v = (totals[f"{part}_{name}"] / totals["values"] for part in "uv")
        table[name], table[f"u_{name}"], table[f"v_{name}"] = (u + v) / 2, u, v
    for prefix in ("", "u_", "v_"):
        table[f"{prefix}rmse"] = np.sqrt(table[f"{prefix}mse"])
    table["spread"] = np.sqrt(totals.variance / totals.claims)
    return table.join(totals[["coverage50", "coverage90"]].div(totals.claims, axis=0))


def _summed(groups: Ints, terms: list[Floats], count: int) -> Floats:
    return np.array([np.bincount(groups, term, count) for term in terms])
