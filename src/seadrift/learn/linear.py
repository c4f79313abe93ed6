"""Linear least squares on any number of rows. Weights are (features, outputs)."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from seadrift.arrays import Floats
from seadrift.learn.contract import Arrays

_ROWS_AT_ONCE = 4096
_SLIGHT_RIDGE = 1e-4  # for each row
_REWEIGHTINGS = 4


def ridge_weights(features: Callable[[Floats], Floats], inputs: Floats, outputs: Floats, ridge: float) -> Floats:
    """Every row counts, but only a few rows' `features` are in memory at a time."""
    products: Any = 0.0
    moments: Any = 0.0
    for x, y in zip(map(features, in_parts(inputs)), in_parts(outputs), strict=True):
        products, moments = products + x.T @ x, moments + x.T @ y
    return np.linalg.solve(products + ridge * np.eye(len(products)), moments)


def robust_weights(inputs: Floats, outputs: Floats) -> Floats:
    """On standardised inputs and a bias, by Huber's loss: a miss over the median pulls no harder than the median."""
    x, roots = with_bias(inputs), np.ones((len(inputs), 1))
    for _ in range(_REWEIGHTINGS):
        weights = ridge_weights(np.asarray, x * roots, outputs * roots, _SLIGHT_RIDGE * len(x))
        roots = np.sqrt(restraint(outputs - x @ weights, 1))
    return weights


def restraint(misses: Floats, medians: float) -> Floats:
    """(n, 1) factors that shorten each row to at most that many times the median length."""
    lengths = np.linalg.norm(misses, axis=1, keepdims=True) + 1e-9
    return np.minimum(medians * np.median(lengths) / lengths, 1)


def with_bias(inputs: Floats) -> Floats:
    return np.concatenate([inputs, np.ones((*inputs.shape[:-1], 1))], axis=-1)


def in_parts(rows: Floats) -> Iterator[Floats]:
    return (rows[first : first + _ROWS_AT_ONCE] for first in range(0, len(rows), _ROWS_AT_ONCE))


def checked_array(arrays: Arrays, name: str, *shape: int) -> Floats:
    """From a model file."""
    array = arrays[name]
    if array.shape != shape or array.dtype.kind != "f" or not (np.abs(array) < np.float64(1e30)).all():
        raise ValueError(f"{name} is not {shape} numbers")
    return array.astype(float)
