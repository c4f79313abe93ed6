"""The longitudes and latitudes of a `Table`, however they are written."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from seadrift.arrays import Floats
from seadrift.errors import SeadriftError
from seadrift.geo import wrap_lon
from seadrift.io.tabular import cells, names
from seadrift.io.tabular.table import Table

_AXES = {
    "lon": (360.0, "ew", {"w", "west", "oeste", "ouest", "ovest"}),
    "lat": (90.0, "ns", {"s", "south", "sud", "sul", "sur"}),
}
_HEMISPHERES = {"lon": {"e", "east", "w", "west", "o"}, "lat": {"n", "north", "s", "south"}}
"""O is east in some languages and west in others, so it is found only to be refused."""
_WELL_KNOWN_TEXT = r"(?i)^point ?z? ?\( ?(?P<lon>\S+) (?P<lat>[^ )]+)"
_LETTERED = (
    r"(?i)^(?P<lat>[ns][^a-z]*[^a-z ,;/])[ ,;/]+(?P<lon>[ew][^a-z]+)$",
    r"(?i)^(?P<lat>[^a-z]+[ns])[ ,;/]+(?P<lon>[^a-z]+[ew])$",
)
_PAIR = r"^[(\[]? ?(?P<{}>[-+]?\d+\.\d+)[ ,;/]+(?P<{}>[-+]?\d+\.\d+) ?[)\]]?$"


def read_position(table: Table, axis: str) -> Floats:
    """Degrees east (`lon`) or north (`lat`), with NaN where they are blank, unreadable or impossible."""
    heading = table.find(axis) or _split_place(table, axis)
    table.used[axis] = [heading]
    limit, hemispheres, backward = _AXES[axis]
    owner, label = table.owner(heading), table.label(heading)
    column = _with_minutes(table, axis, table.frame[heading])
    if letters := _hemisphere_column(table, axis):
        table.used[axis].append(letters)
        letter = cells.strings(table.frame[letters]).str[:1].mask(cells.blank(table.frame[letters]), " (no hemisphere)")
        column = (cells.strings(column) + letter).mask(cells.blank(column)).rename(heading)

    values = cells.degrees(column, hemispheres)
    if re.search(r"(?i)ddmm", label):
        whole, minutes = np.divmod(np.abs(values), 100)
        values = np.where(minutes < 60, np.copysign(whole + minutes / 60, values), np.nan)
    bad = ~(np.abs(values) <= limit)
    if bad.any():
        bad[bad] = ~cells.blank(column[bad])
        _refuse_other_headings(table, column[bad])
        remedy = f"give degrees from -{limit:g} to {limit:g}, or choose another column with --column {axis}=NAME"
        table.tolerate(bad, column, "impossible", "now blank", remedy)
        values[bad] = np.nan
    said = set(names.words(label))
    if said & {"rad", "radian", "radians"}:
        values = np.degrees(values)
    forward = {word[0] for word in said & {"e", "east", "n", "north"}} & set(hemispheres)
    if axis == "lon" and names.counts_west(label):
        values = -values
    elif axis == "lon" and re.search(r"[(\[ °º]O[)\]]", label) and not forward and not (values < 0).any():
        raise SeadriftError(
            f"{owner} is headed O, which is east in some languages and west in others; "
            f"give --column 'lon={heading} (east)' or --column 'lon={heading} (positive west)'."
        )
    elif said & backward and not forward and not re.search(r"(?i)neg|minus|-ve", label):
        if (values < 0).any():
            raise SeadriftError(
                f"{owner} is headed {max(said & backward)} yet has negative values; make east and north positive, "
                f"and head it {axis}."
            )
        values = -values
    return wrap_lon(values) if axis == "lon" else values


def _refuse_other_headings(table: Table, unread: pd.Series) -> None:
    """Files that were joined end to end repeat their headings, which does no harm unless the order changes."""
    moved = cells.strings(unread).isin(table.frame.columns.drop([unread.name, ""], errors="ignore")).to_numpy(bool)
    if moved.any():
        raise SeadriftError(
            f"{table.name} has its headings again, in another order, in {table.frame.index.name} "
            f"{unread.index[moved][0]}; save each table as a file of its own."
        )


def _split_place(table: Table, axis: str) -> str:
    """Make two columns of one that holds both, and give the heading of this axis."""
    heading = table.find("place")
    if not heading or not (text := cells.strings(table.frame[heading])).str.contains(r"\d\D+\d").any():
        raise table.missing(axis)
    order = re.findall("lat|lon", heading.lower().replace("lng", "lon"))
    stated = [_PAIR.format(*order)] if sorted(order) == ["lat", "lon"] else []
    for pattern in (_WELL_KNOWN_TEXT, *_LETTERED, *stated):
        parts = cells.extract(text, pattern)
        if (split := parts["lon"] != "").any():
            for each in _AXES:
                table.frame[each] = parts[each].where(split, text)
            return axis
    raise SeadriftError(
        f"{table.owner(heading)} does not show which is longitude and which latitude in {text.iloc[0][:40]!r}; "
        "head it lat/lon or lon/lat, or choose other columns with --column lon=NAME --column lat=NAME."
    )


def _with_minutes(table: Table, axis: str, column: pd.Series) -> pd.Series:
    """Whole degrees, with the minutes and seconds that other columns hold. A minus on any part applies to all."""
    if not table.find(f"{axis} minutes") or np.nansum((degrees := cells.numbers(column)) % 1):
        return column
    size, negative = np.abs(degrees), np.signbit(degrees)
    for part, in_a_degree in (("minutes", 60), ("seconds", 3600)):
        if heading := table.find(f"{axis} {part}"):
            table.used[axis].append(heading)
            scale = re.search(r"[*x×] ?1e(\d)", table.units_of(heading))  # a Spotter's card has min*1e5
            values = cells.numbers(table.frame[heading]) / 10 ** int(scale[1] if scale else 0)
            bad = np.abs(values) > 60
            table.tolerate(bad, table.frame[heading], "impossible", "now blank", f"give {part} up to 60")
            size, negative = size + np.where(bad, np.nan, np.abs(values)) / in_a_degree, negative | (values < 0)
    return pd.Series(np.where(negative, -size, size), column.index, name=column.name)


def _hemisphere_column(table: Table, axis: str) -> str | None:
    """One of nothing but E and W, or N and S, that is headed as such, or follows its axis as the other's does."""
    likely = re.compile(rf"(gps)?({axis}\w*|[nsew]+|northsouth|eastwest|hem\w*|dir|unnamed|)(ind(icator)?)?\d*")
    for heading in table.spare:
        if likely.fullmatch("".join(names.words(heading))) and _holds_hemispheres(table, heading, axis):
            return heading
    following = dict(pairwise(table.frame.columns))
    beside = {each: following.get(table.used[each][0] if each in table.used else table.find(each)) for each in _AXES}
    if not all(one and not any(names.ranked([one], each) for each in _AXES) for one in beside.values()):
        return None
    return beside[axis] if all(_holds_hemispheres(table, str(one), each) for each, one in beside.items()) else None


def _holds_hemispheres(table: Table, heading: str, axis: str) -> bool:
    """A few other cells, such as a heading that is repeated, do not count against it."""
    if cells.is_numeric(column := table.frame[heading]):
        return False
    column = cells.sample(column, 1000)
    text = cells.strings(column)[~cells.blank(column)]
    text = text[text != heading].str.lower()
    return bool(len(text) and text.isin(_HEMISPHERES[axis]).mean() > 0.9)
