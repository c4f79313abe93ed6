"""`backtest`: score models on the same cases."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from seadrift.api.correlations import correlations
from seadrift.api.current_backtest import backtest_currents
from seadrift.api.forecast_steps import MOST_HOURS
from seadrift.api.objects import ObjectSource, load_object
from seadrift.cluster import Scheduler, connect
from seadrift.errors import SeadriftError, check_seed, no_positions
from seadrift.evaluate.currents.result import CurrentBacktest
from seadrift.evaluate.entrants import ModelSources, device_for, load_entrants, record_of, sources_of
from seadrift.evaluate.tracks.contest import Contest
from seadrift.evaluate.tracks.feed import Feed
from seadrift.evaluate.tracks.protocol import Protocol, scoring_step
from seadrift.evaluate.tracks.result import Backtest
from seadrift.evaluate.tracks.splits import make_split
from seadrift.evaluate.tracks.unseen import check_unseen
from seadrift.fields import Forcing
from seadrift.io.contents import holds_a_grid
from seadrift.io.forcing import FieldSource
from seadrift.io.output import provenance
from seadrift.io.shards import read_shards
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.registry import DEFAULT_MODEL
from seadrift.times import DAY, HOUR, DurationLike, TimeLike, iso, parse_duration, parse_time, to_seconds
from seadrift.tracks import Tracks


def backtest(
    tracks: "TrackSource | FieldSource | Forcing",
    forcing: Forcing | None = None,
    *,
    models: ModelSources | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    split: str = "time",
    train_until: TimeLike | None = None,
    train_share: float | None = None,
    only: str | Iterable[str] | None = None,
    hours: float | None = None,
    every: DurationLike = "24h",
    step: DurationLike | None = None,
    history: DurationLike = "24h",
    object: ObjectSource = None,
    along_track: bool = True,
    fed: bool = False,
    whole_tracks: bool = False,
    seed: int = 0,
    device: str | None = None,
    scheduler: Scheduler = None,
    **options: Unpack[TableOptions],
) -> Backtest | CurrentBacktest:
    """Forecast every drifter `hours` ahead (72 by default) at issue times `every` so often, and score the results.

    `models` is a list, or a mapping by label, of anything that `load_model` takes; by default `auto` and the baselines.
    Those not yet trained learn from the training part. A `preset` or setting goes to each model that has it, and a
    setting named `MODEL.NAME` to one.

    `split` is `time`, `drifter`, `leave-one-out`, `per-drifter` or `none`. Nothing after `train_until` is trained on
    and nothing before it is scored; without it, `train_share` of the data is trained on. `only` names the drifters to
    score. A case needs `history` of track behind it, and is scored every `step` (by default hourly, or as often as
    there are fixes).

    Three options flatter, and label the results. `along_track` gives models the table's forcing columns from after the
    issue time. `fed` restarts every step from the observed track. `whole_tracks` runs once along each track.

    `device` is as in `train`. With a Dask `scheduler`, the workers train and run the models, folds and seeds side by
    side. The `options` are those of `read_tracks`.

    Given a gridded series in place of tracks, it scores models of currents: see `backtest_currents`.
    """
    data: Any = tracks
    if holds_a_grid(data):
        refuse_track_options(
            only=only is not None,
            step=step is not None,
            history=parse_duration(history) != DAY,
            object=object is not None,
            no_along_track=not along_track,
            fed=fed,
            whole_tracks=whole_tracks,
        )
        return backtest_currents(
            data,
            forcing,
            models=models,
            preset=preset,
            settings=settings,
            split=split,
            train_until=train_until,
            train_share=train_share,
            hours=hours,
            every=every,
            seed=seed,
            device=device,
            scheduler=scheduler,
        )
    hours = (MOST_HOURS if whole_tracks else 72) if hours is None else hours
    horizon = checked_horizon(hours)
    check_seed(seed)
    interval, wanted_step = parse_duration(every), None if step is None else parse_duration(step)
    if min(interval, wanted_step or interval) < 60:
        raise SeadriftError("Issue times and scored steps must be a minute or more apart; lengthen --every or --step.")
    until = None if train_until is None else parse_time(train_until)
    data = list(data) if isinstance(data, Iterator) else data  # the workers may read the files too
    thing, tracks, forcing = load_object(object), read_tracks(data, **options), forcing or Forcing()
    if not tracks.located.any():
        raise no_positions()
    names = set(tracks.ids) if only is None else {only} if isinstance(only, str) else set(map(str, only))
    if unknown := names.difference(tracks.ids):
        raise SeadriftError(f"There is no track {min(unknown)!r}; `seadrift info` lists the ids.")
    if models is None:
        forced = forcing.fields or "current_u" in Feed(tracks, forcing, along_track).ahead
        models = ["persistence", *["physics"] * bool(forced), DEFAULT_MODEL]
    entrants = load_entrants(models, preset, settings or {})
    device = device_for(entrants, device, here=scheduler is None)

    fixes = tracks.where(tracks.located)
    spacing = scoring_step(fixes, horizon, wanted_step)
    protocol = Protocol(horizon, interval, spacing, parse_duration(history), thing, along_track, fed, whole_tracks)
    scored = np.array([name in names for name in tracks.ids])
    parts = make_split(split, fixes, scored, None if until is None else to_seconds(until), train_share, interval, seed)
    contest = Contest(tracks, forcing, parts, protocol)
    if thing.model:
        check_unseen(thing.name, thing.model, tracks.ids, contest.trials, protocol.leads)
    with connect(scheduler, forcing.sources) as cluster:
        entries = contest.run(entrants, seed, device, read_shards(cluster, data, options) if cluster.remote else None)

    sources = (*tracks.sources, *forcing.sources, *sources_of(entrants), *thing.sources)
    record = provenance(
        dict.fromkeys(sources),
        models=record_of(entrants),
        split=f"{split}: {parts.description}",
        train_until=None if until is None else str(iso(until)),
        only=None if only is None else sorted(names),
        object=thing.name,
        seed=int(seed),
        **protocol.record,
    )
    correlate = partial(_pearson_table, tracks, forcing) if contest.feed.features else pd.DataFrame
    return Backtest(contest, entries, record, sources, correlate)


def refuse_track_options(**given: bool) -> None:
    if names := [f"--{name.replace('_', '-')}" for name, used in given.items() if used]:
        raise SeadriftError(f"This is a series of currents, not tracks; leave out {' and '.join(names)}.")


def _pearson_table(tracks: Tracks, forcing: Forcing) -> pd.DataFrame:
    try:
        return correlations(tracks, forcing).to_pandas()
    except SeadriftError:  # tracks too broken for velocities can still be scored
        return pd.DataFrame()


def checked_horizon(hours: float) -> float:
    """In seconds."""
    if not 1 / 60 <= hours <= MOST_HOURS:
        raise SeadriftError(f"Cannot score {hours:g} hours ahead; give from a minute to {MOST_HOURS} hours.")
    return hours * HOUR
