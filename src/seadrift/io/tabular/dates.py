"""A column of times in any common spelling, to UTC. The order of day and month is never guessed."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seadrift.arrays import Floats, Times
from seadrift.errors import SeadriftError
from seadrift.io.cf import times_since
from seadrift.io.tabular import cells
from seadrift.io.tabular.months import month_of
from seadrift.io.tabular.names import words
from seadrift.io.tabular.zones import OFFSET, in_utc, which_zone

SPREADSHEET_DAYS = "days since 1899-12-30"
_STAMP = (
    r"^(?P<date>.*?)(?:(?:,? +(?:at |- )?|[t_])"
    r"(?P<hour>[01]?\d|2[0-4])[:.h](?P<minute>[0-5]\d)(?:[:.](?P<second>(?:[0-5]\d|60)(?:[.,]\d+)?))?"
    rf" ?(?P<half>[ap](?:\. ?)?m\.?)? ?\(?(?P<zone>[a-z]{{1,5}})? ?(?:{OFFSET}(?: \([a-z ]+)?)?\)?)?$"
)
_COMPACT = r"^((?:19|20)\d\d-?[01]\d-?[0-3]\d)[t _]?([0-2]\d)([0-5]\d)([0-5]\d(?:\.\d+)?)?(z|[+-][\d:]+)?$"
_CLOCK_FIRST = r"^(\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m)?(?: utc| gmt)?),? (.*\d)$"
_YEAR_LAST = r"^([a-z ]+ \d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$"  # as Unix prints a date
_UTC_NAMES = ["z", "utc", "gmt", "ut"]
# A month that was given by name has an m before its number.
_CLEAR_FORMATS = ("%Y %m %d", "%d m%m %Y", "m%m %d %Y", "%Y m%m %d", "%d m%m %y", "m%m %d %y")
_STATED_ORDER = re.compile(r"(?i)\b(?:(?P<day>dd\W?mm\W?yy)|(?P<month>mm\W?dd\W?yy)|(?P<year>yy\W?mm\W?dd))")
_ORDERS = {"day": ("%d %m %Y", "%d %m %y"), "month": ("%m %d %Y", "%m %d %y"), "year": ("%y %m %d",)}


def read_dates(
    column: pd.Series, heading: str, owner: str, day_first: bool | None, time_zone: str | None, notes: list[str]
) -> Times:
    """UTC times, with NaT where a cell is blank or unreadable.

    A cell's own zone comes first, then `time_zone`, then one in the `heading`, then UTC.
    """
    if column.dtype.kind == "M":
        time, zoned = cells.natural(column), np.full(len(column), column.dt.tz is not None)
    elif (counted := _counted(column, heading, owner)) is not None:
        # A spreadsheet counts by the clock on its wall; other counts are in UTC.
        if SPREADSHEET_DAYS not in heading:
            return counted
        time, zoned = counted, np.zeros(len(column), bool)
    else:
        order = None if day_first is None else "day" if day_first else "month"
        if (stated := _STATED_ORDER.search(heading)) and (not order or stated["year"]):
            order = stated.lastgroup
        text = cells.strings(column)
        time, zoned = _iso(text) or _spelled(text, owner, order, time_zone)
    return in_utc(time, zoned, heading, owner, time_zone, notes)


def _counted(column: pd.Series, heading: str, owner: str) -> Times | None:
    """Times given as numbers: in the heading's units, or since 1970. None if they are not such numbers."""
    sample = cells.sample(column, 200)
    sample = sample[~cells.blank(sample)]
    if sample.empty or 2 * cells.strings(sample).str.contains(":", regex=False).sum() > len(sample):  # the usual case
        return None
    if np.isnan(cells.numbers(sample)).mean() > 0.5:
        return None
    counts = cells.numbers(column)
    if units := re.search(r"(?i)[a-z]+ since [^)\],]+", heading):
        return times_since(counts, units[0], owner)
    if cells.strings(sample).str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d(\d\d){0,3}").all():
        return None
    typical = np.nanmedian(counts)
    for per_second in (1e0, 1e3, 1e6, 1e9):
        if 1e9 <= typical / per_second < 4e9:  # from 2001, when Unix time outgrew the counts from later epochs
            return times_since(counts / per_second, "seconds since 1970-01-01", owner)
    raise SeadriftError(
        f"{owner} has numbers such as {cells.strings(sample).iloc[0]} with no units; write dates, or state them, "
        f"as in --column 'time={column.name} ({SPREADSHEET_DAYS})' for a spreadsheet's day numbers."
    )


def _iso(text: pd.Series) -> tuple[Times, np.ndarray] | None:
    """The fast way, for ISO 8601 throughout: the times, and whether each had a zone."""
    stamps = pa.array(text)
    if pc.any(blank := pc.equal(stamps, "")).as_py():
        stamps = pc.if_else(blank, None, stamps)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            for part in (stamps[:10], stamps):  # failing is slow, so try a few first
                time = part.cast(pa.timestamp("us", zone))
            return time.to_numpy(zero_copy_only=False), np.full(len(text), bool(zone))
    return None


