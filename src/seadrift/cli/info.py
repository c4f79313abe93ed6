"""`seadrift info`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from seadrift.cli.forcing import ForcingOptions
from seadrift.cli.groups import Only
from seadrift.cli.reading import ReadingOptions
from seadrift.errors import SeadriftError


def info(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tracks, forcing grids or model files.")],
    *,
    grids: Annotated[ForcingOptions, Only("variables")],
    reading: ReadingOptions,
) -> None:
    """Say how each file is understood."""
    from seadrift.api.info import info

    options, names = reading.keywords(), grids.variable_names()
    refused = False
    for file in files:
        try:
            print(info(file, variables=names, **options), flush=True)
        except SeadriftError as error:
            print(f"Error: {error}", file=sys.stderr)
            refused = True
    raise typer.Exit(int(refused))
