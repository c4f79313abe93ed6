"""The energy score (Gneiting and Raftery 2007): proper, in metres, and equal to the miss for a point forecast.

A forecast stands for the elliptical distribution whose radius is Weibull with the forecast's 50% and 90% radii. That
is a Gaussian when they are in the ratio 1.82. Expectations are sums over a fixed spiral, so nothing is random.
"""

from functools import cache

import numpy as np

from seadrift.arrays import Floats, Vectors

_POINTS = 233
_QUANTILES = np.log(-np.log1p(-(np.arange(_POINTS) + 0.5) / _POINTS) / np.log(2))
_DIRECTIONS = np.exp(2j * np.pi * np.arange(_POINTS) * 144 / _POINTS)  # Fibonacci numbers spread the points evenly
_TAILS = np.linspace(0, 3, 121)
_RIM = np.exp(1j * np.pi * (np.arange(16) + 0.5) / 16)


def energy_score(miss: Vectors, radii: Floats, stretch: Vectors) -> Floats:
    """E|X − truth| − E|X − X′| ÷ 2, for (n,) misses, (n, 2) radii, and `stretch` as in `Motion`."""
    inner, outer = np.maximum(radii, 1e-9).T
    tail = np.minimum(_tail(inner, outer), _TAILS[-1])
    long, miss = np.exp(np.abs(stretch) / 2), miss * np.exp(-0.5j * np.angle(stretch))
    along, across, to_truth = inner * long, inner / long, np.zeros(len(miss))
    for quantile, direction in zip(_QUANTILES, _DIRECTIONS, strict=True):
        radius = np.exp(tail * quantile)
        to_truth += np.sqrt(
            (direction.real * radius * along - miss.real) ** 2 + (direction.imag * radius * across - miss.imag) ** 2
        )
    # Before the stretch, X − X′ has no preferred direction, so the stretch only scales its mean length.
    stretched = np.hypot(along[:, None] * _RIM.real, across[:, None] * _RIM.imag).mean(axis=1)
    return to_truth / _POINTS - stretched * np.interp(tail, _TAILS, _mean_gaps()) / 2


def spiral(inner: Floats, outer: Floats) -> Vectors:
    """(points, n): equally likely places in circular regions with these 50% and 90% radii, from the centre outward."""
    return inner * np.exp(_tail(inner, outer) * _QUANTILES[:, None]) * _DIRECTIONS[:, None]


def _tail(inner: Floats, outer: Floats) -> Floats:
    """The inverse of the Weibull's shape."""
    return np.log(outer / inner) / np.log(np.log(10) / np.log(2))


@cache
def _mean_gaps() -> Floats:
    """E|X − X′| for each tail, with a circular region of unit median radius."""
    clouds = np.exp(_TAILS[:, None] * _QUANTILES) * _DIRECTIONS
    return np.array([np.abs(cloud[:, None] - cloud).mean() for cloud in clouds])
