"""A Kalman filter that splits a drifter's motion into slow, gusty, inertial and tidal parts.

Each part is a complex Ornstein–Uhlenbeck velocity, dv = pole × v dt + noise, and position is the integral of their
sum. The transition is exact for any interval, so fixes need no resampling. Errors are taken to be Student's t.
"""

from dataclasses import dataclass

import numpy as np

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.forecasting.batch import Batch
from seadrift.forecasting.compiled import kernel
from seadrift.forecasting.history import History
from seadrift.forecasting.motion import KNOTS
from seadrift.screening.compiled import routine
from seadrift.times import DAY, HOUR

_EARTH_SPIN = 7.2921e-5
_M2, _K1 = 2 * np.pi / (12.4206 * HOUR), 2 * np.pi / (23.9345 * HOUR)

# Slow, gusty, inertial, semidiurnal clockwise and anticlockwise, diurnal; in the northern hemisphere.
_SLOW, _GUSTY, _INERTIAL, _TIDES, _PARTS = 0, 1, 2, 3, 6
_POWERS = np.array([0.18, 0.10, 0.13, 0.025, 0.015, 0.02]) ** 2
_MEMORIES = HOUR * np.array([300.0, 12, 45, 120, 120, 120])
_POLES = -1 / _MEMORIES + 1j * np.array([0, 0, 0, -_M2, _M2, -_K1])

_FIX_ERRORS = np.array([30.0, 120, 400, 1200])
# Tried in turn, and kept if the track is then likelier: first part, last part + 1, factor on power, on memory.
_TRIALS = (
    (3, 5, 10.0, 2.0),
    (3, 5, 10.0, 2.0),
    (3, 5, 10.0, 1.5),
    (5, 6, 16.0, 2.0),
    (2, 3, 4.0, 1.0),
    (2, 3, 0.2, 1.0),
    (1, 2, 0.25, 1.0),
    (1, 2, 4.0, 1.0),
    (0, 1, 5.0, 1.0),
)
_SPINS = 2 * np.pi / (DAY * np.array([-1.6, -2.3, -3.2, -4.5, -7, -14, 14, 7, 4.5, 3, 2]))
_EDDY_MEMORY = 150 * HOUR
_LAGS = HOUR * np.array([0.0, 3, 6, 12, 18, 24, 36, 48, 72, 96, 144])


@dataclass(frozen=True)
class Filtered(Batch):
    state: Vectors
    """(n, 7): the six velocities at the last fix, then the position relative to that fix."""
    poles: Vectors
    lagged: Vectors
    """(n, 11): the slow and gusty velocity as it was known at times from now to six days ago."""
    looping: Vectors
    """(n, knots): its mean up to each knot, averaged over eddies of many periods by their likelihood."""
    traits: Floats
    """(n, 7): log of scale, fix error, gusty power and tidal power; last surprise; evidence for an eddy; its spin."""

    @property
    def velocity(self) -> Vectors:
        return self.state[:, _SLOW] + 0.5 * self.state[:, _GUSTY]


def filter_history(history: History) -> Filtered:
    """Filter each case, with the mix of parts that explains it best. Paths must be as in the northern hemisphere."""
    n = len(history)
    shapes = (_PARTS + 1, _PARTS, len(_LAGS), len(KNOTS))
    state, poles, lagged, looping = (np.zeros((n, width), complex) for width in shapes)
    traits = np.zeros((n, 7))
    coriolis = 2.06 * _EARTH_SPIN * np.sin(np.radians(np.abs(history.lat)))  # near-inertial motion runs 3% fast
    _fit(history.count, history.seconds, history.path, coriolis, state, poles, lagged, looping, traits)
    return Filtered(state, poles, lagged, looping, traits)


