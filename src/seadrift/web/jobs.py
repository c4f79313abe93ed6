"""`Jobs`: work that is queued, reports its progress, can be cancelled, and is kept for a while."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from seadrift.progress import listening
from seadrift.web.limits import Limits, Refusal
from seadrift.web.turns import Turns
from seadrift.web.wording import Wording

_GRACE = 3.0  # seconds that stopping waits for work to notice


@dataclass(frozen=True)
class Answer:
    """What a job leaves."""

    summary: Mapping[str, Any]
    scene: str
    """As JSON."""
    files: Mapping[str, Callable[[Path], object]]
    """What writes each download, by its name."""
    nbytes: int
    """Roughly, of what those hold."""


@dataclass(eq=False)
class Job:
    kind: str
    request: Mapping[str, Any]
    synthetic: bool
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    state: str = "queued"
    """Then `running`, and at last `done`, `failed` or `cancelled`."""
    progress: tuple[str, float] | None = None
    answer: Answer | None = None
    failure: tuple[HTTPStatus, str] | None = None
    ended: Future[None] = field(default_factory=Future)


class _Cancelled(BaseException):
    """Not an `Exception`, which a backtest would take for a model's failure and go on."""


class Jobs:
    def __init__(self, limits: Limits, turns: Turns, wording: Wording) -> None:
        self._limits, self._turns, self._wording = limits, turns, wording
        self._jobs: dict[str, Job] = {}
        self._queue: deque[tuple[Job, Callable[[], Answer]]] = deque()
        self._changed, self._closed = threading.Condition(), False
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(limits.running_jobs)]
        for worker in self._workers:
            worker.start()

    def all(self) -> list[Job]:
        with self._changed:
            return list(self._jobs.values())

    def get(self, id: str) -> Job:
        if job := self._jobs.get(id):
            return job
        raise Refusal(HTTPStatus.NOT_FOUND, f"There is no job {id[:40]!r}, or it has made way for newer; run it again.")

    def submit(self, job: Job, work: Callable[[], Answer]) -> None:
        with self._changed:
            if self._closed:
                raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The server is stopping; start it again.")
            if len(self._queue) >= self._limits.queued_jobs:
                raise Refusal(
                    HTTPStatus.TOO_MANY_REQUESTS,
                    f"The queue is full, with {len(self._queue)} jobs; try again shortly, or cancel some.",
                )
            self._jobs[job.id] = job
            self._queue.append((job, work))
            self._changed.notify()

    def remove(self, job: Job) -> None:
        """Cancel it or, if it has ended, forget it."""
        with self._changed:
            if job.ended.done():
                self._jobs.pop(job.id, None)
            else:
                self._queue = deque(entry for entry in self._queue if entry[0] is not job)
                self._end(job, "cancelled")

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in self.all():
                self.remove(job)
            self._changed.notify_all()
        deadline = time.monotonic() + _GRACE
        for worker in self._workers:
            worker.join(max(deadline - time.monotonic(), 0))

    def _work(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed)
            if self._closed:
                return False
            job, work = self._queue.popleft()
            job.state = "running"
        try:
            with self._turns, listening(partial(self._hear, job)):
                self._hear(job, "Starting", 0.0)
                answer = work()
            self._end(job, "done", answer=answer)
        except _Cancelled:
            pass
        except Exception as error:  # readers and other people's models may raise anything
            self._end(job, "failed", failure=self._wording.failure(error))
        return True

    def _hear(self, job: Job, doing: str, share: float) -> None:
        job.progress = doing, share
        if not job.ended.done():
            self._turns.offer()
        if job.ended.done():
            raise _Cancelled

    def _end(
        self, job: Job, state: str, answer: Answer | None = None, failure: tuple[HTTPStatus, str] | None = None
    ) -> None:
        with self._changed:
            if not job.ended.done():
                job.answer, job.failure, job.state = answer, failure, state
                self._make_room(job)
                job.ended.set_result(None)

    def _make_room(self, newest: Job) -> None:
        older = deque(job for job in self._jobs.values() if job.ended.done())
        held = sum(map(_size, (*older, newest)))
        while older and (len(older) >= self._limits.kept_jobs or held > self._limits.kept_bytes):
            held -= _size(self._jobs.pop(older.popleft().id))


def _size(job: Job) -> int:
    return job.answer.nbytes + len(job.answer.scene) if job.answer else 0
