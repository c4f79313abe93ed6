"""Options that settle what an input leaves open, shared by every command that reads."""

import sys
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Annotated, cast

import typer

from seadrift.errors import SeadriftError

if TYPE_CHECKING:
    from seadrift.io.tabular.table import TableOptions

Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=NAME", help="Which column is the id, time, lon or lat. Repeatable."),
]
DayFirst = Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.")]
TimeZone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="Zone of a table's times, like Europe/Malta or +02:00, if not UTC.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The one sheet to read, of a workbook.")]
Variables = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROLE=U,V[,...]",
        help="Which variables are the currents, wind or waves; then any of their units, along-grid or east-north, "
        "a projection and the time units. Repeatable.",
    ),
]


def table_options(
    columns: list[str] | None, day_first: bool | None, time_zone: str | None, sheet: str | None
) -> "TableOptions":
    """Keywords for `read_tracks` and `read_points`."""
    chosen = _assignments(columns, "--column", ("id", "time", "lon", "lat"), "lon=X")
    return cast("TableOptions", {**chosen, "day_first": day_first, "time_zone": time_zone, "sheet": sheet})


def variable_names(variables: list[str] | None) -> dict[str, list[str]]:
    """The `variables` of `read_forcing`."""
    from seadrift.io.forcing import VARIABLE_ROLES

    chosen = _assignments(variables, "--variables", VARIABLE_ROLES, "currents=uo,vo")
    return {role: [name.strip() for name in names.split(",")] for role, names in chosen.items()}


def print_notes(notes: Iterable[str]) -> None:
    """Tell the user what a reader left out or assumed."""
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def _assignments(words: list[str] | None, option: str, roles: Collection[str], example: str) -> dict[str, str]:
    pairs = [word.partition("=") for word in words or ()]
    for role, equals, name in pairs:
        if not equals or role.lower() not in roles:
            raise SeadriftError(
                f"Cannot use {option} {role}{equals}{name}; write it like {example}, for any of {', '.join(roles)}."
            )
    return {role.lower(): name for role, _, name in pairs}
