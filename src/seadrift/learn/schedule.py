"""`Schedule`: how long a network is trained, and how. It needs no PyTorch."""

import math
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from seadrift.arrays import Floats
from seadrift.learn.contract import Arrays, Settings


@dataclass(frozen=True)
class Schedule:
    epochs: int = 40
    batches: int = 200
    """The most in an epoch. With 0, an epoch is all of the samples."""
    batch_size: int = 128
    rate: float = 2e-3
    patience: int = 10
    """Epochs without a better validation loss that end training. With 0, none do."""
    cosine: bool = True
    nadam: bool = False
    weight_decay: float = 0.01
    averaging: bool = True
    """Validate and keep a running mean of the weights, which is steadier than the last of them."""
    cpu_minutes: float = 0.0
    use_gpu: bool = True

    @classmethod
    def of(cls, settings: Settings) -> Self:
        chosen: dict[str, Any] = {part.name: settings[part.name] for part in fields(cls)}
        return cls(**chosen)

    def share_done(self, epochs: float, cpu_seconds: float) -> float:
        """Of the epochs or of the budget, whichever will run out first."""
        return min(1.0, max(epochs / self.epochs, cpu_seconds / (60 * self.cpu_minutes) if self.cpu_minutes else 0))

    def rate_at(self, share_done: float) -> float:
        return self.rate * (1 + math.cos(math.pi * share_done)) / 2 if self.cosine else self.rate


RANGES = {
    "epochs": (1, 100_000),
    "batches": (0, 1_000_000),
    "batch_size": (1, 4096),
    "rate": (1e-7, 10),
    "patience": (0, 100_000),
    "weight_decay": (0, 10),
    "cpu_minutes": (0, 100_000),
}


def training_summary(losses: Floats, weights: Arrays) -> str:
    best, epochs = int(np.argmin(losses[:, 1])), len(losses) - 1
    outcome = (
        f"The validation loss fell from {losses[0, 1]:.4g} to {losses[best, 1]:.4g} at epoch {best}, which is kept."
        if best
        else f"None bettered the first validation loss, {losses[0, 1]:.4g}, so the weights are unchanged."
    )
    return f"Trained {size_of(weights):,} weights for {epochs} epoch{'s' * (epochs != 1)}. {outcome}"


def size_of(weights: Arrays) -> int:
    return sum(array.size for array in weights.values())


def check_losses(losses: Floats) -> None:
    """From a model file."""
    if losses.shape[1:] != (2,) or not np.isfinite(losses[:, 1].max()):
        raise ValueError("the losses are damaged")
