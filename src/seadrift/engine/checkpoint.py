"""A folder from which a killed run goes on: the snapshots so far, and the particles as they last were."""

import io
import os
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from seadrift.engine.kernels.block import CHANGING, State
from seadrift.engine.particles import Snapshot
from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike, staged, sweep_drafts

LEAST_SECONDS = 5.0
"""Between saves."""

_MOST_SHARE = 0.05  # of the run's time, spent on saving


class Checkpoint:
    """`identity` stands for everything that decides the result."""

    def __init__(self, folder: PathLike, identity: str) -> None:
        self._folder, self._identity = Path(folder), identity
        self._journal, self._state = self._folder / "seadrift-snapshots.bin", self._folder / "seadrift-particles.npz"
        self._due, self._checksum = 0.0, 0
        if self._folder.exists() and not self._folder.is_dir():
            raise SeadriftError(f"The checkpoint {folder} is a file; name a folder, which need not exist.")

    def resume(self, state: State) -> int | None:
        """Put `state` back as it was saved, and return the steps done by then, or None if nothing is saved."""
        self._folder.mkdir(parents=True, exist_ok=True)
        self._due, self._checksum = time.monotonic() + LEAST_SECONDS, 0
        if not self._state.exists():
            self._journal.write_bytes(b"")
            return None
        try:
            with np.load(self._state) as saved:
                if str(saved["identity"]) != self._identity:
                    raise SeadriftError(
                        f"{self._folder} holds the checkpoint of another run, or of other forcing or another version; "
                        "repeat that run's command, or delete the folder to start afresh."
                    )
                with self._journal.open("r+b") as file:
                    file.truncate(int(saved["bytes"]))
                    while part := file.read(1 << 20):
                        self._checksum = zlib.crc32(part, self._checksum)
                if self._checksum != saved["checksum"]:
                    raise self._damaged()
                for name in CHANGING:
                    getattr(state, name)[...] = saved[name]
                return int(saved["steps"])
        except SeadriftError:
            raise
        except (FileNotFoundError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            raise self._damaged() from None

    def replay(self, measures: list[str]) -> Iterator[Snapshot]:
        """The snapshots from before the save."""
        size = self._journal.stat().st_size
        with self._journal.open("rb") as file:
            while file.tell() < size:
                seconds, lon, lat, status, stopped, *rest = (np.load(file) for _ in range(5 + len(measures)))
                yield Snapshot(float(seconds), lon, lat, status, stopped, dict(zip(measures, rest, strict=True)))

    def add(self, snapshots: list[Snapshot]) -> None:
        arrays: list[Any] = [array for each in snapshots for array in (*each[:5], *each.measures.values())]
        with self._journal.open("ab") as file:
            for array in arrays:
                np.save(part := io.BytesIO(), array)
                self._checksum = zlib.crc32(part.getbuffer(), self._checksum)
                file.write(part.getbuffer())

    def save_if_due(self, state: State, steps: int) -> None:
        if (began := time.monotonic()) < self._due:
            return
        with self._journal.open("ab") as file:
            os.fsync(file.fileno())
            size = file.tell()
        arrays = {name: getattr(state, name) for name in CHANGING}
        with staged([self._state]) as (draft,), draft.open("wb") as file:
            np.savez(file, identity=self._identity, steps=steps, bytes=size, checksum=self._checksum, **arrays)
            file.flush()
            os.fsync(file.fileno())
        self._due = (now := time.monotonic()) + max(LEAST_SECONDS, (now - began) / _MOST_SHARE)

    def clear(self) -> None:
        """Remove it, and its folder if that is then empty."""
        self._state.unlink(missing_ok=True)
        self._journal.unlink(missing_ok=True)
        sweep_drafts([self._state], time.time())
        with suppress(OSError):
            self._folder.rmdir()

    def _damaged(self) -> SeadriftError:
        return SeadriftError(f"The checkpoint in {self._folder} is damaged; delete the folder to start afresh.")
