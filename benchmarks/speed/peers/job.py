"""One run of particles, as every tracker is given it. The drivers import this too, so it needs only NumPy."""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

STEP = 600  # seconds
WINDAGE = 0.02


@dataclass(frozen=True)
class Job:
    grid: str
    """`regular`, `uneven`, `projected`, `roms` or `triangles`."""
    currents: str
    seeds: str
    """A `.npy` file of longitudes and latitudes."""
    start: str
    hours: int
    every_hours: int
    wind: str | None = None
    """With it go windage, diffusion and beaching. Without it there is only the current."""
    diffusivity: float = 0.0
    maps: bool = False
    """Whether to draw a PNG and a GIF too."""
    centred: bool = False
    """Whether the peer is to average a C-grid's faces to its centres."""
    exact: bool = False
    """Whether the peer is to give up speed for precision."""

    @classmethod
    def given(cls):
        """In a driver: the job, and the longitudes and latitudes of its seeds."""
        job = cls(**json.loads(sys.argv[1]))
        return job, *np.load(job.seeds)

    def command(self, peer, python):
        return [python, "-m", f"{__package__}.with_{peer}", json.dumps(asdict(self))]


def save_afloat(lon, lat):
    """In a driver: the end points of the particles that did not beach."""
    np.save("afloat.npy", np.array([lon, lat], float))


def load_afloat(folder):
    return np.load(Path(folder, "afloat.npy"))
