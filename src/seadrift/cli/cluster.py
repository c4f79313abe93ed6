"""The option that shares a command's work among several machines."""

from typing import Annotated

import typer

Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler, like HOST:8786."),
]
