"""`pack`: tracks to a small archive that survives damage, or to packets for a satellite link."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from seadrift.api.appending import with_rows_added
from seadrift.errors import SeadriftError, no_positions
from seadrift.geo import SHORTEST_DEGREE
from seadrift.io.files import MAX_ROWS, check_size
from seadrift.io.output import PathLike, check_outputs, provenance
from seadrift.io.packed import message_text, open_archive, sole_writer, write_durably
from seadrift.io.tabular import cells
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_every_row, read_tracks
from seadrift.packing import DECIMALS, MESSAGE_SUFFIX, PACKET_SIZE, PARITY, SUFFIX
from seadrift.packing.archive import encode_tracks, kinds_of, to_file
from seadrift.packing.chunks import whole_decimals
from seadrift.packing.directory import Directory
from seadrift.packing.messages import encode_message
from seadrift.tracks import Tracks
from seadrift.wording import counted

_UNCHANGED = 1e-11
"""Degrees, which is no more than arithmetic's own error."""


@dataclass(frozen=True, repr=False)
class Packed:
    """What was written."""

    path: Path
    tracks: int
    rows: int
    size: int
    """In bytes, with parity. For a message, of all its packets."""
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        holds = f"{counted(self.tracks, 'track')}, {counted(self.rows, 'row')}"
        return f"{self.path} holds {holds} in {self.size:,} bytes ({self.size / self.rows:.2f} a row)."


def pack(
    tracks: TrackSource,
    path: PathLike,
    *,
    decimals: int | None = None,
    parity: float | None = None,
    append: bool = False,
    **options: Unpack[TableOptions],
) -> Packed:
    """Write every row and column to a `.sdpack` archive. Positions are rounded to `decimals` (5); the rest is exact.

    `parity` (0.1) is the share of the file spent on repair. With `append`, rows that the archive lacks are added to
    it, and its own settings are the defaults. Options are those of `read_tracks`.
    """
    check_outputs([path], [SUFFIX])
    rows = read_every_row(tracks, **options)
    if append and Path(path).resolve() in {Path(source).resolve() for source in rows.sources}:
        raise SeadriftError(f"{path} is among the tracks to add to it; keep the archive outside their folder.")
    (path,) = check_outputs([path], [SUFFIX], rows.sources)
    record = provenance(rows.sources, **{name: value for name, value in options.items() if value is not None})
    with sole_writer(path) if append else nullcontext():
        if append and path.exists():
            directory, chunks, notes = with_rows_added(open_archive(path), rows, decimals)
        else:
            directory = Directory(
                whole_decimals(DECIMALS if decimals is None else decimals), PARITY, kinds_of(rows), {}
            )
            chunks, notes = encode_tracks(rows, directory.decimals), []
        directory = replace(directory, provenance=record, parity=directory.parity if parity is None else parity)
        check_size(path, total := sum(chunk.entry.rows for chunk in chunks), MAX_ROWS, "rows")
        write_durably(path, file := to_file(directory, chunks))
    notes += _on_rounding(rows, directory.decimals)
    return Packed(path, len({chunk.entry.id for chunk in chunks}), total, len(file), (*rows.notes, *notes))


def to_packets(
    tracks: TrackSource,
    packet_size: int = PACKET_SIZE,
    *,
    loss: float | None = None,
    decimals: int = DECIMALS,
    **options: Unpack[TableOptions],
) -> list[bytes]:
    """The id, time and position of each fix, in packets of at most `packet_size` bytes, for `from_packets`.

    Any 5 lost fixes in each block of 20 come back. With `loss`, any such share of the packets may be lost instead.
    """
    return encode_message(_fixes(read_tracks(tracks, **options)), packet_size, loss, decimals)


def write_message(
    tracks: TrackSource,
    path: PathLike,
    packet_size: int = PACKET_SIZE,
    *,
    loss: float | None = None,
    decimals: int = DECIMALS,
    **options: Unpack[TableOptions],
) -> Packed:
    """Write the packets of `to_packets` to a `.sdmsg` file, one a line in hexadecimal."""
    rows = read_tracks(tracks, **options)
    (path,) = check_outputs([path], [MESSAGE_SUFFIX], rows.sources)
    packets = encode_message(fixes := _fixes(rows), packet_size, loss, decimals)
    write_durably(path, message_text(packets))
    notes = [f"Made {counted(len(packets), 'packet')} of at most {max(map(len, packets))} bytes."]
    unsent = [counted(len(rows.columns), "further column")] if rows.columns else []
    if blank := len(rows.time) - len(fixes.time):
        unsent.append(f"{counted(blank, 'row')} with no measured position")
    if unsent:
        notes.append(f"A message holds only ids, times and positions, so it leaves out {' and '.join(unsent)}.")
    notes += _on_rounding(fixes, decimals)
    drifters = np.count_nonzero(np.diff(fixes.offsets))
    return Packed(path, int(drifters), len(fixes.time), sum(map(len, packets)), (*rows.notes, *notes))


def _fixes(tracks: Tracks) -> Tracks:
    """A message could not mark the estimates that `fill_gaps` made, so they would arrive as real fixes."""
    measured = tracks.located
    if "estimated" in tracks.columns:
        measured &= ~cells.strings(pd.Series(tracks.columns["estimated"])).str.lower().isin(["true", "1"]).to_numpy()
    if not measured.any():
        raise no_positions()
    return tracks.where(measured)


def _on_rounding(tracks: Tracks, decimals: int) -> list[str]:
    change = max(np.nanmax(np.abs(axis - np.round(axis, decimals)), initial=0) for axis in (tracks.lon, tracks.lat))
    if change < _UNCHANGED:
        return []
    metres = change * SHORTEST_DEGREE
    return [f"Positions are rounded to {decimals} decimals, by up to {metres:,.2f} m; --decimals sets how many."]
