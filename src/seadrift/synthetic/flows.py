"""The parts of the synthetic sea, as m/s on (time, lat, lon).

Each takes an `error`: 0 for the truth, and 1 for a model about as good as an operational one. Each draws the same
random numbers whatever the error, so one seed gives a truth and its models.
"""

import numpy as np
from numpy.random import Generator

from seadrift.arrays import Floats, Vectors
from seadrift.io.grids.geostrophy import GRAVITY, coriolis
from seadrift.synthetic.grid import Grid
from seadrift.synthetic.modes import Modes
from seadrift.times import DAY, HOUR

COASTAL_BAND = 10e3  # metres over which flow toward the shore dies away


def wind(random: Generator, grid: Grid, seconds: Floats, error: float) -> Vectors:
    """A northerly, weather systems that pass in days, and fronts and breezes that pass in hours."""
    velocity = np.full((len(seconds), *grid.places.shape), 1.0 - 3.5j, np.complex64)
    for speed, lengths, hours in ((5.5, (1500e3, 5000e3), (40, 240)), (2.0, (300e3, 1200e3), (6, 40))):
        frequency = random.choice([-1, 1], 40) * 2 * np.pi / (HOUR * np.geomspace(*hours, 40))
        modes = Modes.random(random, np.geomspace(*lengths, 40), np.ones(40), frequency)
        modes = modes.modelled(random, misplaced=40e3 * error, blurred=250e3 * error, late=1.5 * HOUR * error)
        velocity += speed * 0.93**error * np.tensordot(modes.in_time(seconds), modes.in_space(grid.places), 1)
    return velocity


def wind_push(wind: Vectors, error: float) -> Vectors:
    """The mixed layer's acceleration: air density × drag, over its mass."""
    return 1.22 * 1.3e-3 * np.abs(wind) * wind / (1025.0 * mixed_depth(error))


def mixed_depth(error: float) -> float:
    return float(18.0 * 1.4**error)


def wind_driven(wind: Vectors, grid: Grid, error: float) -> Vectors:
    """Ekman drift and inertial circles: a damped slab of water, from rest, under an hourly wind."""
    rate = 1.5**error / (4 * DAY) + 1j * coriolis(grid.lat)[:, None]
    kept = np.exp(-rate * HOUR)
    push = wind_push(wind, error)
    velocity = np.zeros_like(wind)
    for hour in range(1, len(wind)):
        velocity[hour] = kept * velocity[hour - 1] + (1 - kept) / rate * (push[hour - 1] + push[hour]) / 2
    return velocity


def eddies(random: Generator, grid: Grid, seconds: Floats, error: float) -> Vectors:
    """Eddies that creep west and change shape, the small ones soonest. The shore is one of their streamlines."""
    modes, parts = _eddy_modes(random, seconds, error)
    waves = modes.in_space(grid.places)
    size = np.abs(modes.wavenumber)[:, None, None]
    fading = grid.within(1 / size)  # each feels the shore from as far as it is wide
    # The stream function is (1 − fading) × wave ÷ size, and velocity is its gradient turned a right angle.
    along_crest = (1j * modes.wavenumber[:, None, None] / size * (1 - fading)).astype(np.complex64)
    along_shore = (1j * grid.seaward * fading).astype(np.complex64)
    patterns = np.concatenate(
        [along_shore * waves.real - along_crest * waves.imag, -along_shore * waves.imag - along_crest * waves.real]
    )
    return np.tensordot(parts, patterns.view(np.float32), 1).view(np.complex64)


def coastal_jet(random: Generator, grid: Grid, seconds: Floats, error: float) -> Vectors:
    """A southward jet that waxes and wanes over a week or so. A model's is weak, wide and late."""
    speed, width, strength = _jet(random, seconds, error)
    return np.asarray(speed * (1j * grid.seaward * grid.within(width) * strength).astype(np.complex64))


def sea_level(random: Generator, grid: Grid, seconds: Floats, error: float) -> Floats:
    """The metres that balance `eddies` and then `coastal_jet`, given the same random numbers. NaN on land."""
    modes, parts = _eddy_modes(random, seconds, error)
    size = np.abs(modes.wavenumber)[:, None, None]
    waves = modes.in_space(grid.places) * ((1 - grid.within(1 / size)) / size).astype(np.float32)
    stream = np.tensordot(parts, np.concatenate([waves.real, -waves.imag]), 1)
    speed, width, strength = _jet(random, seconds, error)
    stream -= speed * (strength * width * grid.within(width)).astype(np.float32)
    stream *= np.where(grid.land, np.nan, coriolis(grid.lat)[:, None] / GRAVITY)
    return stream


def tide(random: Generator, grid: Grid, seconds: Floats, error: float) -> Vectors:
    """M2, S2 and K1: narrow north–south ellipses that travel north, and are strongest over the shelf."""
    frequency = 2 * np.pi / (HOUR * np.array([12.4206, 12.0, 23.9345]))
    amplitude = np.array([1.0, 0.35, 0.2]) * np.exp(2j * np.pi * random.random(3))
    modes = Modes(amplitude, 1j * frequency / 150.0, frequency).modelled(random, 0.0, 0.0, late=0.6 * HOUR * error)
    phase = np.tensordot(modes.in_time(seconds), modes.in_space(grid.places[:, :1]), 1)
    strength = (0.04 + 0.10 * grid.within(35e3)) * 0.8**error
    return (1j * phase.real + 0.35 * phase.imag) * strength.astype(np.float32)


def turned_along_shore(velocity: Vectors, grid: Grid) -> Vectors:
    """Without the part that would cross the shore."""
    normal = (np.exp(1j * np.angle(grid.seaward)) * np.sqrt(grid.within(COASTAL_BAND))).astype(np.complex64)
    return velocity - normal * (velocity * normal.conj()).real


def _eddy_modes(random: Generator, seconds: Floats, error: float) -> tuple[Modes, Floats]:
    """The modes, and on (time, 2 × modes) the real and then the imaginary parts of their weights."""
    lengths = np.geomspace(25e3, 280e3, 96)
    weights = np.minimum(lengths / 130e3, 130e3 / lengths) ** 0.8
    lifetime = 9 * DAY * (lengths / 130e3) ** (2 / 3)
    modes = Modes.random(random, lengths, weights, random.normal(size=len(lengths)) / lifetime)
    modes = modes.modelled(random, misplaced=22e3 * error, blurred=45e3 * min(error, 1.0))
    weight = 0.25 * modes.in_time(seconds) * np.exp(0.02j * np.outer(seconds, modes.wavenumber.real))
    return modes, np.hstack([weight.real, weight.imag]).astype(np.float32)


def _jet(random: Generator, seconds: Floats, error: float) -> tuple[Floats, float, float]:
    """Its speed on (time, 1, 1), its width, and the share of that speed that a model has."""
    speed = 0.16 + 0.08 * np.sin(2 * np.pi * ((seconds - error * DAY) / (9 * DAY) + random.random()))
    return speed.astype(np.float32)[:, None, None], 22e3 * 1.3**error, 0.75**error
