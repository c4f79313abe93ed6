"""Delimited text as people save it, to a table of strings."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from seadrift.errors import SeadriftError
from seadrift.io.files import empty
from seadrift.io.formats.headers import HEADER_WITHIN_LINES, find_header, headerless
from seadrift.io.tabular.table import Table, TableOptions

_SEPARATORS = ",;\t| "
_HEADER_WITHIN_CHARACTERS = 200_000
_CHARACTERS_AT_ONCE = 1 << 23
_LONGEST_CELL_IN_LINES = 100


def top_lines(path: Path) -> list[str]:
    """Those among which the headings must be."""
    with _opened(path) as file:
        return file.read(_HEADER_WITHIN_CHARACTERS).replace("\0", "").split("\n")[:HEADER_WITHIN_LINES]


def read_delimited(path: Path, top: list[str], name: str, options: TableOptions) -> Table:
    """Indexed by line number. It is read a piece at a time, so that an untidy row slows only its own piece."""
    if not any(map(str.strip, top)):
        raise empty(name)
    header = find_header(top, options, _SEPARATORS, name)
    if header is None:
        raise headerless(top, name)
    names = [str(k) for k in range(len(header.headings))]
    frames, short = list[pd.DataFrame](), list[int]()
    line, garbled = header.lines + 1, "\ufffd" in "".join(top)
    with _opened(path) as file:
        for _ in range(header.lines):
            file.readline()
        for piece in _pieces(file):
            frame = _regular(piece.encode(), names, header.separator)
            lines = piece.count("\n") if frame is None else len(frame)
            if frame is None:
                rows = _ragged(piece, len(names), header.separator, line, name, short)
                frame = pd.DataFrame(rows, columns=names, dtype="string[pyarrow]")
            frames.append(frame)
            line, garbled = line + lines, garbled or "\ufffd" in piece
    frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=names)
    frame.index = pd.RangeIndex(header.lines + 1, header.lines + 1 + len(frame), name="line")
    table = header.over(frame, name, options)
    if garbled:
        table.notes.append(f"{name} is not UTF-8, so some characters show as \ufffd.")
    if short:
        table.notes.append(
            f"{name} has rows with too few cells, taken as blank at the end ({len(short):,}, from line {short[0]})."
        )
    return table


def _opened(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def _pieces(file: TextIO) -> Iterator[str]:
    """Whole rows, of which a quoted cell may span several lines."""
    while piece := file.read(_CHARACTERS_AT_ONCE) + file.readline():
        quotes = piece.count('"') if '"' in piece else 0  # looking is far quicker than counting
        more: list[str] = []
        while quotes % 2 and len(more) < _LONGEST_CELL_IN_LINES:
            more.append(file.readline())
            quotes += more[-1].count('"')
        piece += "".join(more)
        yield piece.replace("\0", "") if "\0" in piece else piece


def _regular(body: bytes, names: list[str], separator: str) -> pd.DataFrame | None:
    """The fast way, for when every row has the header's cells."""
    if separator == " " or f'{separator} "'.encode() in body[:10_000]:
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    # An unclosed quote can swallow the rows after it without upsetting the count of cells.
    if b'"' in body and table.num_rows < body.count(b"\n"):
        return None
    return table.to_pandas(types_mapper={pa.large_string(): pd.StringDtype("pyarrow")}.get)


def _ragged(body: str, width: int, separator: str, first: int, name: str, short: list[int]) -> Iterator[list[str]]:
    """Rows of `width` cells. Spreadsheets drop or add empty cells at the end; extra values cannot be placed.

    The numbers of lines with too few are added to `short`.
    """
    lines = (line.strip() if separator == " " else line for line in io.StringIO(body))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = first
    try:
        for row in reader:
            if any("\n" in cell and cell.count(separator) >= width - 1 for cell in row):
                raise csv.Error
            if row and row[0].startswith(("#", "//")) and len(row) != width:
                row = []
            if separator == " " and len(row) > width:
                row = _rejoin_clock(row)
            if any(cell.strip() for cell in islice(row, width, None)):
                raise SeadriftError(
                    f"Line {number} of {name} has {len(row)} cells under {width} headings; "
                    f"put quotes around any value that contains {separator!r}."
                )
            if 1 < len(row) < width:
                short.append(number)
            yield row[:width] + [""] * (width - len(row))
            number = first + reader.line_num
    except csv.Error:
        raise SeadriftError(f"Line {number} of {name} opens a quote that it does not close; remove it.") from None


def _rejoin_clock(row: list[str]) -> list[str]:
    """Undo the split of `2024-03-01 12:00` at its space."""
    at = next((k for k, cell in enumerate(row) if k and re.match(r"\d\d?:\d\d", cell)), None)
    return row if at is None else [*row[: at - 1], f"{row[at - 1]} {row[at]}", *row[at + 1 :]]
