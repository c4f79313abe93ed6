"""`train`: fit a model to a fleet's tracks, or to a gridded series of currents."""

from dataclasses import replace
from typing import Any, cast

from threadpoolctl import threadpool_limits

from seadrift.api.currents import series_in
from seadrift.arrays import Times
from seadrift.currents.issuing import whole_of
from seadrift.currents.model import CurrentModel
from seadrift.errors import SeadriftError, check_seed, no_positions
from seadrift.fields import Field, Forcing
from seadrift.io.contents import holds_a_grid
from seadrift.io.forcing import FieldSource
from seadrift.io.output import provenance
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.registry import DEFAULT_MODEL, Model, ModelSource, drifter_key, load_model
from seadrift.times import iso
from seadrift.tracks import Tracks


def train(
    tracks: "TrackSource | FieldSource | Forcing",
    forcing: Forcing | None = None,
    *,
    model: ModelSource = DEFAULT_MODEL,
    seed: int = 0,
) -> Model:
    """A copy of `model` that has learned from the tracks, and from any forcing in grids or in their columns.

    Given a gridded series of currents in place of tracks, it trains a model of currents, with any wind. Pass the result
    to `forecast` or `forecast_currents`, or `save` it. Its `training["report"]` says what it learned.
    """
    check_seed(seed)
    data: Any = tracks
    if holds_a_grid(data):
        return _on_currents(load_model(model, family="currents"), *series_in(data), forcing or Forcing(), seed)
    if (start := load_model(model)).family == "currents":
        raise SeadriftError(f"The model {start.name} forecasts currents; train it on a gridded series, not on tracks.")
    return _on_tracks(start, read_tracks(data), forcing or Forcing(), seed)


def _on_currents(start: Model, field: Field, sea: Forcing, forcing: Forcing, seed: int) -> Model:
    if forcing.current or forcing.stokes:
        raise SeadriftError("A model of currents learns from its series and wind; leave out --currents and --waves.")
    series = whole_of(field)
    # More threads gain nothing on these small matrices, and on a busy machine they wait on each other for minutes.
    with threadpool_limits(1, "blas"):
        forecaster, report = cast(CurrentModel, start.forecaster).fitted(series, forcing.wind or sea.wind, seed)
    sources = (*sea.sources, *forcing.sources, *start.sources)
    return _trained(start, forecaster, series.time, sources, seed, tracks=0, drifters={}, report=report)


def _on_tracks(start: Model, tracks: Tracks, forcing: Forcing, seed: int) -> Model:
    times = tracks.time[tracks.located]
    if not len(times):
        raise no_positions()
    forecaster, report = start.forecaster.fitted(tracks, forcing, seed)
    sources = (*tracks.sources, *forcing.sources, *start.sources)
    drifters = _spans(start, tracks.where(tracks.located))
    return _trained(start, forecaster, times, sources, seed, tracks=len(tracks), drifters=drifters, report=report)


def _trained(start: Model, forecaster: Any, times: Times, sources: tuple[str, ...], seed: int, **record: Any) -> Model:
    span = [
        str(iso(times.min())),
        str(iso(times.max())),
        *(start.training[end] for end in ("first", "last") if start.training),
    ]
    training = {"first": min(span), "last": max(span), **record, "provenance": provenance(sources, seed=seed)}
    return replace(start, forecaster=forecaster, training=training, sources=sources)


def _spans(start: Model, fixes: Tracks) -> dict[str, list[str]]:
    """What the model will have seen, so that no backtest scores it there."""
    spans = dict(start.seen)
    for k, name in enumerate(fixes.ids):
        if len(times := fixes.time[fixes.rows(k)]):
            ends = [*iso(times[[0, -1]]).tolist(), *spans.get(key := drifter_key(name), ())]
            spans[key] = [min(ends), max(ends)]
    return spans
