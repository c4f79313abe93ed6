"""What the still and the interactive maps of a forecast of currents share."""

from seadrift.currents.layouts import lead_hours
from seadrift.currents.prediction import CurrentPrediction
from seadrift.times import clock
from seadrift.wording import printable

HINDCAST_NOTE = "uses wind from after the issue time"


def headings(forecast: CurrentPrediction) -> tuple[str, str]:
    subtitle = f"Issued {clock(forecast.issued)} UTC, {lead_hours(forecast)[-1]:g} h ahead"
    return (
        f"Current {'hindcast' if forecast.hindcast else 'forecast'}",
        f"{subtitle}, model {printable(forecast.model)}",
    )
