"""Adding rows to an archive. Only the chunks that they fall in are decoded; the others are copied."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seadrift.errors import SeadriftError
from seadrift.io.tabular import cells
from seadrift.io.tracks import Rows, columns_of, gather
from seadrift.packing.archive import Archive, Chunk, encode_tracks, kinds_of
from seadrift.packing.chunks import quantise
from seadrift.packing.columns import KINDS, from_decimals
from seadrift.packing.directory import Directory
from seadrift.tracks import Tracks
from seadrift.wording import counted

_IS_NEW = ""
"""The name of a working column. No reader gives it to another."""


def with_rows_added(archive: Archive, rows: Tracks, decimals: int | None) -> tuple[Directory, list[Chunk], list[str]]:
    """The directory and chunks of the grown archive, and notes."""
    directory = archive.directory
    if decimals not in (None, directory.decimals):
        raise SeadriftError(f"{archive.name} keeps {directory.decimals} decimals, not {decimals}; leave that out.")
    lon, lat = from_decimals(quantise(rows.lon, rows.lat, directory.decimals), directory.decimals)
    columns = {name: _as_kind(values, directory.columns.get(name)) for name, values in rows.columns.items()}
    compared = ["id", "time", "lon", "lat", *columns]
    for name in directory.columns.keys() - columns.keys():
        columns[name] = _as_kind(np.full(len(lon), "", object), directory.columns[name])
    rows = replace(rows, lon=lon, lat=lat, columns=columns)

    kept, opened = _split(archive.chunks, rows) if kinds_of(rows) == directory.columns else ([], archive.chunks)
    restored = archive.decode(opened).whole()
    merged = _joined(restored.rows, rows)
    repeats = _repeats(merged, compared)
    grown = replace(merged, columns={name: merged.columns[name] for name in merged.columns if name != _IS_NEW})
    grown = grown.where(~repeats)

    notes = [f"Added {counted(len(lon) - repeats.sum(), 'row')}; {repeats.sum():,} were there already."]
    notes += _on_surprises(merged.where(~repeats), {chunk.entry.id for chunk in archive.chunks})
    if archive.damage:
        notes.append(f"{archive.name} was damaged ({archive.damage}), and is now repaired.")
    if repeats.sum() == len(lon):
        return directory, archive.chunks, notes
    return replace(directory, columns=kinds_of(grown)), [*kept, *encode_tracks(grown, directory.decimals)], notes


def _on_surprises(grown: Tracks, known: set[str]) -> list[str]:
    """What a revised export, or an id that has changed, would otherwise do in silence."""
    notes, is_new = [], grown.columns[_IS_NEW]
    moment = np.cumsum((np.diff(grown.track_of_row, prepend=-1) != 0) | (grown.time != np.roll(grown.time, 1)))
    if rivals := int(np.isin(moment[is_new], moment[~is_new]).sum()):
        notes.append(f"{counted(rivals, 'added row')} had the id and time of a stored one, which is kept too.")
    if fresh := sorted(set(grown.ids[np.diff(grown.offsets) > 0]) - known - {""}):
        notes.append(f"The archive gains {counted(len(fresh), 'drifter')}, such as {fresh[0]!r}.")
    return notes


def _split(chunks: list[Chunk], rows: Tracks) -> tuple[list[Chunk], list[Chunk]]:
    """Those that the rows cannot touch, and the rest, which include any that are lost."""
    first = rows.time[np.minimum(rows.offsets[:-1], len(rows.time) - 1)].astype("datetime64[h]")
    earliest = dict(zip(rows.ids, first.astype(np.int64).tolist(), strict=True))
    kept: list[Chunk] = []
    opened: list[Chunk] = []
    for chunk, following in zip_longest(chunks, chunks[1:]):
        name = chunk.entry.id
        ends_by = following.entry.hour if following and following.entry.id == name else None
        untouched = name not in earliest or (ends_by is not None and ends_by < earliest[name])
        (kept if untouched and chunk.data else opened).append(chunk)
    return kept, opened


def _joined(stored: Tracks, new: Tracks) -> Tracks:
    parts = [columns_of(each) | {_IS_NEW: np.full(len(each.time), each is new)} for each in (stored, new)]
    for name in stored.columns.keys() | new.columns.keys():
        if len({part[name].dtype if name in part else None for part in parts}) > 1:
            for part in (part for part in parts if name in part and part[name].dtype.kind in "iu"):
                if (np.abs(part[name].astype(float)) >= 2**53).any():  # among floats these would be rounded
                    part[name] = cells.texts(pd.Series(part[name]))
    return gather([Rows(part) for part in parts])


def _repeats(merged: Tracks, compared: list[str]) -> NDArray[np.bool_]:
    """The new rows that say nothing more than a stored one. Each stored row accounts for one at most."""
    table, is_new = merged.to_pandas(), merged.columns[_IS_NEW]
    kind = table.groupby(compared, dropna=False, sort=False).ngroup().to_numpy()
    stored = np.bincount(kind, weights=~is_new)
    return is_new & (pd.Series(is_new).groupby(kind).cumsum().to_numpy() <= stored[kind])


def _as_kind(values: NDArray[Any], kind: str | None) -> NDArray[Any]:
    """In the archive's kind if that changes no value, as when a table has been through CSV."""
    if kind is None or values.dtype == KINDS[kind]:
        return values
    column = pd.Series(values)
    blank = cells.blank(column)
    if kind == "text":
        return cells.texts(column)
    if kind == "time":
        times = pd.to_datetime(cells.strings(column), utc=True, format="ISO8601", errors="coerce")
        return cells.natural(times) if (times.isna() == blank).all() else values
    if values.dtype.kind == "O" and KINDS[kind].kind in "iu" and cells.strings(column).str.fullmatch(r"[1-9]\d*").all():
        values = pd.to_numeric(column).to_numpy()  # readers leave long whole numbers as text
    elif values.dtype.kind == "O":
        numbers = cells.strings(column).str.lower().map({"true": 1.0, "false": 0.0}).to_numpy(float, na_value=np.nan)
        values = numbers if (np.isnan(numbers) == blank).all() else values
    if values.dtype.kind in "OM":
        return values
    with np.errstate(all="ignore"):
        cast = values.astype(KINDS[kind])
    # CSV holds a float32 as the shortest decimal that stands for it.
    back = cast.astype(str).astype(float) if kind == "float32" else cast
    return cast if ((cast == values) | (back == values) | (blank & (cast != cast))).all() else values
