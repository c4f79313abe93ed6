"""Finding forecasters by name, and keeping trained ones in files."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

from seadrift.errors import SeadriftError, unknown_name
from seadrift.forecasting.docstrings import docstring_at
from seadrift.forecasting.settings import checked, listed, preset_of
from seadrift.io.output import PathLike, check_outputs, staged
from seadrift.learn.model_file import read_model_file, unreadable, write_model_file
from seadrift.times import iso, parse_time

if TYPE_CHECKING:
    from seadrift.forecasting.cases import Arrays, Forecaster, Settings

DEFAULT_MODEL = "auto"
SUFFIX = ".seadrift"


class _Family(NamedTuple):
    package: str
    built_in: Mapping[str, str]
    entry_points: str
    job: str


_BUILT_IN = {
    "auto": "auto.model:Auto",
    "persistence": "baselines:Persistence",
    "physics": "baselines:Physics",
    "cnn-bigru-attention": "learned.stepwise.models:CnnBigruAttention",
    "cnn": "learned.stepwise.models:Cnn",
    "bigru": "learned.stepwise.models:Bigru",
    "cnn-bigru": "learned.stepwise.models:CnnBigru",
    "bilstm": "learned.stepwise.models:Bilstm",
    "transformer": "learned.stepwise.models:Transformer",
    "dnn": "learned.stepwise.models:Dnn",
    "rnn": "learned.stepwise.models:Rnn",
    "lstm": "learned.stepwise.models:Lstm",
    "dbasformer": "learned.sequence.dbasformer:Dbasformer",
    "cnn-lstm": "learned.sequence.cnn_lstm:CnnLstm",
    "resnet-gru-attention": "learned.sequence.resnet_gru_attention:ResnetGruAttention",
    "traisformer": "learned.sequence.traisformer:Traisformer",
    "trfm-ls": "learned.sequence.trfm_ls:TrfmLs",
    "de": "searched.model:DifferentialEvolution",
    "pso": "searched.model:ParticleSwarm",
    "cma-es": "searched.model:CovarianceAdaptation",
    "svr": "learned.regressors.svr:SupportVectors",
    "gp": "learned.regressors.gp:GaussianProcess",
    "mlp": "learned.regressors.mlp:Perceptron",
    "rbfn": "learned.regressors.rbfn:RadialBasis",
}
_CURRENTS = {
    "auto": "auto.model:Auto",
    "no-current": "baselines:NoCurrent",
    "persistence": "baselines:Persistence",
    "day-mean": "baselines:DayMean",
    "day-repeat": "baselines:DayRepeat",
    "tides": "baselines:Tides",
    "point-lstm": "networks.points:PointLstm",
    "point-gru": "networks.points:PointGru",
    "conv": "networks.conv:Conv",
}
_DETECTORS = {
    "auto": "auto:Auto",
    "dbscan": "paper.dbscan:Dbscan",
    "window-cnn": "paper.neural:WindowCnn",
    "window-lstm": "paper.neural:WindowLstm",
    "window-logistic": "paper.logistic:WindowLogistic",
}
_FAMILIES = {
    "tracks": _Family("forecasting", _BUILT_IN, "seadrift.forecasters", "forecasts tracks"),
    "currents": _Family("currents", _CURRENTS, "seadrift.currents", "forecasts currents"),
    "screen": _Family("screening", _DETECTORS, "seadrift.detectors", "screens tracks"),
}
_RECORD = {"first": str, "last": str, "tracks": int, "report": list, "provenance": dict}
_MISFITS = (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError)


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
        return not self.training and getattr(self.members[0].forecaster, "NEEDS_TRAINING", False)

    @property
    def seen(self) -> Mapping[str, list[str]]:
        """The first and last time of each track that it has learned from, by `drifter_key`."""
        return self.training["drifters"] if self.training else getattr(self.members[0].forecaster, "seen", {})

    def save(self, *paths: PathLike) -> None:
        manifest = {"model": self.name, "settings": dict(self.settings), "training": dict(self.training)}
        manifest["family"] = self.family
        with staged(check_outputs(paths, [SUFFIX], self.sources)) as drafts:
            for draft in drafts:
                write_model_file(draft, manifest, self.forecaster.arrays())


ModelSource = Model | PathLike | Callable[..., Any]


def drifter_key(name: str) -> str:
    """Stands for a track's id in a model file, which is shared more widely than the tracks."""
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def models(family: str = "tracks") -> dict[str, str]:
    """What each forecaster does, by name. Other packages add theirs through entry points."""
    homes, built_in = _homes(family), _FAMILIES[family].built_in
    texts = {
        name: docstring_at(home) if name in built_in else resolve_name(home).__doc__ for name, home in homes.items()
    }
    return {name: (text or "").partition("\n")[0] for name, text in texts.items()}


