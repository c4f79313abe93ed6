"""One lazily read dataset from a file, a folder, a pattern, or a list of those."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.grids.velocities import OPTION_OF_ROLE, Pair, find_pair, with_words
from seadrift.io.output import PathLike
from seadrift.io.storage.containers import open_container, stored_variables
from seadrift.io.storage.finding import FORMATS, Format, find_files, holds_grid, is_a_result
from seadrift.io.storage.flags import without_flagged
from seadrift.io.storage.grib import open_grib
from seadrift.io.storage.joining import join
from seadrift.io.storage.kinds import Kind, are_wind_and_not
from seadrift.io.storage.point_lists import Gridder
from seadrift.io.storage.series import merge_by_time
from seadrift.times import iso

Piece = tuple[Path, xr.Dataset]
"""What the files of one kind hold, with the first of them."""

_MOST_KINDS = 40
_MOST_NAMED = 3


@dataclass(frozen=True)
class Store:
    dataset: xr.Dataset
    name: str
    files: tuple[str, ...]
    notes: tuple[str, ...] = ()
    pieces: Sequence[Piece] = ()

    def check_one_grid(self, role: str, chosen: Sequence[str] | None = None) -> None:
        """Refuse files that each hold the role's velocity, but do not continue one another."""
        if len(self.pieces) < 2:
            return
        rivals = [] if chosen else [piece for piece in self.pieces if _pair(piece[1], role, assume=False)]
        pair = _pair(self.dataset, role)
        for name in chosen[:2] if chosen else (pair.first, pair.second) if pair else ():
            holders = [piece for piece in self.pieces if name in piece[1].data_vars]
            alike = [piece for piece in holders if chosen or not are_wind_and_not(piece[1][name], self.dataset[name])]
            rivals = max(rivals, alike, key=len)
        if len(rivals) < 2:
            return
        option = OPTION_OF_ROLE[role]
        if timeless := [path for path, dataset in rivals if not cf.clocks(dataset)]:
            raise SeadriftError(
                f"{timeless[0]} has no time inside it, so cannot join other {option}; give it alone or, if its times "
                f"count from no date, add that as in --variables '{option}=u,v,seconds since 2000-01-01'."
            )
        behind = {"current": "--behind", "wind": "--wind-behind"}.get(role)
        raise SeadriftError(
            f"{rivals[0][0]} and {rivals[1][0]} hold {option} on different grids, or under different names or units; "
            + (f"give the finer as --{option} and the coarser as {behind}." if behind else "give only one kind.")
        )


def open_store(source: PathLike | Sequence[PathLike] | xr.Dataset, chosen: Sequence[str] | None = None) -> Store:
    """Unpacked, and without the values that quality flags reject. Files are merged by time and by variable.

    `chosen` is what the user said of the variables, which may give the units of time.
    """
    if isinstance(source, xr.Dataset):
        name, dataset, gridder = source.encoding.get("source", ""), cf.unpacked(source), Gridder()
        if gridder.add_netcdf(Path(name or "The dataset"), dataset, on_disk=False):
            dataset = gridder.dataset(name or "the dataset")
        return Store(without_flagged(dataset), name, (name,) if name else ())
    sources: list[Any] = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not sources or not all(isinstance(each, str | os.PathLike) for each in sources):
        raise SeadriftError("A list of forcing must hold names of files, folders or patterns; join datasets first.")
    name = str(Path(sources[0])) + (f" (and {len(sources) - 1:,} more)" if len(sources) > 1 else "")
    formats, strays = find_files(sources)
    time_units = with_words(Pair("", ""), (chosen or ())[2:])[0].time_units
    pieces, notes, not_grids = _pieces(formats, name, time_units, set(map(Path, sources)))
    if not pieces and not_grids:  # forecasts of currents serve where there is nothing else
        pieces, notes, not_grids = _pieces(formats, name, time_units, set(formats))
    if not pieces:
        what = "no wind at 10 m, current or waves" if "grib" in formats.values() else f"no grid in {FORMATS}"
        raise SeadriftError(f"{name} has {what}; give files that do.")
    if strays := [*strays, *not_grids]:
        listed = ", ".join(path.name for path in strays[:_MOST_NAMED])
        more = f" and {len(strays) - _MOST_NAMED:,} more" if len(strays) > _MOST_NAMED else ""
        notes.append(f"Left out of {name}, as not being forcing: {listed}{more}.")
    # The current's files keep their names and attributes, and a mesh gives way to the files that use it.
    pieces.sort(key=lambda piece: (not _pair(piece[1], "current", assume=False), not cf.clocks(piece[1])))
    dataset = join([dataset for _, dataset in pieces]) if len(pieces) > 1 else pieces[0][1]
    for role in OPTION_OF_ROLE if len(formats) > 1 or "grib" in formats.values() else ():
        dataset = _on_shared_times(dataset, role, name, notes)
    files = tuple(map(str, sorted(formats.keys() - set(not_grids))))
    return Store(without_flagged(dataset), name, files, tuple(notes), pieces)


