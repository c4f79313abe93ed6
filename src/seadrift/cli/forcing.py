"""The options that say what the forcing is, and the `Forcing` that they make."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seadrift.cli.groups import OptionGroup, option
from seadrift.cli.patterns import JOINER
from seadrift.cli.reading import assignments

if TYPE_CHECKING:
    from seadrift.fields import Forcing

Extend = Annotated[str | None, option("NAME|FILE", "Forecast the currents too, with a model of them such as auto.")]


@dataclass
class ForcingOptions(OptionGroup):
    HEADING = "Forcing"

    currents: Annotated[
        list[Path] | None, option("FILE", "Grid of currents: a file, a folder or a pattern. Repeatable.")
    ] = None
    wind: Annotated[list[Path] | None, option("FILE", "Likewise, of wind at 10 m.")] = None
    waves: Annotated[list[Path] | None, option("FILE", "Likewise, of Stokes drift.")] = None
    behind: Annotated[
        list[str] | None, option("FILE", "Coarser currents, for where and when the finer have none. Up to 3 times.")
    ] = None
    wind_behind: Annotated[list[str] | None, option("FILE", "Likewise for the wind.")] = None
    since: Annotated[str | None, option("TIME", "Leave out the grids' earlier times.")] = None
    until: Annotated[str | None, option("TIME", "Leave out the grids' later times.")] = None
    area: Annotated[str | None, option("W,S,E,N|FILE", "Cut the currents to a box or a polygon.")] = None
    variables: Annotated[
        list[str] | None,
        option(
            "ROLE=U,V[,...]",
            "Which variables are the currents, wind or waves; then any of their units, along-grid or east-north, "
            "a projection and the time units. Repeatable.",
        ),
    ] = None

    def read(self, depth: float | None = None, *, to_forecast: bool = False) -> "Forcing":
        """If the currents are `to_forecast`, `until` cuts only them, as the wind and waves must go on."""
        from seadrift.io.forcing import read_forcing
        from seadrift.io.grids.cutting import cut_to_dates
        from seadrift.times import parse_time

        sea = read_forcing(
            self.currents or None,
            self.wind or None,
            self.waves or None,
            behind=[layer.split(JOINER) for layer in self.behind or ()],
            wind_behind=[layer.split(JOINER) for layer in self.wind_behind or ()],
            since=self.since,
            until=None if to_forecast else self.until,
            area=self.area,
            depth=depth,
            variables=self.variable_names(),
        )
        if to_forecast and self.until is not None and sea.current:
            return replace(sea, current=cut_to_dates(sea.current, None, parse_time(self.until)))
        return sea

    def read_series(self, files: list[Path]) -> "Forcing":
        """Currents to learn from or to score, cut to the dates and the area."""
        return replace(self, currents=files, wind=None, waves=None, behind=None, wind_behind=None).read()

    def uncut(self) -> "ForcingOptions":
        """For the forcing beside such a series."""
        return replace(self, since=None, until=None, area=None)

    def variable_names(self) -> dict[str, list[str]]:
        from seadrift.io.forcing import VARIABLE_ROLES

        chosen = assignments(self.variables, "--variables", VARIABLE_ROLES, "currents=uo,vo")
        return {role: [name.strip() for name in names.split(",")] for role, names in chosen.items()}


@dataclass
class FetchOptions(OptionGroup):
    HEADING = ForcingOptions.HEADING

    fetch: Annotated[bool, typer.Option("--fetch", help="Download the currents and wind that are not given.")] = False
    fetch_from: Annotated[
        list[str] | None, option("SOURCE", "Likewise, from this source in place of hycom or gfs. Repeatable.")
    ] = None

    @property
    def wanted(self) -> bool:
        return self.fetch or bool(self.fetch_from)

    @property
    def sources(self) -> list[str]:
        return self.fetch_from or []
