"""The reasons for refusing a run before it starts."""

import math
from collections.abc import Callable

import numpy as np

from seadrift.arrays import Bools, Floats
from seadrift.engine.gaps import Bridge
from seadrift.engine.kernels.shore import COASTS
from seadrift.engine.particles import Beaching, Noise
from seadrift.engine.sampling import sample
from seadrift.errors import SeadriftError, unknown_name
from seadrift.fields import Field
from seadrift.geo import Box
from seadrift.times import HOUR, from_seconds, iso, to_seconds

MOST_HOURS = 1e6
MOST_STEPS = 10**7
MOST_PARTICLE_STEPS = 10**13
MOST_TIMES = 10**6
MOST_DIFFUSIVITY = 1e5
WIDEST_BRIDGE = Bridge(48 * HOUR, 100e3)
SLACK = 1e-3
"""Seconds."""

_WORDS = {"current": "currents", "wind": "wind", "stokes": "Stokes drift"}


def duration(hours: float | None) -> None:
    if hours is not None and not 1e-6 <= abs(hours) <= MOST_HOURS:
        raise SeadriftError(f"Cannot run for {hours:g} hours; give up to {MOST_HOURS:,.0f}, negative to run backward.")


def settings(noise: Noise, coast: str, own_coast: bool, beaching: Beaching | None, bridge: Bridge | None) -> None:
    if coast not in COASTS:
        raise unknown_name("coast", coast, COASTS)
    if not 0 <= noise.diffusivity <= MOST_DIFFUSIVITY:
        raise SeadriftError(f"The diffusivity is {noise.diffusivity:g}; give from 0 to {MOST_DIFFUSIVITY:,.0f} m²/s.")
    if noise.memory and not noise.diffusivity:
        raise SeadriftError("A memory needs random motion to act on; give a --diffusivity too, such as 10.")
    if coast == "none" and (own_coast or beaching):
        raise SeadriftError("--coast none ignores land; leave it out, or else --coastline, --beaching and --refloat.")
    if beaching and not 0 <= beaching.chance <= 1:
        raise SeadriftError(f"The chance of beaching is {beaching.chance:g}; give from 0 to 1, like 0.15 or 15%.")
    if beaching and not beaching.chance and beaching.half_life < math.inf:
        raise SeadriftError(f"With --coast {coast}, nothing strands that could refloat; give --beaching too, like 15%.")
    if bridge and not (0 <= bridge.seconds <= WIDEST_BRIDGE.seconds and 0 <= bridge.metres <= WIDEST_BRIDGE.metres):
        raise SeadriftError(
            f"Cannot bridge {bridge.seconds / HOUR:g} h and {bridge.metres / 1000:g} km; give from 0 to "
            f"{WIDEST_BRIDGE.seconds / HOUR:g} h, and from 0 to {WIDEST_BRIDGE.metres / 1000:g} km."
        )


def size(outputs: int, steps: float, particles: int) -> None:
    for count, most, what, remedy in (
        (outputs, MOST_TIMES, "output times", "a longer --every"),
        (steps, MOST_STEPS, "steps", "a longer --step"),
        (steps * particles, MOST_PARTICLE_STEPS, "particle-steps", "a longer --step, fewer --particles"),
    ):
        if count > most:
            raise SeadriftError(
                f"The run has {count:,.0f} {what}, over the limit of {most:,}; use {remedy} or fewer --hours."
            )


def period(field: Field) -> tuple[float, float]:
    """The first and last times of a field and those behind it. A steady one has no end."""
    ends = [(-math.inf, math.inf) if each.time is None else to_seconds(each.time[[0, -1]]) for each in field.layers]
    return float(np.min(ends)), float(np.max(ends))


def shared_times(fields: dict[str, Field]) -> None:
    early, late = (pick(fields, key=lambda role: period(fields[role])[end]) for pick, end in ((min, 1), (max, 0)))
    if (last := period(fields[early])[1]) <= (first := period(fields[late])[0]):
        raise SeadriftError(
            f"{_name(early, fields[early])} until {_iso(last)}, and {_name(late, fields[late])} from {_iso(first)}; "
            "give forcing for the same dates, or leave one out."
        )


def times(role: str, field: Field, start: float, end: float) -> None:
    first, last = period(field)
    if min(start, end) < first - SLACK or max(start, end) > last + SLACK:
        beyond_a_radar = field.patchy and max(start, end) > last
        raise SeadriftError(
            f"The run goes from {_iso(start)} to {_iso(end)}, but {_name(role, field)} from {_iso(first)} to "
            f"{_iso(last)}; change --at or --hours, {'forecast the radar with --extend auto, ' * bool(beyond_a_radar)}"
            "or give forcing for the whole run."
        )


def place(role: str, field: Field, lon: Floats, lat: Floats) -> None:
    if not field.spans(lon, lat).any():
        raise SeadriftError(
            f"The release is at {_place(lon, lat)}, but {_name(role, field)} for {field.box}; "
            "check that the longitude comes first, or give forcing for that place."
        )


def at_sea(on_land: Callable[[Floats, Floats], Bools], lon: Floats, lat: Floats) -> None:
    if on_land(lon[:1], lat[:1]).all() and on_land(lon, lat).all():
        raise SeadriftError(
            f"The release ({_place(lon, lat)}) is on land; move it offshore, check that the longitude comes first, "
            "give a finer --coastline, or ignore the coast with --coast none."
        )


def values(
    role: str, field: Field, lon: Floats, lat: Floats, seconds: Floats, bridge: Bridge | None, to_the_shore: bool
) -> None:
    """Refuse a run in which no particle could take a step. Most often, the first particle settles it."""
    for count in 1, len(lon):
        where = lon[:count], lat[:count], seconds[:count]
        if np.isfinite(
            sample(field, *where, bridge=bridge, to_the_shore=to_the_shore, current=role == "current")
        ).any():
            return
    raise SeadriftError(
        f"The release ({_place(lon, lat)}, {_iso(round(seconds[0]))}) is where {field.source or 'the forcing'} has no "
        f"{_WORDS[role]}, in a hole, in a dry cell or off its grid; move it, change --at, "
        f"{'widen --bridge-hours or --bridge-km, ' * bool(field.patchy)}or give forcing that covers it."
    )


def _name(role: str, field: Field) -> str:
    return f"{field.source or 'the forcing'} has {_WORDS[role]} only"


def _place(lon: Floats, lat: Floats) -> str:
    return str(Box.around(lon, lat)) if np.ptp(lon) or np.ptp(lat) else f"longitude {lon[0]:g}, latitude {lat[0]:g}"


def _iso(seconds: float) -> str:
    return iso(from_seconds(seconds))
