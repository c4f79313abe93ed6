"""Keeping what a backtest reads of its grids, since each issue time needs much the same as the one before."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Ints
from seadrift.fields import Field, Forcing

_MOST_CELLS = 16_000_000  # 128 MB a field
_MOST_WINDOWS = 64


def with_reads_kept(forcing: Forcing) -> Forcing:
    fields: dict[str, Any] = {role: replace(each, read=_Kept(each)) for role, each in forcing.fields.items()}
    return replace(forcing, **fields)


class _Kept:
    """A field's `read`. It takes twice the time asked for, and a margin, while there is room for that."""

    def __init__(self, field: Field) -> None:
        self._read, self._shape = field.read, (1 if field.time is None else len(field.time), *field.shape)
        self._windows: list[tuple[Ints, Ints, NDArray[np.float32]]] = []

    def __call__(self, *cuts: slice) -> NDArray[np.float32]:
        first, stop, step = np.array([cut.indices(size) for cut, size in zip(cuts, self._shape, strict=True)]).T
        if (step != 1).any() or (stop <= first).any():
            return self._read(*cuts)
        for low, high, values in self._windows:
            if (low <= first).all() and (stop <= high).all():
                return values[tuple(map(slice, first - low, stop - low))].copy()
        margin = (stop - first) // 6 + 2
        low, high = np.maximum(first - margin * [0, 1, 1], 0), np.minimum(stop + margin * [6, 1, 1], self._shape)
        if not self._has_room(int((high - low).prod())):
            self._windows = [window for window in self._windows if window[1][0] > first[0]]  # issue times only advance
            if not self._has_room(int((high - low).prod())):
                return self._read(*cuts)
        self._windows.append((low, high, self._read(*map(slice, low.tolist(), high.tolist()))))
        return self(*cuts)

    def _has_room(self, cells: int) -> bool:
        held = sum(values.size // 2 for *_, values in self._windows)
        return len(self._windows) < _MOST_WINDOWS and held + cells <= _MOST_CELLS
