"""Options that settle what an input leaves open, shared by every command that reads."""

import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, cast

import typer

from seadrift.cli.groups import OptionGroup, option
from seadrift.errors import SeadriftError

if TYPE_CHECKING:
    from seadrift.io.tabular.table import TableOptions


@dataclass
class ReadingOptions(OptionGroup):
    HEADING = "Reading tables"

    columns: Annotated[
        list[str] | None, option("ROLE=NAME", "Which column is the id, time, lon or lat. Repeatable.", "--column")
    ] = None
    day_first: Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.")] = None
    time_zone: Annotated[
        str | None, option("ZONE", "Zone of a table's times, like Europe/Malta or +02:00, if not UTC.")
    ] = None
    sheet: Annotated[str | None, option("NAME", "The one sheet to read, of a workbook.")] = None

    def keywords(self) -> "TableOptions":
        """For `read_tracks` and `read_points`."""
        chosen = assignments(self.columns, "--column", ("id", "time", "lon", "lat"), "lon=X")
        return cast(
            "TableOptions", {**chosen, "day_first": self.day_first, "time_zone": self.time_zone, "sheet": self.sheet}
        )


def print_notes(notes: Iterable[str]) -> None:
    """Tell the user what a reader left out or assumed."""
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def assignments(words: list[str] | None, flag: str, roles: Collection[str], example: str) -> dict[str, str]:
    pairs = [word.partition("=") for word in words or ()]
    for role, equals, name in pairs:
        if not equals or role.lower() not in roles:
            raise SeadriftError(
                f"Cannot use {flag} {role}{equals}{name}; write it like {example}, for any of {', '.join(roles)}."
            )
    return {role.lower(): name for role, _, name in pairs}
