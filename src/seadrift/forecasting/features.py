"""`Features`: every number that a model may learn from besides the track, from grids and from columns."""

import re
from collections.abc import Callable

import numpy as np

from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.fields import SCALARS, Field
from seadrift.forecasting.exposure import Exposure, Readings
from seadrift.forecasting.leaks import left_out
from seadrift.forecasting.tiles import Tiles

_FORCING = re.compile(r"(current(_[\d.]+m)?|geostrophic|wind|stokes)_[uv]|wave_height")


def is_forcing(name: str) -> bool:
    """Whether a column may be known ahead. Any other was measured by the drifter, so only its past can be."""
    return bool(_FORCING.fullmatch(name))


def map_vectors(features: Floats, names: list[str], change: Callable[[Vectors], Vectors]) -> Floats:
    """A copy of (…, names) features, in which each pair of `_u` and `_v` has been changed as one vector."""
    features = features.copy()
    for east, name in enumerate(names):
        if name.endswith("_u") and (partner := f"{name[:-1]}v") in names:
            north = names.index(partner)
            vectors = change(features[..., east] + 1j * features[..., north])
            features[..., east], features[..., north] = vectors.real, vectors.imag
    return features


class Features:
    """A grid overrules a column of the same name. Columns that could leak the future are `left_out`."""

    def __init__(self, exposure: Exposure) -> None:
        self._rows, self._grids = exposure.rows, {**exposure.grids.fields, **exposure.grids.extras}
        self._tiles: dict[tuple[str, ...], Tiles] = {}
        self._readings: dict[str, Readings] = {}
        self._axes = {name: _axes(field) for name, field in self._grids.items()}
        self.gridded_fields = {part: field for name, field in self._grids.items() for part in _parts(name)}
        self.gridded = list(self.gridded_fields)
        numeric = [name for name, values in self._rows.columns.items() if values.dtype.kind in "fiub"]
        self.left_out = left_out(numeric)
        self.names = self.gridded + [name for name in numeric if name not in (*self.gridded, *self.left_out)]

    def known_ahead(self, names: list[str]) -> Bools:
        """Which of these come from a grid or are forcing, and so may be known after the issue time."""
        return np.array([is_forcing(name) or name in self.gridded for name in names], bool)

    def at(
        self, names: list[str], track: Ints, start: Floats, step: float, lon: Floats, lat: Floats, issued: Floats
    ) -> Floats:
        """(n, m, names), for (n, m) steps of `n` tracks that `start` at these times and places. NaN where unknown.

        Forcing is that of the middle of the step. A measurement is the last by its start, or by the (n,) issue time.
        """
        found = np.full((*start.shape, len(names)), np.nan, np.float32)
        places = [each.astype(float).ravel() for each in np.broadcast_arrays(lon, lat, start + step / 2)]
        for group in self._groups(names):
            if group not in self._tiles:
                self._tiles[group] = Tiles([self._grids[name] for name in group])
            for name, values in zip(group, self._tiles[group].at(*places), strict=True):
                for part, numbers in zip(_parts(name), (values.real, values.imag), strict=False):
                    if part in names:
                        found[..., names.index(part)] = numbers.reshape(start.shape)
        for k, name in enumerate(names):
            if name in self.names and name not in self.gridded:
                if name not in self._readings:
                    self._readings[name] = Readings(self._rows, self._rows.columns[name].astype(float))
                if is_forcing(name):
                    found[..., k] = self._readings[name].between(track, start + step / 2)
                else:
                    found[..., k] = self._readings[name].latest(track, np.minimum(start, issued[:, None]))
        return found

    def _groups(self, names: list[str]) -> list[tuple[str, ...]]:
        """The grids that hold these features, those with the same axes together."""
        groups: dict[tuple[bytes, ...], list[str]] = {}
        for name, axes in self._axes.items():
            if any(part in names for part in _parts(name)):
                groups.setdefault(axes, []).append(name)
        return [tuple(group) for group in groups.values()]


def _parts(grid: str) -> list[str]:
    return [grid] if grid in SCALARS else [f"{grid}_u", f"{grid}_v"]


def _axes(field: Field) -> tuple[bytes, ...]:
    return tuple(axis.tobytes() for axis in (field.lon, field.lat, field.time) if axis is not None)