def catalogue() -> dict[str, dict[str, str]]:
    """`models` for every family, by its job."""
    return {kind.job: models(family) for family, kind in _FAMILIES.items()}


def describe_models(name: str) -> dict[str, dict[str, str]]:
    """`describe_model` for every family that has that name, by its job."""
    if not (having := [family for family in _FAMILIES if name.lower() in _homes(family)]):
        raise unknown_name("model", name, {name: family for family in _FAMILIES for name in _homes(family)})
    return {_FAMILIES[family].job: describe_model(name, family) for family in having}


def describe_model(name: str, family: str = "tracks") -> dict[str, str]:
    """What a forecaster does, its settings, and what each preset changes."""
    kind = _class_of(name.lower(), family)
    presets = {f"--preset {preset}": listed(changes) for preset, changes in getattr(kind, "PRESETS", {}).items()}
    return {name.lower(): " ".join((kind.__doc__ or "").split()), "settings": listed(kind.DEFAULTS), **presets}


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
    elif Path(source).suffix.lower() == SUFFIX or (not _families_with(str(source).lower()) and Path(source).is_file()):
        model = _from_file(Path(source))
    else:
        having = _families_with(name := str(source).lower())
        home = having[0] if having and family not in having else family or "tracks"
        kind = _class_of(name, home)
        model = Model(name, kind.DEFAULTS, kind(kind.DEFAULTS), family=home)
    if family not in (None, model.family):
        raise SeadriftError(
            f"The model {', '.join(model.sources[:1]) or model.name} {_FAMILIES[model.family].job}; "
            f"choose one that {_FAMILIES[str(family)].job}, from `seadrift models`."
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


def describe_model_file(path: PathLike) -> dict[str, str]:
    model = _from_file(Path(path))
    facts = {"model": model.name, "settings": listed(model.settings)}
    if training := model.training:
        data = "a series of currents" if model.family == "currents" else f"{training['tracks']:,} tracks"
        facts["trained on"] = f"{data}, {training['first']} to {training['last']}"
        facts["learned"] = " ".join(map(str, training["report"]))
    return facts


def _from_file(path: Path) -> Model:
    if not path.is_file():
        raise SeadriftError(f"There is no model file {path}; check the name, or make it with `seadrift train`.")
    manifest, arrays = read_model_file(path)
    try:
        kind = _class_of(manifest["model"], family := manifest.get("family", "tracks"))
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


def _families_with(name: str) -> list[str]:
    return [family for family, members in _FAMILIES.items() if name in members.built_in]


def _homes(family: str, others: bool = True) -> dict[str, str]:
    """The import string of each model, and with `others`, of those that other packages add."""
    if family not in _FAMILIES:
        raise unknown_name("family", family, _FAMILIES)
    package, built_in, group, _ = _FAMILIES[family]
    homes = {name: f"seadrift.{package}.{home}" for name, home in built_in.items()}
    if not others:
        return homes
    from importlib.metadata import entry_points

    return homes | {point.name: point.value for point in entry_points(group=group) if point.name not in homes}


def _class_of(name: str, family: str) -> "type[Forecaster]":
    if name not in (homes := _homes(family, others=family not in _families_with(name))):
        raise unknown_name("model", name, homes)
    return resolve_name(homes[name])
