"""Tracks to the bytes of an archive, and back."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, compress, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.errors import SeadriftError
from seadrift.packing.batches import in_batches
from seadrift.packing.chunks import MALFORMED, MOST_ROWS, decode_chunks, encode_chunks
from seadrift.packing.columns import KINDS, kind_of
from seadrift.packing.directory import MOST_COLUMNS, MOST_SHARE, Directory, Entry
from seadrift.packing.pages import Layout, protect, recover
from seadrift.packing.restored import Restored
from seadrift.packing.seals import is_sound
from seadrift.tracks import Tracks


class Chunk(NamedTuple):
    entry: Entry
    data: bytes | None
    """None if it is lost."""
    repaired: bool = False


def kinds_of(tracks: Tracks) -> dict[str, str]:
    if len(tracks.columns) > MOST_COLUMNS:
        raise SeadriftError(f"There are {len(tracks.columns):,} further columns; keep at most {MOST_COLUMNS:,}.")
    return {name: kind_of(name, values) for name, values in tracks.columns.items()}


def encode_tracks(tracks: Tracks, decimals: int) -> list[Chunk]:
    time = tracks.time.astype(KINDS["time"], copy=False)
    table = [tracks.lon, tracks.lat, time]
    table += [tracks.columns[name].astype(KINDS[kind], copy=False) for name, kind in kinds_of(tracks).items()]
    starts = [range(*ends, MOST_ROWS) for ends in pairwise(tracks.offsets.tolist())]
    names = [name for name, own in zip(tracks.ids, starts, strict=True) for _ in own]
    offsets = np.array([*chain(*starts), len(time)])

    def encode(first: int, stop: int) -> list[Chunk]:
        rows, within = slice(offsets[first], offsets[stop]), offsets[first : stop + 1] - offsets[first]
        coded = encode_chunks(names[first:stop], within, [values[rows] for values in table], decimals)
        return list(map(Chunk, Entry.of_each(names[first:stop], list(map(len, coded)), within, time[rows]), coded))

    return in_batches(encode, offsets, len(table))


def check_parity(share: float) -> None:
    if not 0 <= share <= MOST_SHARE:
        raise SeadriftError(f"The parity is {share}; give a share of the file from 0 to {MOST_SHARE}.")


def to_file(directory: Directory, chunks: Iterable[Chunk]) -> bytes:
    """The directory's entries become those of the chunks, which must be in time order for each drifter."""
    check_parity(directory.parity)
    ordered = sorted(chunks, key=lambda chunk: chunk.entry.id)
    if not ordered:
        raise SeadriftError("The tracks have no rows; give at least one.")
    listing = replace(directory, entries=[chunk.entry for chunk in ordered]).to_bytes()
    payload = b"".join([listing, *(chunk.data or b"" for chunk in ordered), listing])
    return protect(payload, len(listing), directory.parity)


@dataclass(frozen=True)
class Archive:
    """A file that has been checked and repaired in memory, but not decoded."""

    name: str
    directory: Directory
    chunks: list[Chunk]
    damage: str
    layout: Layout

    @classmethod
    def open(cls, file: bytes, name: str) -> Self:
        found = recover(file, name)
        length, size = found.layout.length, found.layout.directory

        def sound(start: int, count: int, owner: str = "") -> tuple[bytes | None, bool]:
            # Repair past the parity's strength can spoil what arrived whole, so that is tried first.
            for repaired, payload in enumerate((found.received, found.mended)):
                if is_sound(data := payload[start : start + count], owner):
                    return data, bool(repaired)
            return None, False

        if not (listing := sound(0, size)[0] or sound(length - size, size)[0]):
            raise SeadriftError(
                f"{name} is damaged past repair ({found.damage or 'its directory is wrong'}), and has lost the list of "
                "what it held, so nothing can be salvaged; use another copy."
            )
        try:
            directory = Directory.from_bytes(listing, room=length - 2 * size)
        except MALFORMED:
            raise SeadriftError(f"{name} does not follow the .sdpack format; make it again with `pack`.") from None
        starts = accumulate((entry.size for entry in directory.entries), initial=size)
        chunks = [Chunk(e, *sound(at, e.size, e.id)) for e, at in zip(directory.entries, starts, strict=False)]
        return cls(name, directory, chunks, found.damage, found.layout)

    def restore(self, ids: Collection[str] | None = None) -> Restored:
        """Decode those drifters, or all, and no others."""
        wanted = None if ids is None else set(ids)
        if unknown := (wanted or set()) - {entry.id for entry in self.directory.entries}:
            raise SeadriftError(f"{self.name} has no drifter {min(unknown)!r}; see its ids with `seadrift info`.")
        return self.decode([chunk for chunk in self.chunks if wanted is None or chunk.entry.id in wanted])

    def decode(self, chunks: Sequence[Chunk]) -> Restored:
        kinds = ["time", *self.directory.columns.values()]
        rows = np.array([chunk.entry.rows if chunk.data else 0 for chunk in chunks], int)
        offsets = np.append(0, np.cumsum(rows))
        table = [np.empty(offsets[-1], KINDS[kind]) for kind in ("float64", "float64", *kinds)]

        def fill(first: int, stop: int) -> list[bool]:
            """Whether each chunk could be read."""
            try:
                piece = _decoded(chunks[first:stop], kinds, self.directory.decimals)
            except MALFORMED:
                return [stop - first > 1 and fill(k, k + 1)[0] for k in range(first, stop)]
            for values, part in zip(table, piece, strict=True):
                values[offsets[first] : offsets[stop]] = part
            return [True] * (stop - first)

        is_read = np.array(in_batches(fill, offsets, len(table)), bool)
        if rows[~is_read].any():
            table = [values[np.repeat(is_read, rows)] for values in table]
        (lon, lat, time, *columns), read, rows = table, list(compress(chunks, is_read)), rows[is_read]
        ids, first = np.unique(np.array([chunk.entry.id for chunk in read], object), return_index=True)
        by_track = np.append(0, np.cumsum(rows))[[*first, len(read)]]
        tracks = Tracks(ids, by_track, time, lon, lat, dict(zip(self.directory.columns, columns, strict=True)))
        recovered = np.repeat(np.array([chunk.repaired for chunk in read], bool), rows)
        lost = tuple(str(chunk.entry) for chunk in compress(chunks, ~is_read))
        return Restored(self.name, tracks, recovered, self.damage, lost)


def _decoded(chunks: Sequence[Chunk], kinds: Sequence[str], decimals: int) -> list[NDArray[Any]]:
    """Raises one of `MALFORMED` unless every chunk is there, and is as its entry says."""
    entries, coded = [chunk.entry for chunk in chunks], [chunk.data for chunk in chunks if chunk.data]
    if len(coded) < len(chunks):
        raise ValueError("A chunk is lost.")
    names, rows, sizes, *_ = zip(*entries, strict=True)
    table = decode_chunks(coded, offsets := np.cumsum([0, *rows]), kinds, decimals)
    if list(Entry.of_each(names, sizes, offsets, table[2])) != entries:
        raise ValueError("The times are not those listed.")
    return table
