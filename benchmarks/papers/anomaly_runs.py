"""One training and scoring of a detector, kept on disk, and the simple rules that it should beat."""

import hashlib
import json
import sys
import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import seadrift as sd
from seadrift.evaluate.detectors.scores import curves_at, detection_scores
from seadrift.evaluate.detectors.splits import drifter_split, shuffled_split
from seadrift.io.output import staged
from seadrift.learn.thresholds import best_threshold
from seadrift.screening.paper.states import states
from seadrift.screening.sifting import distinct

PAPER, LEAK_FREE = "the paper's protocol", "the leak-free protocol"
SPLITS = {PAPER: shuffled_split, LEAK_FREE: drifter_split}
CURVE = np.linspace(0, 1, 201)


@dataclass(frozen=True)
class Run:
    variant: str
    model: sd.Model
    protocol: str
    share: float
    seed: int


class Study:
    def __init__(self, title, tracks, store):
        self.title, self.fixes, self._store = title, tracks.where(distinct(tracks)), store
        columns = (self.fixes.offsets, self.fixes.time, self.fixes.lon, self.fixes.lat)
        self._mark = hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()
        self._examples = {}

    def examples(self, window=10):
        if window not in self._examples:
            labeller = sd.load_model("window-logistic", preset="paper", settings={"window": window}).forecaster
            self._examples[window] = labeller.examples(self.fixes)
        return self._examples[window]

    @cached_property
    def screenings(self):
        models = {"dbscan": sd.load_model("dbscan", preset="paper"), "auto": sd.load_model("auto", family="screen")}
        return {name: sd.screen(self.fixes, model=model) for name, model in models.items()}

    def has(self, run):
        return self._path(run).exists()

    def result(self, run):
        """Trained once. Empty the folder to train afresh."""
        if not self.has(run):
            result = self._measure(run)
            with staged([self._path(run)]) as (draft,):
                draft.write_text(json.dumps(result))
            about = f"{self.title}, seed {run.seed}, {run.protocol}, {run.model.name} ({run.variant})"
            print(f"{about}: F1 {result['f1']:.3f} in {result['seconds']:.1f} CPU s", file=sys.stderr)
        row = self._row(run.variant, run.model.name, run.protocol, run.share, run.seed)
        return row | json.loads(self._path(run).read_text())

    def baselines(self, seed):
        """On the same test windows. The speed limit is chosen as the classifiers' thresholds are."""
        auto = self.screenings["auto"]
        for protocol, split in SPLITS.items():
            _, validation, test = split(self.examples(), 0.8, seed)
            limit, _ = best_threshold(validation.anomalous, self._speed[validation.windows.rows].max(axis=1))
            rows = test.windows.rows
            fastest = self._speed[rows].max(axis=1)
            rules = {
                "always anomalous": (np.ones(len(rows), bool), np.zeros(len(rows))),
                "speed limit": (fastest >= limit, fastest),
                "`auto`, the default": (
                    test.windows.holding(auto.flag != "good"),
                    np.nan_to_num(auto.score)[rows].max(axis=1),
                ),
            }
            for name, verdicts in rules.items():
                yield self._row("baseline", name, protocol, 0.8, seed) | detection_scores(test.anomalous, *verdicts)

    @cached_property
    def _speed(self):
        return np.hypot(*states(self.fixes, sd.load_model("dbscan").settings["gap_hours"], 0)[:, 2:].T)

    def _measure(self, run):
        train, validation, test = SPLITS[run.protocol](self.examples(run.model.settings["window"]), run.share, run.seed)
        began = time.process_time()
        detector, _ = run.model.forecaster.taught(train, validation, run.seed)
        scores, losses = detector.log_odds(test.windows), detector.arrays().get("losses", np.empty((0, 2)))
        roc, pr = curves_at(test.anomalous, scores, CURVE)
        return detection_scores(test.anomalous, scores >= detector.threshold, scores) | {
            "roc": roc.round(4).tolist(),
            "pr": pr.round(4).tolist(),
            "losses": losses.tolist(),
            "best_loss": min(losses[:, 1], default=np.nan),
            "seconds": time.process_time() - began,
        }

    def _row(self, variant, model, protocol, share, seed):
        return {
            "study": self.title,
            "variant": variant,
            "model": model,
            "protocol": protocol,
            "share": share,
            "seed": seed,
        }

    def _path(self, run):
        about = (self._mark, run.model.name, sorted(run.model.settings.items()), run.protocol, run.share, run.seed)
        return self._store / f"{hashlib.sha256(repr(about).encode()).hexdigest()[:16]}.json"
