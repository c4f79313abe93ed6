"""Columns of any kind as series of whole numbers, and back, exactly. A form byte says how it was done."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.errors import SeadriftError
from seadrift.packing.bits import BLANK
from seadrift.packing.compiled import kernel, routine
from seadrift.packing.series import LARGEST, code_series
from seadrift.packing.streams import Bytes, Streams, Wholes

KINDS = {
    **{name: np.dtype(name) for name in ("bool", "float32", "float64")},
    **{f"{sign}int{bits}": np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "time": np.dtype("datetime64[us]"),
    "text": np.dtype(object),
}
SINGLE, WIDE, COPY = 16, 32, 64
"""Forms below `WIDE` count decimals, with `SINGLE` added if float32 rounds them. `COPY + k` repeats column k."""

Words = list[list[list[str]]]
"""For each chunk, the distinct values of each column of text."""

_POWERS = np.array([float(10**decimals) for decimals in range(SINGLE)])


def kind_of(name: str, values: NDArray[Any]) -> str:
    kind = {"O": "text", "U": "text", "M": "time", "f": "float32" if values.itemsize <= 4 else "float64"}.get(
        values.dtype.kind, values.dtype.name
    )
    if kind not in KINDS:
        raise SeadriftError(f"The column {name!r} holds {kind} values; give numbers, text, booleans or times.")
    return kind


def write_columns(streams: Streams, columns: Sequence[NDArray[Any]], words: Words) -> Bytes:
    """Returns the forms, on (chunk, column), and adds to `words`."""
    forms = _copies(columns, streams.offsets)
    for values, own in zip(columns, forms.T, strict=True):
        wholes, is_copy = np.zeros(len(values), np.int64), own >= COPY
        if values.dtype.kind == "O":
            for chunk in np.flatnonzero(~is_copy):
                rows = slice(*streams.offsets[chunk : chunk + 2])
                wholes[rows] = _numbered(values[rows], words[chunk])
        elif values.dtype.kind == "f":
            _floats_as_wholes(values.astype(np.float64), streams.offsets, wholes, own)
        else:
            wholes = values.astype(np.int64)
            # The size of BLANK wraps round to itself, so it is never too large.
            own[~is_copy & (np.maximum.reduceat(np.abs(wholes), streams.offsets[:-1]) >= LARGEST)] = WIDE
        _code_wholes(streams, own, wholes)
    return forms


def read_columns(streams: Streams, forms: Bytes, kinds: Sequence[str], words: Words) -> list[NDArray[Any]]:
    """The inverse of `write_columns`, which uses up `words`."""
    columns: list[NDArray[Any]] = []
    for kind, own in zip(kinds, forms.T, strict=True):
        wholes = _code_wholes(streams, own, np.zeros(streams.offsets[-1], np.int64))
        values = np.empty(len(wholes), KINDS[kind])
        starts = np.flatnonzero(np.diff(own, prepend=-1) | (kind == "text")).tolist()
        for chunk, rows in zip(starts, _spans(streams.offsets[[*starts, -1]]), strict=True):
            if (form := int(own[chunk])) <= WIDE:
                values[rows] = _from_wholes(form, wholes[rows], kind, words[chunk])
            elif form >= COPY and kinds[form - COPY] == kind:
                values[rows] = columns[form - COPY][rows]
            else:
                raise ValueError("There is no such form.")
        columns.append(values)
    return columns


def _spans(offsets: Wholes) -> Iterator[slice]:
    return (slice(*ends) for ends in pairwise(offsets.tolist()))


def _copies(columns: Sequence[NDArray[Any]], offsets: Wholes) -> Bytes:
    """The form of each chunk's column that repeats an earlier one, and 0 for the rest."""
    forms = np.zeros((len(offsets) - 1, len(columns)), np.uint8, order="F")
    if len({values.dtype for values in columns}) < len(columns):
        for chunk, rows in enumerate(_spans(offsets)):
            earlier: dict[tuple[np.dtype[Any], bytes], int] = {}
            for k, values in enumerate(columns):
                if (first := earlier.setdefault((values.dtype, values[rows].tobytes()), k)) < min(k, 256 - COPY):
                    forms[chunk, k] = COPY + first
    return forms


def _code_wholes(streams: Streams, forms: Bytes, wholes: Wholes) -> Wholes:
    """Write or read one column: no series for a copy, two if it is wide, and otherwise one."""
    if not (wide := forms == WIDE).any():
        code_series(streams, forms < COPY, wholes)
        return wholes
    wide_rows = np.repeat(wide, np.diff(streams.offsets))
    first, second = np.where(wide_rows, wholes >> 32, wholes), wholes & 0xFFFFFFFF
    code_series(streams, forms < COPY, first)
    code_series(streams, wide, second)
    return np.where(wide_rows, first << 32 | second, first)


def _numbered(texts: NDArray[Any], words: list[list[str]]) -> Wholes:
    import pandas as pd

    codes, distinct = pd.factorize(texts)
    words.append([*map(str, distinct), *([""] if codes.min() < 0 else [])])
    return np.where(codes < 0, len(distinct), codes)


def _from_wholes(form: int, wholes: Wholes, kind: str, words: list[list[str]]) -> NDArray[Any]:
    """A column of text takes the first entry out of `words`, and fails on anything there that is not Unicode."""
    if kind == "text":
        return np.array([word.encode().decode() for word in words.pop(0)], object)[wholes]
    if not kind.startswith("float"):
        return wholes.view(KINDS[kind]) if kind == "time" else wholes
    with np.errstate(over="ignore", invalid="ignore"):
        values = wholes.view(np.float64) if form == WIDE else from_decimals(wholes, form % SINGLE)
        return (values.astype(np.float32) if form & SINGLE else values).astype(KINDS[kind], copy=False)


def from_decimals(wholes: Wholes, decimals: int) -> Floats:
    values = wholes / _POWERS[decimals]
    values[wholes == BLANK] = np.nan
    return values


@kernel
def _floats_as_wholes(values: Floats, offsets: Wholes, wholes: Wholes, forms: Bytes) -> None:
    for chunk in range(len(forms)):
        if forms[chunk] < COPY:
            rows = slice(offsets[chunk], offsets[chunk + 1])
            forms[chunk] = _as_decimals(values[rows], wholes[rows])


@routine
def _as_decimals(values: Floats, wholes: Wholes) -> int:
    """Fill `wholes` in the shortest decimal form that gives every value back, or else `WIDE`, and return it."""
    for attempt in range(2 * SINGLE):
        decimals, single = attempt >> 1, attempt & 1
        for row in range(len(values)):
            whole = np.rint(values[row] * _POWERS[decimals])
            back = whole / _POWERS[decimals]
            if np.isnan(whole):
                wholes[row] = BLANK
            elif abs(whole) < 2.0**53 and (np.float64(np.float32(back)) if single else back) == values[row]:
                wholes[row] = int(whole)
            else:
                break
        else:
            return decimals + SINGLE * single
    for row in range(len(values)):
        wholes[row] = np.float64(values[row]).view(np.int64)
    return WIDE
