"""`load_object`: what drifts, from a preset's name or a trained model."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from seadrift.errors import SeadriftError, unknown_name
from seadrift.io.output import PathLike
from seadrift.objects import WAVE_SHARE, DriftObject, find_object

if TYPE_CHECKING:
    from seadrift.registry import Model

ObjectSource: TypeAlias = "DriftObject | Model | PathLike | None"


def load_object(source: ObjectSource = None, type: str | None = None) -> DriftObject:
    """A preset by name, or the coefficients that `train` fitted with `auto`, `de`, `pso` or `cma-es`.

    `type` picks among the types of drifter that a model was trained on, as does `fleet.seadrift:TYPE`.
    """
    if isinstance(source, DriftObject):
        return source
    if source is None or isinstance(source, str | os.PathLike):
        word = os.fspath(source or "")
        if not (named := re.fullmatch(r"(?is)(.*\.seadrift)(?::(.*))?", word)):
            return find_object(word)
        from seadrift.registry import load_model

        return _fitted(load_model(named[1], family="tracks"), type or named[2], Path(named[1]).name)
    if not hasattr(source, "forecaster"):
        raise SeadriftError(f"Cannot drift {source!r}; give a name from `seadrift objects`, a DriftObject or a model.")
    return _fitted(source, type, source.name)


def _fitted(model: "Model", kind: str | None, label: str) -> DriftObject:
    members = [getattr(member.forecaster, "gains", {}) for member in model.members]
    if not all(members):
        raise SeadriftError(
            f"The model {label} has no drift coefficients; train auto, de, pso or cma-es on tracks with forcing."
        )
    types = [name for name in members[0] if name]
    if not kind and "" not in members[0] and len(types) > 1:
        raise SeadriftError(f"{label} has the types {', '.join(types)}; choose one, like {label}:{types[0]}.")
    name = (kind or ("" if "" in members[0] else types[0])).strip().lower()
    if name not in members[0]:
        if not types:
            raise SeadriftError(f"{label} was fitted to no type of drifter in particular; leave out {kind!r}.")
        raise unknown_name("fitted type", name, types)
    current, wind, stokes = map(complex, np.mean([gains.get(name, members[0][name]) for gains in members], axis=0))
    return DriftObject(
        wind + WAVE_SHARE * stokes,  # without waves, the wind stands in for them
        wind,
        stokes,
        current=current or 1.0,
        name=f"{label}:{name}" if name else label,
        model=model,
    )
