"""The armour round an archive: interleaved parity, cut into pages that each say where they belong."""

import re
import struct
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.packing import MAGIC, VERSION
from seadrift.packing.reed_solomon import DOUBTFUL, LONGEST, MISSING, SOUND, SUSPECT, correct, with_parity
from seadrift.packing.seals import is_sound, sealed
from seadrift.packing.streams import Bytes

MOST_BYTES = 2**30
MOST_PARITY = 128

_FIELDS = struct.Struct("<4sBBIIIII")
_MARKER = _FIELDS.size + 4
_PAGE, _FEWEST_PAGES, _NARROWEST, _LEAST_PARITY_BYTES = 4096, 8, 8, 1024
_SMALLEST_REMNANT = 16
"""One part in this many. It bounds the memory that a small file can ask for."""
_FEW_PAGES, _SPLITS = 64, 16


class Layout(NamedTuple):
    """What every page's marker says of the whole."""

    version: int
    parity: int
    """Bytes of parity in each codeword."""
    length: int
    directory: int
    """The length of the directory, which begins and ends the payload."""
    checksum: int

    @property
    def width(self) -> int:
        return max(-(-self.length // (LONGEST - self.parity)), _NARROWEST)

    @property
    def height(self) -> int:
        return -(-self.length // self.width) + self.parity

    @property
    def page_size(self) -> int:
        return min(-(-self.width * self.height // _FEWEST_PAGES), _PAGE - _MARKER)

    @property
    def pages(self) -> int:
        return -(-self.width * self.height // self.page_size)

    @property
    def file_size(self) -> int:
        return self.width * self.height + _MARKER * self.pages


class _Marker(NamedTuple):
    at: int
    layout: Layout
    page: int
    checksum: int


@dataclass(frozen=True)
class Recovery:
    layout: Layout
    received: bytes
    """The payload as it was found."""
    mended: bytes
    """The payload after repair, as far as that went."""
    damage: str
    """What was wrong with the file, if anything."""


def protect(payload: bytes, directory: int, share: float) -> bytes:
    """The file, of which about `share` is parity. A small one gets more, so that it too survives a short run."""
    if len(payload) > MOST_BYTES:
        raise SeadriftError(f"The archive would be over {MOST_BYTES:,} bytes; split the tracks among several.")
    layout = Layout(VERSION, int(np.ceil(share * LONGEST)), len(payload), directory, zlib.crc32(payload))
    while 0 < layout.parity < MOST_PARITY and layout.parity * layout.width < _LEAST_PARITY_BYTES:
        layout = layout._replace(parity=layout.parity + 1)
    data = np.frombuffer(payload.ljust((layout.height - layout.parity) * layout.width, b"\0"), np.uint8)
    return _paged(with_parity(data.reshape(-1, layout.width), layout.parity).tobytes(), layout)


def _paged(coded: bytes, layout: Layout) -> bytes:
    parts, size = [], layout.page_size
    for page in range(layout.pages):
        body = coded[page * size : (page + 1) * size]
        parts += [sealed(_FIELDS.pack(MAGIC, *layout, page, zlib.crc32(body))), body]
    return b"".join(parts)


def recover(file: bytes, name: str) -> Recovery:
    """The payload. A file is intact if its pages are just as they would be written."""
    if (first := _marker_at(file, 0, name)) and len(file) == (layout := first.layout).file_size:
        size = layout.page_size
        coded = b"".join(file[at : at + size] for at in range(_MARKER, len(file), size + _MARKER))
        if _paged(coded, layout) == file:
            return Recovery(layout, payload := coded[: layout.length], payload, "")
    return _repair(file, name)


def _repair(file: bytes, name: str) -> Recovery:
    """Put each page in its place, wherever it is found, and mend what is wrong or missing."""
    markers = _markers(file, name)
    layout = markers[0].layout
    coded, trust = _assemble(file, markers, 1.0)
    received = coded[: layout.length].tobytes()
    stride = layout.page_size + _MARKER
    in_place = all(marker.at == marker.page * stride for marker in markers)
    before, coded = coded, _corrected(coded, trust, layout)
    # Bytes cut out or put in shift the rest of their page, which in a small file is too much. So seek the place.
    shifted = not in_place or len(file) != layout.file_size
    if shifted and layout.pages <= _FEW_PAGES and not _is_whole(coded, layout):
        for split in range(_SPLITS):
            found, trusted = _assemble(file, markers, split / _SPLITS)
            if _is_whole(mended := _corrected(found, trusted, layout), layout):
                before, coded, trust = mended, mended, trusted  # what was only out of place is not counted as wrong
                break
    hit = np.count_nonzero(np.maximum.reduceat(trust, np.arange(0, len(trust), layout.page_size)))
    counts = {
        "wrong": int(np.sum((coded != before) & (trust != MISSING))),
        "missing": layout.file_size - len(file),
        "extra": len(file) - layout.file_size,
    }
    harm = [f"{hit:,} of {layout.pages:,} pages damaged"] if hit else []
    harm += [f"{count:,} byte{'s' * (count != 1)} {what}" for what, count in counts.items() if count > 0]
    return Recovery(layout, received, coded[: layout.length].tobytes(), ", ".join(harm) or "pages out of order")


def _corrected(coded: Bytes, trust: Bytes, layout: Layout) -> Bytes:
    coded = coded.copy()
    correct(coded.reshape(-1, layout.width), trust.reshape(-1, layout.width), layout.parity)
    return coded


def _is_whole(coded: Bytes, layout: Layout) -> bool:
    return zlib.crc32(coded[: layout.length].data) == layout.checksum


def _marker_at(file: bytes, at: int, name: str) -> _Marker | None:
    if not (file.startswith(MAGIC, at) and at + _MARKER <= len(file) and is_sound(file[at : at + _MARKER])):
        return None
    _, *fields, page, checksum = _FIELDS.unpack_from(file, at)
    layout = Layout(*fields)
    if layout.version > VERSION:
        raise SeadriftError(
            f"{name} has format version {layout.version}, and this seadrift reads up to {VERSION}; upgrade seadrift."
        )
    possible = layout.parity <= MOST_PARITY and 0 < 2 * layout.directory <= layout.length <= MOST_BYTES
    return _Marker(at, layout, page, checksum) if possible and page < layout.pages else None


def _markers(file: bytes, name: str) -> list[_Marker]:
    """Those of the one archive that the file holds, in order. Stray pages of another count as damage."""
    markers = list(
        filter(None, (_marker_at(file, match.start(), name) for match in re.finditer(re.escape(MAGIC), file)))
    )
    if not markers:
        raise SeadriftError(f"{name} is not a seadrift archive, or none of it is left; give a file made by `pack`.")
    (layout, _), *others = Counter(marker.layout for marker in markers).most_common()
    if any(2 * count > other.pages for other, count in others):
        raise SeadriftError(f"{name} holds several archives joined together; add to one with `pack --append` instead.")
    if layout.file_size > _SMALLEST_REMNANT * len(file):
        raise SeadriftError(f"{name} has only {len(file):,} of its {layout.file_size:,} bytes; use another copy.")
    return [marker for marker in markers if marker.layout == layout]


def _assemble(file: bytes, markers: list[_Marker], split: float) -> tuple[Bytes, Bytes]:
    """The coded bytes, and how far each is trusted. Pages that have lost their markers follow the last that has one.

    Where two markers are the wrong distance apart, bytes past the share `split` of the way are placed by the second.
    """
    layout, raw = markers[0].layout, np.frombuffer(file, np.uint8)
    size, stride, total = layout.page_size, layout.page_size + _MARKER, layout.width * layout.height
    coded, trust = np.zeros(total, np.uint8), np.full(total, MISSING, np.uint8)

    def place(page: int, at: int, start: int, stop: int, checksum: int | None) -> None:
        length = min(size, total - page * size)
        skipped = max(start - at - _MARKER, 0)
        body = raw[at + _MARKER + skipped : max(min(at + _MARKER + length, stop), 0)]
        level = DOUBTFUL if checksum is None else SOUND if zlib.crc32(body.data) == checksum else SUSPECT
        into = slice(page * size + skipped, page * size + skipped + len(body))
        if len(body) and level < trust[into.start]:
            coded[into], trust[into] = body, level

    first = markers[0]
    for page in range(first.page):
        place(page, first.at - (first.page - page) * stride, 0, first.at, None)
    for marker, following in pairwise([*markers, _Marker(len(file), layout, layout.pages, 0)]):
        stop, due = following.at, min(following.page * stride, layout.file_size) - marker.page * stride
        if split < 1 and due > 0 and (extra := stop - marker.at - due):
            stop = marker.at + round(split * min(due, due + extra))
            for k, page in enumerate(range(marker.page, following.page)):
                place(page, marker.at + extra + k * stride, stop + max(extra, 0), following.at, None)
        for page, at in zip(range(marker.page, layout.pages), range(marker.at, stop, stride), strict=False):
            place(page, at, 0, stop, marker.checksum if at == marker.at else None)
    return coded, trust
