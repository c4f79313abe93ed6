"""From a `Table` to rows of `id, time, lon, lat, …`, with a note on whatever is left out."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seadrift.arrays import Bools, Floats
from seadrift.errors import SeadriftError
from seadrift.io.files import EmptyInput
from seadrift.io.formats.argo import surfacings
from seadrift.io.tabular import cells
from seadrift.io.tabular.columns import is_nameless, read_others
from seadrift.io.tabular.identity import identify
from seadrift.io.tabular.measurements import name_measurements
from seadrift.io.tabular.names import FORCING_COLUMNS
from seadrift.io.tabular.positions import read_position
from seadrift.io.tabular.quality import blank_fill_values, flagged, note_flagged
from seadrift.io.tabular.table import Table
from seadrift.io.tabular.timestamps import read_time
from seadrift.wording import counted


@dataclass(frozen=True)
class Rows:
    """One source's rows, `id, time, lon, lat, …`, and how they were understood."""

    columns: dict[str, NDArray[Any]]
    used: dict[str, list[str]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def rows_of(table: Table, default_id: str, every_row: bool) -> Rows:
    """The usable rows, in the table's order. With `every_row`, the others too, and the text of unusable cells."""
    lon, lat = _positions(table)
    timed = read_time(table)
    if timed is None:
        raise table.missing("time")
    time, time_cells = timed
    outcome = "now blank" if every_row else "left out"
    mistimed = flagged(table, table.used["time"][0])
    note_flagged(table, mistimed & ~np.isnan(lon), "time", outcome)
    time[mistimed] = np.datetime64("NaT", "us")

    keep = ~np.isnat(time)
    if not keep.all():
        unreadable = ~keep & ~mistimed & ~cells.blank(time_cells)
        remedy = "write times like 2024-03-01T12:00, or choose another column with --column time=NAME"
        table.tolerate(unreadable, time_cells, "unreadable", outcome, remedy)
        _leave_out(table, ~keep & ~mistimed & ~unreadable & ~np.isnan(lon), "time", every_row)
    ids = identify(table, time, lon, lat)
    if ids is None:
        ids = np.array([default_id], object).repeat(len(time))
    nameless = keep & (ids == "")
    _leave_out(table, nameless, "id", every_row)
    keep &= ~nameless
    if not keep.any():
        raise EmptyInput(f"{table.name} has no row with a date and time; export it again with its data.")
    if not every_row:
        keep = surfacings(table, ids, time, lon, keep)
    elif not keep.all():
        keep[~keep] = np.any([~cells.blank(column) for _, column in table.frame[~keep].items()], axis=0)
        _leave_out(table, keep & np.isnan(lon) & cells.blank(time_cells), "time or position", every_row)

    columns = {"id": ids, "time": time, "lon": lon, "lat": lat}
    if not keep.all():
        table.keep(keep)
        columns = {name: values[keep] for name, values in columns.items()}
    _note_lost_clock(table, columns)
    columns |= read_others(table)
    name_measurements(table, columns)
    if every_row:
        columns |= _leftovers(table, columns, time_cells[keep])
    else:
        if "type" in columns:
            columns["type"] = cells.spelled_alike(np.asarray(columns["type"], object))
        table.notes += blank_fill_values(columns, table.name)
    units = {meaning: table.units_of(headings[0]) for meaning, headings in table.used.items()}
    return Rows(columns, table.used, units, table.notes)


def _positions(table: Table) -> tuple[Floats, Floats]:
    """Both or neither, and neither where the file's own flags reject them."""
    lon, lat = read_position(table, "lon"), read_position(table, "lat")
    unplaced = np.isnan(lon) | np.isnan(lat)
    rejected = flagged(table, table.used["lon"][0], "position") | flagged(table, table.used["lat"][0])
    note_flagged(table, rejected & ~unplaced, "position", "now blank")
    lon[unplaced | rejected] = lat[unplaced | rejected] = np.nan
    return lon, lat


def _note_lost_clock(table: Table, columns: dict[str, NDArray[Any]]) -> None:
    """A time of day under an unknown heading leaves each day's fixes at one instant."""
    first = {name: values[:1000] for name, values in columns.items()}
    if np.any((first["time"] > first["time"].astype("datetime64[D]")) & ~np.isnan(first["lon"])):
        return
    fixes = pd.DataFrame(first).dropna().drop_duplicates()
    if 3 * fixes.duplicated(["id", "time"]).sum() > len(fixes):
        table.notes.append(
            f"{table.name} has several fixes a day, all at midnight; "
            "if another column has the time of day, head it time and write it like 14:30."
        )


def _leftovers(table: Table, columns: dict[str, NDArray[Any]], time_cells: pd.Series) -> dict[str, NDArray[Any]]:
    """The cells that reading made blank, and the columns that have values but no heading."""
    found = {}
    for meaning in ("time", "lon", "lat", *FORCING_COLUMNS):
        if meaning in table.used and (blanked := pd.isna(columns[meaning])).any():
            column = time_cells if meaning == "time" else table.frame[table.used[meaning][0]]
            blanked[blanked] = ~cells.blank(column[blanked])
            if blanked.any():
                found[f"{meaning}_as_given"] = np.full(len(column), "", object)
                found[f"{meaning}_as_given"][blanked] = cells.texts(column[blanked])
    for place, (heading, column) in enumerate(table.frame.items(), 1):
        if heading in table.spare and is_nameless(heading) and not cells.blank(column).all():
            found[f"column_{place}"] = cells.natural(column)
    return {f"{name}_again" if name in columns else name: values for name, values in found.items()}


def _leave_out(table: Table, rows: Bools, lacking: str, kept: bool) -> None:
    if rows.any():
        first = table.row(rows)
        if lacking == "id" and rows.mean() > 0.5:
            raise SeadriftError(f"{table.name} has no id in most rows (the first is {first}); give every row one.")
        outcome = "kept as blank" if kept else "left out"
        table.notes.append(
            f"{table.name} has {counted(rows.sum(), 'row')} with no {lacking}, {outcome} (from {first})."
        )
