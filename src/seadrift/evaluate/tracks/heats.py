"""`Heats`: starting the steps of a backtest, here or on a cluster. A heat is one model on one fold."""

from typing import NamedTuple

import numpy as np

from seadrift.arrays import Ints
from seadrift.cluster import Cluster, Later
from seadrift.evaluate.entrants import learns
from seadrift.evaluate.tracks.folds import Folds, Prepared, untouched
from seadrift.evaluate.tracks.replay import Answers
from seadrift.evaluate.tracks.splits import Fold, Split
from seadrift.evaluate.tracks.trials import Trials
from seadrift.registry import Model
from seadrift.tracks import Tracks

_MOST_POSITIONS = 1_000_000  # in a lap, whose cases are sent to its worker


class Lap(NamedTuple):
    run: int
    cases: Ints
    answers: Later[tuple[Answers, float]]


class Heat(NamedTuple):
    cases: Ints
    prepared: Later[Prepared]
    laps: list[Lap]


def runs_of(model: Model) -> int:
    """Its own, and one for each seed if it has several."""
    return 1 + len(model.members) * (len(model.members) > 1)


class Heats:
    def __init__(self, cluster: Cluster, tracks: Later[Tracks], folds: Folds) -> None:
        self._cluster, self._tracks, self._fed = cluster, tracks, folds.protocol.fed
        self._fit, self._finish = cluster.starter(folds.fit, spread=True), cluster.starter(folds.finish)
        self._answer, self._as_it_is = cluster.starter(folds.answer, spread=True), cluster.starter(Prepared)

    def start(self, label: str, model: Model, split: Split, trials: Trials) -> list[Heat]:
        heats = []
        for fold in split.folds:
            if len(cases := np.flatnonzero(fold.scored[trials.track])):
                prepared = self._prepare(model, fold, training=split.name != "none")
                laps = [
                    Lap(run, part, self._answer(self._tracks, prepared, run, label, trials[part]))
                    for run in range(runs_of(model))
                    for part in self._parts(cases, trials, len(split.folds))
                ]
                heats.append(Heat(cases, prepared, laps))
        return heats

    def _prepare(self, model: Model, fold: Fold, training: bool) -> Later[Prepared]:
        if not learns(model):
            return self._as_it_is(model, "nothing to learn")
        if model.training or not training:
            return self._as_it_is(model, "trained beforehand" if model.training else untouched(model))
        attempts = [self._fit(self._tracks, model, fold, member) for member in range(len(model.members))]
        return self._finish(self._tracks, model, fold, *attempts)

    def _parts(self, cases: Ints, trials: Trials, folds: int) -> list[Ints]:
        """The cases of one issue time are forecast together, so they stay together. Fed cases share their steps."""
        if self._fed or not self._cluster.remote:
            return [cases]
        moments, moment = np.unique(trials.issued[cases], return_inverse=True)
        count = max(self._cluster.workers // folds, len(cases) * trials.lon.shape[1] // _MOST_POSITIONS + 1)
        part = moment * count // len(moments)
        return [cases[part == k] for k in np.unique(part)]
