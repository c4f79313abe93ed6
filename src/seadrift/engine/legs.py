"""Running the stepper: leg by leg, reading what the particles need, on every core."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

import numba
import numpy as np

from seadrift.arrays import Bools, Ints
from seadrift.engine.gaps import Bridge, GapRule
from seadrift.engine.kernels.acting import FAILED, GIVEN
from seadrift.engine.kernels.block import BLOCK, SLOTS, Clock
from seadrift.engine.kernels.compiled import LANES, scratch
from seadrift.engine.kernels.fates import Shore
from seadrift.engine.kernels.layout import CELLS
from seadrift.engine.kernels.noise import turbulence
from seadrift.engine.kernels.shore import BEACH, COASTS, NONE, REFLECT
from seadrift.engine.kernels.stepper import Sea, advance
from seadrift.engine.land import NO_LAND, Land
from seadrift.engine.ordering import by_place
from seadrift.engine.particles import Beaching, Noise, Particles, Snapshot, Status
from seadrift.engine.parties import Party, parties
from seadrift.engine.state import first_state
from seadrift.engine.trail import Trail, most_outputs
from seadrift.engine.windows import NO_WINDOW, MovingWindow, WindowReader
from seadrift.errors import SeadriftError
from seadrift.fields import ROLES, Field, Forcing
from seadrift.times import DAY, HOUR

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline
    from seadrift.engine.behaviours import Behaviour
    from seadrift.engine.checkpoint import Checkpoint

_CURRENT = ROLES.index("current")
_TASK_WORK = 1 << 16  # the fewest particle-steps worth handing to a thread
_TASK_PARTICLES = 1 << 16
_LONGEST_LEG = 256  # steps; a particle that outruns a window starts its leg again


def _threads() -> int:
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


class Run:
    def __init__(
        self,
        particles: Particles,
        forcing: Forcing,
        clock: Clock,
        steps: int,
        coast: str,
        coastline: "Coastline | None",
        beaching: Beaching | None,
        bridge: Bridge | None,
        noise: Noise | None,
        seed: int,
        behaviour: "Behaviour | None",
    ) -> None:
        rule, noise, gains = COASTS.index(coast), noise or Noise(), np.atleast_2d(particles.gains)
        beaching = beaching or Beaching(chance=float(rule == BEACH))
        felt = {name: field for name, field in forcing.fields.items() if gains[:, ROLES.index(name)].any()}
        roles = [ROLES.index(name) for name, field in felt.items() for _ in field.layers]
        if len(roles) > SLOTS:
            raise SeadriftError(f"The run has {len(roles)} fields, counting those behind others; use up to {SLOTS}.")

        def readers(name: str, field: Field) -> list[WindowReader]:
            return [WindowReader(each, GapRule(each, bridge, rule != NONE, name == "current")) for each in field.layers]

        others = [reader for name, field in felt.items() if name != "current" for reader in readers(name, field)]
        current = felt.get("current")
        currents = [readers("current", each) for each in forcing.ensemble or [current]] if current else [[]]
        tallied = {
            "bridged_hours": any(reader.rule.holes for reader in currents[0]),
            "coarse_hours": len(currents[0]) > 1,
        }
        self.measures = {name: ("tallies", k, HOUR) for k, name in enumerate(tallied) if tallied[name]}
        self.measures |= {name: ("own", k, 1.0) for k, name in enumerate(behaviour.variables if behaviour else (), 1)}
        self.clock = clock
        self.state = first_state(
            particles,
            forcing,
            clock,
            steps,
            flight=bool(noise.diffusivity and noise.memory),
            trials=0 < beaching.chance < 1 or beaching.half_life < math.inf,
            tallies=any(tallied.values()),
            own=list(behaviour.variables.values()) if behaviour else None,
        )
        self.parties = parties(self.state, [layers + others for layers in currents])
        land = None if rule == NONE else Land(coastline, current)
        shore = Shore(
            land.rasters if land else (NO_LAND,) * 3,
            REFLECT if rule == BEACH else rule,
            *map(float, astuple(beaching)),
        )
        slots: Any = (*roles, *[-1] * (SLOTS - len(roles)))
        self.sea = Sea((), slots, shore, turbulence(noise, seed), behaviour.compile() if behaviour else 0)
        self._behaviour = behaviour
        if land:
            self._refuse(land)

    def _refuse(self, land: Land) -> None:
        state, clock = self.state, self.clock
        ashore = land.holds(state.lon, state.lat, state.gains[:, _CURRENT] != 0)
        state.status[ashore] = Status.ON_LAND
        state.stopped[ashore] = clock.start + clock.direction * (state.delay[ashore] if len(state.delay) else 0)

    def snapshots(
        self, steps: int, every: int, checkpoint: "Checkpoint | None", report: Callable[[float], None]
    ) -> Iterator[Snapshot]:
        if checkpoint and (done := checkpoint.resume(self.state)) is not None:
            report(done)
            yield from checkpoint.replay(list(self.measures))
        else:
            trail = Trail(self.state, np.array([done := 0]))
            trail.hold(np.arange(len(self.state.lon)), -1, 0)
            yield from self._taken(trail, 0, checkpoint)
        with ThreadPoolExecutor(_threads()) as pool:
            while done < steps:
                goal = min(done - done % every + every * most_outputs(len(self.state.lon)), steps, done + _LONGEST_LEG)
                due = np.arange(done + 1, goal + 1)
                trail = Trail(self.state, due[(due % every == 0) | (due == steps)])
                for party in self.parties:
                    reached = done
                    while reached < goal:
                        reached, before = self._leg(party, reached, goal, trail, pool), reached
                        report((reached - before) / len(self.parties))
                yield from self._taken(trail, done := goal, checkpoint)

    def _taken(self, trail: Trail, done: int, checkpoint: "Checkpoint | None") -> list[Snapshot]:
        if self._behaviour and (self.state.own[:, 0] == FAILED).any():
            raise SeadriftError(
                f"The behaviour {self._behaviour.name} raised an error in the first "
                f"{self._elapsed(done) / HOUR:g} h of the run; correct it."
            )
        elapsed = np.minimum(trail.steps * self.clock.step, self.clock.duration)
        snapshots = trail.snapshots(self.clock.start + self.clock.direction * elapsed, elapsed, self.measures)
        if checkpoint:
            checkpoint.add(snapshots)
            checkpoint.save_if_due(self.state, done)
        return snapshots

    def _elapsed(self, step: int) -> float:
        return min(step * self.clock.step, self.clock.duration)

    def _time(self, step: int) -> float:
        return self.clock.start + self.clock.direction * self._elapsed(step)

    def _leg(self, party: Party, first: int, last: int, trail: Trail, pool: Executor) -> int:
        """Advance a party from step `first` toward `last`. Returns how far its windows let it go."""
        state, (mine, windows) = self.state, party
        live = state.status[mine] < Status.BEACHED
        afloat = mine[live]
        for moving in windows if self._due(afloat, last).any() else ():
            if not moving.covers(self._time(first), self._time(first + 1)):
                self._read(moving, afloat, first, first + 1)
            last = self._reach(moving, first, last)
        live[live] = self._due(afloat, last)
        trail.hold(mine[~live], first, last)
        chosen = mine[live]
        while len(chosen):
            self._advance(windows, first, last, chosen, trail, pool)
            chosen = chosen[state.lacks[chosen] != 0]
            for slot, moving in enumerate(windows):
                if (state.lacks[chosen] >> slot & 1).any():
                    self._read(moving, afloat, first, last)
        return last

    def _due(self, particles: Ints, step: int) -> Bools:
        """Which are released, or float off, before that step."""
        delay = self.state.delay
        return delay[particles] < self._elapsed(step) if len(delay) else np.ones(len(particles), bool)

    def _reach(self, moving: MovingWindow, first: int, last: int) -> int:
        """The last step that the window has the times for, within the day that its margin is meant for."""
        ends, now = range(first + 1, last + 1)[: math.ceil(DAY / self.clock.step)], self._time(first)
        return first + max(bisect(ends, False, key=lambda end: not moving.covers(now, self._time(end))), 1)

    def _read(self, moving: MovingWindow, particles: Ints, first: int, last: int) -> None:
        end = self.clock.start + self.clock.direction * self.clock.duration
        moving.load(self.state.lon[particles], self.state.lat[particles], self._time(first), self._time(last), end)

    def _advance(
        self, windows: list[MovingWindow], first: int, last: int, chosen: Ints, trail: Trail, pool: Executor
    ) -> None:
        sea = self.sea._replace(windows=(*(each.window for each in windows), *[NO_WINDOW] * (SLOTS - len(windows))))
        width = self.state.own.shape[1] + len(GIVEN)
        # Tasks are large enough to hold neighbours, and many enough to keep every thread busy.
        neighbourly = min(len(chosen) / (2 * _threads()), _TASK_PARTICLES)
        size = LANES * math.ceil(max(_TASK_WORK / (last - first), neighbourly) / LANES)

        def task(offset: int) -> None:
            some = by_place(self.state.lon, self.state.lat, chosen[offset : offset + size])
            room = scratch(BLOCK), scratch(CELLS, SLOTS), np.empty((LANES, width))
            advance(self.state, sea, self.clock, first, last, some, trail.steps, trail.rows, *room)

        list((pool.map if len(chosen) > size else map)(task, range(0, len(chosen), size)))
