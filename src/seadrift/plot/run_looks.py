"""What the still and the interactive maps of a run share: their words and their colours."""

import textwrap
from pathlib import Path

import numpy as np
import shapely

from seadrift.analysis import wording
from seadrift.analysis.outcome import Outcome
from seadrift.analysis.sample import fair_choice
from seadrift.analysis.shoreline import area_rings
from seadrift.arrays import Floats
from seadrift.coast import CREDIT
from seadrift.engine.particles import Status
from seadrift.engine.scenario import Scenario
from seadrift.plot.colours import AMBER, BLUE, FAINT, GREEN, RED
from seadrift.times import HOUR, clock, from_seconds
from seadrift.wording import printable

FATE_COLOURS = {
    Status.DRIFTING: BLUE,
    Status.AT_COAST: GREEN,
    Status.OUTSIDE: FAINT,
    Status.NO_DATA: "#8a63b8",
    Status.ON_LAND: AMBER,
    Status.REMOVED: "#8c6d46",
    Status.BEACHED: RED,
}
"""In the order in which they are drawn."""
MOST_STARS = 20

_SOURCES = {Status.DRIFTING: "At sea", Status.BEACHED: "From the shore", Status.OUTSIDE: "From outside"}
_MOST_STARTS = 5000


def fate_name(fate: Status, backward: bool) -> str:
    return _SOURCES[fate] if backward and fate in _SOURCES else fate.name.capitalize().replace("_", " ")


def title(outcome: Outcome) -> str:
    count = wording.particles(outcome.tally.count)
    return f"Likely sources, from {count} run backward" if outcome.tally.backward else f"Drift of {count}"


def subtitle(outcome: Outcome) -> str:
    start, end = outcome.tally.start, outcome.tally.last.seconds
    period = f"{clock(from_seconds(start))} {'back ' * (end < start)}to {clock(from_seconds(end))} UTC"
    return f"{period}, {abs(end - start) / HOUR:g} h"


def credit(outcome: Outcome) -> str:
    return moved_by(outcome.scenario)


def moved_by(scenario: Scenario) -> str:
    own = scenario.coastline
    coast = f"{CREDIT}, and {printable(Path(own.source).name or 'the user’s own', 30)}" if own else CREDIT
    return f"Moved by {textwrap.shorten(' + '.join(scenario.terms), 100, placeholder=' …')}. {coast}"


def starts(outcome: Outcome) -> tuple[Floats, Floats]:
    """The distinct places of release, or a fair sample of them."""
    particles = outcome.scenario.preview
    chosen = fair_choice(np.size(particles.lon), _MOST_STARTS)
    places = np.unique(np.ravel(particles.lon)[chosen] + 1j * np.ravel(particles.lat)[chosen])
    return places.real, places.imag


def notes_to_pass_on(notes: list[str], scenario: Scenario) -> list[str]:
    """A map goes to other people, so files go by name, without their folders."""
    for source in *scenario.forcing.sources, scenario.coastline.source if scenario.coastline else "":
        notes = [note.replace(source, Path(source).name) for note in notes]
    return notes


def outline(region: shapely.Geometry) -> list[tuple[Floats, Floats]]:
    """The rings of a Shapely area."""
    return [(ring[:, 0], ring[:, 1]) for ring in area_rings(region)]
