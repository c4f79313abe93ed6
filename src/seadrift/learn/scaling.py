"""`Scaling`: channels brought to a common size, from training data alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.learn.contract import Arrays


@dataclass(frozen=True)
class Scaling:
    """Channels are on the last axis. An unknown value (NaN) is scaled as the channel's mean would be."""

    offset: Floats
    size: Floats
    mean: Floats

    @classmethod
    def fit(cls, values: Floats, min_max: bool = False) -> Self:
        """To a mean of 0 and a deviation of 1, or with `min_max` to 0..1."""
        flat = np.ma.masked_invalid(values.reshape(int(np.prod(values.shape[:-1])), -1).astype(float))
        mean = flat.mean(axis=0).filled(0)
        offset = flat.min(axis=0).filled(0) if min_max else mean
        size = (flat.max(axis=0) - offset if min_max else flat.std(axis=0)).filled(0)
        return cls(offset, np.where(size > 1e-9, size, 1.0), mean)

    def __call__(self, values: Floats) -> NDArray[np.float32]:
        return ((np.where(np.isfinite(values), values, self.mean) - self.offset) / self.size).astype(np.float32)

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.size + self.offset

    def to_arrays(self, name: str) -> dict[str, Floats]:
        return {name: np.stack([self.offset, self.size, self.mean])}

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str, channels: int) -> Self:
        stored = arrays[name].astype(float)
        if stored.shape != (3, channels) or not np.isfinite(stored).all() or not (stored[1] > 0).all():
            raise ValueError(f"{name} is no scaling of {channels} channels")
        return cls(*stored)
