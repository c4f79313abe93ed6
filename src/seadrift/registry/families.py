"""The three families of model, and the class that each name stands for."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from seadrift.errors import unknown_name

if TYPE_CHECKING:
    from seadrift.forecasting.cases import Forecaster

DEFAULT_MODEL = "auto"


class _Family(NamedTuple):
    package: str
    built_in: Mapping[str, str]
    entry_points: str
    job: str


_TRACKS = {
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
FAMILIES = {
    "tracks": _Family("forecasting", _TRACKS, "seadrift.forecasters", "forecasts tracks"),
    "currents": _Family("currents", _CURRENTS, "seadrift.currents", "forecasts currents"),
    "screen": _Family("screening", _DETECTORS, "seadrift.detectors", "screens tracks"),
}


def families_with(name: str) -> list[str]:
    return [family for family, members in FAMILIES.items() if name in members.built_in]


def homes_of(family: str, others: bool = True) -> dict[str, str]:
    """The import string of each model, and with `others`, of those that other packages add."""
    if family not in FAMILIES:
        raise unknown_name("family", family, FAMILIES)
    package, built_in, group, _ = FAMILIES[family]
    homes = {name: f"seadrift.{package}.{home}" for name, home in built_in.items()}
    if not others:
        return homes
    from importlib.metadata import entry_points

    return homes | {point.name: point.value for point in entry_points(group=group) if point.name not in homes}


def class_of(name: str, family: str) -> "type[Forecaster]":
    if name not in (homes := homes_of(family, others=family not in families_with(name))):
        raise unknown_name("model", name, homes)
    return resolve_name(homes[name])
