"""Models in words, for `seadrift models` and `seadrift info`."""

import ast
from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name

from seadrift.errors import unknown_name
from seadrift.io.output import PathLike
from seadrift.registry.families import FAMILIES, class_of, homes_of
from seadrift.registry.loading import from_file
from seadrift.registry.settings import listed


def models(family: str = "tracks") -> dict[str, str]:
    """What each forecaster does, by name. Other packages add theirs through entry points."""
    homes, built_in = homes_of(family), FAMILIES[family].built_in
    texts = {
        name: _docstring_at(home) if name in built_in else resolve_name(home).__doc__ for name, home in homes.items()
    }
    return {name: (text or "").partition("\n")[0] for name, text in texts.items()}


def catalogue() -> dict[str, dict[str, str]]:
    """`models` for every family, by its job."""
    return {kind.job: models(family) for family, kind in FAMILIES.items()}


def describe_models(name: str) -> dict[str, dict[str, str]]:
    """The docstring, settings and presets of the model in every family that has that name, by its job."""
    if not (having := [family for family in FAMILIES if name.lower() in homes_of(family)]):
        raise unknown_name("model", name, {name: family for family in FAMILIES for name in homes_of(family)})
    return {FAMILIES[family].job: _describe(name, family) for family in having}


def _describe(name: str, family: str) -> dict[str, str]:
    kind = class_of(name.lower(), family)
    presets = {f"--preset {preset}": listed(changes) for preset, changes in getattr(kind, "PRESETS", {}).items()}
    return {name.lower(): " ".join((kind.__doc__ or "").split()), "settings": listed(kind.DEFAULTS), **presets}


def describe_model_file(path: PathLike) -> dict[str, str]:
    model = from_file(Path(path))
    facts = {"model": model.name, "settings": listed(model.settings)}
    if training := model.training:
        data = "a series of currents" if model.family == "currents" else f"{training['tracks']:,} tracks"
        facts["trained on"] = f"{data}, {training['first']} to {training['last']}"
        facts["learned"] = " ".join(map(str, training["report"]))
    return facts


def _docstring_at(home: str) -> str | None:
    """Read from a built-in model's source, since importing it would load Numba."""
    module, _, name = home.partition(":")
    package, _, path = module.partition(".")
    body = ast.parse(files(package).joinpath(path.replace(".", "/") + ".py").read_bytes()).body
    return next(ast.get_docstring(node) for node in body if isinstance(node, ast.ClassDef) and node.name == name)
