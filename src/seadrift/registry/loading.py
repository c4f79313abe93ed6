"""Making a `Model` from a name, a file or a function."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from seadrift.errors import SeadriftError
from seadrift.learn.model_file import read_model_file, unreadable
from seadrift.registry.families import DEFAULT_MODEL, FAMILIES, class_of, families_with
from seadrift.registry.model import SUFFIX, Model, ModelSource
from seadrift.registry.settings import checked, listed, preset_of
from seadrift.times import iso, parse_time

if TYPE_CHECKING:
    from seadrift.forecasting.cases import Arrays, Forecaster, Settings

_RECORD = {"first": str, "last": str, "tracks": int, "report": list, "provenance": dict}
_MISFITS = (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError)


def load_model(
    source: ModelSource = DEFAULT_MODEL,
    *,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    family: str | None = None,
) -> Model:
    """The forecaster with that name, or in that `.seadrift` file, with any `preset` and then `settings` applied.

    `source` may also be a function `(past, hours) -> (lon, lat)`. With a `family`, a model of another is refused;
    with none, a name that several have means the first of `tracks`, `currents` and `screen`.
    """
    if isinstance(source, Model):
        model = source
    elif callable(source):
        from seadrift.forecasting.own import Own

        model = Model(getattr(source, "__name__", type(source).__name__), {}, cast("Forecaster", Own(source)))
    elif Path(source).suffix.lower() == SUFFIX or (not families_with(str(source).lower()) and Path(source).is_file()):
        model = from_file(Path(source))
    else:
        having = families_with(name := str(source).lower())
        home = having[0] if having and family not in having else family or "tracks"
        kind = class_of(name, home)
        model = Model(name, kind.DEFAULTS, kind(kind.DEFAULTS), family=home)
    if family not in (None, model.family):
        raise SeadriftError(
            f"The model {', '.join(model.sources[:1]) or model.name} {FAMILIES[model.family].job}; "
            f"choose one that {FAMILIES[str(family)].job}, from `seadrift models`."
        )
    if preset is None and not settings:
        return model
    if hasattr(forecaster := model.members[0].forecaster, "function"):
        raise SeadriftError(f"The function {model.name} has no settings or presets; leave them out.")
    kind = type(forecaster)
    changes = {**({} if preset is None else preset_of(kind, model.name, preset)), **checked(kind, settings or {})}
    changed = {**model.settings, **changes}
    if model.family == "currents" and changed.get("seeds", 1) != 1:
        raise SeadriftError("A model of currents is trained from one seed; leave out seeds, and choose it with --seed.")
    try:
        forecaster = _build(kind, changed, model.forecaster.arrays() if model.training else None)
    except SeadriftError:
        raise
    except _MISFITS:
        raise SeadriftError(
            f"The trained {model.name} does not fit {listed(changes)}; train a new model with those settings."
        ) from None
    return replace(model, settings=changed, forecaster=forecaster)


def from_file(path: Path) -> Model:
    if not path.is_file():
        raise SeadriftError(f"There is no model file {path}; check the name, or make it with `seadrift train`.")
    manifest, arrays = read_model_file(path)
    try:
        kind = class_of(manifest["model"], family := manifest.get("family", "tracks"))
        settings = {**kind.DEFAULTS, **checked(kind, manifest["settings"])}
        training = _record(manifest["training"]) if manifest["training"] else {}
    except SeadriftError as error:
        fault = str(error).partition(";")[0]
        raise SeadriftError(
            f"{path} is damaged or too new ({fault[0].lower()}{fault[1:]}); upgrade seadrift, install the package that "
            "made the model, or make it again with `seadrift train`."
        ) from None
    except _MISFITS:
        raise unreadable(path) from None
    try:
        model = Model(manifest["model"], settings, _build(kind, settings, arrays), training, (str(path),), family)
    except SeadriftError:
        raise
    except _MISFITS:
        raise unreadable(path) from None
    if bool(training) != bool(arrays) and getattr(model.members[0].forecaster, "NEEDS_TRAINING", False):
        raise unreadable(path)
    return model


def _record(stored: Mapping[str, Any]) -> dict[str, Any]:
    spans = {
        key: [str(iso(parse_time(first))), str(iso(parse_time(last)))]
        for key, (first, last) in stored.get("drifters", {}).items()
    }
    return {name: form(stored[name]) for name, form in _RECORD.items()} | {"drifters": spans}


def _build(kind: "type[Forecaster]", settings: "Settings", arrays: "Arrays | None") -> "Forecaster":
    if settings.get("seeds", 1) == 1:
        return kind(settings, arrays)
    if hasattr(kind, "screen"):
        raise SeadriftError(f"Cannot set seeds to {settings['seeds']}, as a detector has one; choose it with --seed.")
    from seadrift.forecasting.bagging import Bagged

    return cast("Forecaster", Bagged.of(kind, settings, arrays))
