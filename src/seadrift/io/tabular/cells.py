"""Numbers, angles and text from a column of any type. What cannot be read becomes NaN, for the caller to judge."""

from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seadrift.arrays import Bools, Floats, Ints, Texts

FORMULA_START = r"'*[=+\-@\t\r＝＋－＠]"
"""Text that a spreadsheet would run. A quote mark is put before it on writing, and taken off on reading."""

_CELLS_AT_ONCE = 200_000
"""So that an untidy cell slows only its own piece."""
_FEW = 100
_TEXT = pd.StringDtype("pyarrow")
_BLANKS = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "nil", "-", "--", "–", "—", "?", ".", "missing"]
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_ANGLE = (
    r"^(?P<before>[nsew])? ?(?P<sign>[+-])? ?(?P<degrees>\d+(?:\.\d*)?)"
    r"(?:[ °º˚d:\x{fffd}]+(?P<minutes>[0-5]?\d(?:\.\d*)?)(?:[ '′’:\x{fffd}]+(?P<seconds>[0-5]?\d(?:\.\d*)?))?)?"
    r"[ °º˚'′’\"″”\x{fffd}]*(?P<after>[nsew])?$"
)


def is_numeric(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column))


def strings(column: pd.Series) -> pd.Series:
    """Trimmed text, with '' for missing values. Whole numbers held as floats lose their '.0'."""
    if pd.api.types.is_float_dtype(column) and (column.dropna().abs() < 2**53).all() and not (column % 1).any():
        column = column.astype("Int64")
    try:
        text = pa.array(column.array.astype(_TEXT, copy=False))
    except UnicodeDecodeError:  # bytes that are not text, such as the geometry in GeoParquet
        return strings(column.map(lambda cell: cell.hex() if isinstance(cell, bytes) else cell))
    return pd.Series(
        pd.arrays.ArrowStringArray(pc.utf8_trim_whitespace(text.fill_null(""))), column.index, name=column.name
    )


def blank(column: pd.Series) -> Bools:
    """The cells that say there is no value."""
    if is_numeric(column) or column.dtype.kind == "M":
        return column.isna().to_numpy()
    return np.array(pc.is_in(pc.utf8_lower(pa.array(strings(column))), pa.array(_BLANKS)), bool)


class Distinct(NamedTuple):
    """A column as its distinct cells, so that each is read only once."""

    of_row: Ints
    cells: pd.Series
    """As `strings`."""

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        codes, found = pd.factorize(strings(column) if column.dtype == object else column, use_na_sentinel=False)
        return cls(codes, strings(pd.Series(found)))

    def unguarded(self) -> Texts:
        plain = pc.replace_substring(pa.array(self.cells.str.normalize("NFC")), "\u00a0", " ")
        for guard in (r'^="(.*)"$', f"^'({FORMULA_START})"):
            plain = pc.replace_substring_regex(plain, guard, r"\1")
        return plain.to_numpy(zero_copy_only=False)


def texts(column: pd.Series) -> Texts:
    """Text as it was before seadrift or a spreadsheet guarded it. Equal cells share one string."""
    distinct = Distinct.of(column)
    return distinct.unguarded()[distinct.of_row]


def spelled_alike(words: Texts) -> Texts:
    """Words that differ only in case, width or a final stop, all in their commonest spelling."""
    codes, distinct = pd.factorize(words)
    plain = pd.Series(distinct, dtype=object).str.normalize("NFKC").str.casefold().str.rstrip(".")
    return distinct[pd.Series(np.bincount(codes)).groupby(plain).transform("idxmax").to_numpy()][codes]


def numbers(column: pd.Series) -> Floats:
    """Floats, from text with a decimal point or a decimal comma."""
    if is_numeric(column):
        return column.to_numpy(float, na_value=np.nan, copy=True)
    return np.concatenate([_parsed(piece) for piece in pieces(column)])


def pieces(column: pd.Series) -> list[pd.Series]:
    return [column.iloc[start : start + _CELLS_AT_ONCE] for start in range(0, len(column) or 1, _CELLS_AT_ONCE)]


