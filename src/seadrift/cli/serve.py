"""`seadrift serve`."""

import signal
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from seadrift.cli.forcing import ForcingOptions
from seadrift.cli.groups import option
from seadrift.cli.reading import ReadingOptions


def serve(
    tracks: Annotated[
        list[Path] | None, typer.Argument(metavar="[TRACKS]...", help="Tracks to open on.", show_default=False)
    ] = None,
    watch: Annotated[Path | None, option("CONFIG|FOLDER", "Show the fleet of a `watch`, as it runs.")] = None,
    models: Annotated[list[Path] | None, option("FILE", "A trained model to offer. Repeatable.", "--model")] = None,
    host: Annotated[str, option("ADDRESS", "Where to listen. Any but loopback needs the token.")] = "127.0.0.1",
    port: Annotated[int, option("N", "0 takes any that is free.")] = 8642,
    token: Annotated[
        str | None, typer.Option(metavar="TEXT", envvar="SEADRIFT_TOKEN", help="By default, one is made if needed.")
    ] = None,
    upload_mb: Annotated[float, option("MB", "The largest upload.")] = 500,
    *,
    grids: ForcingOptions,
    reading: ReadingOptions,
) -> None:
    """Serve the web map, and its JSON API.

    With no files and no watch, it opens on a synthetic sea.
    """
    import seadrift as sd

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a service manager's stop cleans up too
    sd.serve(
        tracks or None,
        grids.read,
        watch=watch,
        models=models or (),
        host=host,
        port=port,
        token=token,
        upload_mb=upload_mb,
        report=partial(print, flush=True),
        **reading.keywords(),
    )
