"""`Trainer`: fitting a model to currents, or to tracks a seed at a time so that seeds can run side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from threadpoolctl import threadpool_limits

from seadrift.arrays import Times
from seadrift.currents.issuing import series_in, whole_of
from seadrift.currents.model import CurrentModel
from seadrift.errors import SeadriftError, no_positions
from seadrift.fields import Forcing
from seadrift.forecasting.bagging import Bagged
from seadrift.forecasting.cases import Forecaster
from seadrift.io.output import provenance
from seadrift.learn.device import training_on
from seadrift.registry.model import Model, drifter_key
from seadrift.times import iso
from seadrift.tracks import Tracks

Fit = tuple[Forecaster, list[str]]
"""As `Forecaster.fitted` gives it."""


@dataclass(frozen=True)
class Trainer:
    forcing: Forcing
    seed: int
    device: str | None = None

    def fit(self, tracks: Tracks, start: Model, member: int) -> Fit:
        """One of the model's `members`."""
        if not tracks.located.any():
            raise no_positions()
        with training_on(self.device):
            return start.members[member].forecaster.fitted(tracks, self.forcing, self.seed + member)

    def finish(self, tracks: Tracks, start: Model, *fits: Fit) -> Model:
        """The model that the fits of all its members make."""
        forecaster, report = fits[0]
        if isinstance(start.forecaster, Bagged):
            bag, report = start.forecaster.of_fits(fits, tracks, self.forcing, self.seed)
            forecaster = cast(Forecaster, bag)
        fixes, sources = tracks.where(tracks.located), (*tracks.sources, *self.forcing.sources, *start.sources)
        record = {"tracks": len(tracks), "drifters": _spans(start, fixes), "report": report}
        return _trained(start, forecaster, fixes.time, sources, self.seed, **record)

    def on_currents(self, start: Model, sea: Forcing) -> Model:
        """The model, trained on the series of currents in `sea`."""
        forcing, forecaster = self.forcing, cast(CurrentModel, start.forecaster)
        if forcing.current or forcing.stokes:
            raise SeadriftError(
                "A model of currents learns from its series and wind; leave out --currents and --waves."
            )
        # More threads gain nothing on these small matrices, and on a busy machine they wait on each other for minutes.
        with training_on(self.device), threadpool_limits(1, "blas"):
            series = whole_of(series_in(sea)[0])
            forecaster, report = forecaster.fitted(series, forcing.wind or sea.wind, self.seed)
        sources = (*sea.sources, *forcing.sources, *start.sources)
        return _trained(start, forecaster, series.time, sources, self.seed, tracks=0, drifters={}, report=report)


def has_network(model: Model) -> bool:
    return "use_gpu" in model.settings


def _trained(start: Model, forecaster: Any, times: Times, sources: Sequence[str], seed: int, **record: Any) -> Model:
    span = [
        str(iso(times.min())),
        str(iso(times.max())),
        *(start.training[end] for end in ("first", "last") if start.training),
    ]
    training = {"first": min(span), "last": max(span), **record, "provenance": provenance(sources, seed=seed)}
    return replace(start, forecaster=forecaster, training=training, sources=tuple(sources))


def _spans(start: Model, fixes: Tracks) -> dict[str, list[str]]:
    """What the model will have seen, so that no backtest scores it there."""
    spans = dict(start.seen)
    for k, name in enumerate(fixes.ids):
        if len(times := fixes.time[fixes.rows(k)]):
            ends = [*iso(times[[0, -1]]).tolist(), *spans.get(key := drifter_key(name), ())]
            spans[key] = [min(ends), max(ends)]
    return spans
