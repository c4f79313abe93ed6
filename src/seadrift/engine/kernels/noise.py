"""Random walk and random flight, from numbers that depend only on the seed, the particle and the step."""

import math
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seadrift.engine.kernels.compiled import LANES, Record, routine, scalar
from seadrift.engine.particles import Noise

_Law = tuple[float, float, float, float]
_BITS = 14
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Turbulence(NamedTuple):
    diffusivity: float
    memory: float
    seed: np.uint64
    normals: NDArray[np.float32]


def turbulence(noise: Noise, seed: int) -> Turbulence:
    normals = _normals() if noise.diffusivity else np.empty(0, np.float32)
    return Turbulence(float(noise.diffusivity), float(noise.memory), np.uint64(seed % 2**64), normals)


@cache
def _normals() -> NDArray[np.float32]:
    """Evenly spaced quantiles of the normal distribution, out to 4σ. Picking one is much quicker than Box–Muller."""
    quantiles = np.array(list(map(NormalDist().inv_cdf, ((np.arange(1 << _BITS) + 0.5) / (1 << _BITS)).tolist())))
    return (quantiles / quantiles.std()).astype(np.float32)


@scalar
def _mix(state: np.uint64, count: int) -> np.uint64:
    """Output number `count` of the SplitMix64 generator that starts from `state`."""
    z = state + np.uint64(np.int64(count + 1)) * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@scalar
def _normal(noise: Turbulence, bits: np.uint64, which: int) -> np.float32:
    """One of the four independent normal numbers in 64 random bits."""
    return noise.normals[(bits >> np.uint64(16 * which)) & np.uint64((1 << _BITS) - 1)]


@scalar
def stream(noise: Turbulence, key: int) -> np.uint64:
    """The state from which a particle's random numbers come."""
    return _mix(_mix(noise.seed, 0), key)


@scalar
def lots(state: np.uint64, purpose: int, count: int) -> np.uint64:
    """Random bits apart from those of the motion. Each `purpose`, from 1 up, has a sequence of its own."""
    return _mix(_mix(state, -1 - purpose), count)


@scalar
def uniform(bits: np.uint64, which: int) -> float:
    """One of the two independent numbers between 0 and 1 in 64 random bits."""
    return (((bits >> np.uint64(32 * which)) & np.uint64(0xFFFFFFFF)) + 0.5) / 2**32


@scalar
def first_eddy(noise: Turbulence, state: np.uint64) -> complex:
    """A random flight's velocity at release, drawn from its lasting distribution."""
    bits, spread = _mix(state, 0), math.sqrt(noise.diffusivity / noise.memory)
    return complex(spread * _normal(noise, bits, 0), spread * _normal(noise, bits, 1))


@routine
def _flight(noise: Turbulence, seconds: float) -> _Law:
    """The exact law of an Ornstein–Uhlenbeck velocity and its mean over a step; with no memory, of a random walk.

    new = kept × old + fresh × N;  mean = share × (old + new) + scatter × N′
    """
    walk = math.sqrt(2 * noise.diffusivity / seconds)
    if not noise.memory:
        return 0.0, 0.0, 0.0, walk
    ratio = seconds / noise.memory
    share = math.tanh(ratio / 2) / ratio
    fresh = math.sqrt(-noise.diffusivity / noise.memory * math.expm1(-2 * ratio))
    return math.exp(-ratio), fresh, share, walk * math.sqrt(max(1 - 2 * share, 0.0))


@routine
def add_noise(noise: Turbulence, block: Record, step: int, span: float, late: bool) -> None:
    """Add each moving lane's mean turbulent velocity over this step, which lasts `span`, to `block.steady_u, v`."""
    law = _flight(noise, abs(span))
    for lane in range(LANES):
        _stir(noise, block, lane, step, law, block.span[lane] == span)
    for lane in range(LANES if late else 0):
        if block.span[lane] != 0 and block.span[lane] != span:
            _stir(noise, block, lane, step, _flight(noise, abs(block.span[lane])), True)


@scalar
def _stir(noise: Turbulence, block: Record, lane: int, step: int, law: _Law, moving: bool) -> None:
    (kept, fresh, share, scatter), bits = law, _mix(block.stream[lane], step + 1)
    u, v = scatter * _normal(noise, bits, 0), scatter * _normal(noise, bits, 1)
    if noise.memory:
        old_u, old_v = block.eddy_u[lane], block.eddy_v[lane]
        new_u = np.float32(kept * old_u + fresh * _normal(noise, bits, 2))
        new_v = np.float32(kept * old_v + fresh * _normal(noise, bits, 3))
        block.eddy_u[lane], block.eddy_v[lane] = new_u if moving else old_u, new_v if moving else old_v
        u, v = u + share * (old_u + new_u), v + share * (old_v + new_v)
    block.steady_u[lane] += u if moving else 0.0
    block.steady_v[lane] += v if moving else 0.0
