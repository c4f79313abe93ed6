"""What the results that are drawn from runs have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import ClassVar

from seadrift.io.output import PathLike, check_outputs, staged


class Product(ABC):
    FORMATS: ClassVar[tuple[str, ...]]

    def __init__(self, inputs: Sequence[PathLike]) -> None:
        self._inputs = inputs

    def save(self, *paths: PathLike) -> list[Path]:
        """Write every file or none, each in the format that its extension names. No input is ever replaced."""
        outputs = check_outputs(paths, self.FORMATS, self._inputs)
        with staged(outputs) as drafts:
            for draft in drafts:
                self.write(draft)
        return outputs

    @abstractmethod
    def write(self, path: Path) -> None:
        """Write one file in place, unchecked."""

    @abstractmethod
    def table(self) -> str:
        """The gist, as plain text."""

    def __repr__(self) -> str:
        return self.table()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.table())}</pre>"
