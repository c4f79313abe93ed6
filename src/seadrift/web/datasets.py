"""`Datasets`: what the server was started on, and what has been uploaded to it since."""

import secrets
import shutil
from collections import ChainMap
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import Any, cast

from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.tracks import Tracks
from seadrift.web.dataset import Dataset, Reading, of_upload, read_uploads
from seadrift.web.limits import Limits, Refusal, within
from seadrift.web.vetting import safe_name, unpack_forcing, vet
from seadrift.web.wording import Wording


class Datasets:
    """Whatever reads a file must be called in turn."""

    def __init__(self, folder: Path, limits: Limits, wording: Wording) -> None:
        self._folder, self._limits, self._wording = folder, limits, wording
        self._known: dict[str, Dataset] = {}
        self._stored: dict[Path, int] = {}  # bytes by upload, including those under way
        self._merged: tuple[list[Dataset], Forcing] = [], Forcing()

    def all(self) -> list[Dataset]:
        return list(self._known.values())

    def put(self, dataset: Dataset) -> Dataset:
        self._known[dataset.id] = dataset
        return dataset

    def get(self, id: str) -> Dataset:
        if id not in self._known:
            raise Refusal(HTTPStatus.NOT_FOUND, f"There is no dataset {id[:40]!r}; give an id from the list of them.")
        return self._known[id]

    def usable(self, id: str, kind: str) -> Dataset:
        if (dataset := self.get(id)).kind != kind:
            raise SeadriftError(f"{dataset.name} holds {dataset.kind}; choose a dataset of {kind}.")
        if dataset.error:
            raise SeadriftError(dataset.error)
        return dataset

    def tracks(self, id: str) -> Tracks:
        return cast(Tracks, self.usable(id, "tracks").tracks)

    def forcing(self, ids: Sequence[str]) -> Forcing:
        chosen = [self.usable(id, "forcing") for id in dict.fromkeys(ids)]
        uploads = [each for each in chosen if each.path]
        parts = [each.forcing for each in chosen if each.forcing and (not each.path or len(uploads) == 1)]
        if len(uploads) > 1:
            if self._merged[0] != uploads:
                self._merged = uploads, read_uploads(uploads, self._wording)
            parts.append(self._merged[1])
        return _joined(*parts) if len(parts) > 1 else next(iter(parts), Forcing())

    async def receive(self, name: str, length: int, body: AsyncIterator[bytes]) -> Path:
        """Into a folder of its own, so that it has no neighbours to read. `length` is what the client announces."""
        path = self._folder / secrets.token_hex(6) / safe_name(name)
        if len(self._stored) >= self._limits.datasets:
            raise Refusal(
                HTTPStatus.INSUFFICIENT_STORAGE, f"The server holds {len(self._stored)} uploads; remove some."
            )

        def expect(size: int) -> None:
            within(size, self._limits.upload_bytes, "bytes in one upload", "send a smaller file")
            self._reserve(path, size)

        try:
            expect(length)
            path.parent.mkdir()
            with path.open("wb") as file:
                async for piece in body:
                    expect(max(length, file.tell() + len(piece)))
                    file.write(piece)
        except BaseException:
            self._discard(path)
            raise
        return path

    def admit(self, path: Path) -> Dataset:
        try:
            vet(path, self._limits)
            unpack_forcing(path)
            self._reserve(path, sum(each.stat().st_size for each in path.parent.rglob("*") if each.is_file()))
            return self._read(path, Reading())
        except BaseException:
            self._discard(path)
            raise

    def reread(self, id: str, reading: Reading) -> Dataset:
        return self._read(self._upload(id), reading)

    def remove(self, id: str) -> None:
        self._discard(self._upload(id))
        del self._known[id]
        self._merged = [], Forcing()

    def _read(self, path: Path, reading: Reading) -> Dataset:
        dataset = of_upload(path.parent.name, path, reading, self._wording)
        held = (self._known | {dataset.id: dataset}).values()
        fixes = sum(len(each.tracks.time) for each in held if each.path and each.tracks)
        within(fixes, self._limits.fixes, "uploaded fixes", "remove other tracks")
        return self.put(dataset)

    def _upload(self, id: str) -> Path:
        if not (dataset := self.get(id)).path:
            raise Refusal(HTTPStatus.CONFLICT, f"The server was started on {dataset.name}; only an upload can change.")
        return dataset.path

    def _reserve(self, path: Path, size: int) -> None:
        self._stored[path] = size
        if sum(self._stored.copy().values()) > (most := self._limits.stored_bytes):
            raise Refusal(HTTPStatus.INSUFFICIENT_STORAGE, f"The uploads would take over {most:,} bytes; remove some.")

    def _discard(self, path: Path) -> None:
        shutil.rmtree(path.parent, ignore_errors=True)
        self._stored.pop(path, None)


def _joined(given: Forcing, uploaded: Forcing) -> Forcing:
    if both := given.fields.keys() & uploaded.fields.keys():
        raise SeadriftError(f"Two of the datasets give the {OPTION_OF_ROLE[min(both)]}; leave one out.")
    fields: dict[str, Any] = uploaded.fields
    extras: list[Any] = [given.extras, uploaded.extras]
    notes, files = given.notes + uploaded.notes, given.files + uploaded.files
    return replace(given, **fields, notes=notes, files=files, extras=ChainMap(*extras))
