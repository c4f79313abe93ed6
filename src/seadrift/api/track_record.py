"""`track_record`: how a model did on the recent past of the drifters that it is about to forecast."""

from contextlib import suppress

import numpy as np

from seadrift.api.backtest import checked_horizon
from seadrift.api.extended_tracks import InExtendedCurrents
from seadrift.api.objects import ObjectSource, load_object
from seadrift.errors import SeadriftError
from seadrift.evaluate.currents.trials import learned_span
from seadrift.evaluate.tracks.contest import Contest
from seadrift.evaluate.tracks.protocol import Protocol, scoring_step
from seadrift.evaluate.tracks.result import Backtest
from seadrift.evaluate.tracks.splits import Fold, Split
from seadrift.evaluate.tracks.timeline import Timeline
from seadrift.evaluate.tracks.trials import NoCases
from seadrift.evaluate.tracks.unseen import seen_spans
from seadrift.fields import Forcing
from seadrift.io.output import provenance
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.registry import DEFAULT_MODEL, ModelSource, load_model
from seadrift.times import DAY, HOUR, TimeLike, parse_time

_DAYS, _EVERY = 14, 12 * HOUR


def track_record(
    tracks: TrackSource,
    forcing: Forcing | None = None,
    *,
    model: ModelSource = DEFAULT_MODEL,
    object: ObjectSource = None,
    at: TimeLike | None = None,
    hours: float = 72,
    extend: ModelSource | None = None,
) -> Backtest:
    """Backtest the model as it stands, beside persistence, on each drifter's last two weeks up to `at`.

    Times that it was trained on are passed over. Grids are left out if they cover none of those days. With
    `extend`, as in `forecast`, the currents after each issue time are that model's forecast and not the real ones.
    """
    horizon, chosen = checked_horizon(hours), load_model(model, family="tracks")
    tracks, forcing = read_tracks(tracks), forcing or Forcing()
    if at is not None:
        tracks = tracks.where(tracks.time <= parse_time(at))
    fixes, models = tracks.where(tracks.located), {"persistence": load_model("persistence"), chosen.name: chosen}
    protocol = Protocol(horizon, _EVERY, scoring_step(fixes, horizon, None), DAY, load_object(object))
    start = np.fmax(Timeline(fixes).last - _DAYS * DAY, seen_spans(chosen, tracks.ids)[0][:, 1])
    if fitted := protocol.object.model:
        start = np.fmax(start, seen_spans(fitted, tracks.ids)[0][:, 1])
    extender = None if extend is None else load_model(extend, family="currents")
    sources = (*tracks.sources, *forcing.sources, *chosen.sources, *protocol.object.sources)
    sources += extender.sources if extender else ()
    everyone = Fold(np.full(len(tracks), -np.inf), np.ones(len(tracks), bool))
    attempts = [(forcing, ""), (Forcing(), ", without the grids")][: 1 + bool(forcing.fields)]
    for grids, remark in attempts if len(fixes.time) else ():
        with suppress(NoCases):
            first, entrants, within = start, models, None
            if extender and grids is forcing:
                within = InExtendedCurrents(chosen.forecaster.forecast, forcing, extender)
                first, remark = np.fmax(start, learned_span(extender)[1]), f", in currents forecast by {extender.name}"
                entrants = {**models, chosen.name: within.in_place_of(chosen)}
            split = Split("none", f"each drifter's own last {_DAYS} days{remark}", first, [everyone])
            contest = Contest(tracks, grids, split, protocol)
            settings = {"model": chosen.name, "object": protocol.object.name, "split": split.description}
            entries = contest.run(entrants)
            if within:
                within.service.check()
                settings |= within.service.record()
            return Backtest(contest, entries, provenance(sources, **settings, **protocol.record, seed=0), sources)
    raise SeadriftError(
        f"There is no track record: it needs two days of drift, within the last {_DAYS} and since the model's training."
    )
