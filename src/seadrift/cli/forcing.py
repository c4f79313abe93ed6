"""The options that say what the forcing is, and the `Forcing` that they make."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seadrift.cli.reading import variable_names

if TYPE_CHECKING:
    from seadrift.fields import Forcing

Behind = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="Coarser currents, for where and when the finer have none. Up to 3 times."),
]
WindBehind = Annotated[list[str] | None, typer.Option(metavar="FILE", help="Likewise for the wind.")]
Since = Annotated[str | None, typer.Option(metavar="TIME", help="Leave out the grids' earlier times.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Leave out the grids' later times.")]
Area = Annotated[str | None, typer.Option(metavar="W,S,E,N|FILE", help="Cut the currents to a box or a polygon.")]
Extend = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="Forecast the currents too, with a model of them such as auto."),
]

_MERGED = ("--currents", "--wind", "--waves")
_NESTED = ("--behind", "--wind-behind")
_JOINER = "\0"  # which no file name holds


def forcing_from(
    currents: list[Path] | None,
    wind: list[Path] | None,
    waves: list[Path] | None,
    behind: list[str] | None,
    wind_behind: list[str] | None,
    since: str | None,
    until: str | None,
    area: str | None,
    variables: list[str] | None,
    depth: float | None = None,
    *,
    to_forecast: bool = False,
) -> "Forcing":
    """If the currents are `to_forecast`, `until` cuts only them, as the wind and waves must go on."""
    from seadrift.io.forcing import read_forcing
    from seadrift.io.grids.cutting import cut_to_dates
    from seadrift.times import parse_time

    sea = read_forcing(
        currents or None,
        wind or None,
        waves or None,
        behind=[layer.split(_JOINER) for layer in behind or ()],
        wind_behind=[layer.split(_JOINER) for layer in wind_behind or ()],
        since=since,
        until=None if to_forecast else until,
        area=area,
        depth=depth,
        variables=variable_names(variables),
    )
    if to_forecast and until is not None and sea.current:
        return replace(sea, current=cut_to_dates(sea.current, None, parse_time(until)))
    return sea


def with_expanded_patterns(words: list[str], flags: set[str], takes_files: bool) -> list[str]:
    """Give an option such as --currents all the files that the shell made of its pattern.

    `flags` are the options with no value, and `takes_files` is whether the command has files of its own.
    """
    mended: list[str] = []
    start, has_its_own = 0, False
    while start < len(words) and (word := words[start]) != "--":
        stop = start + (2 if word.startswith("-") and word not in flags and "=" not in word else 1)
        has_its_own |= not word.startswith("-")
        if word in (*_MERGED, *_NESTED) and stop < len(words):
            end = next((k for k in range(stop, len(words)) if words[k].startswith("-")), len(words))
            stop += _count_of_forcing(words[stop:end], has_its_own) if takes_files else end - stop
            files = words[start + 1 : stop]
            values = [_JOINER.join(files)] if word in _NESTED else files
            mended += [each for value in values for each in (word, value)]
        else:
            mended += words[start:stop]
        start = stop
    return mended + words[start:]


def _count_of_forcing(files: list[str], has_its_own: bool) -> int:
    """Those up to the last grid. But if that would leave the command no files, they are its own."""
    if not files:
        return 0
    from seadrift.io.storage.finding import is_forcing

    count = next((count for count in range(len(files), 0, -1) if is_forcing(Path(files[count - 1]))), 0)
    return count if has_its_own or count < len(files) else 0
