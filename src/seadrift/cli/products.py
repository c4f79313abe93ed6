"""The options of `simulate` that ask for more than the paths."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from seadrift.cli.groups import OptionGroup, option


@dataclass
class ProductOptions(OptionGroup):
    """Its fields are keywords of `Simulation.save`."""

    HEADING = "More outputs"

    landings: Annotated[
        list[Path] | None,
        option("FILE", "Share and times by stretch of coast: .csv, .parquet or .geojson. Repeatable."),
    ] = None
    stretch_km: Annotated[float | None, option("KM", "Length of a stretch. Default: to suit the run.")] = None
    density: Annotated[list[Path] | None, option("FILE", "A density map: .nc, .geojson or .png. Repeatable.")] = None
    density_at: Annotated[
        str | None, option("WHEN", "Of --density: end (the default), passed, a time, or like 24h.")
    ] = None
    cell_km: Annotated[float | None, option("KM", "Count --density in cells this wide, unsmoothed.")] = None
    cloud: Annotated[list[Path] | None, option("FILE", "Centroid, spread and skewness in time: .csv or .parquet.")] = (
        None
    )
    age: Annotated[bool, typer.Option("--age", help="Add each particle's age_hours to the paths.")] = False
