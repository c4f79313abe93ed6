"""Reading tracks."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from seadrift.arrays import Ints
from seadrift.io.files import NotTracks
from seadrift.io.formats.inputs import Input
from seadrift.io.formats.opening import in_memory, open_table
from seadrift.io.formats.survey import Survey, survey
from seadrift.io.output import PathLike
from seadrift.io.packed import is_packed, restore
from seadrift.io.tabular import cells
from seadrift.io.tabular.quality import blank_fill_values
from seadrift.io.tabular.rows import Rows as Rows
from seadrift.io.tabular.rows import rows_of
from seadrift.io.tabular.table import TableOptions
from seadrift.tracks import Tracks

if TYPE_CHECKING:
    import xarray as xr

TrackSource: TypeAlias = "PathLike | Iterable[PathLike] | pd.DataFrame | xr.Dataset | Tracks"

_PLACE = " place"  # headings are trimmed, so none can be this


def read_tracks(source: TrackSource, **options: Unpack[TableOptions]) -> Tracks:
    """Read files, folders or patterns, a pandas table or an xarray dataset.

    Files may be delimited text, workbooks, Parquet, NetCDF, Zarr, JSON, GPX, KML or `.sdpack`, compressed or not.
    Columns are recognised by their headings; `id`, `time`, `lon` and `lat` name those that are not. `day_first` and
    `time_zone` settle dates that are ambiguous, and `sheet` chooses one of a workbook. Repeated rows and rows with no
    position are kept.
    """
    return _read(source, options, every_row=False)


def read_every_row(source: TrackSource, **options: Unpack[TableOptions]) -> Tracks:
    """For keeping, not for models: rows with a blank time or id stay, as does the text of cells that were unusable."""
    return _read(source, options, every_row=True)


def read_with_places(source: TrackSource, **options: Unpack[TableOptions]) -> tuple[Tracks, Ints]:
    """As `read_every_row`, and the place of each row in the input, counted from 0."""
    tracks = _read(source, options, every_row=True, numbered=True)
    columns = dict(tracks.columns)
    places = columns.pop(_PLACE, np.arange(len(tracks.time)))
    return replace(tracks, columns=columns), places


def _read(source: TrackSource, options: TableOptions, every_row: bool, numbered: bool = False) -> Tracks:
    if unknown := options.keys() - TableOptions.__annotations__.keys():
        raise TypeError(f"read_tracks() got an unexpected keyword argument {min(unknown)!r}")
    if isinstance(source, Tracks):
        return source
    if isinstance(source, pd.DataFrame) or hasattr(source, "data_vars"):
        return gather([rows_of(in_memory(source, options), "track", every_row)], numbered)
    files: Iterable[Any] = [source] if isinstance(source, str | os.PathLike) else source
    read = read_files(map(Path, files), options, every_row)
    pa.default_memory_pool().release_unused()  # the files' text, before sorting needs as much again
    tracks = gather([rows for _, rows in read.found], numbered)
    return replace(tracks, sources=tuple(read.sources), notes=(*tracks.notes, *read.notes))


def read_files(paths: Iterable[Path], options: TableOptions, every_row: bool = False) -> Survey[Rows]:
    """The usable rows of each file or sheet, in its own order."""
    return with_ids(survey(paths, lambda file: read_file(file, options, every_row)))


def with_ids(read: Survey[Rows]) -> Survey[Rows]:
    """Name each track that has no id after its file or sheet, as briefly as tells it from the others."""
    nameless = [(file, rows) for file, rows in read.found if rows.used and "id" not in rows.used]
    choices = [(file.stem, file.sheet.name if file.sheet else file.name, file.name) for file, _ in nameless]
    counts = Counter(name for names in choices for name in set(names))
    for (_, rows), names in zip(nameless, choices, strict=True):
        rows.columns["id"].fill(next((name for name in names if counts[name] == 1), names[-1]))
    return read


def read_file(file: Input, options: TableOptions, every_row: bool) -> Rows:
    if is_packed(file.path):
        restored = restore(file.path).whole()
        usable = restored.usable()
        if every_row:
            return Rows(columns_of(restored.rows), notes=list(usable.notes[: bool(restored.damage)]))
        columns = columns_of(usable)
        return Rows(columns, notes=[*usable.notes, *blank_fill_values(columns, file.name)])
    table = open_table(file, options)
    if not file.named and "lead_hours" in table.frame:
        raise NotTracks(f"{file.name} is a forecast, not fixes; to read it all the same, give it by name.")
    return rows_of(table, file.stem, every_row)


def gather(parts: list[Rows], numbered: bool = False) -> Tracks:
    """Rows with the same id make one track, whichever source they are from."""
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.columns):
        like = next(part.columns[name] for part in parts if name in part.columns)
        absent: Any = {"O": "", "M": np.datetime64("NaT", "us")}.get(like.dtype.kind, np.nan)
        pieces = [part.columns.get(name, np.broadcast_to(absent, len(part.columns["id"]))) for part in parts]
        if len({piece.dtype.kind if piece.dtype.kind in "OUM" else "f" for piece in pieces}) > 1:
            pieces = [cells.texts(pd.Series(piece)) for piece in pieces]
        columns[name] = np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
    ids, time, lon, lat = (columns.pop(name) for name in ("id", "time", "lon", "lat"))
    if numbered:
        columns[_PLACE] = np.arange(len(ids))
    notes = tuple(note for part in parts for note in part.notes)
    return replace(Tracks.from_rows(ids, time, lon, lat, columns), notes=notes)


def columns_of(tracks: Tracks) -> dict[str, NDArray[Any]]:
    """The inverse of `gather`."""
    fixes = {"id": tracks.ids[tracks.track_of_row], "time": tracks.time, "lon": tracks.lon, "lat": tracks.lat}
    return fixes | dict(tracks.columns)