def _spelled(text: pd.Series, owner: str, order: str | None, time_zone: str | None) -> tuple[Times, np.ndarray]:
    """Days and times of day are few, so where a space parts them, each is read only once."""
    (stamp_of_row, stamps), (clock_of_row, clocks) = _halves(text)
    clock = _parts("day " + pd.Series(clocks).str.strip())
    parted = (clock["date"] == "day").to_numpy(bool)
    if (whole := ~parted[clock_of_row]).any():
        stamp_of_row[whole], others = pd.factorize(text[whole])
        stamp_of_row[whole] += len(stamps)
        stamps = stamps.append(others)
    stamp_of_row, wanted = pd.factorize(stamp_of_row)  # half of a date must have no say on the order
    stamp = _parts(pd.Series(stamps[wanted]))
    codes, dates = pd.factorize(stamp["date"])
    time = _days(list(dates), owner, order)[codes][stamp_of_row]

    clock.loc[~parted] = ""
    zoned, abbreviated = np.zeros((2, len(text)), bool)
    for parts, rows in ((stamp, stamp_of_row), (clock, clock_of_row)):
        time += _time_of_day(parts)[rows]
        zoned |= (parts["zone"].isin(_UTC_NAMES) | (parts["sign"] != "")).to_numpy(bool)[rows]
        abbreviated |= (parts["zone"] != "").to_numpy(bool)[rows]
    if not time_zone and (unplaced := abbreviated & ~zoned & ~np.isnat(time)).any():
        raise which_zone(owner, text[unplaced].iloc[0])
    return time, zoned


def _halves(text: pd.Series) -> list[tuple[np.ndarray, pd.Index]]:
    """What comes before the first space, and after: which distinct value each row has, and those values."""
    halves: list[list[pa.Array]] = [[], []]
    for piece in cells.pieces(text):
        split = pc.split_pattern(pa.table({"text": piece + " "})["text"], " ", max_splits=1)
        for k, found in enumerate(halves):
            found += pc.list_element(split, k).dictionary_encode().chunks
    coded = [pa.chunked_array(found).combine_chunks() for found in halves]
    return [(np.array(each.indices), pd.Index(each.dictionary, "string[pyarrow]")) for each in coded]


def _parts(text: pd.Series) -> pd.DataFrame:
    tidy = text.str.lower().str.replace("[\\s\u00a0\u202f]+", " ", regex=True).str.removeprefix("'")
    tidy = tidy.str.replace("−", "-")
    tidy = tidy.str.replace(_COMPACT, r"\1 \2:\3:\4\5", regex=True).str.replace(r":([z+-]|$)", r"\1", regex=True)
    tidy = tidy.str.replace(_CLOCK_FIRST, r"\2 \1", regex=True).str.replace(_YEAR_LAST, r"\1 \3 \2", regex=True)
    return cells.extract(tidy, _STAMP)


def _time_of_day(parts: pd.DataFrame) -> np.ndarray:
    """Less the zone's offset."""

    def number(name: str) -> Floats:
        return np.nan_to_num(cells.numbers(parts[name]))

    hour, afternoon = number("hour"), parts["half"].str.startswith("p").to_numpy(bool)
    hour = np.where((parts["half"] == "") | (hour > 12), hour, hour % 12 + 12 * afternoon)
    offset = np.where(parts["sign"] == "-", -1, 1) * (60 * number("zone_hours") + number("zone_minutes"))
    seconds = 3600 * hour + 60 * (number("minute") - offset) + number("second")
    return np.round(seconds * 1e6).astype("timedelta64[us]")


def _days(dates: list[str], owner: str, stated: str | None) -> Times:
    """Distinct dates, read in the one order of day and month that suits them all."""
    plain = [_plain(date) for date in dates]
    clear = _parse(plain, _CLEAR_FORMATS)
    orders = [stated] if stated else list(_ORDERS)
    readings = {order: np.where(np.isnat(clear), _parse(plain, _ORDERS[order]), clear) for order in orders}
    readable = np.any([~np.isnat(days) for days in readings.values()], axis=0)
    fitting = [days for days in readings.values() if not np.isnat(days[readable]).any()]
    if not fitting:
        one, other = (dates[np.argmax(readable & np.isnat(readings[order]))] for order in ("month", "day"))
        raise SeadriftError(f"{owner} mixes orders of day and month ({one}, {other}); write dates like 2024-03-01.")
    for days in fitting[1:]:
        if (differs := readable & (days != fitting[0])).any():
            raise SeadriftError(
                f"{owner} has dates such as {dates[np.argmax(differs)]} that can be read in more than one order; "
                "say which with --day-first or --month-first"
                + ", or with --column 'time=NAME (yy/mm/dd)'" * any(days is readings["year"] for days in fitting)
                + "."
            )
    return fitting[0]


def _plain(date: str) -> str:
    """A date as three words, without weekday or ordinal ending."""
    date = re.sub(r"(?<=\d)(st|nd|rd|th|er)\b|\b(of|del?)\b", "", date)
    date = re.sub(r"[^a-z\dà-ÿ\u0300-\u036f]", " ", date)
    parts = words(re.sub(r"\b(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", date))
    if len(parts) == 4 and parts[0].isalpha():
        parts = parts[1:]
    return " ".join(part if part.isdigit() else f"m{month_of(part)}" for part in parts)


def _parse(dates: list[str], formats: tuple[str, ...]) -> Times:
    def day(date: str) -> datetime | None:
        for each in formats if date.count(" ") == 2 else ():
            with suppress(ValueError):
                return datetime.strptime(date, each)
        return None

    return np.array([day(date) for date in dates], "datetime64[us]")
