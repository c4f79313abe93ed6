"""`backtest_currents`: score models of currents on the same observations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from seadrift.api.currents import MOST_HOURS, series_in
from seadrift.api.train import train
from seadrift.arrays import Bools, Floats
from seadrift.cluster import Scheduler, connect
from seadrift.currents.series import Series
from seadrift.errors import SeadriftError, check_seed, unknown_name
from seadrift.evaluate.currents import contest
from seadrift.evaluate.currents.cases import Cases, nearest_points, regular_times, training_part
from seadrift.evaluate.currents.drift import Race, best_covered, cloud_round
from seadrift.evaluate.currents.result import OBSERVED, CurrentBacktest
from seadrift.evaluate.entrants import ModelSources, device_for, load_entrants
from seadrift.fields import Forcing
from seadrift.io.forcing import FieldSource
from seadrift.io.output import PathLike, provenance
from seadrift.io.tables import read_points
from seadrift.registry import DEFAULT_MODEL, Model
from seadrift.registry.training import has_network
from seadrift.times import (
    HOUR,
    DurationLike,
    TimeLike,
    clock,
    from_seconds,
    iso,
    parse_duration,
    parse_time,
    to_seconds,
)
from seadrift.wording import printable

_SPLITS = ("time", "none")
_TRAIN_SHARE = 0.7
_MOST_PARTICLES = 10_000


def backtest_currents(
    currents: "Forcing | FieldSource",
    forcing: Forcing | None = None,
    *,
    models: ModelSources | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    split: str = "time",
    train_until: TimeLike | None = None,
    train_share: float | None = None,
    hours: float | None = None,
    every: DurationLike = "24h",
    at: TimeLike | Iterable[TimeLike] | None = None,
    points: PathLike | pd.DataFrame | None = None,
    particles: int = 200,
    release: tuple[float, float] | None = None,
    beaching: float = 0.0,
    seed: int = 0,
    device: str | None = None,
    scheduler: Scheduler = None,
) -> CurrentBacktest:
    """Forecast a gridded series `hours` ahead (24 by default), `every` so often or `at` those times, and score it.

    `models`, `preset`, `settings`, `device` and `scheduler` are as in `backtest`. Nothing after `train_until` is
    trained on and nothing before it is scored; without it, `train_share` of the period is trained on. With
    `split="none"`, nothing is trained. Any wind, in `currents` or `forcing`, goes to the models.

    `points` is a table of `lon` and `lat`: only the points of the grid nearest to them are scored, though models see
    all. From each issue time, up to `particles` drift through the observed and the forecast currents, and so does a
    cloud from the `release` longitude and latitude, by default the best observed place. With 0, nothing drifts.
    At the shore they strand with the chance `beaching`, and otherwise reflect.
    """
    hours = 24 if hours is None else hours
    if not (0 < hours <= MOST_HOURS and 0 <= particles <= _MOST_PARTICLES):
        raise SeadriftError(
            f"Cannot score {hours:g} hours with {particles:,} particles; give more than 0 and at most {MOST_HOURS} "
            f"hours, and from 0 to {_MOST_PARTICLES:,} particles."
        )
    if not 0 <= beaching <= 1:
        raise SeadriftError(f"The chance of beaching is {beaching:g}; give from 0 to 1.")
    check_seed(seed)
    interval, forcing = parse_duration(every), forcing or Forcing()
    if forcing.current or forcing.stokes:
        raise SeadriftError("A series of currents is scored with wind alone; leave out --currents and --waves.")
    chosen = ["persistence", "day-mean", DEFAULT_MODEL] if models is None else models
    entrants = load_entrants(chosen, preset, settings or {}, "currents")
    if OBSERVED in entrants:
        raise SeadriftError(f"The label {OBSERVED!r} stands for the observed currents; give the model another.")
    device = device_for(entrants, device, here=scheduler is None)
    field, sea = series_in(currents)
    series = Series.of(field)
    cut = _cut(series, split, train_until, train_share)
    times = regular_times(series, cut, interval, hours * HOUR) if at is None else _times_from(at, cut)
    cases = Cases.of(series, times, hours * HOUR, _scored(series, points))
    if release is not None:
        nearest_points(series, np.array(release[:1]), np.array(release[1:]))
    for label, model in entrants.items():
        cases.check_unseen(label, model)
        if split == "none" and model.needs_training:
            raise SeadriftError(f"The model {printable(label)} must be trained; split by time, or give a trained file.")

    release = release or best_covered(cases)
    drifting = particles, cloud_round(*release, seed), beaching
    with connect(scheduler, (*sea.sources, *forcing.sources)) as cluster:
        # A worker reads the series for itself, and is sent the cases without it.
        bare = replace(cases, series=series[:1]) if cluster.remote else cases
        arena = _Arena(bare, bare is cases, forcing, sea, None if split == "none" else cut, drifting, seed, device)
        enter = cluster.starter(arena.enter)
        results = cluster.collect([enter(model) for model in entrants.values()], "Scoring")
    entries = {label: entry for label, (entry, _) in zip(entrants, results, strict=True)}

    sources = (*sea.sources, *forcing.sources, *(name for model in entrants.values() for name in model.sources))
    sources += () if points is None or isinstance(points, pd.DataFrame) else (str(points),)
    record = provenance(
        dict.fromkeys(sources),
        models={label: {"model": model.name, **model.settings} for label, model in entrants.items()},
        split="nothing trained here" if split == "none" else f"trained up to {clock(from_seconds(cut))}",
        hours=float(hours),
        issued=f"every {interval / HOUR:g} h" if at is None else iso(from_seconds(times)).tolist(),
        points=int(cases.points.sum()),
        particles=int(particles),
        release=list(map(float, release)),
        beaching=float(beaching),
        seed=int(seed),
    )
    return CurrentBacktest(cases, entries, results[0][1], record, sources)


@dataclass(frozen=True)
class _Arena:
    """All that the models share."""

    bare: Cases
    whole: bool
    """Whether the cases have their series."""
    forcing: Forcing
    sea: Forcing
    cut: float | None
    """When training ends, if there is any."""
    drifting: tuple[int, tuple[Floats, Floats], float]
    """The particles, the cloud and the chance of beaching."""
    seed: int
    device: str | None

    def enter(self, model: Model) -> tuple[contest.Entry, list[Floats]]:
        """How it fared, and the true clouds."""
        wind, cases, cut = self.forcing.wind or self.sea.wind, self._cases, self.cut

        def trained(start: Model) -> Model:
            known = Forcing(training_part(cases.series, cast(float, cut)).to_field(), wind)
            return train(known, model=start, seed=self.seed, device=self.device if has_network(start) else None)

        entry = contest.enter(model, cases, None if cut is None else trained, wind, self._races)
        return entry, [race.cloud for race in self._races]

    @cached_property
    def _cases(self) -> Cases:
        return self.bare if self.whole else replace(self.bare, series=Series.of(series_in(self.sea)[0]))

    @cached_property
    def _races(self) -> list[Race]:
        return [Race.of(self._cases, issue, *self.drifting) for issue in self._cases.issues if self.drifting[0]]


def _cut(series: Series, split: str, until: TimeLike | None, share: float | None) -> float:
    """When training ends and scoring starts, in seconds."""
    if split not in _SPLITS:
        raise unknown_name("split of currents", split, _SPLITS)
    if share is not None and (until is not None or split == "none"):
        raise SeadriftError("A training share has no effect on this split; leave out --train-share.")
    if until is not None:
        return float(to_seconds(parse_time(until)))
    if not 0 < (share := _TRAIN_SHARE if share is None else share) < 1:
        raise SeadriftError(f"The training share is {share:g}; give a number between 0 and 1, like 0.7.")
    return float(series.seconds[0 if split == "none" else int(share * len(series))])


def _times_from(at: TimeLike | Iterable[TimeLike], cut: float) -> Floats:
    times = np.array([to_seconds(parse_time(time)) for time in ([at] if isinstance(at, TimeLike) else at)])
    if (times < cut).any():
        raise SeadriftError(
            f"The issue time {clock(from_seconds(times.min()))} is before training ends, at "
            f"{clock(from_seconds(cut))}; give an earlier --train-until."
        )
    return times


def _scored(series: Series, points: PathLike | pd.DataFrame | None) -> Bools:
    if points is None:
        return np.ones(series.shape, bool)
    places = read_points(points)[["lon", "lat"]].drop_duplicates()
    return nearest_points(series, places.lon.to_numpy(), places.lat.to_numpy())
