"""The reasons for refusing a plan before it starts."""

import math
from dataclasses import replace

import numpy as np
import shapely

from seadrift.analysis.wording import percent
from seadrift.arrays import Floats
from seadrift.coast.areas import box_of, inside, polygon_of
from seadrift.engine.release import Release
from seadrift.engine.release_checks import MOST_RADIUS_KM
from seadrift.engine.scenario import DEFAULT_HOURS, Scenario
from seadrift.engine.scenario_checks import MOST_PARTICLE_STEPS, period
from seadrift.errors import SeadriftError, unknown_name
from seadrift.planning.candidates import land_test
from seadrift.planning.ranking import AIMS
from seadrift.times import HOUR, DurationLike, TimeLike, from_seconds, iso, parse_duration

MOST_CANDIDATES = 100_000
MOST_MEMBERS = 10_000
MOST_CHOSEN = 100
MOST_TIMES = 1000
MOST_TRIALS = 1_000_000
MOST_TRIALS_TO_CHOOSE_FROM = 50_000
MOST_IN_ALL = 10**9
RELEASE_EVERY = 6 * HOUR


def aim(name: str) -> str:
    if name.lower() not in AIMS:
        raise unknown_name("ranking", name, AIMS)
    return name.lower()


def duration(hours: float | None) -> None:
    if hours is not None and not 0 < hours < math.inf:
        raise SeadriftError(f"Cannot plan for {hours:g} hours; give a positive number, as a plan runs forward.")


def numbers(hours: float | None, candidates: int, members: int, choose: int | None, reach_km: float | None) -> None:
    duration(hours)
    for name, count, most in (
        ("candidates", candidates, MOST_CANDIDATES),
        ("members", members, MOST_MEMBERS),
        ("choose", 1 if choose is None else choose, MOST_CHOSEN),
    ):
        if not isinstance(count, int | np.integer) or not 1 <= count <= most:
            raise SeadriftError(f"Cannot use --{name} {count}; give a whole number from 1 to {most:,}.")
    if reach_km is not None and not choose:
        raise SeadriftError("--reach says how far each chosen drifter covers; give --choose too, or leave it out.")
    if reach_km is not None and not 0.001 <= reach_km <= MOST_RADIUS_KM:
        raise SeadriftError(f"Cannot use a reach of {reach_km:g} km; give from 0.001 to {MOST_RADIUS_KM:,}.")


def waits(window: DurationLike | None, every: DurationLike | None) -> Floats:
    """Seconds from the first time of release to each. The window's end is one of them."""
    if window is None:
        if every is not None:
            raise SeadriftError("--every spaces the times of release; give a --window too, like 2d.")
        return np.zeros(1)
    length, gap = parse_duration(window), RELEASE_EVERY if every is None else parse_duration(every)
    if (count := math.ceil(length / gap - 1e-9) + 1) > MOST_TIMES:
        raise SeadriftError(
            f"The window has {count:,} times of release, over the limit of {MOST_TIMES:,}; use a longer --every."
        )
    return np.minimum(gap * np.arange(count), length)


def spread_of_times(release: Release, at: TimeLike | None) -> float:
    """Seconds from the first of the points' own times to the last."""
    if (own := replace(release, particles=1).seconds()) is None:
        return 0.0
    if at is not None:
        raise SeadriftError("The points have times of their own; leave out --at, or those times.")
    return float(np.ptp(own))


def hours_left(scenario: Scenario, late: float) -> float:
    """Up to 72, from the last release, `late` seconds after the first, to the end of the forcing."""
    end, last = min(period(field)[1] for field in scenario.forcing.fields.values()), scenario.start + late
    if last >= end:
        raise SeadriftError(
            f"The last release is at {iso(from_seconds(last))}, but the forcing ends at {iso(from_seconds(end))}; "
            "release earlier, shorten --window, or give forcing for longer."
        )
    return float(min((end - last) / HOUR, DEFAULT_HOURS))


def can_land(aim: str, scenario: Scenario) -> None:
    if aim == "landing" and not (scenario.beaching.chance if scenario.beaching else scenario.coast == "beach"):
        raise SeadriftError(
            "Nothing can strand with this --coast and --beaching, so --by landing has nothing to rank; "
            "leave them out, or use --by chance."
        )


def size(candidates: int, times: int, choose: int | None) -> None:
    if candidates * times > (most := MOST_TRIALS_TO_CHOOSE_FROM if choose else MOST_TRIALS):
        raise SeadriftError(
            f"The plan has {candidates * times:,} pairs of a point and a time, over the limit of {most:,}"
            f"{' with --choose' * bool(choose)}; use fewer points, or a longer --every."
        )
    if choose and choose > candidates:
        raise SeadriftError(f"Cannot choose {choose} of {candidates} points at sea; choose fewer, or offer more.")


def work(members: int, steps: float) -> None:
    if members > MOST_IN_ALL or members * steps > MOST_PARTICLE_STEPS:
        raise SeadriftError(
            f"The plan follows {members:,} members for {steps:,.0f} steps, over the limit of {MOST_IN_ALL:,} members "
            f"or {MOST_PARTICLE_STEPS:,} steps in all; use fewer --candidates, --members or --hours."
        )


def rows_to_show(count: int | None) -> None:
    if count is not None and count < 1:
        raise SeadriftError(f"Cannot show {count} rows; ask for at least 1.")


def reachable(area: shapely.Geometry, scenario: Scenario) -> list[str]:
    """Refuses a target that no particle could reach, and has a note for one that is partly so."""
    field, within = next(iter(scenario.forcing.fields.values())), Release.polygon(area).positions()
    edge = shapely.get_coordinates(area.segmentize(area.length / 1000)).T
    if (on_land := land_test(scenario)) and on_land(*np.hstack([within, edge])).all():
        raise SeadriftError(
            f"The target ({box_of(area)}) is inland; check that the longitude comes first, or raise --within."
        )
    if (spanned := field.spans(*within)).all():
        return []
    name = field.source or "the forcing"
    if not spanned.any() and not inside(area, *shapely.get_coordinates(polygon_of(field.box)).T).any():
        raise SeadriftError(
            f"The target is at {box_of(area)}, but {name} covers only {field.box}; "
            "check that the longitude comes first, or give forcing for that place."
        )
    return [f"About {percent(1 - spanned.mean())} of the target is off the grid of {name}, where nothing can drift."]
