"""`Watched`: a watch that the server shows. It only reads."""

from pathlib import Path
from typing import Any

from seadrift.errors import SeadriftError
from seadrift.io.forcing import read_forcing
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.io.output import PathLike
from seadrift.live.config import WINDOW, forcing_of
from seadrift.live.fixes import fixes_between
from seadrift.live.forcing import whole_files
from seadrift.live.status import folder_of, watch_status
from seadrift.live.store import open_store
from seadrift.web.dataset import Dataset, of_forcing, of_tracks
from seadrift.web.given import Given
from seadrift.web.wording import Wording


class Watched:
    def __init__(self, watch: PathLike, wording: Wording) -> None:
        """Only a config says where the forcing is, and the output folder does not."""
        self.folder, self._given, self._wording = folder_of(watch).absolute(), Path(watch).absolute(), wording
        self._grids, self._variables = ({}, {}) if self._given.is_dir() else forcing_of(watch)
        wording.hide([self.folder, self.folder / "any", self._given])

    def status(self) -> dict[str, Any]:
        status = watch_status(self.folder).to_dict()
        for each in *status["troubles"], *status["updates"]:
            each |= {key: self._wording.plain(each[key]) for key in each.keys() & {"subject", "text"}}
        return status | {"folder": self.folder.name}

    def fixes(self) -> Given:
        return Given(self._fixes(), self._fixes, self._wording, self._last_cycle)

    def forcing(self) -> Given | None:
        """It starts unread, as the watch may not have any yet."""
        unread = Dataset("forcing", f"Forcing of {self.folder.name}", "watch", "forcing", error="It is not read yet.")

        def read() -> Dataset:
            if not any(files := self._files()):
                raise SeadriftError("The watch has taken in no recent forcing; wait for its next forecast.")
            forcing = read_forcing(*(each or None for each in files), variables=self._variables)
            return of_forcing(unread.id, unread.name, unread.origin, forcing, self._wording)

        return Given(unread, read, self._wording, self._files) if self._grids else None

    def _last_cycle(self) -> float:
        with open_store(self.folder, write=False) as store:
            return store.mark("cycle") or 0.0

    def _fixes(self) -> Dataset:
        cycle = self._last_cycle()
        with open_store(self.folder, write=False) as store:
            fixes = fixes_between(store, cycle - WINDOW, cycle)
        return of_tracks("watch", self.folder.name, "watch", fixes, self._wording)

    def _files(self) -> list[list[Path]]:
        """By role. The supplier may have cleared some away since the last cycle."""
        since = self._last_cycle() - WINDOW
        with open_store(self.folder, write=False) as store:
            names = [whole_files(store, role, since) for role in OPTION_OF_ROLE.values()]
        return [sorted(path for name in each if (path := self._given.parent / name).exists()) for each in names]
