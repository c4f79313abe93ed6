"""Doing at start-up what would make the first click slow: imports, kernels and the coast."""

from contextlib import suppress

import numpy as np

from seadrift.api.forecast import forecast
from seadrift.api.screen import screen
from seadrift.api.simulate import simulate
from seadrift.engine.release import Release
from seadrift.errors import SeadriftError
from seadrift.fields import Field, Forcing
from seadrift.geo import Box
from seadrift.plot.interactive.land import coast_json
from seadrift.progress import listening
from seadrift.tracks import Tracks
from seadrift.web.site import Site


def warm(site: Site) -> None:
    """On a made-up drifter and release, in a current that sets onto the coast of Portugal; then on the site's sea."""
    hours = np.arange(72)
    time = np.datetime64("2024-01-01", "us") + hours * np.timedelta64(1, "h")
    track = Tracks.from_rows(np.full(len(hours), "warm", object), time, -10.5 + 0.01 * hours, np.full(len(hours), 39.5))
    flow = Field.from_arrays(np.linspace(-11, -8, 4), np.linspace(38, 41, 4), None, np.array(0.3), np.array(0.0))
    with site.turns, listening(lambda *_: None):
        forecast(track, Forcing(flow), model=site.choices.model("auto", "tracks"), hours=6).scene().to_json()
        screen(track).scene().to_json()
        simulate(Forcing(flow, flow), Release(-9.45, 39.4, 100), hours=24).scene().to_json()
        coast_json(Box(-180.0, 180.0, -90.0, 90.0))
        for dataset in site.datasets.all():
            if dataset.forcing:
                _release_in(dataset.forcing)


def _release_in(forcing: Forcing) -> None:
    """A curved grid or a mesh has kernels of its own, and any grid has its own coast."""
    lon, lat = next(iter(forcing.fields.values())).points
    middle = tuple(size // 2 for size in lon.shape)
    with suppress(SeadriftError):  # its middle may be land
        simulate(forcing, Release(lon[middle], lat[middle], 10), hours=1).fates()