def _pieces(
    formats: dict[Path, Format], name: str, time_units: str, named: set[Path]
) -> tuple[list[Piece], list[str], list[Path]]:
    """Also notes, and the files that turned out to hold no grid, or to be seadrift's own results and not `named`."""
    kinds: list[Kind] = []
    gridder, not_grids = Gridder(), []
    for path, form in formats.items():
        if form == "totals":
            gridder.add_totals(path)
        elif form != "grib" and not _admitted(path, kinds):
            with open_container(path) as file:  # xarray opens it again when it must
                dataset = cf.unpacked(file)
                if gridder.add_netcdf(path, dataset):
                    continue
                if len(formats) == 1:
                    return [(path, dataset)], [], []
                if not holds_grid(dataset) or (is_a_result(dataset) and path not in named):
                    not_grids.append(path)
                    continue
                kinds.append(Kind(path, dataset, time_units))
            if len(kinds) > _MOST_KINDS:
                raise SeadriftError(
                    f"{name} has over {_MOST_KINDS} files that do not continue one another, such as {path.name}; "
                    "give files on one grid, each with its time inside it."
                )
    gribs = [path for path, form in formats.items() if form == "grib"]
    pieces, notes = open_grib(gribs) if gribs else ([], [])
    if gridder.lists:
        pieces.append((gridder.lists[0].path, gridder.dataset(name)))
    return [*merge_by_time(kinds), *pieces], notes, not_grids


def _admitted(path: Path, kinds: list[Kind]) -> bool:
    if not kinds:
        return False
    with stored_variables(path) as variables:
        return any(kind.admit(path, variables) for kind in kinds)


def _pair(dataset: xr.Dataset, role: str, *, assume: bool = True) -> Pair | None:
    with suppress(SeadriftError):  # the reader of the role will say what is wrong
        return find_pair(dataset, role, "", assume=assume)
    return None


def _on_shared_times(dataset: xr.Dataset, role: str, name: str, notes: list[str]) -> xr.Dataset:
    """With both components of a role on one time axis, which keeps the times that both have."""
    if not (pair := _pair(dataset, role)):
        return dataset
    first, second = dataset.variables[pair.first], dataset.variables[pair.second]
    clocks = [dim for dim in (*first.dims[:1], *second.dims[:1]) if dataset[dim].dtype.kind == "M"]
    if len(set(clocks)) < 2:
        return dataset
    times = [dataset.variables[dim].values for dim in clocks]
    shared, of_first, of_second = np.intersect1d(times[0], times[1], return_indices=True)
    if not len(shared):
        raise SeadriftError(f"{name} has {pair.first} and {pair.second} at no time together; add the missing files.")
    if len(lone := np.setxor1d(times[0], times[1])):
        notes.append(
            f"{name} has only one of {pair.first} and {pair.second} at {len(lone):,} of its times, which are left "
            f"out; the first is {iso(lone[0])}."
        )
    second = second[of_second]
    second.dims = (clocks[0], *second.dims[1:])
    return dataset.drop_vars(pair.second).isel({clocks[0]: of_first}).assign({pair.second: second})
