"""What the three families of model have in common."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from seadrift.errors import SeadriftError

Settings = Mapping[str, bool | float]
Ranges = Mapping[str, tuple[float, float]]
"""The least and the most that each setting may be."""
Arrays = Mapping[str, NDArray[Any]]
"""All that a model has learned, as its file holds it."""


def untrained(what: str = "model") -> SeadriftError:
    return SeadriftError(
        f"This {what} must be trained first: run `seadrift train TRACKS --model NAME -o my.seadrift`, "
        "then give --model my.seadrift."
    )
