"""`Site`: all that one server holds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from seadrift.fields import Forcing
from seadrift.io.output import PathLike
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.live.status import folder_of, watch_status
from seadrift.plot.interactive.scene import Scene
from seadrift.registry import ModelSource
from seadrift.synthetic import synthetic_sea
from seadrift.web import fleet
from seadrift.web.choices import Choices
from seadrift.web.dataset import of_forcing, of_tracks
from seadrift.web.datasets import Datasets
from seadrift.web.jobs import Jobs
from seadrift.web.limits import Limits
from seadrift.web.overview import overview
from seadrift.web.turns import Turns
from seadrift.web.wording import Wording

_DEMO_DRIFTERS, _DEMO_DAYS_OF_FIXES = 12, 7
_SYNTHETIC = "This sea and its drifters are made up, to try seadrift on. They say nothing about the real one."


class Site:
    def __init__(self, folder: Path, models: Iterable[ModelSource], limits: Limits) -> None:
        self.folder, self.limits, self.choices = folder, limits, Choices(models)
        self.turns, self.wording = Turns(), Wording()
        self.wording.hide([folder / "any"])
        self.datasets = Datasets(folder, limits, self.wording)
        self.jobs = Jobs(limits, self.turns, self.wording)
        self.watch: Path | None = None
        """The folder of the watch that it shows."""
        self._cycle: float | None = None

    def open(
        self, tracks: "TrackSource | None", forcing: Forcing | None, watch: PathLike | None, options: TableOptions
    ) -> None:
        """With nothing given, on the demo sea."""
        if tracks is not None:
            read = read_tracks(tracks, **options)
            name = _name(read.sources, "Tracks")
            self.datasets.put(of_tracks("tracks", name, "given", read, self.wording, (tracks, options)))
        if forcing and forcing.fields:
            self.datasets.put(of_forcing("forcing", _name(forcing.sources, "Forcing"), "given", forcing, self.wording))
        if watch is not None:
            self.watch = folder_of(watch).absolute()
            self.wording.hide([self.watch, self.watch / "any"])
            self.refresh()
        if not self.datasets.all():
            self._open_demo()

    def refresh(self) -> None:
        """Take up a watch's fixes, if it has run a cycle since."""
        if self.watch and (cycle := fleet.last_cycle(self.watch)) != self._cycle:
            fixes, self._cycle = fleet.fixes_of_watch(self.watch, cycle), cycle
            self.datasets.put(of_tracks("watch", self.watch.name, "watch", fixes, self.wording))

    def is_synthetic(self, ids: Iterable[str]) -> bool:
        return "demo" in {self.datasets.get(id).origin for id in ids}

    def overview(self, tracks: str | None, forcing: Sequence[str]) -> str:
        ids = [tracks, *forcing] if tracks else forcing
        names = [self.datasets.get(id).name for id in ids]
        fixes = self.datasets.tracks(tracks) if tracks else None
        forecasts = watch_status(self.watch).forecasts if self.watch and tracks == "watch" else []
        scene = overview(names, fixes, self.datasets.forcing(forcing), forecasts)
        return self.stamped(scene, self.is_synthetic(ids)).to_json()

    def stamped(self, scene: Scene, synthetic: bool) -> Scene:
        stamps = {"synthetic": _SYNTHETIC, **scene.stamps} if synthetic else scene.stamps
        return replace(scene, stamps=stamps, notes=list(map(self.wording.plain, scene.notes)))

    def _open_demo(self) -> None:
        sea = synthetic_sea()
        observed = sea.drifters(_DEMO_DRIFTERS)[0]
        observed = observed.where(observed.time <= sea.start + np.timedelta64(_DEMO_DAYS_OF_FIXES, "D"))
        # As sources, the names reach the provenance of every download.
        tracks = replace(observed, sources=("Synthetic drifters",))
        forcing = replace(sea.model, files=("Synthetic sea off Portugal",))
        self.datasets.put(of_tracks("tracks", tracks.sources[0], "demo", tracks, self.wording))
        self.datasets.put(of_forcing("forcing", forcing.files[0], "demo", forcing, self.wording))


def _name(files: Sequence[str], otherwise: str) -> str:
    return (Path(files[0]).name + f" and {len(files) - 1:,} more" * (len(files) > 1)) if files else otherwise
