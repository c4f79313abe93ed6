"""Sharing chunks among threads, in batches that fit a processor's cache. The kernels release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from seadrift.arrays import Ints

_Result = TypeVar("_Result")
_CELLS = 150_000


def in_batches(work: Callable[[int, int], Iterable[_Result]], offsets: Ints, columns: int) -> list[_Result]:
    """The results of `work(first, stop)` over the chunks, in order. Chunk `k` is rows `offsets[k]:offsets[k + 1]`."""
    firsts = np.flatnonzero(np.diff(offsets[:-1] * columns // _CELLS, prepend=-1)).tolist()
    batches = list(pairwise([*firsts, len(offsets) - 1]))
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        each = threads.map if len(batches) > 1 else map
        return list(chain.from_iterable(each(lambda batch: work(*batch), batches)))
