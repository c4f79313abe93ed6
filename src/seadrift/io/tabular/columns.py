"""The ids and forcing of a `Table`, in seadrift's units."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seadrift.arrays import Floats, Texts
from seadrift.errors import SeadriftError
from seadrift.io.tabular import cells, names
from seadrift.io.tabular.table import Table
from seadrift.io.units import FASTEST, speed_factor

_NO_WIND = (99, 99.9, 99.99)
_HURRICANE = 45.0  # m/s


def read_ids(table: Table, heading: str, distinct: cells.Distinct | None = None) -> Texts:
    """Ids as text, with '' where there is none. `distinct` is the column's, if it is at hand."""
    distinct = distinct or cells.Distinct.of(table.frame[heading])
    ids = distinct.unguarded()
    for pattern, problem in {
        r"^\d[.,]\d+[eE]\+\d+$": "which a spreadsheet has rounded; export it again with that column as text",
        "\ufffd": "with characters that are not UTF-8; save the file as UTF-8",
    }.items():
        if len(spoilt := ids[np.array(pc.match_substring_regex(pa.array(ids, pa.large_string()), pattern))]):
            raise SeadriftError(f"{table.owner(heading)} has ids such as {spoilt[0]!r}, {problem}.")
    return ids[distinct.of_row]


def read_others(table: Table) -> dict[str, NDArray[Any]]:
    """The remaining columns: forcing in m/s, `type` as text, and the rest as they come."""
    columns: dict[str, NDArray[Any]] = {}
    for meaning in (*names.FORCING_COLUMNS, "type"):
        if heading := table.find(meaning):
            table.used[meaning] = [heading]
            columns[meaning] = (
                cells.texts(table.frame[heading]) if meaning == "type" else _speed(table, heading, meaning)
            )
    for role in FASTEST:
        if len(parts := [name for name in columns if name.startswith(role)]) == 1:
            raise SeadriftError(f"{table.name} has {parts[0]} alone; give both {role}_u and {role}_v, or neither.")
    for heading in table.spare:
        if not is_nameless(heading):  # a nameless column is a row number or a trailing separator
            reserved = heading in ("id", "time", "lon", "lat", *columns)
            columns[f"{heading}_in_file" if reserved else heading] = cells.natural(table.frame[heading])
    for role in FASTEST:
        if f"{role}_u" not in columns:
            columns |= _from_speed_and_direction(table, role)
    return columns


def is_nameless(heading: str) -> bool:
    return bool(re.fullmatch(r"( \(\d+\))?", heading))


def _from_speed_and_direction(table: Table, role: str) -> dict[str, Floats]:
    """A forcing's components, if the heading says which way its direction points. Tables differ on that."""
    found = [names.ranked(table.spare, f"{role} {part}") for part in ("speed", "direction")]
    if not all(found):
        return {}
    speed, direction = (groups[0][0] for groups in found)
    said, units = set(names.stem(direction)), names.words(table.units_of(direction))
    said |= set(units[-1:])  # as in (deg from), but not (degrees from north)
    if ("from" in said) == bool(said & {"to", "toward", "towards"}) or {"rad", "radian", "radians"} & set(units):
        table.notes.append(
            f"{table.name}: {speed!r} and {direction!r} are not used as forcing; to use them, head the direction "
            f"{role}_from_direction or {role}_to_direction, in degrees clockwise from north."
        )
        return {}
    column, degrees = table.frame[direction], cells.numbers(table.frame[direction])
    bad = ~(np.abs(degrees) <= 360) & ~cells.blank(column)
    table.tolerate(bad, column, "impossible", "now blank", "give degrees clockwise from north")
    size, bearing = _speed(table, speed, f"{role}_speed"), np.radians(np.where(bad, np.nan, degrees))
    size = np.where(size >= 0, -size if "from" in said else size, np.nan)
    table.used[f"{role}_u"] = table.used[f"{role}_v"] = [speed, direction]
    return {f"{role}_u": size * np.sin(bearing), f"{role}_v": size * np.cos(bearing)}


def _speed(table: Table, heading: str, meaning: str) -> Floats:
    column, remedy = table.frame[heading], f"state its units in the heading, like '{meaning} (cm/s)'"
    given = cells.numbers(column)
    values = given * speed_factor(table.units_of(heading) or "m/s", table.owner(heading), remedy)
    bad = ~(np.abs(values) <= FASTEST[meaning.partition("_")[0]])
    bad |= (np.abs(values) > _HURRICANE) & np.isin(np.abs(given).round(3), _NO_WIND)
    bad[bad] = ~cells.blank(column[bad])
    table.tolerate(bad, column, "impossible", "now blank", f"give m/s, or {remedy}")
    return np.where(bad, np.nan, values)
