"""`Filter`: what the observations so far say of each motion at each point."""

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.currents.auto.motions import Motions
from seadrift.currents.auto.patch import Patch
from seadrift.times import DAY

_WILD = 2.0  # a squared surprise, in variances, beyond which an observation counts for less
_NEAR, _FAR, _FAR_SHARE = 1.5, 5.0, 0.03
_BORROWED, _HALF_COVER = 0.7, 0.15
_MOOD, _USUAL_STEPS, _MOST_SURPRISE = 2 * DAY, 3.0, 10.0


class Filter:
    """A Kalman filter at each point. One with no observation borrows its neighbours' surprise, at a lower weight."""

    def __init__(self, motions: Motions, patch: Patch, step: float) -> None:
        self.motions, self.patch = motions, patch
        self._turn = motions.after(np.array([step])).T
        self._turn_both = (self._turn * self._turn.conj().T)[..., None]
        self._fresh = (motions.variances[:, None] * (1 - np.abs(self._turn) ** 2)).astype(np.float32)
        self._forgetting = np.float32(np.exp(-step / _MOOD))
        self._surprises = np.zeros((2, len(patch)), np.float32)
        self.state = np.zeros((len(motions), len(patch)), np.complex64)
        self.covariance = np.repeat(np.diag(motions.variances).astype(np.complex64)[..., None], len(patch), axis=2)
        self.doubt = np.full(len(patch), motions.variances.sum(), np.float32)
        """The error variance of the states' sum."""

    def advance(self, observed: Vectors) -> None:
        """Take one step, to where (points,) are observed or NaN."""
        self.state *= self._turn
        self._surprises *= self._forgetting
        shared = np.empty_like(self.state)
        for k, row in enumerate(self.covariance):  # a row stays in the processor's cache, where the whole would not
            row *= self._turn_both[k]
            row[k] += self._fresh[k]
            row.sum(axis=0, out=shared[k])
        self.doubt = shared.real.sum(axis=0)
        if not (seen := np.isfinite(observed)).any():
            return
        expected = self.doubt + self.motions.noise
        surprise = np.where(seen, observed - self.state.sum(axis=0), 0)
        size = np.abs(surprise) ** 2 / expected
        self._surprises += np.minimum(size, _MOST_SURPRISE), seen
        weight = seen / np.sqrt(np.maximum(size / _WILD, 1))
        if not seen.all():
            heard = np.array([surprise, seen], np.complex64) * (expected.min() / expected)
            around, cover = self.patch.blur(heard, _NEAR) + _FAR_SHARE * self.patch.blur(heard, _FAR)
            surprise = np.where(seen, surprise, around / (cover.real + 1e-9))
            weight = np.where(seen, weight, _BORROWED * cover.real / (cover.real + _HALF_COVER))
        gain = shared * (weight / expected)
        self.state += gain * surprise
        conjugate, change = shared.conj(), np.empty_like(shared)
        for row, own in zip(self.covariance, gain, strict=True):
            row -= np.multiply(own, conjugate, out=change)
        self.doubt = np.maximum(self.doubt * (1 - self.doubt * weight / expected), 0)

    def follow(self, values: Vectors) -> tuple[Vectors, Floats]:
        """Advance through (time, points) values. Returns the estimate at each time, and its `doubt`."""
        estimates, doubts = np.empty_like(values), np.empty(values.shape, np.float32)
        for time, observed in enumerate(values):
            self.advance(observed)
            estimates[time], doubts[time] = self.state.sum(axis=0), self.doubt
        return estimates, doubts

    def restlessness(self) -> Floats:
        """(points,): the recent surprises nearby, as a multiple of the variance that was expected."""
        size, count = self.patch.blur(self._surprises, _NEAR)
        return (size + _USUAL_STEPS) / (count + _USUAL_STEPS)

    def variance(self, seconds: Floats) -> Floats:
        """(leads, points): that of the error in forecasting a measurement."""
        left = self.motions.after(seconds)
        both = (left[:, :, None] * left.conj()[:, None]).reshape(len(left), -1)
        carried = np.maximum((both @ self.covariance.reshape(-1, len(self.patch))).real, 0)
        fresh = (1 - np.abs(left) ** 2) @ self.motions.variances + self.motions.noise
        return (carried + fresh[:, None].astype(np.float32)) * np.sqrt(self.restlessness())