@kernel
def _fit(
    count: Ints,
    seconds: Floats,
    path: Vectors,
    coriolis: Floats,
    state: Vectors,
    chosen_poles: Vectors,
    lagged: Vectors,
    looping: Vectors,
    traits: Floats,
) -> None:
    slow = np.zeros(seconds.shape[1], np.complex128)
    for case in range(len(count)):
        t, z, x = seconds[case, : count[case]], path[case, : count[case]], state[case]
        poles, power, known = _POLES.copy(), _POWERS.copy(), np.zeros((len(t), _PARTS, 4), np.complex128)
        poles[_INERTIAL] -= 1j * coriolis[case]

        best, noise = -np.inf, 0.0
        for error in _FIX_ERRORS:
            likelihood = _filter(t, z, poles, power, error**2, known, x, slow)[0]
            if likelihood > best:
                best, noise = likelihood, error**2
        for first, stop, stronger, longer in _TRIALS:
            trial_poles, trial_power = poles.copy(), power.copy()
            for k in range(first, stop):
                trial_poles[k] = complex(poles[k].real / longer, poles[k].imag)
                trial_power[k] *= stronger
            likelihood = _filter(t, z, trial_poles, trial_power, noise, known, x, slow)[0]
            if likelihood > best + 1:
                best, poles, power = likelihood, trial_poles, trial_power

        total, evidence, mean_spin = 0.0, -np.inf, 0.0
        for j in range(len(_SPINS) + 1):  # no eddy comes last, so that its state is the one left in `x`
            in_eddy = j < len(_SPINS)
            spun = chosen_poles[case]
            for k in range(_PARTS):
                spun[k] = complex(-1 / _EDDY_MEMORY, _SPINS[j]) if in_eddy and k == _SLOW else poles[k]
            likelihood, scale, surprise = _filter(t, z, spun, power, noise, known, x, slow)
            weight = np.exp(0.7 * min(likelihood - best if in_eddy else 1.0, 500.0))
            total, mean_spin = total + weight, mean_spin + weight * spun[_SLOW].imag
            evidence = max(evidence, likelihood - best) if in_eddy else evidence
            for knot in range(len(KNOTS)):
                for k in (_SLOW, _GUSTY):
                    turned = spun[k] * KNOTS[knot]
                    looping[case, knot] += weight * x[k] * (np.exp(turned) - 1) / turned
        for knot in range(len(KNOTS)):
            looping[case, knot] /= total

        i = len(t) - 1
        for k in range(len(_LAGS)):
            while i > 1 and t[i - 1] >= t[-1] - _LAGS[k]:
                i -= 1
            share = min((t[i] - t[-1] + _LAGS[k]) / (t[i] - t[i - 1]), 1.0)
            lagged[case, k] = slow[i] + share * (slow[i - 1] - slow[i])
        found = (np.log(scale), np.log(noise), np.log(scale * power[_GUSTY]), np.log(scale * power[_TIDES]))
        for k, trait in enumerate((*found, np.log1p(surprise), np.arcsinh(evidence), DAY * mean_spin / total)):
            traits[case, k] = trait


@routine
def _filter(
    t: Floats, z: Vectors, poles: Vectors, power: Floats, noise: float, known: Vectors, x: Vectors, slow: Vectors
) -> tuple[float, float, float]:
    """Leave the last state in `x` and each slow + gusty velocity in `slow`.

    Returns the log likelihood, the recent factor on all variances, and the last fix's squared error over its variance.
    `known` keeps each step's pole and transition for the next trial, which changes few of them.
    """
    velocities = np.zeros((_PARTS, _PARTS), np.complex128)  # covariances: of the velocities,
    crossed = np.zeros(_PARTS, np.complex128)  # of each with position,
    position = noise  # and of position
    fade, travel, shake = crossed.copy(), crossed.copy(), crossed.copy()
    for k in range(_PARTS):
        x[k], velocities[k, k] = 0, power[k]
    x[_PARTS], slow[0] = z[0], 0
    interval, wander, scale, likelihood, surprise = -1.0, 0.0, 1.0, 0.0, 0.0
    for i in range(1, len(t)):
        if t[i] - t[i - 1] != interval:
            interval, wander = t[i] - t[i - 1], 0.0
            for k in range(_PARTS):
                if known[i, k, 0] != poles[k]:
                    known[i, k, 0] = poles[k]
                    known[i, k, 1], known[i, k, 2], known[i, k, 3] = _transition(poles[k], interval)
                fade[k], travel[k] = known[i, k, 1], known[i, k, 2]
                shake[k] = power[k] * (travel[k] - fade[k] * travel[k].conjugate())
                wander += power[k] * known[i, k, 3].real
        position += wander
        for k in range(_PARTS):
            carried = 0j
            for j in range(_PARTS):
                carried += velocities[k, j] * travel[j].conjugate()
            position += (travel[k] * (carried + 2 * crossed[k])).real
            crossed[k] = fade[k] * (carried + crossed[k]) + shake[k]
            x[_PARTS] += travel[k] * x[k]
            x[k] *= fade[k]

        miss, variance = z[i] - x[_PARTS], position + noise
        surprise = _squared(miss) / (variance * scale)
        likelihood -= np.log(variance * scale * (1 + surprise / 3) ** 4)
        scale *= 1 + (4 * surprise / (3 + surprise) - 1) * 1.5 / min(i + 2, 40)
        scale = max(scale, 1e-4)
        trust = 1 / (variance * max(surprise / 8, 1.0))
        for k in range(_PARTS):
            for j in range(k + 1):
                faded = fade[k] * velocities[k, j] * fade[j].conjugate()
                velocities[k, j] = faded - crossed[k] * crossed[j].conjugate() * trust
                velocities[j, k] = velocities[k, j].conjugate()
            velocities[k, k] = velocities[k, k].real + power[k] * (1 - _squared(fade[k]))
        for k in range(_PARTS):
            x[k] += crossed[k] * trust * miss
            crossed[k] *= 1 - position * trust
        x[_PARTS] += position * trust * miss
        position *= 1 - position * trust
        slow[i] = x[_SLOW] + x[_GUSTY]
    return likelihood, scale, surprise


@routine
def _transition(pole: complex, interval: float) -> tuple[complex, complex, float]:
    """What is left of a unit velocity, how far it has carried, and the variance that unit power adds to position."""
    fade = np.exp(pole * interval)
    travel = (fade - 1) / pole
    return fade, travel, 2 * ((travel - interval) / pole).real - _squared(travel)


@routine
def _squared(value: complex) -> float:
    return value.real**2 + value.imag**2
