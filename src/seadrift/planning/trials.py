"""Trials: members released at a candidate at one time, and followed against the target a batch at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import shapely

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.coast.areas import inside
from seadrift.engine.particles import Beaching, Particles, Status
from seadrift.engine.scenario import Scenario
from seadrift.geo import wrap_lon
from seadrift.objects import DriftObject
from seadrift.planning.candidates import felt_roles
from seadrift.planning.crossing import Outline, Watch, follow, outline_of
from seadrift.planning.scores import Scores, reliance_of, scores_of
from seadrift.planning.sweeping import Sites, sweep, unswept

BATCH_PARTICLES = 1 << 14
_KINDS = 1 << 15  # draws of an object's windage, for members to take in turn
_HAIR = 1e-8  # degrees


class Batch(NamedTuple):
    """Trials that share a run."""

    lon: Floats
    lat: Floats
    delays: Floats
    """Seconds into the run at which each is released."""
    wait: float
    """Seconds from the plan's start to the run's."""
    first: Ints
    """The number of each one's first member. Members of one number draw the same random numbers and windage."""
    members: int


@dataclass(frozen=True, eq=False)
class Course:
    """What all trials share."""

    scenario: Scenario
    seconds: float
    """For which each member is followed."""
    gains: Vectors
    """On (hemisphere, member, role), the north first."""
    target: shapely.Geometry
    grown: shapely.Geometry
    """By a hair, so that a release on the edge is plainly inside. The `outline` is of this."""
    outline: Outline
    sites: Sites | None
    certain: bool
    """Whether all members would take one path."""

    def scenario_of(self, batch: Batch, every: int) -> Scenario:
        start, step = self.scenario.start + batch.wait, self.scenario.step
        lon, lat, delays = (values.repeat(batch.members) for values in batch[:3])
        keys = (batch.first[:, None] + np.arange(batch.members)).ravel()
        gains = self.gains[(lat < 0).astype(int), keys % self.gains.shape[1]]
        particles = Particles(lon, lat, start + delays if delays.any() else None, gains, keys=keys)
        steps = round((delays.max() + self.seconds) / step, 6)
        return replace(self.scenario, seeding=particles, start=start, steps=steps, every=every)

    def score(self, batch: Batch, report: Callable[[float], None] = lambda members: None) -> Scores:
        """With sites, `visits` counts the members that saw each, and `seen` has the bits of each member."""
        scenario, count = self.scenario_of(batch, 1), len(batch.lon) * batch.members
        released = scenario.start + batch.delays.repeat(batch.members)
        within = inside(self.grown, batch.lon, batch.lat).repeat(batch.members)
        watch = Watch(
            wrap_lon(scenario.particles.lon, self.outline.middle),
            np.array(scenario.particles.lat),
            since=released.copy(),
            until=released + self.seconds,
            inside=within,
            arrived=np.where(within, released, np.inf),
            stayed=np.zeros(count),
            status=np.full(count, Status.DRIFTING, np.int8),
        )
        swept = self.sites and unswept(watch.lon, watch.lat, len(batch.lon))
        for snapshot in scenario.run(lambda steps: report(count * steps / math.ceil(scenario.steps))):
            follow(self.outline, watch, *snapshot[:5])
            if swept:
                sweep(self.sites, swept, watch.lon, watch.lat, False)
        scores = scores_of(watch, released, batch.members, self.seconds, self.certain)
        scores |= reliance_of(snapshot, released, batch.members)
        if swept:
            sweep(self.sites, swept, watch.lon, watch.lat, True)
            scores["visits"] = swept.visits
            if batch.first.all():  # the first set of members is too many to keep
                scores["seen"] = swept.seen.reshape(len(batch.lon), batch.members, -1)
        return scores


def course_of(
    scenario: Scenario, drifter: DriftObject, seconds: float, target: shapely.Geometry, sites: Sites | None
) -> Course:
    felt, with_stokes = felt_roles(scenario), scenario.forcing.stokes is not None
    kinds = (drifter.particle_gains(_KINDS, scenario.seed, with_stokes, southern) for southern in (False, True))
    gains = np.array([np.atleast_2d(each) * felt for each in kinds], np.complex64)
    beaching = scenario.beaching or Beaching()
    by_lot = 0 < beaching.chance < 1 or beaching.half_life < math.inf
    varied = (gains != gains[:, :1]).any() or scenario.forcing.ensemble or scenario.behaviour
    certain = not (scenario.noise.diffusivity or by_lot or varied)
    bare = replace(scenario, seeding=Particles([], []))
    grown = target.buffer(_HAIR, join_style="mitre")
    return Course(bare, seconds, gains, target, grown, outline_of(grown), sites, certain)
