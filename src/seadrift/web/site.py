"""`Site`: all that one server holds."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from seadrift.io.output import PathLike
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource
from seadrift.plot.interactive.scene import Scene
from seadrift.registry import ModelSource
from seadrift.synthetic import synthetic_sea
from seadrift.web.choices import Choices
from seadrift.web.dataset import of_forcing, of_tracks
from seadrift.web.datasets import Datasets
from seadrift.web.given import ForcingSource, Given, States, given_forcing, given_tracks, unchanged
from seadrift.web.jobs import Jobs
from seadrift.web.limits import Limits
from seadrift.web.overview import overview
from seadrift.web.turns import Turns
from seadrift.web.watched import Watched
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
        self.watch: Watched | None = None
        self._given: dict[str, Given] = {}

    def open(
        self, tracks: "TrackSource | None", forcing: ForcingSource, watch: PathLike | None, options: TableOptions
    ) -> None:
        """With nothing given, on the demo sea."""
        self.watch = None if watch is None else Watched(watch, self.wording)
        given = [
            None if tracks is None else given_tracks(tracks, options, self.wording),
            given_forcing(forcing, self.wording) or (self.watch and self.watch.forcing()),
            self.watch and self.watch.fixes(),
        ]
        self._given = {each.dataset.id: each for each in given if each}
        self.refresh()
        if not self._given:
            self._open_demo()

    def refresh(self, ids: Collection[str] | None = None) -> States:
        """Read afresh any of these that have changed, by default of all. Returns the states of their files."""
        given = [each for id, each in self._given.items() if ids is None or id in ids]
        for each in given:
            self.datasets.put(each.latest())
        return {path: state for each in given if not each.dataset.error for path, state in each.states.items()}

    def is_synthetic(self, ids: Iterable[str]) -> bool:
        return "demo" in {self.datasets.get(id).origin for id in ids}

    def overview(self, tracks: str | None, forcing: Sequence[str]) -> str:
        ids = [tracks, *forcing] if tracks else forcing
        names = [self.datasets.get(id).name for id in ids]
        self.refresh(ids[: bool(tracks)])
        with unchanged(self.refresh(forcing), "try again"):
            fixes = self.datasets.usable(tracks, "tracks").believable if tracks else None
            forecasts = self.watch.status()["forecasts"] if self.watch and tracks == "watch" else []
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
