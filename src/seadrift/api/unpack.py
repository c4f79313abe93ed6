"""`unpack`: an archive or a message back to tracks, repaired."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from seadrift.arrays import Bools
from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike, check_outputs, provenance, staged
from seadrift.io.packed import is_message, open_archive, restore, sole_writer, write_durably
from seadrift.io.writers.tracks import TRACK_FORMATS, write_tracks
from seadrift.packing.archive import to_file
from seadrift.packing.messages import decode_message
from seadrift.packing.restored import Restored
from seadrift.tracks import Tracks
from seadrift.wording import counted

FORMATS = (*TRACK_FORMATS, ".png")


@dataclass(frozen=True, eq=False, repr=False)
class Unpacked:
    """Every row that is known to be right, and an account of the damage."""

    _restored: Restored
    _sources: tuple[str, ...] = ()

    @property
    def tracks(self) -> Tracks:
        """Without any row that has no time or no id, which `to_pandas` keeps."""
        return replace(self._restored.usable(), sources=self._sources)

    @property
    def damage(self) -> str:
        """What was wrong, or '' if nothing was."""
        return self._restored.damage

    @property
    def recovered(self) -> Bools:
        """The rows of `to_pandas` that needed parity."""
        return self._restored.recovered

    @property
    def lost(self) -> tuple[str, ...]:
        """What could not be repaired, a phrase each."""
        return self._restored.lost

    def to_pandas(self) -> pd.DataFrame:
        """A table `id, time, lon, lat, …`, by id and then time."""
        return self._restored.rows.to_pandas()

    def save(self, *paths: PathLike) -> None:
        """Write `.csv`, `.parquet` or `.nc` tracks, or a `.png` map of what was recovered."""
        record = provenance(self._sources, damage=self.damage, lost=self.lost)
        with staged(check_outputs(paths, FORMATS, self._sources)) as drafts:
            for draft in drafts:
                self._write(draft, record)

    def _write(self, path: Path, record: dict[str, Any]) -> None:
        if path.suffix.lower() == ".png":
            from seadrift.plot import recovery

            recovery.write(self._restored, path, record)
        else:
            write_tracks(self._restored.rows, path, record)

    def __repr__(self) -> str:
        rows = self._restored.rows
        size = f"{counted(len(rows), 'track')}, {counted(len(rows.time), 'row')}"
        return f"{self._restored.verdict}. Read {size}."


def unpack(path: PathLike, *, ids: str | Iterable[str] | None = None, salvage: bool = False) -> Unpacked:
    """Read a `.sdpack` archive or a `.sdmsg` message, repairing it in memory. With `ids`, decode only those drifters.

    Damage past repair is an error that names what is lost. With `salvage`, the rest is returned and `lost` names it.
    """
    wanted = None if ids is None else [ids] if isinstance(ids, str) else list(map(str, ids))
    restored = restore(Path(path), wanted)
    return Unpacked(restored if salvage else restored.whole(), (str(path),))


def from_packets(packets: Iterable[bytes], *, salvage: bool = False) -> Unpacked:
    """Like `unpack`, for what arrived of `to_packets`: of any number of messages, in any order, corrupt or repeated."""
    restored = decode_message(packets, "The message")
    return Unpacked(restored if salvage else restored.whole())


def mend(path: PathLike) -> Unpacked:
    """Replace a damaged archive with its repaired self. One that is intact, or past repair, is not touched."""
    if is_message(path := Path(path)) or not path.is_file():
        raise SeadriftError(f"There is no archive {path} to mend; give a .sdpack file.")
    with sole_writer(path):
        archive = open_archive(path)
        restored = archive.restore().whole()
        if archive.damage:
            write_durably(path, to_file(archive.directory, archive.chunks))
    return Unpacked(restored, (str(path),))
