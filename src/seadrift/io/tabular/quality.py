"""What a data centre says of its own values: quality flags, and numbers that stand for no value."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Bools
from seadrift.io.tabular import cells, names
from seadrift.io.tabular.table import Table
from seadrift.wording import counted

_BAD_FLAGS = (3, 4, 9)
"""Probably bad, bad and missing, on the scales of both Argo and QARTOD."""
_FLAG = "(qc|qcflags?|qcagg|qualityflag|qualitycontrol)"
_FILLS = (
    *(-999, -999.9, -999.99, -999.999, -9999, -9999.9, -32767, -32768, -99999, -999999),
    *(999.999, 999.9999, 9999, 9999.9, 99999, 999999),  # but not 999 or 999.9, which may be an air pressure
)
_SMALLEST_FILL = 999
_HUGE = 1e30


def flagged(table: Table, heading: str, *aliases: str) -> Bools:
    """The rows where a column like `TEMP_QC` rejects the values under `heading`, which may also go by `aliases`."""
    subjects = "|".join(["".join(names.stem(heading)), *aliases])
    bad = np.zeros(len(table.frame), bool)
    for flags in table.frame:
        if re.fullmatch(f"({subjects}){_FLAG}", "".join(names.stem(flags))):
            bad |= np.isin(cells.numbers(table.frame[flags]), table.bad_flags.get(flags, _BAD_FLAGS))
    return bad


def note_flagged(table: Table, rows: Bools, noun: str, outcome: str) -> None:
    if rows.any():
        count = counted(rows.sum(), noun)
        table.notes.append(f"{table.name} flags {count} as bad or probably bad, {outcome} (from {table.row(rows)}).")


def blank_fill_values(columns: dict[str, NDArray[Any]], name: str) -> list[str]:
    """Blank the likes of -999999 in columns whose other values come nowhere near. Returns a note, if there are any."""
    changed = []
    for heading, values in columns.items():
        if values.dtype.kind not in "fi" or not (large := np.abs(values) >= _SMALLEST_FILL).any():
            continue
        distinct = np.unique(values[large])
        fill = np.isin(distinct, np.array(_FILLS, np.result_type(values, np.float32))) | (np.abs(distinct) >= _HUGE)
        if fill.any():
            rest = values[~np.isin(values, distinct[fill]) & ~np.isnan(values)]
            far = [each for each in distinct[fill] if not np.any(rest / each > 0.5)]
            if far:
                columns[heading] = np.where(np.isin(values, far), np.nan, values)
                changed.append((heading, far[0]))
    if not changed:
        return []
    headings = ", ".join(heading for heading, _ in changed[:8]) + ", …" * (len(changed) > 8)
    return [f"{name} has fill values such as {changed[0][1]:.7g}, now blank, in {headings}."]
