"""What an archive holds, and where."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from seadrift.arrays import Ints, Times
from seadrift.packing.bits import BLANK
from seadrift.packing.chunks import ALLOWED_DECIMALS, CELLS_A_BYTE, MOST_ROWS, deflate, inflate
from seadrift.packing.columns import KINDS
from seadrift.packing.seals import sealed
from seadrift.times import iso

MOST_COLUMNS = 1000
MOST_SHARE = 0.5
"""Of a file, that may be parity."""

_HOURS_WITHIN = 2**31


class Entry(NamedTuple):
    """One chunk."""

    id: str
    rows: int
    size: int
    hour: int | None
    """The whole hour since 1970 in which its first time lies, if it has one."""
    hours: int
    """How many whole hours from then hold all its times."""

    @classmethod
    def of_each(cls, names: Sequence[str], sizes: Sequence[int], offsets: Ints, time: Times) -> Iterator[Self]:
        """Chunk `k` has the times `offsets[k]:offsets[k + 1]`."""
        ends = (extreme.reduceat(time, offsets[:-1]).astype("datetime64[h]") for extreme in (np.fmin, np.fmax))
        first, last = (each.astype(np.int64).tolist() for each in ends)
        for name, rows, size, hour, final in zip(names, np.diff(offsets).tolist(), sizes, first, last, strict=True):
            yield cls(name, rows, size, None, 0) if hour == BLANK else cls(name, rows, size, hour, final + 1 - hour)

    def __str__(self) -> str:
        rows = f"{self.rows:,} row{'s' * (self.rows != 1)} of {self.id or 'no id'}"
        if self.hour is None:
            return f"{rows} with no time"
        first, last = iso(np.array([self.hour, self.hour + self.hours], "datetime64[h]"))
        return f"{rows} between {first} and {last}"


@dataclass(frozen=True)
class Directory:
    decimals: int
    parity: float
    columns: Mapping[str, str]
    """The kind of each further column."""
    provenance: Mapping[str, Any]
    entries: Sequence[Entry] = ()

    def to_bytes(self) -> bytes:
        chunks = {field: [entry[k] for entry in self.entries] for k, field in enumerate(Entry._fields)}
        about = {"decimals": self.decimals, "parity": float(self.parity), "columns": list(self.columns.items())}
        return sealed(deflate(about | {"provenance": self.provenance, "chunks": chunks}))

    @classmethod
    def from_bytes(cls, data: bytes, room: int) -> Self:
        """Raises one of `MALFORMED` unless it follows every rule, and its chunks fill `room` bytes."""
        stored = inflate(data)[0]
        entries = [Entry(*row) for row in zip(*(stored["chunks"][field] for field in Entry._fields), strict=True)]
        columns = {name.encode().decode(): kind for name, kind in stored["columns"]}
        directory = cls(stored["decimals"], float(stored["parity"]), columns, dict(stored["provenance"]), entries)
        if not (
            type(directory.decimals) is int
            and directory.decimals in ALLOWED_DECIMALS
            and 0 <= directory.parity <= MOST_SHARE
            and len(stored["columns"]) == len(columns) <= MOST_COLUMNS
            and not columns.keys() & {"id", "time", "lon", "lat"}
            and all(kind in KINDS for kind in columns.values())
            and all(_is_possible(entry, len(columns) + 3) for entry in entries)
            and [entry.id.encode() for entry in entries] == sorted(entry.id.encode() for entry in entries)
            and sum(entry.size for entry in entries) == room > 0
        ):
            raise ValueError("The directory breaks the rules.")
        return directory


def _is_possible(entry: Entry, cells_a_row: int) -> bool:
    hour = 0 if entry.hour is None else entry.hour
    return (
        {type(number) for number in (entry.rows, entry.size, hour, entry.hours)} == {int}
        and 0 < entry.rows <= MOST_ROWS
        and entry.rows * cells_a_row <= entry.size * CELLS_A_BYTE
        and max(abs(hour), abs(hour + entry.hours)) < _HOURS_WITHIN
    )