def sample(column: pd.Series, most: int) -> pd.Series:
    """Evenly spaced cells."""
    step = len(column) // most + 1
    if step == 1 or column.dtype != _TEXT:
        return column.iloc[::step]
    chunks, start = [], 0
    for chunk in pa.table({"text": column.array})["text"].chunks:  # asked for them at once, Arrow would copy the column
        chunks.append(chunk.take(np.arange(-start % step, len(chunk), step)))
        start += len(chunk)
    return pd.Series(pd.arrays.ArrowStringArray(pa.concat_arrays(chunks)), column.index[::step], name=column.name)


def degrees(column: pd.Series, hemispheres: str) -> Floats:
    """Angles, which may have minutes, seconds and one of `hemispheres`: 'ew' or 'ns', the positive one first."""
    values = numbers(column)
    if is_numeric(column) or not (unread := np.isnan(values)).any():
        return values
    parts = extract(_tidy(column[unread]).str.lower().str.replace("â", ""), _ANGLE)
    whole, minutes, seconds = (numbers(parts[name]) for name in ("degrees", "minutes", "seconds"))
    letter, minus = parts["before"] + parts["after"], (parts["sign"] == "-").to_numpy(bool)
    angle = whole + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
    positive, negative = ((letter == each).to_numpy(bool) for each in hemispheres)
    sound = ((letter == "").to_numpy(bool) | negative | (positive & ~minus)) & (np.isnan(minutes) | (whole % 1 == 0))
    values[unread] = np.where(sound, np.where(minus | negative, -angle, angle), np.nan)
    return values


def natural(column: pd.Series) -> NDArray[Any]:
    """A column that seadrift only carries along: as numbers if that loses nothing, otherwise as it is."""
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    if column.dtype.kind in "iu" and column.hasnans and (np.abs(numbers(column)) >= 2**53).any():
        return texts(column)
    if is_numeric(column):
        return numbers(column) if column.hasnans else column.to_numpy()
    if (
        len(column) > _CELLS_AT_ONCE and 10 * column.iloc[:_CELLS_AT_ONCE].nunique() < _CELLS_AT_ONCE
    ):  # few values, each read once
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        return _from_text(pd.Series(distinct))[codes]
    return _from_text(column)


def _from_text(column: pd.Series) -> NDArray[Any]:
    for part in (column.iloc[:_FEW], column):  # most text gives itself away at once
        values = numbers(part)
        coded = strings(part).str.match(r"^(0\d|\d{16})").any()  # such as 007
        if coded or not blank(part[np.isnan(values)]).all():
            return texts(column)
    # 1,234 may be either of two numbers, unless another cell shows that the comma is a decimal one.
    commas = (text := strings(column))[text.str.contains(",", regex=False)]
    return texts(column) if len(commas) and commas.str.match(r"^[+-]?[1-9]\d{0,2},\d{3}$").all() else values


def extract(text: pd.Series, pattern: str) -> pd.DataFrame:
    """The named groups of a regular expression, or '' where there are none. Far faster than `Series.str.extract`."""
    found = pc.extract_regex(pa.array(text), pattern)
    groups = {group.name: pd.array(pc.struct_field(found, group.name), "string[pyarrow]") for group in found.type}
    return pd.DataFrame(groups, text.index).fillna("")


def _parsed(column: pd.Series) -> Floats:
    for tidied in (lambda text: text, lambda text: strings(text).str.replace(",", ".")):
        with suppress(pa.ArrowException, TypeError):
            if len(column) > _FEW:  # failing is slow, so try a few first
                _floats(pa.array(tidied(column.iloc[:_FEW])))
            return _floats(pa.array(tidied(column)))
    text = _tidy(column)
    if (wide := text.str.contains("[０-９]")).any():
        text[wide] = _tidy(text[wide].str.normalize("NFKC"))
    return _floats(pa.array(text.where(text.str.match(_NUMBER))))


def _tidy(column: pd.Series) -> pd.Series:
    text = strings(column).str.replace(",", ".")
    return text.str.replace("−", "-").str.replace("–", "-").str.removeprefix("'")


def _floats(text: pa.Array) -> Floats:
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
