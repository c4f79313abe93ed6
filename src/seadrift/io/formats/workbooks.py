"""The sheets of Excel and OpenDocument workbooks, as tables of strings."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seadrift.errors import SeadriftError
from seadrift.io import files
from seadrift.io.formats.headers import HEADER_WITHIN_LINES, find_header, headerless
from seadrift.io.tabular import cells
from seadrift.io.tabular.dates import SPREADSHEET_DAYS
from seadrift.io.tabular.names import ranked
from seadrift.io.tabular.table import Table, TableOptions

MAX_SHEET_CELLS = 50_000_000

_YEAR_2000, _YEAR_2050 = 36526, 54789
_OPEN_DOCUMENT = "content.xml"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", _OPEN_DOCUMENT}
_EXTENT = re.compile(rb'<dimension ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_TYPED_DATE = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d\d")


class NotChosen(Exception):
    """The user asked for another sheet."""


@dataclass(frozen=True)
class Sheet:
    name: str
    workbook: Any
    tells_merges: bool
    among: list[str]
    """The names of all that show."""


def is_workbook(path: Path, name: str) -> bool:
    """Of a zip or an old Office file. One too big to open is refused."""
    if files.sniff(path) == "xls":
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > files.MAX_UNPACKED_BYTES:
                raise files.too_big_unpacked(name)
            if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                return False
            # The library holds every cell from a sheet's first to its last, however few have values.
            for part in filter(re.compile(r"xl/worksheets/[^/]+xml$").match, archive.namelist()):
                with archive.open(part) as sheet:
                    if extent := _EXTENT.search(sheet.read(4096)):
                        size = (_place(extent[3]) - _place(extent[1]) + 1) * (int(extent[4]) - int(extent[2]) + 1)
                        files.check_size(name, size, MAX_SHEET_CELLS, "cells in the used range of a sheet")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise files.damaged(name) from None
    return True


def sheets_of(path: Path, name: str) -> list[Sheet]:
    """Those that show, and hold cells."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _reading(name), path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    excel = not (zipfile.is_zipfile(path) and zipfile.Path(path, _OPEN_DOCUMENT).exists())
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [each.name for each in workbook.sheets_metadata if (each.typ, each.visible) == shown]
    if not names:
        raise files.EmptyInput(f"{name} shows no sheet of cells; export it again with its data.")
    return [Sheet(each, workbook, excel, names) for each in names]


def read_sheet(sheet: Sheet, name: str, options: TableOptions) -> Table:
    if (chosen := options.get("sheet")) and sheet.name.casefold() != chosen.casefold():
        if chosen.casefold() in map(str.casefold, sheet.among):
            raise NotChosen(name)
        book = name.removesuffix(f" (sheet {sheet.name!r})")
        raise SeadriftError(f"{book} has no sheet {chosen!r}; choose one of {', '.join(sheet.among[:20])}.")
    rows = _rows(sheet, name)
    if not rows:
        raise files.EmptyInput(f"{name} is empty; export it again with its data.")
    top = ["\t".join(" ".join(_text(cell).split()) for cell in row) for row in rows[:HEADER_WITHIN_LINES]]
    header = find_header(top, options, "\t", name)
    if header is None:
        raise headerless(top, name)
    columns = list(zip(*rows[header.lines :], strict=True)) or [()] * len(header.headings)
    for heading, column in zip(header.headings, columns, strict=False):
        _refuse_half_read_dates(column, f"{name}: column {heading!r}")
    frame = pd.DataFrame({k: pd.array([*map(_text, column)], "string[pyarrow]") for k, column in enumerate(columns)})
    frame.index = pd.RangeIndex(header.lines + 1, len(rows) + 1, name="row")
    table = header.over(frame.iloc[:, : len(header.headings)], name, options)
    _take_day_numbers(table)
    return table


def _rows(sheet: Sheet, name: str) -> list[list[Any]]:
    """A cell merged downward holds for each of its rows."""
    with _reading(name):
        loaded = sheet.workbook.get_sheet_by_name(sheet.name, load_merged_cells=sheet.tells_merges)
    rows = loaded.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in loaded.merged_cell_ranges if sheet.tells_merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _take_day_numbers(table: Table) -> None:
    """Dates that have lost their format show as the workbook's own count of days."""
    for heading in (each for meaning in ("time", "date") for group in ranked(table.frame, meaning) for each in group):
        days = cells.numbers(column := table.frame[heading])[~cells.blank(column)]
        if "since" not in table.units_of(heading) and 2 * np.sum((days > _YEAR_2000) & (days < _YEAR_2050)) > len(days):
            table.units[heading] = SPREADSHEET_DAYS
            table.notes.append(f"{table.owner(heading)} has plain numbers, taken for {SPREADSHEET_DAYS}.")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except CalamineError:
        raise SeadriftError(f"{name} is damaged, has a password or is no workbook; save it again as .xlsx.") from None


def _place(letters: bytes) -> int:
    return reduce(lambda place, letter: 26 * place + letter - ord("A") + 1, letters, 0)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell).zfill(8) if isinstance(cell, timedelta) else str(cell)


def _refuse_half_read_dates(column: Collection[Any], owner: str) -> None:
    """A spreadsheet that expects the other order turns 01/03 into a wrong date, and leaves 13/03 as text."""
    days = {cell.day for cell in column if isinstance(cell, date)}
    typed = (cell for cell in column if isinstance(cell, str) and _TYPED_DATE.match(cell))
    if days and max(days) <= 12 and (example := next(typed, None)):
        raise SeadriftError(
            f"{owner} has dates beside text such as {example!r}, so the spreadsheet may have swapped days and months; "
            "give the file that it was made from, or import that again with its dates as text."
        )
