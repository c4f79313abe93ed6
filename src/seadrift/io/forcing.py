"""Reading currents, wind and waves."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, TypeAlias

from seadrift.errors import SeadriftError, unknown_name
from seadrift.fields import Field, Forcing, LazyFields
from seadrift.io.grids.cutting import cut_to_area, cut_to_dates
from seadrift.io.grids.gridded import Gridded, Reading
from seadrift.io.grids.roles import ENOUGH, PART_OF_THE_CURRENT, read_extras, read_role
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.io.output import PathLike
from seadrift.io.recipes import Recipe, anchored
from seadrift.times import TimeLike, parse_time

if TYPE_CHECKING:
    import numpy as np
    import shapely
    import xarray as xr

    from seadrift.io.shapes import ShapeSource
    from seadrift.io.storage.store import Store

FieldSource: TypeAlias = "PathLike | Sequence[PathLike] | xr.Dataset | Field"
Variables = Mapping[str, Sequence[str]]

MOST_BEHIND = 3
_OPTION_BEHIND = {"current": "behind", "wind": "wind-behind"}
VARIABLE_ROLES = (*OPTION_OF_ROLE.values(), *_OPTION_BEHIND.values())


def read_forcing(
    currents: FieldSource | None = None,
    wind: FieldSource | None = None,
    waves: FieldSource | None = None,
    *,
    behind: FieldSource | Sequence[FieldSource] = (),
    wind_behind: FieldSource | Sequence[FieldSource] = (),
    since: TimeLike | None = None,
    until: TimeLike | None = None,
    area: ShapeSource | None = None,
    depth: float | None = None,
    variables: Variables | None = None,
) -> Forcing:
    """Open grids for lazy reading. Each is a file, a folder, a pattern, a list of those, a dataset or a `Field`.

    `behind` is a coarser current for where and when `currents` has none, or a list of up to three, finest first.
    `since`, `until` and `area` (west, south, east and north, or a polygon) cut the currents, or failing those the
    first that is given; the others keep what it takes to cover that.
    `depth` is in metres down, for the currents; the default is the surface. `variables` names the east and north
    variables where they cannot be recognised, and optionally their units: `{"currents": ("a", "b", "cm/s")}`.
    Whatever else the files hold that a model may learn from is in the result's `extras`.
    """
    variables = variables or {}
    if unknown := variables.keys() - VARIABLE_ROLES:
        raise unknown_name("kind of forcing", min(unknown), VARIABLE_ROLES)
    if depth is not None and not depth >= 0:
        raise SeadriftError(f"The depth is {depth:g}; give metres below the surface, as a positive number.")
    first, last = (None if time is None else parse_time(time) for time in (since, until))
    if first is not None and last is not None and first >= last:
        raise SeadriftError(f"--since {since} is not before --until {until}; swap or correct them.")
    shape, area_file = None, ""
    if area is not None:
        from seadrift.io.shapes import file_of, read_area

        shape, area_file = read_area(area), file_of(area)
    sources, read = (currents, wind, waves, behind, wind_behind), partial(_read, first, last, shape, depth, variables)
    forcing = read(*sources)
    if area_file:
        forcing = replace(forcing, files=tuple(dict.fromkeys([area_file, *forcing.files])))
    return Recipe(partial(read, *anchored(sources))).attached_to(forcing) if forcing.files else forcing


def _read(
    first: np.datetime64 | None,
    last: np.datetime64 | None,
    shape: shapely.Geometry | None,
    depth: float | None,
    variables: Variables,
    currents: FieldSource | None,
    wind: FieldSource | None,
    waves: FieldSource | None,
    behind: FieldSource | Sequence[FieldSource],
    wind_behind: FieldSource | Sequence[FieldSource],
) -> Forcing:
    shelf = _Shelf(depth, variables, (first, last))
    readings: dict[str, Reading] = {}
    for (role, option), source in zip(OPTION_OF_ROLE.items(), (currents, wind, waves), strict=True):
        if source is not None:
            whole = role in readings and readings[role].understood == PART_OF_THE_CURRENT
            readings |= shelf.read(source, role, option, only_extras=whole)
    layers = {role: reading.field.layers for role, reading in readings.items()}
    notes = [note for reading in readings.values() for note in reading.notes]
    for role, sources in (("current", behind), ("wind", wind_behind)):
        for reading in shelf.read_behind(sources, role, role in readings):
            layers[role] += reading.field.layers
            notes += reading.notes
    if not layers and any(cut is not None for cut in (first, last, shape)):
        raise SeadriftError("--since, --until and --area cut a grid, and there is none; give --currents or --wind.")

    fields: dict[str, Any] = {}
    for role, nest in layers.items():
        leads = not fields
        nest = [cut_to_dates(each, first, last, bracket=not leads or each is not nest[0]) for each in nest]
        nest = [cut_to_area(each, shape) for each in nest] if leads and shape is not None else nest
        fields[role] = reduce(lambda coarse, fine: replace(fine, behind=coarse), reversed(nest))

    def extras() -> dict[str, Field]:
        found: dict[str, Field] = {}
        for role, source in shelf.opened.items():
            for name, reading in read_extras(source, role, variables.get(OPTION_OF_ROLE[role]))[0].items():
                if name not in found or name in ENOUGH[role]:
                    with suppress(SeadriftError):  # one that lacks those dates stops nothing
                        found[name] = cut_to_dates(reading.field, first, last, bracket=True)
        return found

    return Forcing(
        **fields,
        notes=tuple(dict.fromkeys([*notes, *shelf.notes])),
        extras=LazyFields(extras),
        files=tuple(dict.fromkeys(shelf.files)),
        depth=depth or 0.0,
    )


class _Shelf:
    """Reads sources by role. A folder that serves several roles is listed once."""

    def __init__(self, depth: float | None, variables: Variables, dates: tuple[Any, Any]) -> None:
        self.depth, self.variables, self.dates = depth, variables, dates
        self.opened: dict[str, Gridded] = {}
        self.files: list[str] = []
        self.notes: list[str] = []
        self._stores: dict[object, Store] = {}

    def read(self, source: FieldSource, role: str, option: str, only_extras: bool = False) -> dict[str, Reading]:
        if isinstance(source, Field):
            return {} if only_extras else {role: Reading(source, {}, ())}
        store = self._store(source, chosen := self.variables.get(option))
        gridded = Gridded(store.dataset, store.name, dates=self.dates)
        self.opened.setdefault(role, gridded)
        if only_extras:
            return {}
        store.check_one_grid(role, chosen)
        if not (found := read_role(gridded, role, self.depth if role == "current" else None, chosen)):
            velocity = "current" if role == "current" else "Stokes drift"
            self.notes.append(f"{gridded.name} has no {velocity}, so it moves nothing; learned models may use it.")
        return found

    def read_behind(self, sources: FieldSource | Sequence[FieldSource], role: str, has_finer: bool) -> list[Reading]:
        option, readings = _OPTION_BEHIND[role], []
        nest: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
        if nest and not has_finer:
            raise SeadriftError(f"--{option} goes behind a finer grid; give that as --{OPTION_OF_ROLE[role]}.")
        if len(nest) > MOST_BEHIND:
            raise SeadriftError(
                f"--{option} has {len(nest)} sources, and takes {MOST_BEHIND}; give the files of one grid as a "
                "folder or a pattern."
            )
        for source in nest:
            if role not in (found := self.read(source, role, option)):
                raise SeadriftError(f"{source} has no {role} to go behind the finer one; give a grid of it.")
            readings.append(found[role])
            if "stokes" in found and found["stokes"].understood == PART_OF_THE_CURRENT:
                self.notes.append(
                    f"{found[role].field.source} includes the Stokes drift, which may count twice where it serves; "
                    "use a current without it."
                )
        return readings

    def _store(self, source: PathLike | Sequence[PathLike] | xr.Dataset, chosen: Sequence[str] | None) -> Store:
        from seadrift.io.storage.store import open_store

        key = repr(source) if isinstance(source, str | os.PathLike | Sequence) else id(source), repr(chosen)
        if key not in self._stores:
            self._stores[key] = store = open_store(source, chosen)
            self.files += store.files
            self.notes += store.notes
        return self._stores[key]
