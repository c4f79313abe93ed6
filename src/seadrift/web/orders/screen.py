"""The jobs `screen` and `fleet`."""

from dataclasses import replace
from typing import Annotated

import pandas as pd
from pydantic import Field

from seadrift.api.forecast_steps import MOST_HOURS
from seadrift.api.screen import screen
from seadrift.api.track_record import track_record
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.registry import DEFAULT_MODEL, Model
from seadrift.results.screening import Screening
from seadrift.screening.summary import foremost
from seadrift.web import fleet
from seadrift.web.forms import Word
from seadrift.web.orders.order import BYTES_A_FIX, Made, Order, writers
from seadrift.web.site import Site

_MOST_EVENTS = 1000


class _OfTracks(Order):
    tracks: Word

    @property
    def datasets(self) -> list[str]:
        return [self.tracks, *self.forcing]

    def screened(self, site: Site, forcing: Forcing, model: Model, causal: bool) -> Made:
        source, options = site.datasets.usable(self.tracks, "tracks").rows or (site.datasets.tracks(self.tracks), {})
        result = screen(source, forcing, model=model, causal=causal, **options)
        summary = {
            "flags": pd.Series(result.flag).value_counts().to_dict(),
            "events": fleet.records(foremost(result.events, _MOST_EVENTS)),
        }
        files = writers("events", Screening.EVENT_FORMATS, lambda path: result.save(events=path))
        files["timeline.png"] = lambda path: result.save(timeline=path)
        return Made("screening", result, BYTES_A_FIX * len(result.flag), result.tracks.notes, summary, files)


class ScreenOrder(_OfTracks):
    model: Word = DEFAULT_MODEL
    causal: bool = False

    def make(self, site: Site, forcing: Forcing) -> Made:
        return self.screened(site, forcing, site.choices.model(self.model, "screen"), self.causal)


class FleetOrder(_OfTracks):
    """What a watch would show of these tracks: a screening, and the track record of each model."""

    models: list[Word] = [DEFAULT_MODEL]  # noqa: RUF012
    object: Word | None = None
    hours: Annotated[float, Field(gt=0, le=MOST_HOURS)] = 72

    def make(self, site: Site, forcing: Forcing) -> Made:
        models = {name: site.choices.model(name, "tracks") for name in self.models}
        tracks, thing = site.datasets.tracks(self.tracks), site.choices.object(self.object, None)
        made = self.screened(site, forcing, site.choices.model(DEFAULT_MODEL, "screen"), False)
        record, notes = [], list(made.notes)
        for name, model in models.items():
            try:
                scored = track_record(tracks, forcing, model=model, object=thing, hours=self.hours)
                record += [row | {"model": name} for row in fleet.record(scored)]
            except SeadriftError as error:  # the rest stands without it
                notes.append(str(error))
        states = fleet.states(made.result)
        view = {"fleet": states, "alerts": fleet.alerts(made.result, states), "record": record}
        return replace(made, notes=notes, summary={**made.summary, **view})
