"""The map of a whole run: as a picture, as an animation, for a browser, and as shapes."""

from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from seadrift.analysis import wording
from seadrift.analysis.sample import Sample
from seadrift.results.density import Density
from seadrift.results.landings import Landings
from seadrift.results.simulation_files import Watcher
from seadrift.results.simulation_run import Run

if TYPE_CHECKING:
    from seadrift.plot.interactive.scene import Scene

FORMATS = (".png", ".gif", ".geojson", ".html")

_PATHS, _PATH_TIMES = 100, 500
_ANIMATED, _FRAMES = 4000, 100


class Maps:
    """They can be written once the run has shown `watchers` its snapshots."""

    def __init__(self, run: Run, formats: Collection[str], stretch_km: float | None) -> None:
        self._run, self._stretch_km = run, stretch_km
        self.watchers: list[Watcher] = []
        if {".png", ".geojson"} & set(formats):
            self._passed, self._end = Density(run, "passed", None), Density(run, "end", None)
            self._paths = Sample(run.count, run.scenario.times, _PATHS, _PATH_TIMES)
            self.watchers += [self._passed.watcher, self._end.watcher, self._paths]
        if ".gif" in formats:
            self._frames = Sample(run.count, run.scenario.times, _ANIMATED, _FRAMES)
            self.watchers.append(self._frames)
        if ".html" in formats:
            from seadrift.analysis.frames import Frames
            from seadrift.plot.interactive.scene import MOST_TIMES

            self._played = Frames(run.count, run.scenario.times, _ANIMATED, MOST_TIMES)
            self.watchers.append(self._played.add)  # not as a `Summary`, since its densities cannot be merged

    def scene(self) -> "Scene":
        from seadrift.plot.interactive.simulation import simulation_scene

        outcome = self._run.watch()
        return simulation_scene(outcome, self._played, outcome.shore(self._stretch_km))

    def write(self, path: Path) -> None:
        outcome = self._run.watch()
        if path.suffix.lower() == ".png":
            from seadrift.plot.simulation import draw_simulation

            shore = outcome.shore(self._stretch_km)
            draw_simulation(outcome, self._paths.paths(), self._passed.grid, self._end.grid, shore, path)
        elif path.suffix.lower() == ".gif":
            from seadrift.plot.animation import animate

            animate(outcome, self._frames, path)
        elif path.suffix.lower() == ".html":
            self.scene().write(path)
        else:
            from seadrift.io.writers.geojson import write_features

            parts = self._passed, self._end, Landings(self._run, self._stretch_km)
            features = chain.from_iterable(part.features() for part in parts)
            write_features(features, path, wording.title(outcome.scenario), outcome.provenance)
