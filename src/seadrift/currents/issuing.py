"""Issuing a forecast of currents. The series is cut at the issue time here, before any model sees it."""

import numpy as np

from seadrift.currents.series import Series
from seadrift.errors import SeadriftError
from seadrift.fields import Field, Forcing
from seadrift.io.forcing import FieldSource, read_forcing
from seadrift.times import DAY, HOUR, from_seconds, iso, to_seconds

LEAST_PAST = DAY
LONGEST_OUTAGE = 14 * DAY


def series_in(currents: "Forcing | FieldSource") -> tuple[Field, Forcing]:
    """The current, and the forcing that it is part of."""
    sea = currents if isinstance(currents, Forcing) else read_forcing(currents)
    if sea.current is None:
        raise SeadriftError("There are no currents to forecast; give a gridded series of them.")
    return sea.current, sea


def past_of(field: Field, at: np.datetime64 | None, memory: float) -> Series:
    """What a model with this `memory` may see at `at`, by default the field's last time."""
    if at is not None and field.time is not None and (known := field.time[field.time <= at]).size:
        _check_recent(to_seconds(known[-1]), to_seconds(at))
    return recall(Series.of(field, at, memory + LONGEST_OUTAGE), memory)


def whole_of(field: Field) -> Series:
    """What a model may be trained on: all from the first observation to the last. Too little is refused."""
    series = Series.of(field)
    return recall(series[: len(series) - series.silence], len(series) * series.step)


def recall(series: Series, memory: float) -> Series:
    """The `memory` seconds up to the last observation, and any gaps after it. Too little is refused."""
    recent = series[-series.steps_in(memory + 2 * LONGEST_OUTAGE) :]
    seen = np.flatnonzero(recent.observed.any(axis=(1, 2)))
    span = " to ".join(iso(recent.time[[0, -1]]))
    if not len(seen):
        raise SeadriftError(f"The series is empty from {span}; check the area, or choose --at within its values.")
    _check_recent(recent.seconds[seen[-1]], recent.end)
    seen = seen[seen > seen[-1] - recent.steps_in(memory)]
    if len(seen) < (least := max(2, recent.steps_in(LEAST_PAST))):
        raise SeadriftError(
            f"The series is too short: it has {len(seen) * recent.step / HOUR:g} h of recent values from {span}; "
            f"give at least {least * recent.step / HOUR:g} h, and three days or more if you can."
        )
    return recent[seen[0] :]


def _check_recent(last: float, issued: float) -> None:
    if issued - last > LONGEST_OUTAGE:
        raise SeadriftError(
            f"The last current, at {iso(from_seconds(last))}, is over {LONGEST_OUTAGE / DAY:g} days before the issue "
            f"time, {iso(from_seconds(issued))}; give newer currents, or an earlier --at."
        )
