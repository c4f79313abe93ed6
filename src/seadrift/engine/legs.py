"""Running the stepper leg by leg, reading what the particles need as they go."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Bools, Ints
from seadrift.engine.assembly import Rules, assemble
from seadrift.engine.devices import Advance, stepper_on
from seadrift.engine.kernels.acting import FAILED
from seadrift.engine.kernels.block import Clock
from seadrift.engine.particles import Particles, Snapshot, Status
from seadrift.engine.parties import Party
from seadrift.engine.trail import Trail, most_outputs
from seadrift.engine.windows import MovingWindow
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.times import DAY, HOUR

if TYPE_CHECKING:
    from seadrift.engine.checkpoint import Checkpoint

_LONGEST_LEG = 256  # steps; a particle that outruns a window starts its leg again


class Run:
    def __init__(self, particles: Particles, forcing: Forcing, clock: Clock, steps: int, rules: Rules) -> None:
        self.clock, self.steps, self._behaviour = clock, steps, rules.behaviour
        self.state, self.sea, self.parties, self.measures = assemble(particles, forcing, clock, steps, rules)

    def snapshots(
        self, every: int, device: str, checkpoint: "Checkpoint | None", report: Callable[[float], None]
    ) -> Iterator[Snapshot]:
        steps = self.steps
        if checkpoint and (done := checkpoint.resume(self.state)) is not None:
            report(done)
            yield from checkpoint.replay(list(self.measures))
        else:
            trail = Trail(self.state, np.array([done := 0]))
            trail.hold(np.arange(len(self.state.lon)), -1, 0)
            yield from self._taken(trail, 0, checkpoint)
        with stepper_on(device, self.state, self.clock) as advance:
            while done < steps:
                goal = min(done - done % every + every * most_outputs(len(self.state.lon)), steps, done + _LONGEST_LEG)
                due = np.arange(done + 1, goal + 1)
                trail = Trail(self.state, due[(due % every == 0) | (due == steps)])
                for party in self.parties:
                    reached = done
                    while reached < goal:
                        reached, before = self._leg(party, reached, goal, trail, advance), reached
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

    def _leg(self, party: Party, first: int, last: int, trail: Trail, advance: Advance) -> int:
        """Advance a party from step `first` toward `last`. Returns how far its windows let it go."""
        state, (mine, windows) = self.state, party
        afloat, idle = _split(mine, state.status[mine] < Status.BEACHED)
        for moving in windows if self._due(afloat, last).any() else ():
            if not moving.covers(self._time(first), self._time(first + 1)):
                self._read(moving, afloat, first, first + 1)
            last = self._reach(moving, first, last)
        chosen, waiting = _split(afloat, self._due(afloat, last))
        trail.hold(np.append(idle, waiting), first, last)
        while len(chosen):
            advance(self.sea._replace(windows=tuple(moving.window for moving in windows)), first, last, chosen, trail)
            chosen = chosen[state.lacks[chosen] != 0] if state.lacks.any() else chosen[:0]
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


def _split(particles: Ints, keep: Bools) -> tuple[Ints, Ints]:
    return (particles, particles[:0]) if keep.all() else (particles[keep], particles[~keep])
