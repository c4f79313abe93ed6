"""`backtest_currents`: score models of currents on the same observations."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from seadrift.api.currents import MOST_HOURS
from seadrift.arrays import Bools
from seadrift.cluster import Scheduler, connect
from seadrift.currents.issuing import series_in
from seadrift.currents.series import Series
from seadrift.errors import SeadriftError, check_seed
from seadrift.evaluate.currents.contest import Contest
from seadrift.evaluate.currents.drift import Drifting, best_covered, cloud_round
from seadrift.evaluate.currents.result import OBSERVED, CurrentBacktest
from seadrift.evaluate.currents.splits import given_times, regular_times, training_end
from seadrift.evaluate.currents.trials import Trials, nearest_points
from seadrift.evaluate.entrants import ModelSources, device_for, load_entrants, record_of, sources_of
from seadrift.fields import Forcing
from seadrift.io.forcing import FieldSource
from seadrift.io.output import PathLike, provenance
from seadrift.io.tables import read_points
from seadrift.registry import DEFAULT_MODEL
from seadrift.registry.training import Trainer
from seadrift.times import (
    HOUR,
    DurationLike,
    TimeLike,
    clock,
    from_seconds,
    iso,
    parse_duration,
)
from seadrift.wording import printable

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
    cut = training_end(series, split, train_until, train_share)
    times = regular_times(series, cut, interval, hours * HOUR) if at is None else given_times(at, cut)
    cases = Trials.of(series, times, hours * HOUR, _scored(series, points))
    if release is not None:
        nearest_points(series, np.array(release[:1]), np.array(release[1:]))
    for label, model in entrants.items():
        cases.check_unseen(label, model)
        if split == "none" and model.needs_training:
            raise SeadriftError(f"The model {printable(label)} must be trained; split by time, or give a trained file.")

    release = release or best_covered(cases)
    drifting = Drifting(particles, cloud_round(*release, seed), beaching)
    contest = Contest(cases, sea, Trainer(forcing, seed, device), None if split == "none" else cut, drifting)
    with connect(scheduler, (*sea.sources, *forcing.sources)) as cluster:
        enter = cluster.starter((contest.for_workers() if cluster.remote else contest).enter)
        results = cluster.collect([enter(model) for model in entrants.values()], "Scoring")
    entries = {label: entry for label, (entry, _) in zip(entrants, results, strict=True)}

    sources = (*sea.sources, *forcing.sources, *sources_of(entrants))
    sources += () if points is None or isinstance(points, pd.DataFrame) else (str(points),)
    record = provenance(
        dict.fromkeys(sources),
        models=record_of(entrants),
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


def _scored(series: Series, points: PathLike | pd.DataFrame | None) -> Bools:
    if points is None:
        return np.ones(series.shape, bool)
    places = read_points(points)[["lon", "lat"]].drop_duplicates()
    return nearest_points(series, places.lon.to_numpy(), places.lat.to_numpy())
