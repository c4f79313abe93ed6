"""`Summary`: what watches a run, and can as well be put together from its parts."""

from abc import ABC, abstractmethod
from typing import Self

from seadrift.arrays import Floats
from seadrift.engine.particles import Snapshot


class Summary(ABC):
    """Show it a whole run, from `begin` to `end`; or show a copy each part, and `merge` those in order."""

    def __call__(self, snapshot: Snapshot) -> None:
        self.add(snapshot)

    @abstractmethod
    def add(self, snapshot: Snapshot) -> None: ...

    @abstractmethod
    def begin(self, part: range, released: Floats) -> None:
        """Before any snapshot, say which particles it will be shown, and when each sets out."""

    def end(self) -> None:  # noqa: B027
        """After the last snapshot, drop what is no longer needed."""

    @abstractmethod
    def merge(self, later: Self) -> None:
        """Take in a finished copy, which was shown the next particles."""

    @property
    def divisible(self) -> bool:
        """False if the parts would not make the same whole."""
        return True
