"""Where the rows of a text file or a sheet begin, and what its columns are called."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from seadrift.errors import SeadriftError
from seadrift.io.files import NotTracks
from seadrift.io.tabular import cells
from seadrift.io.tabular.names import counts_west, ranked
from seadrift.io.tabular.table import Table, TableOptions

HEADER_WITHIN_LINES = 500

_LEGEND = re.compile(r"(?i)\W*(?:col(?:umn)?|field)\.? *(\d+) *[=:)-] *(.*\S)")
_ABBREVIATED = re.compile(r"(.{1,15}?) - [^(]*(\(.*\))?.*")
_UNITS_OF_POSITION = r"(?i)^[(\[]?(decimal.)?(deg|°)\D*$"
_OTHER_UNITS = r"(?i)[(\[]?([ck]?m ?/ ?[sh]|c?m.?s-1|kn(o?ts?)?|kts?|(utc|gmt)( ?[+-][\d:]+)?|local( time)?)[)\]]?"


@dataclass(frozen=True)
class Header:
    headings: list[str]
    separator: str
    lines: int
    """How many come before the rows."""
    title: str = ""

    def over(self, frame: pd.DataFrame, name: str, options: TableOptions) -> Table:
        """These rows under these headings."""
        table = Table(frame.set_axis(self.headings, axis="columns"), name, options, title=self.title)
        first = cells.strings(table.frame.iloc[0])
        if _is_units(first.tolist()):
            units = first.str.strip("()[]").mask(cells.blank(first), "").to_dict()
            return Table(table.frame.iloc[1:], name, options, units=units, title=self.title)
        return table


def _is_units(row: list[str]) -> bool:
    """Degrees twice, as ERDDAP writes; or other units, with no number beside them."""
    if sum(bool(re.match(_UNITS_OF_POSITION, cell)) for cell in row) >= 2:
        return True
    others = [cell for cell in row if not re.fullmatch(_OTHER_UNITS, cell)]
    return len(others) < len(row) and not re.search(r"\d", "".join(others))


def find_header(lines: list[str], options: TableOptions, separators: str, name: str) -> Header | None:
    """A legend, a line of headings or, if the user has chosen columns by place, nothing but rows."""
    chosen = [heading for heading in (options.get("lon"), options.get("lat")) if heading]
    wanted = [*chosen, *(heading.rpartition("(")[0].strip() for heading in chosen if "(" in heading)]  # with units
    header = _legend(lines, separators) or _headings(lines, wanted, separators)
    if header is None and any(re.fullmatch(r"#\d+", heading) for heading in wanted):
        return _numbered(lines, separators)
    if header is None or options.get("lon") or any(map(counts_west, header.headings)):
        return header
    if any(map(counts_west, header.title.split("\n"))):
        raise SeadriftError(
            f"{name} says above its table that longitude is positive west; "
            "if it is, give --column 'lon=NAME (positive west)', and if not, --column lon=NAME."
        )
    return header


def headerless(lines: list[str], name: str) -> NotTracks:
    first = next((line.strip() for line in lines if line.strip()), "")
    return NotTracks(
        f"{name} has no header that names a longitude and a latitude (it starts {first[:60]!r}); add a line like "
        "id,time,lon,lat, or choose the columns by name or place, as in --column lon=X --column lat=#4."
    )


def _split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    found = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in found]


def _headings(lines: list[str], wanted: Collection[str], separators: str) -> Header | None:
    """The line and separator that name the most known columns. Any sentence splits at spaces, so they come last."""
    best: tuple[int, ...] = (0,)
    header = None
    for number, line in enumerate(lines):
        if best[0] == 2 and not re.search("(?i)lat|lon", line):
            continue
        for separator in (each for each in separators if each in line):
            row = _split(line.lstrip("#% "), separator)
            if separator == " " and any(cell[:1].isdigit() for cell in row):
                continue
            named = sum(cell.lower() in map(str.lower, wanted) for cell in row)
            places = min(2, named + sum(bool(ranked(row, meaning)) for meaning in ("lon", "lat")))
            others = sum(bool(ranked(row, meaning)) for meaning in ("id", "time", "date"))
            places = places or int(bool(others and ranked(row, "place")))
            score = (places, separator != " ", known := places + others)
            if (places or known > 1) and (separator != " " or known > 1) and score > best:
                best, header = score, Header(row, separator, number + 1, "\n".join(lines[:number]))
    return header


def _legend(lines: list[str], separators: str) -> Header | None:
    """Lines like `Col 3 = Latitude (+ve North)`, and then rows with no headings over them."""
    entries = {number: entry for number, line in enumerate(lines) if (entry := _LEGEND.match(line))}
    if [int(entry[1]) for entry in entries.values()] != list(range(1, len(entries) + 1)):
        return None
    headings = [_shortened(entry[2].rstrip(separators)) for entry in entries.values()]
    if not (ranked(headings, "lon") and ranked(headings, "lat")):
        return None
    for number in range(max(entries) + 1, len(lines)):
        for separator in (each for each in separators if each in lines[number]):
            if len(row := _split(lines[number], separator)) >= len(headings) and _is_data(row):
                return Header(headings, separator, number, "\n".join(lines[:number]))
    return None


def _shortened(description: str) -> str:
    """`SSTP - Sea temperature (deg. C)` is `SSTP (deg. C)`, but the whole is kept if it says which way is positive."""
    short = _ABBREVIATED.fullmatch(description)
    if not short:
        return description
    return f"{short[1]} (positive west)" if counts_west(description) else f"{short[1]} {short[2] or ''}".strip()


def _numbered(lines: list[str], separators: str) -> Header | None:
    for number, line in enumerate(lines):
        for separator in sorted((each for each in separators if each in line), key=", ".find):  # 1,5 may be a number
            if _is_data(row := _split(line, separator)):
                return Header([f"#{place + 1}" for place in range(len(row))], separator, number)
    return None


def _is_data(row: list[str]) -> bool:
    return sum(bool(re.fullmatch(r"[-+]?\d+([.,]\d+)?", cell)) for cell in row) >= 2
