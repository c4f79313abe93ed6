"""`Folds`: the steps of a backtest that take the time, each of which any worker can do."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from seadrift.errors import SeadriftError
from seadrift.evaluate.entrants import is_function
from seadrift.evaluate.tracks.feed import Feed, unlabelled
from seadrift.evaluate.tracks.kept_reads import with_reads_kept
from seadrift.evaluate.tracks.protocol import Protocol
from seadrift.evaluate.tracks.replay import Answers, reason, replay
from seadrift.evaluate.tracks.splits import Fold
from seadrift.evaluate.tracks.trials import Trials
from seadrift.learn.device import require_device
from seadrift.registry import Model
from seadrift.registry.training import Fit, Trainer
from seadrift.tracks import Tracks


class Prepared(NamedTuple):
    model: Model | None
    """The model to score, if there is one."""
    history: str
    """How it was trained."""
    seconds: float = 0.0


class Attempt(NamedTuple):
    """At one seed."""

    outcome: Fit | Prepared
    """Its fit, or else what becomes of the model without it."""
    seconds: float


@dataclass(frozen=True)
class Folds:
    trainer: Trainer
    protocol: Protocol

    def fit(self, tracks: Tracks, start: Model, fold: Fold, member: int) -> Attempt:
        require_device(self.trainer.device)  # no fault of the model's, so it ends the run
        began = time.process_time()
        try:
            if not (training := fold.training(unlabelled(tracks))).located.any():
                raise SeadriftError("No fix is left to train on; give a later --train-until.")
            return Attempt(self.trainer.fit(training, start, member), time.process_time() - began)
        except Exception as error:  # one model's fault must not end the others' run
            return Attempt(_without_training(start, error), time.process_time() - began)

    def finish(self, tracks: Tracks, start: Model, fold: Fold, *attempts: Attempt) -> Prepared:
        began, fits = time.process_time() - sum(attempt.seconds for attempt in attempts), []
        for outcome, _ in attempts:
            if isinstance(outcome, Prepared):
                return outcome._replace(seconds=0.0 if outcome.model else time.process_time() - began)
            fits.append(outcome)
        try:
            model = self.trainer.finish(fold.training(unlabelled(tracks)), start, *fits)
        except Exception as error:
            return _without_training(start, error)
        return Prepared(model, "calibrated" if is_function(start) else "trained", time.process_time() - began)

    def answer(self, tracks: Tracks, prepared: Prepared, run: int, label: str, trials: Trials) -> tuple[Answers, float]:
        """The answers and their CPU seconds. Run 0 is of the model, and any others are of its members."""
        if prepared.model is None:
            return Answers.staying(trials.last_lon, trials.last_lat, len(self.protocol.leads), prepared.history), 0.0
        model = [prepared.model, *prepared.model.members][run]
        feed = Feed(tracks, with_reads_kept(self.trainer.forcing), self.protocol.along_track)
        began = time.process_time()
        return replay(model.forecaster.forecast, label, feed, trials, self.protocol), time.process_time() - began


def untouched(model: Model) -> str:
    return "uncalibrated" if is_function(model) else "as shipped"


def _without_training(model: Model, error: Exception) -> Prepared:
    if is_function(model) or (isinstance(error, SeadriftError) and not model.needs_training):
        return Prepared(model, f"{untouched(model)}, as it could not be trained: {reason(error)}")
    return Prepared(None, f"could not be trained: {reason(error)}")
