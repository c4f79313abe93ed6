"""What a column holds, judged by its heading."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from seadrift.fields import ROLES, at_depth

FORCING_COLUMNS = tuple(f"{role}_{part}" for role in ROLES for part in "uv")

_DRIFTER = "drifter|buoy|float|platform|trajectory|traj|track|particle|spotter|asset"
_DEVICE = "device|tracker|beacon|tag|unit|argos|wmo|imei|esn|ptt|serial|messenger|comm|modem|d"
_LABEL = "id(no|number)?|identifier|name|number|num|no|nr|code"
_PARTS = {"u": "u|east|eastward", "v": "v|north|northward"}
_WHEN = "(at|date|time|datetime|timestamp)"
_SENSE = "(from|to|towards?)?"

# For each meaning, patterns for a heading's letters, best first.
_PATTERNS = {
    "id": [
        "id",
        f"({_DRIFTER})id|id({_DRIFTER})|deployid|individuallocalidentifier",
        f"({_DRIFTER})({_LABEL})?",
        f"({_DEVICE})id|id({_DEVICE})",
        f"(?!(d|unit)$)({_DEVICE})({_LABEL})?",
        "name|identifier|label|station(id|name)?",
        "kmlfolder",
    ],
    "time": [
        "time",
        "datetime|dateandtime|timestamp|datetimestamp",
        "(unix|epoch)(time|timestamp)?|tempo|zeit(stempel)?|yearmonthdayhourminute(second)?|juld|",
        "hour",
    ],
    "date": ["date", "datum|fecha"],
    "message time": [
        f"(sampled?|record(ed)?|measure(d|ment)|acquisition|event){_WHEN}|observedat|ts",
        f"(best)?(msg|message|report(ed)?|sent|transmit|transmission|session){_WHEN}",
        f"(received?|reception|created){_WHEN}",
    ],
    "day of year": ["doy|dayofyear|julianday|jday"],
    "zone": ["timezone|tz|(utc|gmt)offset"],
    "lon": [
        "lon|longitude|long|lng|longitud(ine)?|langengrad",
        "lon360|(argos|iridium|approx)(lon|longitude|long|lng)",
    ],
    "lat": ["lat|latitude|latitud(ine)?|breitengrad", "(argos|iridium|approx)(lat|latitude)"],
    "place": [
        "(approx|gps)?(lat(itude)?(lon|long|longitude|lng)|(lon|long|longitude|lng)lat(itude)?)",
        "(gps)?(position|coordinates|coords|location)|wkt|geometry",
    ],
    **{f"{axis} minutes": [f"{axis}[a-z]*min(ute)?s?"] for axis in ("lon", "lat")},
    **{f"{axis} seconds": [f"{axis}[a-z]*sec(ond)?s?"] for axis in ("lon", "lat")},
    "type": ["type", f"({_DRIFTER}|object)type|type({_DRIFTER})"],
    **{part: [f"{part}s?"] for part in ("year", "month", "day")},
    "hour": ["hours?", "hrs?|hh"],
    "minute": ["mins?|minutes?|mn"],
    "second": ["sec|seconds?"],
    **{f"{role}_{p}": [f"{role}({names})|({names}){role}"] for role in ROLES for p, names in _PARTS.items()},
    **{f"{role} speed": [f"{role}(speed|spd)" + "|wspd" * (role == "wind")] for role in ROLES},
    **{f"{role} direction": [f"{role}{_SENSE}dir(ection)?{_SENSE}" + "|wdir" * (role == "wind")] for role in ROLES},
    **{f"geostrophic_{p}": [f"geostrophic({names})|({names})geostrophic|{p}gos"] for p, names in _PARTS.items()},
    "temperature": [
        "temperature",
        "sstp?|(sea|seasurface|surface|water|seawater)temp(erature)?(deg)?c?",
        "temp(erature)?(level0|(deg)?c)?",
    ],
    "salinity": ["salinity", "sss|p?sal(level0)?|(sea|seasurface|surface|water|seawater|practical)salinity"],
    "wave_height": ["waveheight", "sig(nificant)?waveheight|seasurfacewavesignificantheight|hs|hsig|swh|v?hm0"],
    "drogue": [
        "drogue",
        "drogued|drogue(on|onoff|status|state|present|attached)|hasdrogue|isdrogued",
        "undrogued|(date|time)?drogue(lost|loss|off)(date|time)?",
    ],
}
for _part, _code in {"u": "wspe", "v": "wspn"}.items():  # Coriolis's codes for the wind toward east and north
    _PATTERNS[f"wind_{_part}"].append(rf"{_code}(model)?(level\d)?")
_MEASURED = ("geostrophic_u", "geostrophic_v", "temperature", "salinity", "wave_height", "drogue")
_AT_DEPTH = re.compile(r"(?i)(?<![\d.])(\d+(?:[._]\d+)?) ?m(?![a-z])")  # NetCDF output has 0_5m for 0.5m
_OF_A_FIX = "gps gnss position pos location loc fix obs observation of release start"
_POSITION_FILLERS = {*f"{_OF_A_FIX} deg degree degrees decimal dec dd wgs 84".split()}
_TIME_FILLERS = {*f"{_OF_A_FIX} utc gmt z iso 8601 data device local".split()}
_FILLERS = {
    "lon": _POSITION_FILLERS | {"e", "east", "w", "west"},
    "lat": _POSITION_FILLERS | {"n", "north", "s", "south"},
    **dict.fromkeys(["time", "date"], _TIME_FILLERS),
    "message time": {"utc", "gmt", "local"},
}
_POSITIVE_WEST = re.compile(
    r"(?i)(positive|\+ve)[ :=]+(is |to the |towards? )?west(?!\w*\W+(is |are )?(neg|-ve))"
    r"|(?<!negative )(?<!-ve )west\w*[ :=]+(is |are )?(positive|\+ve)"
)
_BRACKETS = re.compile(r"[(\[](.*)[)\]]")


def bracketed(heading: str) -> str:
    """What a heading has in brackets, which is usually its units."""
    match = _BRACKETS.search(heading)
    return match[1].strip() if match else ""


def counts_west(text: str) -> bool:
    """Whether it says that longitudes grow westward."""
    return bool(_POSITIVE_WEST.search(text))


def is_plain_id(heading: str) -> bool:
    """Whether it might as well belong to a message as to a drifter."""
    return words(heading) in (("id",), ("name",), ("label",), ("identifier",))


@lru_cache(maxsize=4096)
def words(heading: str) -> tuple[str, ...]:
    """The words of a heading, in lower case and without accents."""
    heading = re.sub("º(?=[A-Z])", "°", heading)  # as many keyboards have it
    plain = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
    return tuple(
        re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", plain).lower())
    )


def stem(heading: str) -> tuple[str, ...]:
    """Its words, without the units."""
    return words(_BRACKETS.sub("", heading))


def measurements(headings: Collection[str]) -> dict[str, list[str]]:
    """For each usual name beyond the forcing's, the headings that may mean it, best first."""
    found = {name: [heading for group in ranked(headings, name) for heading in group] for name in _MEASURED}
    for heading in headings:
        if depth := _AT_DEPTH.search(heading):
            for part in _PARTS:
                if _rank(heading.replace(depth[0], " "), f"current_{part}"):
                    found.setdefault(f"{at_depth(float(depth[1].replace('_', '.')))}_{part}", []).append(heading)
    return {name: sorted(group, key=name.__ne__) for name, group in found.items() if group}


def ranked(headings: Iterable[str], meaning: str) -> list[list[str]]:
    """The headings that may have this meaning, in groups of equal likelihood, best first."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for heading in headings:
        if rank := _rank(heading, meaning):
            groups.setdefault(rank, []).append(heading)
    return [groups[rank] for rank in sorted(groups)]


@lru_cache(maxsize=4096)
def _rank(heading: str, meaning: str) -> tuple[int, ...] | None:
    """Lower is better: a time said to be UTC, then an earlier pattern, then a plainer heading."""
    plain = stem(heading)
    letters = "".join(word for word in plain if word not in _FILLERS.get(meaning, ()))
    if not letters and not {"utc", "gmt"} & set(plain):
        return None
    if meaning.startswith(("lon", "lat")) and re.match("(?i)min|sec", units := bracketed(heading)):
        letters += units[:3].lower()
    for place, pattern in enumerate(_PATTERNS[meaning]):
        if re.fullmatch(pattern, letters):
            said = set(words(heading))
            vague = "local" in said or letters == "hour", not said & {"utc", "gmt"}
            return *vague, place, len("".join(plain)) > len(letters), heading != meaning
    return None
