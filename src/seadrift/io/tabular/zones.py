"""From local times to UTC. The machine's own zone never matters."""

import re
from contextlib import suppress
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from seadrift.arrays import Bools, Times
from seadrift.errors import SeadriftError
from seadrift.io.tabular.names import words

ZONE_STATED = (
    r"(?i:(?:utc|gmt)(?: offset)?)[ :=]*[+−–-] ?\d+(?:[:.]\d+)?|(?<=[ (\[])[+−–-]\d\d:?\d\d"
    r"|(?<=[(\[])[+−–-]\d\d?(?=h?[)\]])"
    r"|\b(?:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Canada|Etc|Europe|Indian|Pacific|US)/[\w/+-]+"
)
"""A zone that needs no guessing."""

OFFSET = r"(?P<sign>[+-])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?"
ZONE_WORDS = (
    r"lo[ck]a+le?|ortszeit|lt|lst|[ecmp][sd]?t|[cewm]es?t|mes?z|[bhijks]st|a[ecwk]?[sd]t|n[z]?[sd]t|sast|hkt|sgt|msk"
    r"|brt|art|cls?t|[cew]at|wib|wita?|pht|ict|myt|chst|eastern|central|mountain|pacific|atlantic|alaska|hawaii"
)
"""Those that say that times are local, but not beyond doubt in which zone."""
_MOST_LOST = 0.1


def in_utc(time: Times, zoned: Bools, heading: str, owner: str, time_zone: str | None, notes: list[str]) -> Times:
    """Those not yet `zoned` are in `time_zone`, or else in a zone that the `heading` states, or else in UTC."""
    local = ~zoned & ~np.isnat(time)
    if local.any() and (zone := _zone(time_zone) if time_zone else _zone_in(heading, owner)) is not UTC:
        clock = pd.DatetimeIndex(time[local])
        placed = clock.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
        if (lost := placed.isna()).any():
            problem = f"{owner} has {time[local][lost][0].astype('datetime64[m]')}, when the clocks of {zone} changed"
            # An hour that came twice costs a long track little. One that never came shows that the zone is wrong.
            skipped = clock[lost].tz_localize(zone, ambiguous=np.ones(lost.sum(), bool), nonexistent="NaT").hasnans
            if skipped or lost.mean() > _MOST_LOST:
                raise SeadriftError(f"{problem}; give the times in UTC or with their offsets.")
            notes.append(f"{problem}; that hour came twice, so its times cannot be read.")
        time = time.copy()
        time[local] = placed.tz_convert(None).to_numpy("datetime64[us]")
    return time


def _zone(name: str) -> tzinfo:
    plain = re.sub("[−–]", "-", re.sub(r"offset\W*?(?=[+−–-])|[:= ]+(?=[+−–-])|\s", "", name.lower()))
    if match := re.fullmatch(f"(?:utc|gmt)?(?:{OFFSET})?", plain):
        offset = timedelta(hours=int(match["zone_hours"] or 0), minutes=int(match["zone_minutes"] or 0))
        if offset < timedelta(hours=15):
            return timezone(-offset if match["sign"] == "-" else offset)
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    raise SeadriftError(f"There is no time zone {name!r}; give a name like Europe/Malta or an offset like +02:00.")


def _zone_in(heading: str, owner: str) -> tzinfo:
    if stated := re.search(ZONE_STATED, heading):
        with suppress(SeadriftError):
            return _zone(stated[0])
    if stated or any(re.fullmatch(ZONE_WORDS, word) for word in words(heading)):
        raise which_zone(owner, heading)
    return UTC


def which_zone(owner: str, text: str) -> SeadriftError:
    return SeadriftError(f"{owner} is in local time ({text!r}); say which, like --time-zone Europe/Malta or +02:00.")
