"""The form for satellite links: packets of fixes, in groups with packets of parity."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.packing import VERSION
from seadrift.packing.chunks import ALLOWED_DECIMALS, MALFORMED, off_the_globe, quantise, whole_decimals
from seadrift.packing.columns import KINDS, from_decimals
from seadrift.packing.packet_fixes import next_varint, read_body, split_block, varints
from seadrift.packing.reed_solomon import LONGEST, MISSING, correct, with_parity
from seadrift.packing.restored import Restored
from seadrift.packing.seals import is_sound, sealed
from seadrift.packing.streams import Bytes
from seadrift.tracks import Tracks

BLOCK, SURVIVES = 20, 5
"""Fixes in a block, and how many of them may always be lost."""

_LARGEST_PACKET, _MOST_LOSS = 65535, 0.8
_FIXED_BYTES = 12


class _Group(NamedTuple):
    tag: bytes
    """Tells one message from another."""
    groups: int
    number: int
    decimals: int
    data: int
    parity: int

    def packet(self, slot: int, body: bytes) -> bytes:
        counts = bytes([VERSION << 4 | self.decimals, self.data, self.parity, slot])
        return sealed(counts + self.tag + varints(self.groups, self.number) + body)


def encode_message(tracks: Tracks, size: int, loss: float | None, decimals: int) -> list[bytes]:
    """Every row must have a time and a position. Groups take turns, so that an outage is shared among them."""
    if loss is not None and not 0 <= loss <= _MOST_LOSS:
        raise SeadriftError(f"The loss is {loss}; give the share of packets to survive, from 0 to {_MOST_LOSS}.")
    decimals = whole_decimals(decimals)
    places = quantise(tracks.lon, tracks.lat, decimals).tolist()
    fixes = list(zip(tracks.time.astype(KINDS["time"]).astype(np.int64).tolist(), *places, strict=True))
    overhead = _FIXED_BYTES + 2 * len(varints(len(fixes)))
    blocks = [
        split_block(name, fixes[start : min(start + BLOCK, tracks.offsets[k + 1])], size - overhead)
        for k, name in enumerate(tracks.ids)
        for start in range(tracks.offsets[k], tracks.offsets[k + 1], BLOCK)
    ]
    bodies = [body for block in blocks for body in block]
    if not (least := overhead + max(map(len, bodies))) <= size <= _LARGEST_PACKET:
        raise SeadriftError(f"Cannot make packets of {size} bytes; these fixes need from {least} to {_LARGEST_PACKET}.")
    if loss is not None:
        count = -(-len(bodies) // min(int(LONGEST * (1 - loss)), LONGEST - SURVIVES))
        blocks = [bodies[k * len(bodies) // count : (k + 1) * len(bodies) // count] for k in range(count)]
    tag = zlib.crc32(b"".join([f"{decimals} {loss}".encode(), *bodies])).to_bytes(4, "little")
    groups = []
    for number, block in enumerate(blocks):
        for_share = math.ceil(len(block) * loss / (1 - loss) - 1e-9) if loss else 0
        group = _Group(tag, len(blocks), number, decimals, len(block), max(min(SURVIVES, len(block)), for_share))
        parity = map(bytes, with_parity(_grid(block), group.parity)[len(block) :])
        groups.append([group.packet(slot, body) for slot, body in enumerate([*block, *parity])])
    return [packet for turn in zip_longest(*groups) for packet in turn if packet]


def decode_message(packets: Iterable[bytes], name: str) -> Restored:
    """The packets may be of several messages, in any order, repeated or corrupt."""
    groups: dict[_Group, dict[int, set[bytes]]] = defaultdict(lambda: defaultdict(set))
    corrupt = 0
    for packet in map(bytes, packets):
        try:
            group, slot, body = _read_packet(packet)
        except MALFORMED:
            corrupt += 1
        else:
            groups[group][slot].add(body)
    if not groups:
        raise SeadriftError(f"{name} has no sound packet of version {VERSION}; give packets made by `seadrift pack`.")

    parts: list[tuple[Any, ...]] = [(np.empty(0, object), np.empty(0, np.int64), np.empty((2, 0)), np.empty(0, bool))]
    lost = []
    for group, slots in sorted(groups.items()):
        read = []
        for body, rebuilt in _bodies(group, slots):
            try:
                owner, fixes = read_body(body)
                wholes = np.array(fixes, np.int64).reshape(-1, 3).T
            except MALFORMED:
                continue
            if not off_the_globe(*(places := from_decimals(wholes[1:], group.decimals))):
                read.append(owner)
                parts.append((np.full(len(fixes), owner, object), wholes[0], places, np.full(len(fixes), rebuilt)))
        if len(read) < group.data:
            beside = f" (beside those of {', '.join(sorted(set(read))[:3])})" if read else ""
            lost.append(f"{group.data - len(read)} of {group.data} packets of fixes in group {group.number}{beside}")
    for (tag, count), heard in sorted(Counter(group[:2] for group in groups).items()):
        if heard < count:
            lost.append(f"{count - heard:,} of the {count:,} groups in message {tag.hex()}")

    ids, time, places, recovered = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
    marked = Tracks.from_rows(ids, time.astype(KINDS["time"]), places[0], places[1], {"recovered": recovered})
    rows = Tracks(marked.ids, marked.offsets, marked.time, marked.lon, marked.lat)
    counts = {"missing": sum(g.data + g.parity - len(slots) for g, slots in groups.items()), "corrupt": corrupt}
    damage = ", ".join(f"{count:,} packet{'s' * (count != 1)} {what}" for what, count in counts.items() if count)
    return Restored(name, rows, marked.columns["recovered"], damage, tuple(lost))


def _read_packet(packet: bytes) -> tuple[_Group, int, bytes]:
    form, data, parity, slot = packet[:4]
    stream = iter(packet[8:-4])
    group = _Group(packet[4:8], next_varint(stream), next_varint(stream), form & 15, data, parity)
    known = (
        is_sound(packet)
        and form >> 4 == VERSION
        and group.decimals in ALLOWED_DECIMALS
        and len(packet) <= _LARGEST_PACKET
    )
    if not (known and slot < data + parity <= LONGEST and group.number < group.groups):
        raise ValueError("The packet is corrupt.")
    return group, slot, bytes(stream)


def _bodies(group: _Group, slots: dict[int, set[bytes]]) -> Iterator[tuple[bytes, bool]]:
    """Those of fixes, and whether each was rebuilt. Rival bodies mean that two messages share a tag: no repair then."""
    enough = len(slots) >= group.data and all(len(rivals) == 1 for rivals in slots.values())
    absent = [slot not in slots for slot in range(group.data + group.parity)]
    if enough and any(absent[: group.data]):
        grid = _grid([b"" if gone else min(slots[slot]) for slot, gone in enumerate(absent)])
        trust = np.zeros_like(grid)
        trust[absent] = MISSING
        correct(grid, trust, group.parity)
    for slot in range(group.data):
        if not absent[slot]:
            yield from ((body, False) for body in sorted(slots[slot]))
        elif enough:
            yield grid[slot].tobytes(), True


def _grid(bodies: list[bytes]) -> Bytes:
    width = max(map(len, bodies))
    padded = bytearray().join(body.ljust(width, b"\0") for body in bodies)
    return np.frombuffer(padded, np.uint8).reshape(len(bodies), width)
