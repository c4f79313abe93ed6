"""`Order`: a request for a job."""

import shutil
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from seadrift.fields import Forcing
from seadrift.plot.interactive.scene import Scene
from seadrift.web.forms import Form, Word
from seadrift.web.given import unchanged
from seadrift.web.jobs import Answer
from seadrift.web.site import Site

Writers = dict[str, Callable[[Path], object]]

BYTES_A_FIX = 100


@dataclass(frozen=True)
class Made:
    stem: str
    """Of the result's own downloads."""
    result: Any
    """It has `FORMATS`, `save`, `scene`, `table` and `provenance`."""
    nbytes: int
    notes: Iterable[str]
    summary: Mapping[str, Any]
    more_files: Writers


class Order(Form):
    forcing: Annotated[list[Word], Field(max_length=100)] = []  # noqa: RUF012

    @property
    def datasets(self) -> list[str]:
        return self.forcing

    @abstractmethod
    def make(self, site: Site, forcing: Forcing) -> Made: ...

    def answer(self, site: Site) -> Answer:
        site.refresh(set(self.datasets) - set(self.forcing))
        # Tracks are held whole, but forcing is read as it is needed: by the job, and then by its downloads.
        guarded = unchanged(site.refresh(self.forcing), "run it again")
        answer = guarded(self._answer)(site)
        return replace(answer, files={name: guarded(write) for name, write in answer.files.items()})

    def _answer(self, site: Site) -> Answer:
        forcing = site.datasets.forcing(self.forcing)
        made = self.make(site, forcing)
        scene: Scene = site.stamped(made.result.scene(), site.is_synthetic(self.datasets))
        notes = [site.wording.plain(note) for note in dict.fromkeys([*forcing.notes, *made.notes])]
        summary: dict[str, Any] = {"title": scene.title, "subtitle": scene.subtitle, "text": made.result.table()}
        summary |= {"notes": notes, "provenance": dict(made.result.provenance), **made.summary}
        files = writers(made.stem, made.result.FORMATS, made.result.save) | {f"{made.stem}.html": scene.write}
        return Answer(summary, scene.to_json(), files | made.more_files, made.nbytes)


def writers(stem: str, formats: Iterable[str], write: Callable[[Path], object]) -> Writers:
    files: Writers = {stem + suffix: write for suffix in formats}
    if files.pop(f"{stem}.zarr", None):
        files[f"{stem}.zarr.zip"] = partial(_zipped, write)
    return files


def _zipped(write: Callable[[Path], object], path: Path) -> None:
    write(store := path.with_suffix(""))
    shutil.make_archive(str(store), "zip", store)
