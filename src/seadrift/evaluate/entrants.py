"""The models of a backtest: their labels and their settings."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from seadrift.errors import SeadriftError, unknown_name
from seadrift.forecasting.own import Own
from seadrift.learn.device import checked_device, require_device
from seadrift.learn.optional import require_torch
from seadrift.registry import Model, ModelSource, load_model
from seadrift.registry.training import has_network

ModelSources = ModelSource | Iterable[ModelSource] | Mapping[str, ModelSource]


def load_entrants(
    sources: ModelSources, preset: str | None, settings: Mapping[str, Any], family: str = "tracks"
) -> dict[str, Model]:
    """By label. A preset or setting goes to every model that has it, and `MODEL.NAME` to that model alone.

    A trained model takes a setting only if no other can.
    """
    models = _labelled(sources, family)
    if not models:
        raise SeadriftError("No model was given; name at least one, such as auto.")
    if any(map(has_network, models.values())):
        require_torch()  # now, so that its absence is no failed forecast, and its import no part of a fit's time
    changes: dict[str, dict[str, Any]] = {label: {} for label in models}
    for key, value in sorted(settings.items(), key=lambda item: "." in item[0]):
        target, _, name = key.rpartition(".")
        if target:
            takers = [target] if target in models else [k for k, each in models.items() if each.name == target.lower()]
            if not takers:
                raise unknown_name("listed model", target, models)
        elif not (takers := [label for label, model in models.items() if name in _settings_of(model)]):
            if known := dict.fromkeys(name for model in models.values() for name in _settings_of(model)):
                raise unknown_name("setting", name, known)
            raise SeadriftError(f"None of the models has settings, so {name} cannot be set; leave it out.")
        elif untrained := [label for label in takers if not models[label].training]:
            takers = untrained
        for label in takers:
            changes[label][name] = value
    presets = {label: preset for label, model in models.items() if preset and preset.lower() in _presets_of(model)}
    if preset is not None and not presets:
        raise SeadriftError(f"None of the models to be trained has a preset {preset!r}; leave out --preset.")
    return {
        label: load_model(each, family=family, preset=presets.get(label), settings=changes[label])
        for label, each in models.items()
    }


def device_for(models: Mapping[str, Model], device: str | None, here: bool) -> str | None:
    """Checked before any time is spent, as far as it can be if the training is not to be `here`."""
    device = checked_device(device, any(has_network(model) and not model.training for model in models.values()))
    if here:
        require_device(device)
    return device


def sources_of(models: Mapping[str, Model]) -> tuple[str, ...]:
    return tuple(name for model in models.values() for name in model.sources)


def record_of(models: Mapping[str, Model]) -> dict[str, Any]:
    """For an output's provenance."""
    return {label: {"model": model.name, **model.settings} for label, model in models.items()}


def is_function(model: Model) -> bool:
    return isinstance(model.forecaster, Own)


def learns(model: Model) -> bool:
    """Whether training changes it, or has."""
    return is_function(model) or model.needs_training or bool(model.forecaster.arrays())


def _labelled(sources: ModelSources, family: str) -> dict[str, Model]:
    if isinstance(sources, Mapping):
        return {str(label): load_model(source, family=family) for label, source in sources.items()}
    models: dict[str, Model] = {}
    for source in sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]:
        model = load_model(source, family=family)
        name = label = Path(source).name if isinstance(source, str | os.PathLike) and model.sources else model.name
        number = 1
        while label in models:
            number += 1
            label = f"{name} #{number}"
        models[label] = model
    return models


def _settings_of(model: Model) -> list[str]:
    bagged = not model.training and not is_function(model) and learns(model)
    return [*model.settings, *["seeds"] * bagged]


def _presets_of(model: Model) -> Mapping[str, Any]:
    return {} if model.training else getattr(model.members[0].forecaster, "PRESETS", {})
