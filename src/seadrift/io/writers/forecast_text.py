"""A forecast in words: its title, its key leads, and the short table for a terminal or a notebook."""

from html import escape

import numpy as np

from seadrift.arrays import Ints
from seadrift.geo import wrap_lon
from seadrift.io.writers.forecast_rows import valid_times
from seadrift.prediction import Prediction
from seadrift.times import clock
from seadrift.wording import printable

HINDCAST_NOTE = "uses forcing from after the issue time"

_MOST_TRACKS = 10
_HEADINGS = ("id", "lead", "time (UTC)", "lon", "lat", "50% km", "90% km", "status")
_FLUSH_LEFT = (0, 2, 7)


def key_leads(forecast: Prediction) -> Ints:
    """Which leads to single out: up to five round ones, such as 24, 48 and 72 h, ending with the last."""
    leads = forecast.lead_hours
    horizon = leads[-1]
    step = next((hours for hours in (1, 2, 3, 6, 12) if horizon <= 3 * hours), 24 * np.ceil(horizon / 120))
    wanted = np.append(np.arange(step, horizon - step / 3, step), horizon)
    first = min(1, len(leads) - 1)
    return np.unique(first + np.abs(leads[first:, None] - wanted).argmin(axis=0))


def title(forecast: Prediction) -> str:
    subject = printable(forecast.ids[0], 32) if len(forecast.ids) == 1 else f"{len(forecast.ids):,} drifters"
    return f"Drift {'hindcast' if forecast.hindcast else 'forecast'} for {subject}"


def subtitle(forecast: Prediction) -> str:
    """When it was issued, how far it runs and which model made it."""
    parts = [f"{forecast.lead_hours[-1]:g} h ahead", f"model {printable(forecast.model, 40)}"]
    if len(forecast.ids):
        span = dict.fromkeys([clock(forecast.issued.min()), clock(forecast.issued.max())])
        parts.insert(0, f"Issued {' to '.join(span)} UTC")
    return ", ".join(parts)


def to_text(forecast: Prediction) -> str:
    rows = [_HEADINGS, *_rows(forecast)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join((cell.ljust if k in _FLUSH_LEFT else cell.rjust)(widths[k]) for k, cell in enumerate(row)).rstrip()
        for row in rows
    ]
    return "\n".join([title(forecast), subtitle(forecast), "", *lines, "", *_notes(forecast)]).rstrip()


def to_html(forecast: Prediction) -> str:
    def tags(name: str, texts: tuple[str, ...] | list[str]) -> str:
        return "".join(f"<{name}>{escape(text)}</{name}>" for text in texts)

    body = "".join(f"<tr>{tags('td', row)}</tr>" for row in _rows(forecast))
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title(forecast))}</b><br>{escape(subtitle(forecast))}'
        f"<table><thead><tr>{tags('th', _HEADINGS)}</tr></thead><tbody>{body}</tbody></table>"
        f"{tags('p', _notes(forecast))}</div>"
    )


def _rows(forecast: Prediction) -> list[tuple[str, ...]]:
    times, leads = valid_times(forecast), key_leads(forecast)
    return [
        (
            printable(name, 32) if lead == leads[0] else "",
            f"{forecast.lead_hours[lead]:g} h",
            clock(times[track, lead]),
            f"{wrap_lon(forecast.lon[track, lead]):.4f}",
            f"{forecast.lat[track, lead]:.4f}",
            f"{forecast.radius50_km[track, lead]:.1f}",
            f"{forecast.radius90_km[track, lead]:.1f}",
            printable(forecast.status[track, lead]),
        )
        for track, name in enumerate(forecast.ids[:_MOST_TRACKS])
        for lead in leads
    ]


def _notes(forecast: Prediction) -> list[str]:
    notes = []
    if (more := len(forecast.ids) - _MOST_TRACKS) > 0:
        notes.append(f"… and {more:,} more; save a .csv file to see them all.")
    if forecast.hindcast:
        notes.append(f"This is a hindcast: it {HINDCAST_NOTE}.")
    return notes + extension_lines(forecast) + set_aside_lines(forecast) + skipped_lines(forecast)


def extension_lines(forecast: Prediction) -> list[str]:
    """From when the currents are themselves a forecast, if they are."""
    settings = forecast.provenance.get("settings", {})
    if not (starts := settings.get("currents_forecast_from")):
        return []
    when = starts[0] if len(starts) == 1 else f"times between {starts[0]} and {starts[-1]}"
    return [f"The currents are forecast from {when}.", *settings.get("extend_notes", ())]


def set_aside_lines(forecast: Prediction) -> list[str]:
    """How many recent fixes were judged bad, and which tracks' last fixes were among them."""
    bad, kept = forecast.set_aside, forecast.past
    if not (count := len(bad.time)):
        return []
    line = f"Set aside {count:,} bad fix{'es' * (count > 1)}"
    ending_badly = [
        printable(forecast.ids[k], 32)
        for k in np.unique(bad.track_of_row)
        if (kept.time[kept.rows(k)] < bad.time[bad.rows(k)][-1]).all()
    ]
    if ending_badly:
        more = len(ending_badly) - _MOST_TRACKS
        line += f"{',' if count == 1 else ', including'} the last fix of {', '.join(ending_badly[:_MOST_TRACKS])}"
        line += f" and {more:,} more" * (more > 0)
    return [f"{line}."]


def skipped_lines(forecast: Prediction) -> list[str]:
    """The first few skipped tracks with their reasons, then a count of the rest."""
    first = list(forecast.skipped.items())[:_MOST_TRACKS]
    lines = [f"Skipped {printable(name, 32)}: {printable(reason)}" for name, reason in first]
    more = len(forecast.skipped) - len(first)
    return [*lines, f"… and {more:,} more skipped; a .csv file gives every reason."] if more else lines
