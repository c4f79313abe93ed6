"""`Cluster`: somewhere to do a job part by part. This one is the present process."""

import os
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

from seadrift.progress import progress

Part = TypeVar("Part")
Result = TypeVar("Result")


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

    def check_sees(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        """Refuse to go on unless every worker has these files and folders. For an output, give its draft."""

    def _results(self, work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
        return map(work, parts)
