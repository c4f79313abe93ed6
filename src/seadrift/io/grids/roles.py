"""The field that a dataset gives for a role: the current, the wind or the Stokes drift."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.fields import Field
from seadrift.io.grids.cutting import dates_within
from seadrift.io.grids.extras import find_extras
from seadrift.io.grids.gridded import Gridded, Reading
from seadrift.io.grids.radar import is_radar, with_outages
from seadrift.io.grids.velocities import (
    OPTION_OF_ROLE,
    Pair,
    chosen_pair,
    find_pair,
    may_hide,
    named,
    no_pair,
    with_words,
)

PART_OF_THE_CURRENT = {"variables": "part of the current"}
ENOUGH = {"current": ("geostrophic", "temperature", "salinity"), "wind": (), "stokes": ("wave_height",)}
"""The extras that a file may hold in place of a role's velocity."""


def read_extras(source: Gridded, role: str, chosen: Sequence[str] | None) -> tuple[dict[str, Reading], dict[str, str]]:
    """As `find_extras`, for the file of a role."""
    if role == "current" and (chosen or find_pair(source.dataset, role, source.name)):
        return find_extras(source, *_pair(source, role, chosen))
    return find_extras(source)


def read_role(
    source: Gridded, role: str, depth: float | None = None, chosen: Sequence[str] | None = None
) -> dict[str, Reading]:
    """The field for a role and, if it is a total current, the Stokes drift that is part of it.

    A file with only extras gives none, except that sea level gives its geostrophic current.
    """
    dataset = source.dataset
    if chosen is None and not find_pair(dataset, role, source.name) and not may_hide(dataset, role):
        extras, passed_over = find_extras(source)
        if role == "current" and (balanced := extras.get("geostrophic")):
            return {role: _in_place_of_the_current(source, balanced, depth)}
        if extras.keys() & ENOUGH[role]:
            return {}
        if reasons := [passed_over[name] for name in ENOUGH[role] if name in passed_over]:
            raise SeadriftError(reasons[0])
    pair, units = _pair(source, role, chosen)
    if role != "current":
        return {role: source.read(role, [(1.0, pair)], units=units)}

    # Copernicus's total is the circulation (uo) + tide + Stokes drift. Objects differ in the Stokes drift they feel.
    total, tide = named(dataset, "*total u v"), named(dataset, "*tide u v")
    stokes = find_pair(dataset, "stokes", source.name, assume=False)
    terms = [(1.0, pair)]
    if total and stokes and (pair == total or not chosen):
        current = source.read(role, [(1.0, total), (-1.0, stokes)], depth, units)
        return {role: current, "stokes": source.read("stokes", [(1.0, stokes)], units=units)}
    if pair != total and tide and not chosen and pair.first == "uo":
        terms.append((1.0, tide))
    current = source.read(role, terms, depth, units)
    if pair != total:
        return {role: _as_radar(source, current) if is_radar(current.field) else current}
    note = f"{source.name}: {total.first} includes the Stokes drift, so no more is added from waves or wind."
    return {role: current, "stokes": Reading(_still(current.field), PART_OF_THE_CURRENT, (note,))}


def _as_radar(source: Gridded, current: Reading) -> Reading:
    field, stored = with_outages(current.field), current.field.time
    notes = [note for note in current.notes if "interpolated across" not in note]
    if stored is not None and field.time is not None:
        due, had = (len(range(*dates_within(time, *source.dates))) for time in (field.time, stored))
        if due > had:
            times = f"its {due:,} times" if due == len(field.time) else f"the {due:,} times in use"
            notes.append(f"{source.name} is radar, and lacks {due - had:,} of {times}, which count as holes.")
    return Reading(field, current.understood, tuple(notes))


def _in_place_of_the_current(source: Gridded, balanced: Reading, depth: float | None) -> Reading:
    if depth:
        raise SeadriftError(f"{source.name} has only sea level, so no current at {depth:g} m; leave out the depth.")
    note = (
        f"{source.name} has no current, so the geostrophic one is taken from {balanced.understood['variables']}; "
        "it lacks tides and the wind's drift, and fades out within 4° of the equator."
    )
    return replace(balanced, notes=(note, *balanced.notes))


def _pair(source: Gridded, role: str, chosen: Sequence[str] | None) -> tuple[Pair, str | None]:
    if chosen is None:
        if pair := find_pair(source.dataset, role, source.name):
            return pair, None
        raise no_pair(source.dataset, role, source.name, f"nothing known as {OPTION_OF_ROLE[role]}")
    if isinstance(chosen, str) or len(chosen) < 2:
        raise SeadriftError(f"Cannot use the variables {chosen!r}; give the east, the north and optionally the units.")
    for name in chosen[:2]:
        if name not in source.dataset.data_vars:
            raise no_pair(source.dataset, role, source.name, f"no {name!r}")
    return with_words(chosen_pair(source.dataset, role, chosen[0], chosen[1]), chosen[2:])


def _still(like: Field) -> Field:
    """No Stokes drift beyond the current's own. Being present, it keeps the waves' share out of the windage."""
    zeros = Field.from_arrays(np.arange(-180.0, 180.0, 90.0), np.array([-90.0, 90.0]), None, np.zeros(1), np.zeros(1))
    return replace(zeros, source=like.source)
