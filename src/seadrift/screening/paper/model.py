"""`WindowDetector`: all that the classifiers of windows share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from seadrift.arrays import Bools, Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.learn.contract import Ranges, untrained
from seadrift.learn.linear import checked_array
from seadrift.learn.scaling import Scaling
from seadrift.learn.thresholds import best_threshold
from seadrift.screening.detector import Arrays, Settings, Verdicts
from seadrift.screening.flags import GOOD, UNUSUAL
from seadrift.screening.paper.dbscan import Dbscan, remoteness
from seadrift.screening.paper.sampling import held_out_drifters
from seadrift.screening.paper.states import by_drifter, joined, middle_lon, states
from seadrift.screening.paper.windows import Windows
from seadrift.tracks import Tracks

CHANNELS = 4

_FIXES_AT_ONCE = 5120

Classifier = Callable[[Floats], Floats]
"""From (n, window, channels) inputs to the log-odds that each window is anomalous."""


@dataclass(frozen=True)
class Examples:
    windows: Windows
    anomalous: Bools

    def __getitem__(self, chosen: Bools | Ints) -> Self:
        return type(self)(self.windows[chosen], self.anomalous[chosen])


class WindowDetector(ABC):
    NEEDS_TRAINING = True
    track_by_track = True
    DEFAULTS: ClassVar[Settings] = {**Dbscan.DEFAULTS, "window": 10, "positions": False, "validation_share": 0.2}
    RANGES: ClassVar[Ranges] = {
        **Dbscan.RANGES,
        "window": (2, 200),
        "validation_share": (0.01, 0.9),
    }
    PRESETS: ClassVar[Mapping[str, Settings]] = {"paper": {**Dbscan.PRESETS["paper"], "positions": True}}

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        self.settings, self._arrays = settings, arrays or {}
        if arrays:
            if checked_array(arrays, "inputs", 2).tolist() != [settings["window"], settings["positions"]]:
                raise ValueError("the settings differ from those of the training")
            self.threshold = float(checked_array(arrays, "threshold"))
            """The log-odds from which a window is anomalous."""
            self._centre = float(checked_array(arrays, "centre"))
            self._scaling = Scaling.from_arrays(arrays, "scaling", CHANNELS)
            self._classify = self._classifier(arrays)

    @abstractmethod
    def _learn(self, inputs: Floats, train: Examples, validation: Examples, seed: int) -> Arrays:
        """`inputs` are (fixes, channels), and scaled."""

    @abstractmethod
    def _classifier(self, arrays: Arrays) -> Classifier:
        """Raises `ValueError` or `KeyError` if the arrays are damaged."""

    def screen(self, fixes: Tracks, forcing: Forcing) -> Verdicts:
        """An anomalous fix makes all its windows so. It is therefore only as suspect as the least suspect of them."""
        from scipy.special import expit

        if not self._arrays:
            raise untrained("detector")
        windows = self._windows(fixes)
        excess = windows.least(self.log_odds(windows)) - self.threshold
        return Verdicts(np.where(excess >= 0, UNUSUAL, GOOD), expit(excess))

    def log_odds(self, windows: Windows) -> Floats:
        if not len(windows):
            return np.empty(0)
        inputs = self._scaling(self._inputs(windows.fixes, self._centre))
        # No batch spans two tracks, as the last bits of a score depend on the size of its batch.
        tracks = np.split(np.arange(len(windows)), np.flatnonzero(np.diff(windows.track)) + 1)
        return np.concatenate([_in_parts(self._classify, inputs, windows[own]) for own in tracks])

    def examples(self, tracks: Tracks) -> Examples:
        """The windows that DBSCAN has judged, with its pseudo-labels."""
        from seadrift.screening.sifting import distinct  # loads Numba

        fixes = tracks.where(distinct(tracks))
        radii, windows = remoteness(fixes, self.settings), self._windows(fixes)
        return Examples(windows, windows.holding(radii > 1))[~windows.holding(np.isnan(radii))]

    def fitted(self, tracks: Tracks, forcing: Forcing, seed: int) -> tuple[Self, list[str]]:
        every = self.examples(tracks)
        track, rng = every.windows.track, np.random.default_rng(seed)
        held = held_out_drifters(track, every.anomalous, self.settings["validation_share"], rng)
        trained, f1 = self.taught(every[~held], every[held], seed)
        share = every.anomalous[held].mean()
        return trained, [
            f"DBSCAN marks {every.anomalous.mean():.1%} of {len(track):,} windows as anomalous.",
            f"The threshold was set on {len(np.unique(track[held])):,} of {len(np.unique(track)):,} drifters, held "
            f"out. There, F1 against those pseudo-labels is {f1:.2f}; flagging every window would give "
            f"{2 * share / (1 + share):.2f}.",
        ]

    def taught(self, train: Examples, validation: Examples, seed: int) -> tuple[Self, float]:
        """A new detector, and its F1 on the validation windows, which set its threshold. Both are of the same fixes."""
        if any(part.anomalous.all() or not part.anomalous.any() for part in (train, validation)):
            raise SeadriftError(
                f"The windows of {train.windows.length} fixes for training or for validation are all of one class, "
                "and both need normal and anomalous ones; give more or longer tracks, or set a shorter window."
            )
        fixes, seen = train.windows.fixes, train.windows.covered
        centre = middle_lon(fixes.lon[seen])
        inputs = self._inputs(fixes, centre)
        scaling = Scaling.fit(inputs[seen])
        inputs = scaling(inputs)
        learned = self._learn(inputs, train, validation, seed)
        scores = _in_parts(self._classifier(learned), inputs, validation.windows)
        threshold, f1 = best_threshold(validation.anomalous, scores)
        facts = {"threshold": threshold, "centre": centre, "inputs": [train.windows.length, self.settings["positions"]]}
        arrays = {name: np.array(value, float) for name, value in facts.items()} | scaling.to_arrays("scaling")
        return type(self)(self.settings, {**learned, **arrays}), f1

    def arrays(self) -> Arrays:
        return self._arrays

    def _windows(self, fixes: Tracks) -> Windows:
        return Windows.of(fixes, int(self.settings["window"]), self.settings["gap_hours"])

    def _inputs(self, fixes: Tracks, centre: float) -> Floats:
        """Positions tie a model to one sea. Without them it sees motion, beside what is usual for that drifter."""
        plain = states(fixes, self.settings["gap_hours"], centre)
        if self.settings["positions"]:
            return plain
        velocity = by_drifter(fixes, plain[:, 2:])
        change = np.diff(velocity, axis=0, prepend=np.nan)
        change[~joined(fixes, self.settings["gap_hours"])] = np.nan
        return np.column_stack([velocity, np.hypot(*velocity.T), np.hypot(*change.T)])


def _in_parts(classify: Classifier, inputs: Floats, windows: Windows) -> Floats:
    size = _FIXES_AT_ONCE // windows.length
    parts = (inputs[windows[start : start + size].rows] for start in range(0, len(windows), size))
    return np.concatenate([classify(part) for part in parts]).astype(float)
