"""The workers of a Dask scheduler."""

import os
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker
from distributed.comm.core import CommClosedError

from seadrift._version import __version__
from seadrift.cluster.job import Job, other_release, packed
from seadrift.cluster.local import Cluster, Later, Part, Result
from seadrift.errors import SeadriftError
from seadrift.progress import progress

WORKER_SECONDS = 60.0
"""How long to wait with no workers, at the start or after the last is lost."""

_RETRIES = 2
_PARTS_A_WORKER = 3  # in flight, so that a slow part at the head of the line leaves nobody idle
_LOOK_SECONDS = 2.0


class RemoteCluster(Cluster):
    remote = True

    def __init__(self, client: Client) -> None:
        self._client, self._address = client, client.scheduler.address if client.scheduler else ""
        self._counted = 0.0

        def release() -> str | None:  # nested, so that it travels whole to a worker that has no seadrift
            try:
                from seadrift import _version
            except ImportError:
                return None
            return _version.__version__

        with self._losses():
            self._await_workers()
            for worker, version in self._ask(release):
                if version != __version__:
                    raise other_release(worker, version, __version__)

    def check_sees(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        known = {path: size for path in (Path(each).absolute() for each in paths) if (size := _size(path)) is not None}
        with self._losses():
            for worker, path in self._ask(_first_unlike, known) if known else ():
                if path:
                    raise SeadriftError(
                        f"The worker {worker} cannot see {path}, or has another file there; keep inputs and outputs "
                        "on a disk that every machine mounts at the same path, and run the workers as the same user."
                    )

    def starter(self, work: Callable[..., Result], spread: bool = False) -> Callable[..., Later[Result]]:
        with self._losses():
            job = self._submit(Job, packed(work), __version__)  # not scattered, which would be lost with its worker
        turns = count()

        def start(*given: Any) -> Later[Result]:
            plain = packed([... if isinstance(each, Later) else each for each in given])
            earlier = [each.handle for each in given if isinstance(each, Later)]
            # Dask would give one worker a step for each of its threads, though it takes them one at a time.
            worker = self._addresses[next(turns) % self.workers] if spread or not earlier else None
            with self._losses():
                return Later(self._submit(Job.step, job, plain, *earlier, worker=worker))

        return start

    def collect(self, steps: Sequence[Later[Result]], description: str) -> list[Result]:
        results = []
        with progress(description, len(steps)) as advance:
            for step in steps:
                results.append(self._fetch(step))
                advance(1)
        return results

    def _results(self, work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
        waiting, flying = map(self.starter(work), parts), deque[Later[Result]]()
        try:
            while True:
                flying.extend(islice(waiting, max(_PARTS_A_WORKER * self.workers - len(flying), 0)))
                if not flying:
                    return
                yield self._fetch(flying.popleft())
        finally:
            for step in flying:
                step.handle.release()

    def _submit(self, function: Callable[..., Any], *arguments: Any, worker: str | None = None) -> "Future[Any]":
        """If that `worker` is lost or overworked, another takes the task."""
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # `packed` sets the limit
            return self._client.submit(function, *arguments, pure=False, retries=_RETRIES, **place)

    def _fetch(self, step: Later[Result]) -> Result:
        with self._losses():
            while True:
                if time.monotonic() > self._counted + _LOOK_SECONDS:
                    self._await_workers()
                with suppress(TimeoutError):
                    step.handle.exception(timeout=_LOOK_SECONDS)
                if step.handle.done():
                    break
            outcome = step.handle.result()
        if outcome.refusal:
            raise outcome.refusal
        return outcome.value

    def _await_workers(self) -> None:
        deadline = time.monotonic() + WORKER_SECONDS
        while not (addresses := sorted(self._client.nthreads())):
            if time.monotonic() > deadline:
                raise SeadriftError(
                    f"The scheduler at {self._address} has had no workers for {WORKER_SECONDS:g} s; "
                    f"start some with `dask worker {self._address}`."
                )
            time.sleep(0.1)
        self._addresses, self.workers, self._counted = addresses, len(addresses), time.monotonic()

    def _ask(self, question: Callable[..., Any], *arguments: Any) -> Iterable[tuple[str, Any]]:
        """Each worker's answer. One that is lost meanwhile gives none."""
        return self._client.run(question, *arguments, on_error="ignore").items()

    @contextmanager
    def _losses(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise SeadriftError(
                "A part of the job ended every worker that tried it; give them more memory, or read their logs."
            ) from None
        except (Exception, CancelledError) as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise SeadriftError(f"The scheduler at {self._address} was lost; restart it, and run again.") from error


def _size(path: Path) -> int | None:
    """None if it is absent, or not this user's to read."""
    return (0 if path.is_dir() else path.stat().st_size) if os.access(path, os.R_OK) else None


def _first_unlike(sizes: dict[Path, int]) -> Path | None:
    return next((path for path, size in sizes.items() if _size(path) != size), None)
