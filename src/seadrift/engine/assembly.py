"""Putting a run together: its particles' first state, the fields that move them, and the shore."""

import math
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from seadrift.engine.gaps import Bridge, GapRule
from seadrift.engine.kernels.block import SLOTS, Clock, State
from seadrift.engine.kernels.fates import Shore
from seadrift.engine.kernels.noise import turbulence
from seadrift.engine.kernels.shore import BEACH, COASTS, NONE, REFLECT
from seadrift.engine.kernels.stepper import Sea
from seadrift.engine.land import NO_LAND, Land
from seadrift.engine.particles import Beaching, Noise, Particles, Status
from seadrift.engine.parties import Party, parties
from seadrift.engine.state import first_state
from seadrift.engine.trail import Measures
from seadrift.engine.windows import WindowReader
from seadrift.errors import SeadriftError, unknown_name
from seadrift.fields import ROLES, Field, Forcing
from seadrift.times import HOUR

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline
    from seadrift.engine.behaviours import Behaviour

_CURRENT = ROLES.index("current")


@dataclass(frozen=True)
class Rules:
    """How particles move, apart from the fields."""

    coast: str = "beach"
    """`beach`, `slide`, `reflect` or `none`."""
    noise: Noise | None = None
    seed: int = 0
    coastline: "Coastline | None" = None
    beaching: Beaching | None = None
    """Those that do not strand slide if `coast` says so, and else reflect."""
    bridge: Bridge | None = None
    behaviour: "Behaviour | None" = None


class Assembly(NamedTuple):
    state: State
    sea: Sea
    """As yet with no windows."""
    parties: list[Party]
    measures: Measures


def assemble(particles: Particles, forcing: Forcing, clock: Clock, steps: int, rules: Rules) -> Assembly:
    if rules.coast not in COASTS:
        raise unknown_name("coast", rules.coast, COASTS)
    rule, noise, behaviour = COASTS.index(rules.coast), rules.noise or Noise(), rules.behaviour
    beaching, gains = rules.beaching or Beaching(chance=float(rule == BEACH)), np.atleast_2d(particles.gains)
    felt = {name: field for name, field in forcing.fields.items() if gains[:, ROLES.index(name)].any()}
    roles = [ROLES.index(name) for name, field in felt.items() for _ in field.layers]
    if len(roles) > SLOTS:
        raise SeadriftError(f"The run has {len(roles)} fields, counting those behind others; use up to {SLOTS}.")

    def readers(name: str, field: Field) -> list[WindowReader]:
        gap_rules = [GapRule(layer, rules.bridge, rule != NONE, name == "current") for layer in field.layers]
        return list(map(WindowReader, field.layers, gap_rules))

    others = [reader for name, field in felt.items() if name != "current" for reader in readers(name, field)]
    current = felt.get("current")
    currents = [readers("current", each) for each in forcing.ensemble or [current]] if current else [[]]
    tallied = {"bridged_hours": any(each.rule.holes for each in currents[0]), "coarse_hours": len(currents[0]) > 1}
    measures = {name: ("tallies", k, HOUR) for k, name in enumerate(tallied) if tallied[name]}
    measures |= {name: ("own", k, 1.0) for k, name in enumerate(behaviour.variables if behaviour else (), 1)}
    state = first_state(
        particles,
        forcing,
        clock,
        steps,
        flight=bool(noise.diffusivity and noise.memory),
        trials=0 < beaching.chance < 1 or beaching.half_life < math.inf,
        tallies=any(tallied.values()),
        mesh=any(not reader.field.regular for reader in (currents[0] + others)[:1]),
        own=list(behaviour.variables.values()) if behaviour else None,
    )
    rasters = NO_LAND, NO_LAND, NO_LAND
    if rule != NONE:
        rasters = (land := Land(rules.coastline, current)).rasters
        _refuse_those_ashore(state, clock, land)
    shore = Shore(rasters, REFLECT if rule == BEACH else rule, *map(float, astuple(beaching)))
    slots: Any = (*roles, *[-1] * (SLOTS - len(roles)))
    sea = Sea((), slots, shore, turbulence(noise, rules.seed), behaviour.compile() if behaviour else 0)
    return Assembly(state, sea, parties(state, [layers + others for layers in currents]), measures)


def _refuse_those_ashore(state: State, clock: Clock, land: Land) -> None:
    ashore = land.holds(state.lon, state.lat, state.gains[:, _CURRENT] != 0)
    state.status[ashore] = Status.ON_LAND
    state.stopped[ashore] = clock.start + clock.direction * (state.delay[ashore] if len(state.delay) else 0)
