"""Instants and durations as users give them, and as seadrift prints them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from seadrift.arrays import Floats, Times
from seadrift.errors import SeadriftError

HOUR = 3600.0
DAY = 86400.0

TimeLike = str | datetime | np.datetime64
DurationLike = str | timedelta | np.timedelta64

_EPOCH = np.datetime64(0, "us")
_UNIT_SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60.0),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], HOUR),
    **dict.fromkeys(["d", "day", "days"], DAY),
}


def parse_time(value: TimeLike) -> np.datetime64:
    """An instant in UTC. A time with no zone is UTC, whatever the machine's zone."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value.strip().upper().removesuffix("UTC").strip())
        except ValueError:
            raise SeadriftError(f"Cannot read the time {value!r}; write it like 2024-03-01T12:00 (UTC).") from None
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    return np.datetime64(value).astype("datetime64[us]")


def parse_duration(value: DurationLike) -> float:
    """The seconds in a positive duration such as `10min`, `1.5h` or `2d`."""
    seconds = 0.0
    if isinstance(value, timedelta | np.timedelta64):
        seconds = float(np.timedelta64(value, "us") / np.timedelta64(1, "s"))
    elif match := re.fullmatch(r"(\d*\.?\d+) *([a-z]+)", str(value).strip().lower()):
        seconds = float(match[1]) * _UNIT_SECONDS.get(match[2], 0.0)
    if not seconds > 0:
        raise SeadriftError(f"Cannot read the duration {value!r}; give a positive number and a unit, like 10min or 6h.")
    return seconds


def to_seconds(time: Times | np.datetime64) -> Any:
    """Seconds since 1970, the clock of all numerical code."""
    return (time - _EPOCH) / np.timedelta64(1, "s")


def from_seconds(seconds: Floats | float) -> Any:
    """The inverse of `to_seconds`, to the millisecond."""
    return np.round(np.asarray(seconds) * 1e3).astype("datetime64[ms]").astype("datetime64[us]")


def iso(time: Times | np.datetime64) -> Any:
    """ISO 8601 text in UTC, to the second: a string for one time, an array of them for several."""
    return np.datetime_as_string(time, unit="s", timezone="UTC")


def moment(seconds: float) -> str:
    """As `iso`, from seconds since 1970."""
    return str(iso(from_seconds(seconds)))


def clock(time: Times | np.datetime64) -> str:
    """To the minute, for a title or a table."""
    return str(np.datetime_as_string(time, unit="m")).replace("T", " ")
