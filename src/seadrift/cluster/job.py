"""`Job`: the work as it travels, and what a worker does with it."""

import io
import os
import pickle
import sys
import threading
from collections.abc import Callable
from functools import _lru_cache_wrapper, cached_property, lru_cache
from typing import Any

import cloudpickle
from distributed import Reschedule, get_worker

from seadrift._version import __version__
from seadrift.cluster.outcome import Outcome
from seadrift.errors import SeadriftError

MOST_BYTES = 100_000_000

_ONE_AT_A_TIME = threading.Lock()  # NetCDF is not safe among threads, and a part uses all of its worker's cores


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        """A cached function goes by name, unless it has none that a worker could find. Then it goes, with no cache."""
        if isinstance(thing, _lru_cache_wrapper):
            name = getattr(thing, "__qualname__", "")
            if getattr(sys.modules.get(thing.__module__), name, None) is not thing:
                return _cached, (thing.__wrapped__, thing.cache_info().maxsize)
        return super().reducer_override(thing)


def _cached(function: Callable[..., Any], most: int | None) -> Callable[..., Any]:
    return lru_cache(most)(function)


def packed(thing: object) -> bytes:
    """Bytes, so that the scheduler passes them on without opening any forcing."""
    try:
        _Pickler(file := io.BytesIO()).dump(thing)
    except (TypeError, AttributeError, pickle.PicklingError) as error:
        raise SeadriftError(
            f"Cannot send the job to the workers ({error}); save what it is made from to files, and name those."
        ) from None
    if len(data := file.getvalue()) > MOST_BYTES:
        raise SeadriftError(
            f"The job holds {len(data) / 1e6:,.0f} MB in memory, and at most {MOST_BYTES / 1e6:g} MB is sent to "
            "workers; save the forcing to files that they can read, and name those."
        )
    return data


class Job:
    """Each worker unpacks it once."""

    def __init__(self, work: bytes, version: str) -> None:
        self._packed, self._version = work, version

    def __reduce__(self) -> tuple[Any, ...]:
        return Job, (self._packed, self._version)

    def step(self, given: bytes, *earlier: Outcome) -> Outcome:
        """The `earlier` results fill the places among the arguments that hold `...`.

        A refusal is returned and not raised, as Dask would try it again.
        """
        if refused := [each for each in earlier if each.refusal]:
            return refused[0]
        results = (each.value for each in earlier)
        with _ONE_AT_A_TIME:
            worker = get_worker()
            if worker.state.tasks[worker.get_current_task()].state == "cancelled":  # while it waited for its turn
                raise Reschedule
            try:
                return Outcome(self._work(*(next(results) if each is ... else each for each in _unpacked(given))))
            except SeadriftError as error:
                return Outcome(None, error)

    @cached_property
    def _work(self) -> Callable[..., Any]:
        worker = get_worker()
        if self._version != __version__:  # one that joined after the checks
            raise other_release(worker.address, __version__, self._version)
        if "numba" not in sys.modules:
            os.environ.setdefault("NUMBA_NUM_THREADS", str(worker.state.nthreads))
        return _unpacked(self._packed)


def _unpacked(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except ModuleNotFoundError as error:
        raise SeadriftError(
            f"The job uses the module {error.name}, which the worker {get_worker().address} lacks; install it on "
            "every worker, or put it on their PYTHONPATH."
        ) from None


def other_release(worker: str, theirs: str | None, ours: str) -> SeadriftError:
    has = f"seadrift {theirs}" if theirs else "no seadrift"
    return SeadriftError(f"The worker {worker} has {has}; install seadrift {ours} on every worker, and restart them.")
