"""`Model`: a forecaster or a detector, as users hold it."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from seadrift.io.output import PathLike, check_outputs, staged
from seadrift.learn.model_file import write_model_file

if TYPE_CHECKING:
    from seadrift.forecasting.cases import Forecaster, Settings

SUFFIX = ".seadrift"


@dataclass(frozen=True)
class Model:
    """A forecaster, with its settings and the record of any training."""

    name: str
    settings: "Settings"
    forecaster: "Forecaster" = field(repr=False)
    training: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """`first` and `last` fix times, the number of `tracks`, the `drifters`, the `report` and the `provenance`."""
    sources: tuple[str, ...] = field(default=(), repr=False)
    """The files that it was loaded or trained from."""
    family: str = "tracks"
    """`tracks` or `currents`, for what it forecasts, or `screen`."""

    @property
    def members(self) -> list[Self]:
        """The model from each of its seeds."""
        settings = {name: value for name, value in self.settings.items() if name != "seeds"}
        parts = getattr(self.forecaster, "members", [self.forecaster])
        return [replace(self, settings=settings, forecaster=part) for part in parts]

    @property
    def needs_training(self) -> bool:
        """Whether it cannot be used until it is trained."""
        return not self.training and getattr(self.members[0].forecaster, "NEEDS_TRAINING", False)

    @property
    def seen(self) -> Mapping[str, list[str]]:
        """The first and last time of each track that it has learned from, by `drifter_key`."""
        return self.training["drifters"] if self.training else getattr(self.members[0].forecaster, "seen", {})

    def save(self, *paths: PathLike) -> None:
        """Write it as a `.seadrift` file."""
        manifest = {"model": self.name, "settings": dict(self.settings), "training": dict(self.training)}
        manifest["family"] = self.family
        with staged(check_outputs(paths, [SUFFIX], self.sources)) as drafts:
            for draft in drafts:
                write_model_file(draft, manifest, self.forecaster.arrays())


ModelSource = Model | PathLike | Callable[..., Any]


def drifter_key(name: str) -> str:
    """Stands for a track's id in a model file, which is shared more widely than the tracks."""
    return hashlib.sha256(name.encode()).hexdigest()[:12]
