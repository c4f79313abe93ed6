"""Forecasting tracks in currents that are themselves forecast, each from no later than the track's issue time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, cast

import numpy as np

from seadrift.api.extension import extend_currents
from seadrift.arrays import Bools
from seadrift.currents.issuing import LONGEST_OUTAGE, series_in
from seadrift.errors import SeadriftError
from seadrift.fields import Field, Forcing
from seadrift.forecasting.bagging import GAUSSIAN
from seadrift.forecasting.cases import Arrays, Cases, Forecaster, Outlook
from seadrift.forecasting.exposure import Exposure
from seadrift.forecasting.features import is_forcing
from seadrift.forecasting.propagate import LOOK_AHEAD, propagate, qualify
from seadrift.forecasting.simple import damped
from seadrift.geo import Box, distance
from seadrift.registry import Model
from seadrift.times import HOUR, from_seconds, iso, to_seconds

_MEMBERS = 16
_OVERRULED = ("current_u", "current_v")


class Span(NamedTuple):
    """Of one forecast of the currents, in seconds since 1970."""

    issued: float
    until: float


@dataclass
class Service:
    """What a model of currents has done for the tracks."""

    model: str
    starts: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)
    spans: set[Span] = field(default_factory=set)
    refusal: SeadriftError | None = None

    def with_those(self, others: Sequence[Self]) -> Self:
        starts, notes = self.starts.union(*(k.starts for k in others)), self.notes.union(*(k.notes for k in others))
        return replace(self, starts=starts, notes=notes, spans=self.spans.union(*(k.spans for k in others)))

    def check(self) -> None:
        """It is an error if the currents served no track."""
        if self.refusal and not self.starts:
            raise self.refusal

    def newest(self, forcing: Forcing, model: Model) -> Forcing:
        """The forcing with the last forecast of currents that was used, made again for a map."""
        issued, until = map(from_seconds, max(self.spans))
        return extend_currents(forcing, until, model=model, at=issued, members=0)

    def record(self) -> dict[str, Any]:
        """For a provenance."""
        return {"extend": self.model, "currents_forecast_from": sorted(self.starts), "extend_notes": sorted(self.notes)}


class InExtendedCurrents:
    """A track model's `forecast`, with regions widened by the ensemble of currents."""

    def __init__(self, forecast: Callable[[Cases], Outlook], forcing: Forcing, model: Model) -> None:
        self._forecast, self._forcing, self._model = forecast, replace(forcing, notes=()), model
        self._field = series_in(forcing)[0]
        self.service = Service(model.name)

    def __call__(self, cases: Cases) -> Outlook:
        """Tracks that the currents cannot serve go on without them."""
        parts: list[tuple[Bools, Outlook]] = []
        rest = np.ones(len(cases.track), bool)
        for group in self._groups(cases):
            try:
                parts.append((group, self._within(cases.only(group))))
                rest &= ~group
            except SeadriftError as error:
                self.service.refusal = error
        if rest.any():
            self.service.refusal = self.service.refusal or SeadriftError(
                f"The current grid covers {self._field.coverage}, but the tracks are at "
                f"{Box.around(cases.history.lon, cases.history.lat)}; give currents for that place, or leave them out."
            )
            parts.append((rest, self._without(cases.only(rest))))
        outlook = parts[0][1][np.zeros(len(rest), int)]  # only the right shape is needed
        for group, part in parts:
            outlook[group] = part
        return outlook

    def in_place_of(self, model: Model) -> Model:
        """The track model that it wraps, for a backtest to run."""
        stand_in = _StandIn(self, model.forecaster.arrays, model.seen, model.needs_training)
        return replace(model, forecaster=cast(Forecaster, stand_in))

    def _groups(self, cases: Cases) -> Iterator[Bools]:
        """Those on the grid that know the same currents. Any issued too long after them are a group apart."""
        seconds = [] if self._field.time is None else to_seconds(self._field.time)
        latest = np.searchsorted(seconds, cases.issued, "right")
        keys = 2 * latest + (np.searchsorted(seconds, cases.issued - LONGEST_OUTAGE) == latest)
        inside = self._field.spans(cases.history.lon, cases.history.lat)
        return (inside & (keys == key) for key in np.unique(keys[inside]))

    def _within(self, cases: Cases) -> Outlook:
        span = Span(float(cases.issued.min()), float(cases.issued.max() + cases.leads[-1]))
        sea = extend_currents(
            self._forcing,
            from_seconds(span.until),
            model=self._model,
            at=from_seconds(span.issued),
            members=_MEMBERS,
            spare_hours=(max(0, LOOK_AHEAD - cases.leads[-1]) + HOUR) / HOUR,
        )
        if sea.wind or sea.stokes or self._field.behind:
            foreseen = np.ones(len(cases.track), bool)
        else:
            sea, foreseen = replace(sea, extras={}), _given_ahead(cases)  # extras run on past the issue time

        def run(current: Field | None) -> Outlook:
            return self._in(replace(sea, current=current, ensemble=()), cases)

        outlook, start = run(sea.current), str(iso(cast(np.datetime64, sea.forecast_from)))
        words = np.where(foreseen, "; hindcast", "").astype(object)[:, None]
        status = np.vectorize(str.replace, [object])(
            outlook.status, "; hindcast", f"; currents forecast from {start}" + words
        )
        members = map(run, sea.ensemble if outlook.forced.any() else ())
        misses = [distance(outlook.lon, outlook.lat, each.lon, each.lat) for each in members]
        variance = np.square(misses).mean(axis=0) if misses else np.zeros_like(outlook.lon)
        radii = np.sqrt(outlook.radii**2 + variance[..., None] * GAUSSIAN)
        self.service.starts.add(start)
        self.service.spans.add(span)
        self.service.notes.update(sea.notes)
        return replace(outlook, radii=radii, status=status, forced=outlook.forced & foreseen)

    def _without(self, cases: Cases) -> Outlook:
        try:
            outlook = self._in(replace(self._forcing, current=None), cases)
        except SeadriftError:  # a model that needs forcing refuses these alone, but would carry them on in company
            outlook = propagate(cases, damped(cases.history))
        qualify(outlook.status, np.array(True), "no forecast of currents")
        return outlook

    def _in(self, sea: Forcing, cases: Cases) -> Outlook:
        return self._forecast(replace(cases, exposure=Exposure(cases.exposure.rows, sea)))


@dataclass(frozen=True)
class _StandIn:
    forecast: Callable[[Cases], Outlook]
    arrays: Callable[[], Arrays]
    seen: Any
    NEEDS_TRAINING: bool


def _given_ahead(cases: Cases) -> Bools:
    """Whether each track's own rows hold forcing from after its issue time."""
    rows, last = cases.exposure.rows, np.full(len(cases.exposure.rows), -np.inf)
    for name, values in rows.columns.items():
        if is_forcing(name) and name not in _OVERRULED:
            given = np.isfinite(values)
            np.maximum.at(last, rows.track_of_row[given], to_seconds(rows.time[given]))
    return last[cases.track] > cases.issued
