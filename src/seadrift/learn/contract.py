"""What the three families of model have in common."""

from collections.abc import Mapping
from typing import Any, Self

from numpy.typing import NDArray

from seadrift.errors import SeadriftError

Settings = Mapping[str, bool | float]
Ranges = Mapping[str, tuple[float, float]]
"""The least and the most that each setting may be."""
Arrays = Mapping[str, NDArray[Any]]
"""All that a model has learned, as its file holds it."""


class NothingToLearn:
    """For a model that its settings describe in full."""

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        self.settings = settings

    def fitted(self, data: object, forcing: object, seed: int) -> tuple[Self, list[str]]:
        return self, ["This model has nothing to learn; its file holds only its settings."]

    def arrays(self) -> Arrays:
        return {}


def untrained(what: str = "model") -> SeadriftError:
    return SeadriftError(
        f"This {what} must be trained first: run `seadrift train TRACKS --model NAME -o my.seadrift`, "
        "then give --model my.seadrift."
    )


def prefixed(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {name[len(prefix) + 1 :]: array for name, array in arrays.items() if name.startswith(f"{prefix}/")}
