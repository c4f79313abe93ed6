"""The `seadrift` command: parse, call, print. Commands import their work only when run, to keep start-up quick."""

import atexit
import gc
import sys
from importlib import import_module
from importlib.util import find_spec
from io import TextIOWrapper
from typing import Annotated, Any, cast

import typer
from typer.core import TyperCommand

from seadrift._version import __version__
from seadrift.cli.groups import with_groups_expanded
from seadrift.cli.patterns import with_expanded_patterns
from seadrift.errors import SeadriftError

_COMMANDS = (
    "demo",
    "forecast",
    "simulate",
    "plan",
    "compare",
    "currents",
    "train",
    "backtest",
    "screen",
    "pack",
    "unpack",
    "fill",
    "features",
    "fetch",
    "watch",
    "serve",
    "info",
    "convert",
    "models",
    "objects",
)
_HEADINGS: dict[str | None, dict[str, str]] = {}  # by command, then by option
_MAY_NEED_DASK = ("--scheduler", "fetch", "watch", "--model", "--behaviour")  # clusters, Copernicus and users' code


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parameters = self.get_params(ctx)
        switches = [each for each in parameters if getattr(each, "is_flag", False)]
        flags = {word for each in switches for word in (*each.opts, *each.secondary_opts)}
        takes_files = any(each.param_type_name == "argument" for each in parameters)
        return super().parse_args(ctx, with_expanded_patterns(args, flags, takes_files))

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for each in self.get_params(ctx):
            plain = "Arguments" if each.param_type_name == "argument" else "Options"
            if record := each.get_help_record(ctx):
                sections.setdefault(_HEADINGS[self.name].get(each.name or "", plain), []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for _name in _COMMANDS:
    _function, _HEADINGS[_name] = with_groups_expanded(getattr(import_module(f"seadrift.cli.{_name}"), _name))
    app.command(cls=_Command)(_function)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"seadrift {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Where will it drift, and how sure are we? Forecasts for ocean buoys and debris."""


def _hide_dask(words: list[str]) -> None:
    """Where Dask is installed, xarray up to 2026.9 imports it to open any file, which takes a third of a second."""
    if not find_spec("dask") or any(mark in word for word in words for mark in _MAY_NEED_DASK):
        return
    from importlib.metadata import version

    # Later releases leave Dask alone, and would take this entry to mean that it is in use.
    if tuple(map(int, version("xarray").split(".")[:2])) <= (2026, 9):
        cast("dict[str, Any]", sys.modules).setdefault("dask", None)


def main() -> None:
    _hide_dask(sys.argv[1:])
    if isinstance(sys.stdout, TextIOWrapper):  # a terminal that lacks a character must not stop the command
        sys.stdout.reconfigure(errors="backslashreplace")
    # Most of a short run is importing, which makes many objects and no garbage.
    gc.set_threshold(100_000, 50, 50)
    atexit.register(gc.freeze)
    try:
        app()
    except SeadriftError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.strerror or error}" + (f": {error.filename}." if error.filename else "."))
