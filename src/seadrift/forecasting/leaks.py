"""Columns that no model learns from, judged by their headings: they may tell of the future, or only name a row."""

import re
from collections.abc import Collection

from seadrift.io.tabular import names

_OF_SOMETHING_ELSE = re.compile(
    "wind|gust|wave|swell|current|geostrophic|stokes|sound|batt|volt|^(water|air|ice|[uv]10)"
)
_OWN_MOTION = (
    "u|v|ve|vn|vx|vy|ewct|nsct|vel|velocity|speed|spd|knots|sog|cog|course|heading|bearing|azimuth"
    "|dist|distance|displacement|acceleration|dx|dy|dt"
    "|direction|dir|[uv]vel|vel[uv]|(drift|ground)speed|d(elta)?(lon|lat)"
)
_LATER = (
    "end|last|final|next|future|ahead|remaining|lost|loss|(type)?death|dead|life(time|span)|duration|rowsize"
    "|qc|quality|flag|test|err|error|smooth(ed)?|gap"
)
_BOOKKEEPING = (
    "id|wmo|imei|expno|serial|unnamed|index|idx|row|rownum|obs|record|seq|sequence|number|counter"
    "|date|time|timestamp|year|month|day|hour|minute|lon|longitude|lat|latitude"
)


def left_out(headings: Collection[str]) -> dict[str, str]:
    """Those that are not features, and why."""
    measured = names.measurements(headings)
    reasons = {
        heading: f"read as {name}" for name, group in measured.items() if name in headings for heading in group[1:]
    }
    return {heading: why for heading in headings if (why := reasons.get(heading) or _why_not(heading))}


def leak_in(heading: str) -> str | None:
    """How the column may tell of the future, if it may."""
    words = names.stem(heading)
    if heading.lower().startswith("feature_"):
        return None
    if heading.lower().startswith("label_"):
        return "an answer"
    if _any(_LATER, words):
        return "perhaps known only later"
    if _any(_OWN_MOTION, words) and not _OF_SOMETHING_ELSE.search("".join(words)):
        return "the drifter's own motion, often worked out from later fixes"
    return None


def _why_not(heading: str) -> str | None:
    if heading.lower().startswith("feature_"):
        return None
    if heading.endswith("_in_file"):
        return "kept only as the file had it"
    if leak := leak_in(heading):
        return leak
    if _any(_BOOKKEEPING, names.stem(heading)) or heading.lower() in ("", "#", "n", "no", "nr"):
        return "a name, number, time or place"
    return None


def _any(pattern: str, words: tuple[str, ...]) -> bool:
    return any(re.fullmatch(pattern, word) for word in words)
