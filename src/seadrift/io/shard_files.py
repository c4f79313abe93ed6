"""A worker's side of reading a fleet in shards: it reads some files, and hands out their rows by id."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seadrift.errors import SeadriftError
from seadrift.io.formats.inputs import Input, inputs_in
from seadrift.io.formats.workbooks import NotChosen
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import Rows, read_file

Columns = dict[str, NDArray[Any]]

PLACE = " row"  # headings are trimmed, so none can be this


class File(NamedTuple):
    path: Path
    """Absolute, as a worker has a folder of its own."""
    given: Path
    named: bool


class Entry(NamedTuple):
    """One file, member or sheet, without its rows."""

    file: Input
    outline: Rows | Exception
    """Its columns are empty, but for one id."""
    rows: int


@dataclass(frozen=True)
class Batch:
    entries: list[Entry]
    counts: Counter[str]
    """The rows of each id, in the entries that have ids."""
    columns: list[Columns]
    """Of each entry, in order of id."""

    def summary(self) -> "Batch":
        return replace(self, columns=[])


def read_batch(options: TableOptions, every_row: bool, files: Sequence[File]) -> Batch:
    batch = Batch([], Counter(), [])
    for path, given, named in files:
        for file in inputs_in(path, str(given), named):
            columns: Columns = {}
            try:
                rows = read_file(file, options, every_row)
            except (SeadriftError, NotChosen) as error:  # whether it matters depends on the other files
                outline: Rows | Exception = error.with_traceback(None)
            else:
                columns, counts = _by_id(rows.columns)
                batch.counts.update({} if is_nameless(rows) else counts)
                empty = {name: np.empty(0, values.dtype) for name, values in rows.columns.items()}
                outline = replace(rows, columns=empty | {"id": np.array([""], object)})
            sheet = file.sheet and replace(file.sheet, workbook=None)
            batch.entries.append(Entry(replace(file, origin=given, sheet=sheet), outline, len(columns.get("id", ()))))
            batch.columns.append(columns)
    return batch


def is_nameless(rows: Rows) -> bool:
    return bool(rows.used) and "id" not in rows.used


def rows_between(batch: Batch, first: str, last: str, start: int, names: Mapping[int, str]) -> list[Columns]:
    """The rows with ids from `first` to `last`. The batch's first row is number `start` of the whole input.

    `names` are the ids of the entries that have none.
    """
    pieces = []
    for k, (entry, columns) in enumerate(zip(batch.entries, batch.columns, strict=True)):
        if entry.rows:
            ids = np.full(entry.rows, names[k], object) if k in names else columns["id"]
            if (a := np.searchsorted(ids, first)) < (b := np.searchsorted(ids, last, "right")):
                piece = {name: values[a:b].copy() for name, values in (columns | {"id": ids}).items()}
                pieces.append(piece | {PLACE: piece[PLACE] + start})
        start += entry.rows
    return pieces


def _by_id(columns: Columns) -> tuple[Columns, dict[str, int]]:
    track, ids = pd.factorize(columns["id"], sort=True)
    order = np.argsort(track, kind="stable")
    counts = dict(zip(ids, np.bincount(track).tolist(), strict=True))
    return {name: values[order] for name, values in columns.items()} | {PLACE: order}, counts
