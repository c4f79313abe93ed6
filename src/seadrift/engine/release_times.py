"""Spreading a release over time."""

from dataclasses import replace

import numpy as np

from seadrift.arrays import Floats
from seadrift.engine.release import Release
from seadrift.engine.release_order import shuffled
from seadrift.times import parse_duration


def delays(release: Release, part: range) -> Floats | None:
    """Seconds from each particle's time to its release, in the direction of the run, if `over` was given.

    Each point's particles are evenly spaced in time. If each has only one, the points are.
    Particles that start apart take their turns in a fixed shuffle, so that place says nothing of time.
    """
    if release.over is None:
        return None
    count = int(release.particles) if release.is_cloud else len(release)
    apart = not release.is_cloud or release.radius_km or release.shape is not None
    turns = np.arange(part.start, part.stop) % count
    return (shuffled(turns, count) if apart else turns) * (parse_duration(release.over) / count)


def count_later(release: Release, start: float, seconds: float) -> int:
    """How many particles set out more than `seconds` into a run, counted point by point."""
    points, each = range(np.size(release.lon)), int(release.particles)
    given = replace(release, particles=1, over=None).seconds(points)
    left = np.broadcast_to(seconds - (0.0 if given is None else np.abs(given - start)), len(points))
    if release.over is None or not (over := parse_duration(release.over)):
        return each * int(np.sum(left < 0))
    if not release.is_cloud:
        return int(np.sum(left < delays(release, points)))
    return len(release) - int(np.clip(left // (over / each) + 1, 0, each).sum())
