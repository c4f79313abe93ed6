"""`Lessons`: how to correct the filter's own forecast, and how far to trust the result."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.currents.auto.features import feature_count
from seadrift.currents.auto.motions import Motions
from seadrift.learn.contract import Arrays
from seadrift.times import HOUR

_LONGEST_LIFETIME = 100 * HOUR  # so that a correction fades beyond the leads that it was fitted on


@dataclass(frozen=True)
class Lessons:
    motions: Motions
    weights: Vectors
    """(motions, features): a correction is a sum of the motions' own shapes in time."""
    leads: Floats
    """Seconds"""
    widening: Floats
    """At those leads, the variance of the real errors over the filter's."""

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> Self:
        exponents, variances, weights, (leads, widening) = (
            arrays[prefix + name] for name in ("exponents", "variances", "weights", "widening")
        )
        shapes_allowed = [(len(exponents), count) for count in (0, feature_count(len(exponents)))]
        fits = variances.shape == (len(exponents) + 1,) and weights.shape in shapes_allowed
        if not (fits and (exponents.real < 0).all() and (variances > 0).all() and (widening > 0).all()):
            raise ValueError("the motions are damaged")
        return cls(Motions(exponents, variances[:-1], float(variances[-1])), weights, leads, widening)

    def arrays(self, prefix: str) -> Arrays:
        return {
            f"{prefix}exponents": self.motions.exponents,
            f"{prefix}variances": np.append(self.motions.variances, self.motions.noise),
            f"{prefix}weights": self.weights,
            f"{prefix}widening": np.array([self.leads, self.widening]),
        }

    def correction(self, features: Vectors, seconds: Floats) -> Vectors:
        """(leads, points)"""
        return shapes(self.motions, seconds) @ (self.weights @ features)

    def widening_at(self, seconds: Floats) -> Floats:
        return np.interp(seconds, self.leads, self.widening).astype(np.float32)[:, None]


def shapes(motions: Motions, seconds: Floats) -> Vectors:
    """(leads, motions)"""
    lasting = motions.exponents.real > -1 / _LONGEST_LIFETIME
    return np.exp(np.outer(seconds, motions.exponents - lasting / _LONGEST_LIFETIME)).astype(np.complex64)
