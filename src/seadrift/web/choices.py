"""`Choices`: the models and objects on offer. A request picks one by name, so it can name no file or function."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from seadrift.api.objects import load_object
from seadrift.errors import SeadriftError, unknown_name
from seadrift.objects import OBJECTS, DriftObject, find_object
from seadrift.registry import Model, ModelSource, load_model, models

READY = {
    "tracks": ("auto", "physics", "persistence"),
    "currents": ("auto", "tides", "day-mean", "day-repeat", "persistence", "no-current"),
    "screen": ("auto", "dbscan"),
}
"""Those that need no training, by family. To ask each model would load PyTorch."""

_built_in = cache(load_model)


class Choices:
    def __init__(self, sources: Iterable[ModelSource]) -> None:
        self.given: dict[str, Model] = {}
        for source in sources:
            model = load_model(source)
            if model.needs_training:
                raise SeadriftError(f"The model {model.name} needs training; give a file from `seadrift train`.")
            name = Path(source).name if isinstance(source, str | Path) else model.name + "-given"
            if name in self.given:
                raise SeadriftError(f"Two models are named {name}; rename one of the files.")
            self.given[name] = model

    def model(self, name: str, family: str) -> Model:
        given = {name: model for name, model in self.given.items() if model.family == family}
        if name in given:
            return given[name]
        if name not in READY[family]:
            raise unknown_name("model", name, [*READY[family], *given])
        return _built_in(name, family=family)

    def object(self, name: str | None, windage: float | None) -> DriftObject:
        """A preset, or what a given model has fitted, as `fleet.seadrift[:TYPE]`."""
        file, _, kind = (name or "").partition(":")
        thing = load_object(self.given[file], kind) if file in self.given else find_object(name)
        return thing.changed(windage)

    def to_dict(self) -> dict[str, Any]:
        offered: dict[str, dict[str, str]] = {}
        for family, names in READY.items():
            about = models(family)
            offered[family] = {name: about[name] for name in names} | {
                name: f"{model.name}, trained on data up to {model.training['last']}." if model.training else model.name
                for name, model in self.given.items()
                if model.family == family
            }
        return {
            "models": {
                family: [{"name": name, "about": text} for name, text in texts.items()]
                for family, texts in offered.items()
            },
            "objects": [
                {"name": name, "about": each.about, "windage": abs(each.windage)} for name, each in OBJECTS.items()
            ],
        }
