"""The job `forecast`."""

from seadrift.api.forecast import forecast
from seadrift.fields import Forcing
from seadrift.io.writers import forecast_text as text
from seadrift.registry import DEFAULT_MODEL
from seadrift.times import HOUR, parse_duration
from seadrift.web.fleet import records
from seadrift.web.forms import Word
from seadrift.web.limits import within
from seadrift.web.orders.order import BYTES_A_FIX, Made, Order
from seadrift.web.site import Site

_BYTES_A_ROW = 120


class ForecastOrder(Order):
    tracks: Word
    model: Word = DEFAULT_MODEL
    object: Word | None = None
    windage: float | None = None
    at: Word | None = None
    hours: float = 72
    every: Word = "1h"
    extend: Word | None = None

    @property
    def datasets(self) -> list[str]:
        return [self.tracks, *self.forcing]

    def make(self, site: Site, forcing: Forcing) -> Made:
        leads, fleet = self.hours * HOUR / parse_duration(self.every), site.datasets.tracks(self.tracks)
        within(leads, site.limits.times, "output times", "give fewer hours or a longer `every`")
        within(leads * len(fleet), site.limits.forecast_rows, "rows", "give fewer tracks or a longer `every`")
        result = forecast(
            fleet,
            forcing,
            model=site.choices.model(self.model, "tracks"),
            object=site.choices.object(self.object, self.windage),
            at=self.at,
            hours=self.hours,
            every=self.every,
            extend=None if self.extend is None else site.choices.model(self.extend, "currents"),
        )
        rows = result.to_pandas()
        summary = {
            "hindcast": result.hindcast,
            "positions": records(rows[rows["lead_hours"].isin(result.lead_hours[text.key_leads(result)])]),
            "skipped": dict(result.skipped),
        }
        notes = [
            *fleet.notes,
            *text.set_aside_lines(result),
            *text.skipped_lines(result),
            *text.extension_lines(result),
        ]
        nbytes = _BYTES_A_ROW * len(rows) + BYTES_A_FIX * len(result.past.time)
        return Made("forecast", result, nbytes, notes, summary, {})
