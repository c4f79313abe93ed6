"""`Splice`: fields that hold observed currents, and then a forecast."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Times
from seadrift.currents.series import Series
from seadrift.fields import Field
from seadrift.times import to_seconds


class Splice:
    def __init__(self, field: Field, forecast: Series) -> None:
        """The field is kept up to where the forecast starts."""
        earlier = cast(Times, field.time)
        earlier = earlier[to_seconds(earlier) < forecast.seconds[0] - forecast.step / 2]
        self._field, self._count, self._time = field, len(earlier), np.append(earlier, forecast.time)
        # Every member reads the same.
        self._observed = lru_cache(maxsize=2)(lambda *window: field.read(*map(_as_slice, window)))

    def followed_by(self, ahead: Callable[[], Series]) -> Field:
        """`ahead` makes a series like the forecast, when that is first read."""
        return replace(self._field, time=self._time, read=partial(self._read, cache(ahead)))

    def _read(self, ahead: Callable[[], Series], *window: slice) -> NDArray[np.float32]:
        shape = len(self._time), *self._field.shape
        times, rows, columns = (range(size)[part] for size, part in zip(shape, window, strict=True))
        before = times[: int(np.searchsorted(times, self._count))]
        values = np.empty((len(times), len(rows), len(columns), 2), np.float32)
        if before:
            values[: len(before)] = self._observed(before, rows, columns)
        if after := times[len(before) :]:
            vectors = ahead().values[np.subtract(after, self._count)][:, window[1], window[2]]
            values[len(before) :] = np.stack([vectors.real, vectors.imag], axis=-1)
        return values


def _as_slice(indices: range) -> slice:
    return slice(indices.start, indices.stop, indices.step)
