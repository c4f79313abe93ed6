"""`Contest`: one set of cases, on which any number of models are trained, run and scored."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from seadrift.arrays import Floats
from seadrift.cluster import Cluster, Later
from seadrift.errors import SeadriftError
from seadrift.evaluate.entrants import is_function
from seadrift.evaluate.tracks.feed import Feed
from seadrift.evaluate.tracks.folds import Folds
from seadrift.evaluate.tracks.groups import describe
from seadrift.evaluate.tracks.heats import Heat, Heats, runs_of
from seadrift.evaluate.tracks.protocol import Protocol
from seadrift.evaluate.tracks.replay import Answers
from seadrift.evaluate.tracks.scores import Scorer, coordinate_spread
from seadrift.evaluate.tracks.splits import Split
from seadrift.evaluate.tracks.trials import choose_trials
from seadrift.evaluate.tracks.truth import find_truth
from seadrift.evaluate.tracks.unseen import check_unseen
from seadrift.fields import Forcing
from seadrift.io.shards import Shards
from seadrift.registry import Model
from seadrift.registry.training import Trainer
from seadrift.times import HOUR, from_seconds
from seadrift.tracks import Tracks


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

    def run(
        self, models: Mapping[str, Model], seed: int = 0, device: str | None = None, shards: Shards | None = None
    ) -> dict[str, Entry]:
        """`shards` are the same tracks on a cluster, which then trains and runs every model and fold side by side."""
        for label, model in models.items():  # before any time is spent
            check_unseen(label, model, self.feed.tracks.ids, self.trials, self.protocol.leads)
            if self.split.name == "none" and model.needs_training and not is_function(model):
                raise SeadriftError(
                    f"The model {label} must be trained first; give a file from `seadrift train`, or backtest it "
                    "with a split other than none."
                )
        cluster, tracks = (shards.cluster, shards.fleet()) if shards else (Cluster(), Later(self.feed.tracks))
        heats = Heats(cluster, tracks, Folds(Trainer(self.feed.forcing, seed, device), self.protocol))
        started = (heats.start(label, model, self.split, self.trials) for label, model in models.items())
        # A cluster starts on them all. Here, each model's answers are scored and let go before the next is run.
        runs = zip(models.items(), list(started) if cluster.remote else started, strict=True)
        entries = {label: self._enter(label, model, cluster, own) for (label, model), own in runs}
        if all(entry.cases.failed.all() for entry in entries.values()):
            label, entry = next(iter(entries.items()))
            raise SeadriftError(f"No forecast succeeded. With {label}: {entry.cases.status.iloc[0]}")
        return entries

    def _enter(self, label: str, start: Model, cluster: Cluster, heats: list[Heat]) -> Entry:
        trials, leads = self.trials, self.protocol.leads
        prepared, shared = cluster.collect([heat.prepared for heat in heats], f"Training {label}"), False
        for heat, (model, *_) in zip(heats, prepared, strict=True):
            if model and not is_function(model):
                shared |= check_unseen(label, model, self.feed.tracks.ids, trials[heat.cases], leads)
        runs = [Answers.staying(trials.last_lon, trials.last_lat, len(leads), "") for _ in range(runs_of(start))]
        laps, forecast_seconds = [lap for heat in heats for lap in heat.laps], 0.0
        made = cluster.collect([lap.answers for lap in laps], f"Scoring {label}")
        for lap, (answers, seconds) in zip(laps, made, strict=True):
            runs[lap.run][lap.cases] = answers
            forecast_seconds += seconds * (lap.run == 0)
        models = [each.model for each in prepared if each.model]
        caveats = self._caveats(bool(runs[0].forced.any()), shared)
        (cases, curves), *members = (self._score(label, answers, caveats) for answers in runs)
        return Entry(
            models=models,
            training="; ".join(dict.fromkeys(each.history for each in prepared)),
            fit_seconds=float(np.mean([each.seconds for each in prepared])),
            forecast_seconds=forecast_seconds,
            caveats=caveats,
            cases=cases,
            members=[frame for frame, _ in members if models],
            curves=curves,
            lon=runs[0].lon.astype(np.float32),
            lat=runs[0].lat.astype(np.float32),
        )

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
