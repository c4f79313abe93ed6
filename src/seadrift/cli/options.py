"""Options that several commands share."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seadrift.cli.groups import OptionGroup, option
from seadrift.errors import SeadriftError

if TYPE_CHECKING:
    from seadrift.objects import DriftObject
    from seadrift.registry import Model

TrackFiles = Annotated[
    list[Path], typer.Argument(metavar="TRACKS...", help="Tracker exports or .sdpack archives, as files or folders.")
]
Every = Annotated[str, typer.Option(metavar="DURATION", help="Time between output rows.")]
Outputs = Annotated[
    list[Path] | None,
    typer.Option("-o", "--output", metavar="FILE", help="Where to write; the extension picks the format. Repeatable."),
]
Device = Annotated[str, typer.Option(metavar="NAME", help="Where to compute: cpu, or cuda for an NVIDIA GPU.")]
TrainingDevice = Annotated[
    str | None,
    typer.Option("--device", metavar="NAME", help="Train networks on cpu or cuda. [default: a GPU if there is one]"),
]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="A named group of the model's settings.")]


@dataclass
class ObjectOptions(OptionGroup):
    HEADING = "What drifts"

    object_name: Annotated[
        str | None, option("NAME|FILE", "What drifts: see `objects`, or FILE.seadrift[:TYPE].", "--object")
    ] = None
    windage: Annotated[str | None, option("SHARE", "Change the object's share of the wind, like 3%.")] = None
    windage_spread: Annotated[str | None, option("SHARE", "Its standard deviation among particles.")] = None
    crosswind: Annotated[str | None, option("SHARE", "Leeway across the wind, half to each side.")] = None

    def load(self) -> "DriftObject":
        from seadrift.api.objects import load_object

        return load_object(self.object_name).changed(*map(share, (self.windage, self.windage_spread, self.crosswind)))


@dataclass
class ModelOptions(OptionGroup):
    HEADING = "Model"

    model: Annotated[str, option("NAME|FILE", "See `models`, or make a file with `train`.")] = "auto"
    preset: Preset = None
    settings: Annotated[
        list[str] | None, option("NAME=VALUE", "Change a setting of the model. Repeatable.", "--set")
    ] = None

    def load(self, family: str | None) -> "Model":
        """Only a forecaster of tracks may be a function in a file."""
        from seadrift.registry import load_model

        source = model_source(self.model) if family == "tracks" else self.model
        return load_model(source, family=family, preset=self.preset, settings=model_settings(self.settings))


def share(word: str | None) -> float | None:
    if word is None:
        return None
    try:
        return float(word.removesuffix("%")) / (100 if word.endswith("%") else 1)
    except ValueError:
        raise SeadriftError(f"Cannot read the share {word!r}; write it like 3% or 0.03.") from None


def model_settings(words: list[str] | None) -> dict[str, str]:
    return {name.strip(): value.strip() for name, _, value in (word.partition("=") for word in words or ())}


def model_source(word: str) -> str | Callable[..., Any]:
    """The function that `FILE.py:FUNCTION` names. Any other word stays as it is."""
    in_a_file = word.lower().endswith(".py") or word.rpartition(":")[0].lower().endswith(".py")
    return function_in_file(word, "model", "predict", "past, hours") if in_a_file else word


def function_in_file(word: str, role: str, example: str, parameters: str) -> Callable[..., Any]:
    """The function that `FILE.py:FUNCTION` names, for which the file is run."""
    file, _, name = word.rpartition(":")
    if not file.lower().endswith(".py"):
        file = word if word.lower().endswith(".py") else "FILE.py"
        raise SeadriftError(f"Say which function of {file} is the {role}, like --{role} {file}:{example}.")
    if not Path(file).is_file():
        raise SeadriftError(f"There is no file {file}; check the name before the colon.")
    from runpy import run_path

    sys.path.append(str(Path(file).resolve().parent))  # so that it can import the files beside it
    try:
        function = run_path(file).get(name)
    except Exception as error:
        raise SeadriftError(f"Running {file} raised {type(error).__name__}: {error}; correct it.") from None
    if not callable(function):
        raise SeadriftError(f"{file} has no function {name!r}; define one like `def {name or example}({parameters})`.")
    return function
