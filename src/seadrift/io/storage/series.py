"""NetCDF files and Zarr stores, merged by time."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from seadrift.arrays import Ints
from seadrift.io import cf
from seadrift.io.grids.stored import valid
from seadrift.io.storage.containers import decoded, stored_variables
from seadrift.io.storage.kinds import Kind, Stamp
from seadrift.io.storage.lazy import Timeline, Values, Window

_RANGE = ("valid_range", "valid_min", "valid_max")


@dataclass(frozen=True)
class _Series:
    """One variable, in the files of all the kinds that hold it."""

    name: str
    kinds: list[Kind]

    @property
    def stamps(self) -> list[Stamp]:
        return [stamp for kind in self.kinds for stamp in kind.stamps[kind.clock_of[self.name]]]

    def variable(self, timeline: Timeline, dim: Hashable) -> xr.Variable:
        first, paths = self.kinds[0], [stamp.path for stamp in self.stamps]
        sizes, like = dict(first.sizes(self.name)), first.dataset.variables[self.name]

        def read(part: int, steps: Ints, window: Window) -> Values:
            return _read(paths[part], self.name, steps, dict(zip(sizes, window, strict=True)), clocks[part])

        clocks = [
            each.dataset.variables[each.clock_of[self.name]].dims
            for each in self.kinds
            for _ in each.stamps[each.clock_of[self.name]]
        ]
        # Packing and the valid range are each file's own, and are applied as it is read.
        variable = timeline.variable(dim, sizes, read, {k: v for k, v in like.attrs.items() if k not in _RANGE})
        variable.encoding = {key: like.encoding[key] for key in ("coordinates",) if key in like.encoding}
        return variable


def merge_by_time(kinds: Sequence[Kind]) -> list[tuple[Path, xr.Dataset]]:
    """A dataset for each kind, with the variables that it is the first to hold."""
    every: list[_Series] = []
    for kind in kinds:
        for name in kind.clock_of:
            earlier = (each for each in every if each.name == name and kind.continues(each.kinds[0], name))
            if series := next(earlier, None):
                series.kinds.append(kind)
            else:
                every.append(_Series(name, [kind]))
    return [(kind.path, _dataset(kind, [s for s in every if s.kinds[0] is kind])) for kind in kinds]


def _dataset(kind: Kind, own: list[_Series]) -> xr.Dataset:
    first = kind.dataset
    clocks = cf.clocks(first) if kind.stamps else []
    changing = [
        name
        for name, variable in first.variables.items()
        if name in kind.clock_of or name in clocks or not kind.time_dims.isdisjoint(variable.dims)
    ]
    fixed = first.drop_vars([name for name in changing if name not in kind.positions])
    dataset = fixed.isel(dict.fromkeys(kind.time_dims, 0), missing_dims="ignore")
    timelines: dict[tuple[tuple[Kind, str], ...], Timeline] = {}
    axes: dict[bytes, str] = {}
    for series in own:
        if (key := tuple((each, each.clock_of[series.name]) for each in series.kinds)) not in timelines:
            stamps = series.stamps
            timelines[key] = Timeline.of([each.times for each in stamps], [each.runs for each in stamps])
        timeline = timelines[key]
        dim = axes.setdefault(timeline.times.tobytes(), f"time{len(axes) or ''}")
        dataset = dataset.assign_coords({dim: timeline.coordinate(dim)})
        dataset[series.name] = series.variable(timeline, dim)
    return dataset


def _read(path: Path, name: str, steps: Ints, window: dict[Hashable, slice], clock: Sequence[Hashable]) -> Values:
    with stored_variables(path) as variables:
        stored = variables[name]
        sizes = dict(zip(stored.dims, stored.shape, strict=True))
        along = [dim for dim in clock if dim in sizes]

        def block(when: Sequence[int | slice]) -> Values:
            where = window | dict(zip(along, when, strict=True))
            part = decoded(stored, tuple(where[dim] for dim in stored.dims))
            return valid(part.values, part)

        if len(along) == 1 and np.all(np.diff(steps) == 1):
            return np.moveaxis(block([slice(steps[0], steps[-1] + 1)]), stored.dims.index(along[0]), 0)
        shape = [sizes[dim] for dim in along]
        return np.stack([block([int(index) for index in np.unravel_index(step, shape)]) for step in steps])
