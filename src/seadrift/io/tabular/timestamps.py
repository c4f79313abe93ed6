"""The time of each row of a `Table`, whether it is in one column or spread over several."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from seadrift.arrays import Times
from seadrift.errors import SeadriftError
from seadrift.io.tabular import cells
from seadrift.io.tabular.dates import read_dates
from seadrift.io.tabular.names import stem
from seadrift.io.tabular.table import Table
from seadrift.io.tabular.zones import ZONE_STATED, ZONE_WORDS, which_zone

_CLOCK = r"(?i)\d\d?(?:[:h]\d\d|\.\d\d\.\d\d$)"
_SMALL_NUMBER = r"\d{1,6}(?:[.,]\d*)?$"
_ZONE = r"(?i)(?:utc|gmt)?(?:[+-]\d\d?(?::?\d\d)?)?$|[a-z]{1,3}t$|z$"
_MIDNIGHT = r"[ T]0?0:00(?::00)?$"
_PLAINLY_A_ZONE = re.compile(rf"(?:UTC|GMT)[+-]\d|[+-]\d\d:\d\d$|(?!WEST)(?=[A-Z]{{2,3}}T$)(?i:{ZONE_WORDS})$")
_ZONE_IN_TITLE = re.compile(rf"(?i:(?:times?|zone|\btz)\b[^\d\n]{{0,20}}?|(?=\w+ offset))({ZONE_STATED})")
_LOCAL_IN_TITLE = re.compile(
    r"(?i)local time|time ?zone\W+(?!utc|gmt|z\b)\w[\w/]*"
    rf"|\b(?:time(?:stamp)?s?|dates?|tz)[ :=]+(?:(?:are|is|given|shown|in) )*(?:{ZONE_WORDS})\b"
)
_UNPARTED = re.compile(r"(?i)\bhhmm(ss)?\b")
_EARLIEST, _LATEST = np.datetime64("1800-01-01"), np.datetime64("2200-01-01")


def read_time(table: Table) -> tuple[Times, pd.Series] | None:
    """UTC times, with NaT where there is none, and the cells they came from. None if the table has no times."""
    day, clock = _headings(table)
    if not day:
        return None
    table.used["time"] = day + clock
    column = _days(table, day)
    if clock:
        hours = _time_of_day(table, clock)
        days = cells.strings(column).str.replace(_MIDNIGHT, "", regex=True)
        column = (days + " " + hours.str.replace(r":(\d)\b", r":0\1", regex=True)).mask(hours == "")
    if half := _half_of_day(table):
        table.used["time"].append(half)
        text = cells.strings(column)
        column = text.mask(text.str.contains(r":\d\d$"), text + " " + cells.strings(table.frame[half]))
    label = " ".join(map(table.label, day + clock))
    owner, time_zone = table.owner(day[0]), table.options.get("time_zone")
    if not re.search(rf"(?i:utc|gmt)|{ZONE_STATED}", label):
        if stated_above := _ZONE_IN_TITLE.search(table.title):
            label += f", {stated_above[1]}"
        elif remark := _LOCAL_IN_TITLE.search(table.title):
            label += f", under a title that says {remark[0]}, so local"

    if (zone := _zone_column(table)) and not time_zone:
        table.used["time"].append(zone)
        zones = cells.strings(table.frame[zone])
        stated = zones[zones != ""].drop_duplicates()
        if len(stated) == 1 and "/" in stated.iloc[0]:
            time_zone = stated.iloc[0]
        elif not (known := stated.str.match(_ZONE)).all():
            raise which_zone(owner, f"{zone} {stated[~known].iloc[0]}")
        else:
            text = cells.strings(column)
            zones = zones.mask(zones == "", "(no zone)" if len(stated) else "")  # which makes the time unreadable
            column = text.mask(
                (text != "") & ~text.str.contains(r"(?i)(?::\d\d|\.\d+) ?(?:z|utc|[+-])"), text + " " + zones
            )

    time = read_dates(column, label, owner, table.options.get("day_first"), time_zone, table.notes)
    return np.where((time > _EARLIEST) & (time < _LATEST), time, np.datetime64("NaT", "us")), column.rename(day[0])


def _zone_column(table: Table) -> str | None:
    """One that is headed only `zone` or `offset` may be anything, so its values must show what it is."""
    vague = (heading for heading in table.spare if stem(heading)[-1:] in (("zone",), ("offset",)))
    plain = (each for each in vague if (text := _sample(table, each)).size and all(map(_PLAINLY_A_ZONE.match, text)))
    return table.find("zone") or next(plain, None)


def _half_of_day(table: Table) -> str | None:
    """A column of AM and PM that follows the time."""
    following = dict(pairwise(table.frame.columns)).get(table.used["time"][-1])
    return (
        following if following and following in table.spare and _mostly(table, following, r"(?i)[ap]\.?m\.?$") else None
    )


def _time_of_day(table: Table, headings: list[str]) -> pd.Series:
    """With colons, from a clock, from its parts, from `hhmm` or from hours with decimals."""
    text = _joined(table, headings, ":")
    if len(headings) == 1 and (unparted := _UNPARTED.search(table.label(headings[0]))):
        digits = text.str.zfill(len(unparted[0])).str.replace(r"(\d\d)", r"\1:", regex=True).str.removesuffix(":")
        return text.mask(text.str.isdigit(), digits)
    if len(headings) == 1 and not _mostly(table, headings[0], _CLOCK) and np.nansum((hours := cells.numbers(text)) % 1):
        if text[~np.isnan(hours)].str.fullmatch(r"\d\d?[.,][0-5]\d").all():
            raise SeadriftError(
                f"{table.owner(headings[0])} has values such as {table.first(hours % 1 > 0, text)}, which may end in "
                "minutes or in decimals of an hour; write them like 14:30."
            )
        known = (hours >= 0) & (hours < 24)
        seconds = np.minimum(np.round(np.where(known, hours, 0) * 3600), 86399).astype("datetime64[s]")
        return text.mask(known, pd.Series(np.datetime_as_string(seconds), text.index).str[-8:])
    return text.str.replace(r"^(\d\d?)$", r"\1:00", regex=True)


def _days(table: Table, headings: list[str]) -> pd.Series:
    """From one column, from a year and its day, or from year, month and day."""
    if len(headings) != 2:
        return table.frame[headings[0]] if len(headings) == 1 else _joined(table, headings, "-")
    year, day = (cells.numbers(table.frame[heading]) for heading in headings)
    if np.any(day < 1):
        raise SeadriftError(f"{table.owner(headings[1])} has days before 1, which is 1 January; write dates instead.")
    known = (np.abs(year - 2000) < 200) & (day < 367)
    start = np.where(known, year - 1970, 0).astype(int).astype("datetime64[Y]")
    time = start + np.round(np.where(known, day - 1, np.nan) * 86400).astype("timedelta64[s]")
    text = np.datetime_as_string(time, "s" if np.nansum(day % 1) else "D")
    return _joined(table, headings, " day ").mask(known, pd.Series(text, table.frame.index))


def _headings(table: Table) -> tuple[list[str], list[str]]:
    """The columns that give the day, and those that give the time of day if it is apart."""
    time, date = table.find("time"), table.find("date")
    parts = _calendar_parts(table)
    if not (time or date or parts):
        time = table.find("message time")
    counts = time is not None and " since " in f"{time} {table.units_of(time)}".lower()
    if time and (counts or not _mostly(table, time, _CLOCK, _SMALL_NUMBER)):
        day, time = [time], None
    elif date or parts:
        day = [date] if date else parts
    else:
        return [time] if time else [], []
    days = _sample(table, day[0]).str.replace(_MIDNIGHT, "", regex=True)
    fractional = len(day) == 2 and np.nansum(cells.numbers(table.frame[day[1]]) % 1)
    if counts or fractional or days.str.contains(r"\d[:hT]\d|\d{9}|\d \d\d?\.\d\d").any():
        return day, []
    if time and _mostly(table, time, _CLOCK):
        return day, [time]
    if unparted := [each for each in table.spare if each not in day and _UNPARTED.search(table.label(each))]:
        return day, unparted[:1]
    hour = table.find("hour")
    if hour and stem(hour) == ("hr",) and np.any(cells.numbers(table.frame[hour]) > 24):  # humidity, or a heart rate
        hour = None
    clock = [heading for heading in (hour, table.find("minute"), table.find("second")) if heading]
    if [heading.lower() for heading in clock] == ["hh"]:  # elsewhere mm is a month, or millimetres
        clock += [heading for heading in table.spare if heading.lower() in ("mm", "ss")]
    if time and time not in clock:
        raise SeadriftError(f"{table.owner(time)} is not a time of day; write it like 14:30.")
    # Left unread, a clock under an unknown heading would put every fix at midnight.
    return day, clock if hour else [heading for heading in table.spare if _mostly(table, heading, _CLOCK)][:1]


def _calendar_parts(table: Table) -> list[str]:
    """The columns of year, month and day, or of a year and its day, or none."""
    year, month, day = map(table.find, ("year", "month", "day"))
    if year and month and day:
        return [year, month, day]
    if day and not np.any(cells.numbers(table.frame[day]) > 31):  # the month may have an unknown heading
        day = None
    return [year, day] if year and (day := table.find("day of year") or day) else []


def _sample(table: Table, heading: str) -> pd.Series:
    text = cells.strings(cells.sample(table.frame[heading], 500))
    return text[text != ""]


def _mostly(table: Table, heading: str, *patterns: str) -> bool:
    """Whether any one of them fits most cells."""
    text = _sample(table, heading)
    return any(2 * text.str.match(pattern).sum() > len(text) for pattern in patterns)


def _joined(table: Table, headings: list[str], separator: str) -> pd.Series:
    text = cells.strings(table.frame[headings[0]])
    for heading in headings[1:]:
        text = text + separator + cells.strings(table.frame[heading])
    return text.str.strip(separator)
