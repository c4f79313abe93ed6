"""`Cluster`: somewhere to do a job part by part. This one is the present process."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from seadrift.progress import progress

Part = TypeVar("Part")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Later(Generic[Result]):
    """The result of a step. On a cluster it stays with a worker, and is made again if that worker is lost."""

    handle: Any


class Cluster:
    remote = False
    workers = 1
    """How many parts can be worked on at once."""

    def map(
        self, work: Callable[[Part], Result], parts: Iterable[Part], description: str, total: int | None = None
    ) -> Iterator[Result]:
        """`work(part)` for each part, in order. Only a few parts are taken, and results held, at a time.

        What the parts share belongs in `work`, as with `functools.partial`, which goes to each worker once.
        A part may be done twice, if a worker is lost. `total` counts the parts, for the bar, if they have no length.
        """
        with progress(description, len(parts) if isinstance(parts, Sized) else total or 0) as advance:
            for result in self._results(work, parts):
                advance(1)
                yield result

    def starter(self, work: Callable[..., Result], spread: bool = False) -> Callable[..., Later[Result]]:
        """For a job in stages: a function that starts `work`, which gets the result of each argument that is `Later`.

        The work must not change its arguments, as other steps may share them. A step runs where those results
        are, unless it is to `spread`: then the workers take turns, as they do at steps that need none.
        """
        return lambda *given: Later(work(*(each.handle if isinstance(each, Later) else each for each in given)))

    def collect(self, steps: Sequence[Later[Result]], description: str) -> list[Result]:
        """Wait for those steps, and fetch their results."""
        return [step.handle for step in steps]

    def check_sees(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        """Refuse to go on unless every worker has these files and folders. For an output, give its draft."""

    def _results(self, work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
        return map(work, parts)
