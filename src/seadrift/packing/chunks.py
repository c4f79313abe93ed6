"""A chunk: a run of one drifter's rows, which needs no other to be checked and decoded. They are coded in batches."""

import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.errors import SeadriftError
from seadrift.packing.bits import BLANK
from seadrift.packing.columns import Words, from_decimals, read_columns, write_columns
from seadrift.packing.positions import code_positions
from seadrift.packing.seals import sealed
from seadrift.packing.streams import Streams, Wholes

MOST_ROWS = 4096
ALLOWED_DECIMALS = range(9)
CELLS_A_BYTE = 64
"""A chunk is padded to hold no more than this, so that a small file cannot ask for much memory."""
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, zlib.error)
"""What bytes raise that pass their checksum, yet were not written by the rules."""


def whole_decimals(decimals: int) -> int:
    """As a plain number, whatever kind the caller had."""
    if decimals not in ALLOWED_DECIMALS:
        raise SeadriftError(f"Cannot keep {decimals!r} decimals of a degree; choose a whole number from 0 to 8.")
    return int(decimals)


def quantise(lon: Floats, lat: Floats, decimals: int) -> Wholes:
    """Longitudes above latitudes, in whole parts of a degree."""
    if off_the_globe(lon, lat):
        raise SeadriftError("A position lies beyond 360 degrees; make it blank, as `read_tracks` does.")
    places = np.rint(np.stack([lon, lat]) * 10**decimals)
    places[0, places[0] == 180 * 10**decimals] *= -1  # as `read_tracks` has it
    return np.where(np.isfinite(places).all(axis=0), places, BLANK).astype(np.int64)


def encode_chunks(names: Sequence[str], offsets: Wholes, table: Sequence[NDArray[Any]], decimals: int) -> list[bytes]:
    """`table` is longitude, latitude, time and the further columns. Chunk `k` is rows `offsets[k]:offsets[k + 1]`."""
    lon, lat, *columns = table
    streams = Streams.for_writing(offsets, 2 * len(table))
    words: Words = [[] for _ in names]
    forms = write_columns(streams, columns, words)
    code_positions(streams, quantise(lon, lat, decimals), columns[0].astype(np.int64), 10**decimals)
    bodies = streams.finish(np.diff(offsets) * len(table) // CELLS_A_BYTE)
    return [
        sealed(own_forms.tobytes() + (deflate(own_words) if own_words else b"") + body, name)
        for name, own_forms, own_words, body in zip(names, forms, words, bodies, strict=True)
    ]


def decode_chunks(chunks: Sequence[bytes], offsets: Wholes, kinds: Sequence[str], decimals: int) -> list[NDArray[Any]]:
    """Longitude, latitude, and a column for each of `kinds`, of which the first is the time."""
    forms = np.frombuffer(b"".join(chunk[: len(kinds)] for chunk in chunks), np.uint8).reshape(len(chunks), len(kinds))
    rests = (chunk[len(kinds) : -4] for chunk in chunks)
    words, bodies = zip(*(map(inflate, rests) if "text" in kinds else (([], rest) for rest in rests)), strict=True)
    streams = Streams.for_reading(offsets, bodies)
    columns = read_columns(streams, forms, kinds, list(words))
    places = np.zeros((2, offsets[-1]), np.int64)
    code_positions(streams, places, columns[0].view(np.int64), 10**decimals)
    lon, lat = from_decimals(places, decimals)
    if off_the_globe(lon, lat):
        raise ValueError("A position is impossible.")
    return [lon, lat, *columns]


def off_the_globe(lon: Floats, lat: Floats) -> bool:
    return bool(((np.abs(lon) > 360) | (np.abs(lat) > 360)).any())


def deflate(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 9, wbits=-15)


def inflate(data: bytes) -> tuple[Any, bytes]:
    """The JSON value at the start, and the bytes after it."""
    inflater = zlib.decompressobj(wbits=-15)
    return json.loads(inflater.decompress(data)), inflater.unused_data
