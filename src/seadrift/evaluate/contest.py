"""`Contest`: one set of cases, on which any number of models are trained, run and scored."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from seadrift.arrays import Floats
from seadrift.errors import SeadriftError
from seadrift.evaluate.entrants import check_unseen, is_function, learns
from seadrift.evaluate.feed import Feed
from seadrift.evaluate.groups import describe
from seadrift.evaluate.protocol import Protocol
from seadrift.evaluate.replay import Answers, reason, replay
from seadrift.evaluate.scores import Scorer, coordinate_spread
from seadrift.evaluate.splits import Fold, Split
from seadrift.evaluate.trials import choose_trials
from seadrift.evaluate.truth import find_truth
from seadrift.fields import Forcing
from seadrift.registry import Model
from seadrift.times import HOUR, from_seconds
from seadrift.tracks import Tracks

Trainer = Callable[[Tracks, Model], Model]


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    """How one model fared."""

    models: list[Model]
    """As it was scored, for each fold in which it could be."""
    training: str
    """How it came by what it knows."""
    fit_seconds: float
    """CPU time, as a mean over the folds."""
    forecast_seconds: float
    caveats: list[str]
    """From `CAVEATS`."""
    cases: pd.DataFrame
    members: list[pd.DataFrame]
    """The `cases` of each seed of a bagged model."""
    curves: pd.DataFrame
    """Mean scores at every lead."""
    lon: Floats
    """(cases, leads): its forecasts."""
    lat: Floats


class Contest:
    def __init__(self, tracks: Tracks, forcing: Forcing, split: Split, protocol: Protocol) -> None:
        self.split, self.protocol, self.feed = split, protocol, Feed(tracks, forcing, protocol.along_track)
        fixes = tracks.where(tracks.located)
        self.truth = find_truth(fixes)
        self.trials, self.left_out = choose_trials(fixes, self.truth, forcing, split, protocol)
        self._groups = {"issued": from_seconds(self.trials.issued), **describe(self.trials, tracks, self.truth)}
        steps = np.arange(1, len(protocol.leads))
        rows = steps == self.trials.reach[:, None] if protocol.whole_tracks else np.isin(steps, protocol.reported)
        self._scorer = Scorer(self.trials, protocol.leads, rows, coordinate_spread(self.truth))

    def run(self, models: Mapping[str, Model], train: Trainer) -> dict[str, Entry]:
        for label, model in models.items():  # before any time is spent
            check_unseen(label, model, self.feed.tracks.ids, self.trials, self.protocol.leads)
            if self.split.name == "none" and model.needs_training and not is_function(model):
                raise SeadriftError(
                    f"The model {label} must be trained first; give a file from `seadrift train`, or backtest it "
                    "with a split other than none."
                )
        entries = {label: self._enter(label, model, train) for label, model in models.items()}
        if all(entry.cases.failed.all() for entry in entries.values()):
            label, entry = next(iter(entries.items()))
            raise SeadriftError(f"No forecast succeeded. With {label}: {entry.cases.status.iloc[0]}")
        return entries

    def _enter(self, label: str, start: Model, train: Trainer) -> Entry:
        trials, leads = self.trials, self.protocol.leads
        seeds = len(start.members) if len(start.members) > 1 else 0
        runs = [Answers.staying(trials.last_lon, trials.last_lat, len(leads), "") for _ in range(1 + seeds)]
        models, histories, fits, forecast_seconds, shared = [], [], [], 0.0, False
        for fold in self.split.folds:
            if not (chosen := fold.scored[trials.track]).any():
                continue
            began = time.process_time()
            model, history = self._prepare(start, fold, train)
            fits.append(0.0 if model is start else time.process_time() - began)
            histories.append(history)
            if model is None:
                for answers in runs:
                    answers.status[chosen] = history
                continue
            models.append(model)
            if not is_function(model):
                shared |= check_unseen(label, model, self.feed.tracks.ids, trials[chosen], leads)
            for answers, each in zip(runs, [model, *model.members], strict=False):
                began = time.process_time()
                answers[chosen] = replay(each.forecaster.forecast, label, self.feed, trials[chosen], self.protocol)
                forecast_seconds += (time.process_time() - began) * (each is model)

        caveats = self._caveats(bool(runs[0].forced.any()), shared)
        (cases, curves), *members = (self._score(label, answers, caveats) for answers in runs)
        return Entry(
            models=models,
            training="; ".join(dict.fromkeys(histories)),
            fit_seconds=float(np.mean(fits)),
            forecast_seconds=forecast_seconds,
            caveats=caveats,
            cases=cases,
            members=[frame for frame, _ in members if models],
            curves=curves,
            lon=runs[0].lon.astype(np.float32),
            lat=runs[0].lat.astype(np.float32),
        )

    def _prepare(self, model: Model, fold: Fold, train: Trainer) -> tuple[Model | None, str]:
        """The model to score, if there is one, and how it was trained."""
        if not learns(model):
            return model, "nothing to learn"
        if model.training:
            return model, "trained beforehand"
        untouched = "uncalibrated" if is_function(model) else "as shipped"
        if self.split.name == "none":
            return model, untouched
        try:
            if not (training := fold.training(self.feed.tracks)).located.any():
                raise SeadriftError("No fix is left to train on; give a later --train-until.")
            return train(training, model), "calibrated" if is_function(model) else "trained"
        except Exception as error:  # one model's fault must not end the others' run
            if is_function(model) or (isinstance(error, SeadriftError) and not model.needs_training):
                return model, f"{untouched}, as it could not be trained: {reason(error)}"
            return None, f"could not be trained: {reason(error)}"

    def _caveats(self, forced: bool, shared: bool) -> list[str]:
        applies = {
            "fed": self.protocol.fed,
            "along-track hindcast" if self.feed.ahead else "hindcast": forced,
            "per-drifter split": self.split.name == "per-drifter",
            "shared days": shared and self.split.name != "per-drifter",
            "whole tracks": self.protocol.whole_tracks,
        }
        return [caveat for caveat, true in applies.items() if true]

    def _score(self, label: str, answers: Answers, caveats: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        (scores, curves), case, hours = self._scorer(answers), self._scorer.case, self.protocol.leads[1:] / HOUR
        rows = {
            "model": label,
            "case": case,
            **{name: values[case] for name, values in self._groups.items()},
            "lead_hours": hours[self._scorer.step].round(6),
            "failed": answers.failed[case],
            "status": answers.status[case],
            "protocol": "; ".join(caveats) or "forecast",
        }
        means = {name: pd.DataFrame(values).mean().to_numpy() for name, values in curves.items()}
        return pd.DataFrame(rows | scores), pd.DataFrame(means, pd.Index(hours, name="lead_hours"))
