"""`info`: how a file was understood."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from seadrift.arrays import Floats
from seadrift.errors import SeadriftError
from seadrift.fields import Field
from seadrift.geo import Box, distance
from seadrift.io.forcing import Variables
from seadrift.io.grids.gridded import Gridded, Reading
from seadrift.io.grids.roles import read_extras, read_role
from seadrift.io.grids.velocities import OPTION_OF_ROLE, find_pair, may_hide, no_pair
from seadrift.io.output import PathLike
from seadrift.io.packed import is_message, is_packed, open_archive
from seadrift.io.storage.finding import is_forcing
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import gather, read_files
from seadrift.times import DAY, HOUR, iso, to_seconds
from seadrift.wording import counted

_MOST_LISTED = 8
_SAMPLED_LINES = 500


@dataclass(frozen=True, repr=False)
class Description:
    """Facts about a file, by label, and notes on what was assumed or left out."""

    path: str
    facts: Mapping[str, str]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        lines = [*self.facts.items(), *(("note", note) for note in self.notes)]
        width = max(len(label) for label, _ in lines)
        return "\n".join([self.path, *(f"  {label:{width}}  {text}" for label, text in lines)])


def info(path: PathLike, *, variables: Variables | None = None, **options: Unpack[TableOptions]) -> Description:
    """Describe a file of tracks, a forcing grid or a model. Options are those of `read_tracks` and `read_forcing`."""
    path = Path(path)
    if path.suffix.lower() == ".seadrift":
        from seadrift.registry import describe_model_file

        return Description(str(path), describe_model_file(path))
    if not is_packed(path) and is_forcing(path):
        return _describe_files(path, variables or {})
    return _describe_tracks(path, options)


def _describe_tracks(path: Path, options: TableOptions) -> Description:
    read = read_files([path], options)
    parts = [rows for _, rows in read.found]
    tracks = gather(parts)
    facts = {"holds": f"{counted(len(tracks), 'track')}, {counted(len(tracks.time), 'row')}"}
    facts |= _describe_packing(path) if is_packed(path) else {"id": "none, so the track is named after the file"}
    if len(parts) > 1:
        facts["merged from"] = _listed(Path(file.name).name for file, _ in read.found)
    origins: dict[str, dict[str, None]] = {}
    for rows in parts:
        for meaning, headings in rows.used.items():
            units = f" in {rows.units[meaning]}" if rows.units[meaning] else ""
            origins.setdefault(meaning, {})[" + ".join(map(repr, headings)) + units] = None
    facts |= {meaning: f"from {' or '.join(found)}" for meaning, found in origins.items()}
    facts["tracks"] = _listed(tracks.ids)
    facts["span"] = f"{iso(tracks.time.min())} to {iso(tracks.time.max())}"
    fixes = tracks.where(tracks.located)
    if len(fixes.time):
        facts["box"] = str(Box.around(fixes.lon, fixes.lat))
    within_a_track = np.diff(fixes.track_of_row) == 0
    gaps = np.diff(to_seconds(fixes.time))[within_a_track]
    if gaps.any():
        facts["sampling"] = _sampling(gaps[gaps > 0])
    facts["no position"] = counted(len(tracks.time) - len(fixes.time), "row")
    facts["duplicates"] = f"{tracks.repeated.sum():,} exact; {np.sum(gaps == 0):,} fixes at the time of the one before"
    if others := [name for name in tracks.columns if name not in origins]:
        facts["carried along"] = _listed(others)
    return Description(str(path), facts, (*tracks.notes, *read.notes))


def _describe_packing(path: Path) -> dict[str, str]:
    if is_message(path):
        return {"format": "a message of packets"}
    archive = open_archive(path)
    directory, size = archive.directory, path.stat().st_size
    return {
        "format": f"an archive, version {archive.layout.version}, {'damaged' if archive.damage else 'intact'}",
        "size": f"{size:,} bytes, {size / sum(entry.rows for entry in directory.entries):.2f} a row",
        "parity": f"{archive.layout.parity} bytes in {archive.layout.height}",
        "positions": f"to {directory.decimals} decimals of a degree",
    }


def _describe_files(path: Path, variables: Variables) -> Description:
    from seadrift.io.storage.store import open_store

    store = open_store(path, next(iter(variables.values()), None))
    for role, option in OPTION_OF_ROLE.items():
        store.check_one_grid(role, variables.get(option))
    grid = _describe_grid(Gridded(store.dataset, store.name), variables)
    merged = {"merged from": counted(len(store.files), "file")} if len(store.files) > 1 else {}
    return Description(grid.path, {**grid.facts, **merged}, (*grid.notes, *store.notes))


def _describe_grid(source: Gridded, variables: Variables) -> Description:
    readings: dict[str, Reading] = {}
    for role, option in OPTION_OF_ROLE.items():
        if option in variables or find_pair(source.dataset, role, source.name, assume=False):
            readings |= read_role(source, role, chosen=variables.get(option))
    if not readings and find_pair(source.dataset, "current", source.name):
        readings = read_role(source, "current")
    extras, passed_over = read_extras(source, next(iter(readings), "current"), variables.get("currents"))
    if not (readings or extras or passed_over) or (not readings and may_hide(source.dataset, "current")):
        raise no_pair(source.dataset, "current", source.name, "no known currents, wind or waves")
    if not (readings or extras):
        raise SeadriftError(next(iter(passed_over.values())))
    facts = {"holds": f"a grid of {', '.join([OPTION_OF_ROLE[role] for role in readings] or extras)}"}
    for role, reading in readings.items():
        prefix = f"{OPTION_OF_ROLE[role]} " if len(readings) > 1 else ""
        facts |= {prefix + label: text for label, text in (reading.understood | _extent(reading)).items()}
        facts[f"{prefix}first time"] = _first_time(reading)
    if not readings:
        facts |= _extent(next(iter(extras.values())))
    if depths := [name for name in extras if name.startswith("current_")]:
        facts["features by depth"] = ", ".join(depths)
    for name, reading in extras.items():
        if name not in depths:
            units = reading.understood["units"]
            facts[f"feature {name}"] = f"from {reading.understood['variables']}" + (f" in {units}" if units else "")
    notes = [note for reading in (readings or extras).values() for note in reading.notes]
    return Description(source.path, facts, (*notes, *(f"No {name}: {why}" for name, why in passed_over.items())))


def _extent(reading: Reading) -> dict[str, str]:
    field = reading.field
    time = field.time
    facts = {
        "grid": _spacing(field),
        "box": str(field.box) + (", round the globe" if field.circles_the_globe else ""),
        "span": "steady" if time is None else f"{iso(time[0])} to {iso(time[-1])}, {len(time):,} times",
    }
    if time is not None:
        facts["sampling"] = _sampling(np.diff(to_seconds(time)))
    return facts


def _spacing(field: Field) -> str:
    lon, lat, (rows, columns) = field.lon, field.lat, field.shape
    if field.triangles is not None:
        sides = field.triangles[:: len(field.triangles) // _SAMPLED_LINES**2 + 1, :2].T
        apart = distance(lon[0, sides[0]], lat[0, sides[0]], lon[0, sides[1]], lat[0, sides[1]])
        return f"a mesh of {columns:,} points and {len(field.triangles):,} triangles, {_range(apart / 1e3)} km a side"
    if lon.ndim == 2:
        lon, lat = (each[:: rows // _SAMPLED_LINES + 1] for each in (lon, lat))
        apart = distance(lon[:, :-1], lat[:, :-1], lon[:, 1:], lat[:, 1:])
        return f"{columns} × {rows} points, curvilinear, {_range(apart / 1e3)} km apart"
    if field.regular:
        return f"{columns} × {rows} points, every {lon[1] - lon[0]:.3g}° × {lat[1] - lat[0]:.3g}°"
    steps = [_range(np.diff(axis)) for axis in (lon, lat)]
    return f"{columns} × {rows} points, unevenly spaced, every {steps[0]}° × {steps[1]}°"


def _range(values: Floats) -> str:
    return " to ".join(dict.fromkeys(f"{each:.3g}" for each in (values.min(), values.max())))


def _first_time(reading: Reading) -> str:
    field = reading.field
    lines = _SAMPLED_LINES if field.triangles is None else _SAMPLED_LINES**2
    middle = [slice(max(size - lines, 0) // 2, (size + lines) // 2) for size in field.shape]
    speed = np.linalg.norm(field.read(slice(0, 1), *middle), axis=-1)
    known = speed[np.isfinite(speed)]
    values = f"speeds up to {known.max():.2f} m/s, " if known.size else ""
    gaps = {None: "land or holes", True: "holes, as a radar has", False: "land"}[field.patchy]
    part = "" if speed.size == np.prod(field.shape) else " (middle of the grid)"
    return f"{values}{1 - known.size / speed.size:.0%} {gaps}{part}"


def _sampling(gaps: Floats) -> str:
    usual, longest = _duration(float(np.median(gaps))), _duration(float(gaps.max()))
    return f"every {usual}" if gaps.min() == gaps.max() else f"typically every {usual}; the longest gap is {longest}"


def _duration(seconds: float) -> str:
    units = (("days", DAY, 2 * DAY), ("h", HOUR, HOUR), ("min", 60.0, 60.0), ("s", 1.0, 0.0))
    return next(f"{round(seconds / size, 1):g} {unit}" for unit, size, least in units if seconds >= least)


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
