"""The recurrent networks of Dingli, Guillaumier and Gauci (2024), which forecast each point from its own past."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.currents.networks.network import Network
from seadrift.currents.networks.windows import as_pairs, flagged
from seadrift.currents.series import GAP, Series
from seadrift.errors import SeadriftError
from seadrift.learn.contract import Arrays, Settings, prefixed, under
from seadrift.learn.schedule import Schedule, size_of
from seadrift.times import DAY

if TYPE_CHECKING:
    from torch import nn


_PAPER = Schedule(100, 0, 64, 1e-3, patience=8, cosine=False, weight_decay=0.0, averaging=False)
_MOST_SEPARATE = 100  # points, whose networks in the paper's size fill half of the largest model file
_POINTS_AT_ONCE = 1024
_COMPONENTS = range(2)


class _Pointwise(Network):
    """With `separate`, each point and component has a network of the authors' own, trained on the next step alone."""

    CELL: ClassVar[str]
    DEFAULTS: ClassVar[Settings] = {**Network.DEFAULTS, "separate": False, "epochs": 30, "rate": 5e-3}
    PRESETS: ClassVar[Mapping[str, Settings]] = {
        "paper": {
            "separate": True,
            "units": 256,
            "turning": False,
            "validation_share": 0.176,  # the 15 of its 70/15/15, without the test's
            "validation_blocks": 1,
            **asdict(_PAPER),
        }
    }
    SIDE = 1

    def _network(self, step: float) -> nn.Module:
        from seadrift.currents.networks.layers import Rolled, Stack

        units = int(self.settings["units"])
        if self.settings["separate"]:
            return Stack(self.CELL, units)
        return Rolled(self.CELL, units, self._steps("horizon_hours", step))

    def _horizon(self, window: Vectors) -> Vectors:
        points = window.reshape(-1, 1, 1, window.shape[-1])
        heard = np.isfinite(points).any(axis=(1, 2, 3))
        distinct = np.concatenate([np.full_like(points[:1], GAP), points[heard]])  # empty windows share an answer
        said = np.concatenate(
            [self._said(part) for part in np.array_split(distinct, heard.sum() // _POINTS_AT_ONCE + 1)]
        )
        return said[np.cumsum(heard) * heard].reshape(*window.shape[:2], -1)

    def _load(self) -> None:
        if not self.settings["separate"]:
            super()._load()
            return
        from seadrift.learn.weights import build

        builder = partial(self._network, self._site.step)
        self._pairs = {
            int(cell): [build(builder, weights=under(f"{cell}/{part}", self._arrays)) for part in _COMPONENTS]
            for cell in self._arrays["points"]
        }

    def _rolled(self, window: Vectors, steps: int, cells: Ints, water: Bools) -> Vectors:
        if not self.settings["separate"]:
            return super()._rolled(window, steps, cells, water)
        from seadrift.learn.weights import run

        if not len(known := np.argwhere(np.isin(cells, list(self._pairs)))):
            raise SeadriftError("The model has a network for none of these points; give the area that it learned.")
        values, before = np.concatenate([window, np.full((*cells.shape, steps), GAP)], axis=-1), window.shape[-1]
        for (row, column), k in product(known, range(steps)):
            inputs = [flagged(values[None, row, column, k : k + before])]
            east, north = (run(network, inputs)[0] for network in self._pairs[cells[row, column]])
            values[row, column, before + k] = complex(east, north)
        return values[..., before:]

    def _learn(self, series: Series, seed: int) -> tuple[Arrays, list[str]]:
        if not self.settings["separate"]:
            return super()._learn(series, seed)
        days = series.observed.sum(axis=0).ravel() * series.step / DAY
        points = np.flatnonzero(days >= self._least_days())
        if not 0 < len(points) <= _MOST_SEPARATE:
            raise SeadriftError(
                f"Separate networks need from 1 to {_MOST_SEPARATE} points with {self._least_days():.3g} days of "
                f"values, and the series has {len(points):,}; change --area, or leave out --preset paper."
            )
        arrays, epochs = {"points": points}, []
        for cell, part in product(points, _COMPONENTS):
            values = series.values.reshape(len(series), 1, -1)[..., [cell]]
            weights, losses = self._fit(values, series.step, 1, partial(_coded, part), 2 * seed + part)
            arrays |= prefixed(f"{cell}/{part}", weights)
            epochs.append(len(losses) - 1)
        size, unlearned = size_of(weights), np.count_nonzero(days) - len(points)
        return arrays, [
            f"Trained {len(epochs)} networks of {size:,} weights, for {min(epochs)} to {max(epochs)} epochs each.",
            *[f"Points with too few values to have one, and so with no forecast: {unlearned:,}."] * bool(unlearned),
        ]


def _coded(component: int, past: Vectors, ahead: Vectors) -> list[Floats]:
    return [flagged(past), as_pairs(ahead)[:, 0, 0, 0, component]]


class PointLstm(_Pointwise):
    """An LSTM that forecasts each point from its own last three days (Dingli, Guillaumier and Gauci 2024)."""

    CELL = "LSTM"


class PointGru(_Pointwise):
    """A GRU that forecasts each point from its own last three days (Dingli, Guillaumier and Gauci 2024)."""

    CELL = "GRU"
