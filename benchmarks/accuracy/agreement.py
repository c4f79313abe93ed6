"""How far seadrift's end points lie from those of Parcels and OpenDrift on real fields, and why. Linux only.

The same seeds drift by RK4 in 10-minute steps, with no wind or noise, on paths that stay clear of land and edges.
Figures are metres: the median, then the largest.

  Apart           between the peer and seadrift
  Earth explains  between seadrift, and seadrift on a field rescaled to imitate the peer's Earth
  Left            between the peer and that imitation
  Left at last    the same, once the other difference that the row names is also taken away
"""

import argparse
import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import xarray as xr
from pyproj import Proj

import seadrift
from seadrift.engine import sample
from seadrift.fields import Field, Forcing
from seadrift.geo import wrap_lon
from seadrift.times import to_seconds

from ..speed.inputs.model_files import fvcom
from ..speed.measure import whole_process
from ..speed.peers.environments import NAMES, python_of
from ..speed.peers.job import STEP, Job, load_afloat
from ..speed.report import row, rule
from . import imitations

SEEDS = 200
PEERS = ("parcels3", "opendrift")


@dataclass(frozen=True)
class Case:
    name: str
    file: str
    grid: str
    hours: int
    clearance: float
    """Metres that a path keeps from gaps and edges, where each tool has rules of its own."""
    rounded_axes: bool = False
    """Whether its lines were once rounded to single precision, which moves them by metres."""


CASES = (
    Case("HYCOM, California", "bench/california/ADRIFT067_HYCOM.nc", "regular", 72, 12e3, rounded_axes=True),
    Case("Copernicus, Channel", "formats/fields/channel/curents_cmems.nc", "regular", 24, 5e3),
    Case("Arctic, polar stereographic", "formats/fields/polar-stereographic/arctic20.nc", "projected", 72, 40e3),
    Case("ROMS, Nordic", "formats/fields/roms/Nordic_subset.nc", "roms", 24, 9e3),
    Case("FVCOM, San Francisco Bay", "formats/fields/fvcom/tri_grid_example-FVCOM.nc", "triangles", 6, 200.0),
)


def paths(field, seeds, hours):
    """Longitude and latitude, on (2, particle, time). Blank once a particle has stopped."""
    release = seadrift.Release(*seeds)
    run = seadrift.simulate(Forcing(field), release, hours=hours, step=f"{STEP}s", diffusivity=0, coast="none")
    found = run.to_xarray()
    drifting = found.status == found.status.flag_meanings.split().index("drifting")
    return np.array([found[name].where(drifting) for name in ("lon", "lat")], float)


def clear_seeds(field, case):
    lon, lat = field.points
    random = np.random.default_rng(0)
    seeds = np.array([random.uniform(each.min(), each.max(), 20 * SEEDS) for each in (wrap_lon(lon), lat)])
    seeds = seeds[:, np.isfinite(sample(field, *seeds, to_seconds(field.time[0])))].astype(np.float32).astype(float)
    # Dryness is blank beyond the grid, and above 0 in any cell that touches a gap.
    dry = np.isnan(field.read(slice(None), slice(None), slice(None))[..., 0]).any(axis=0)
    dryness = Field.from_arrays(field.lon, field.lat, None, dry * 1.0, np.zeros(1))
    dryness, path = replace(dryness, triangles=field.triangles), paths(field, seeds, case.hours)
    around = (
        imitations.WGS84.fwd(*path, *np.broadcast_arrays(heading, case.clearance, path[0])[:2])
        for heading in range(0, 360, 45)
    )
    clear = np.logical_and.reduce([(sample(dryness, lon, lat, 0.0) == 0).all(axis=1) for lon, lat, _ in around])
    return seeds[:, clear][:, :SEEDS]


def metres(ends, others):
    return imitations.WGS84.inv(*ends, *others)[2]


def apart(ends, others):
    distances = metres(ends, others)
    return " / ".join(
        f"{each:,.{int(each < 100) + int(each < 1)}f}" for each in (np.median(distances), distances.max())
    )


class Trial:
    """One case. Each peer's method gives its end points, those of seadrift on its Earth, and any closer pair."""

    def __init__(self, case, path, folder):
        self.case, self.path, self.folder = case, path, folder
        self.field = seadrift.read_forcing(path).current
        self.seeds = clear_seeds(self.field, case)
        self.ours = paths(self.field, self.seeds, case.hours)

    def parcels3(self):
        radius, closer = imitations.PARCELS_RADIUS, None
        if self.case.grid == "projected":
            radius = self._projection.crs.ellipsoid.semi_major_metre
        field = imitations.on_sphere(self.field, radius)
        theirs, imitation = self._run("parcels3"), self._ends(field)
        if self.case.grid == "roms":
            closer = self._run("parcels3", centred=True), imitation, "C-grid fluxes"
        elif self.case.grid == "projected":
            closer = theirs, self._stepped(imitations.in_plane(field, self._projection), 1), "Linear in x and y"
        elif self.case.rounded_axes:
            closer = self._run("parcels3", currents=self._evenly_spaced()), imitation, "Rounded axes"
        return theirs, imitation, closer

    def opendrift(self):
        field, changes, other = self.field, {"centred": True}, "Its last stage"
        velocity = imitations.linear(field)
        if self.case.grid == "projected":
            field = imitations.turned_on_wgs84(field, self._projection)
            velocity, other = imitations.in_plane(field, self._projection), f"{other}; linear in x and y"
        elif self.case.grid == "triangles":
            changes["currents"], faces = self._cartesian_fvcom()
            velocity, other = imitations.nearest(field, faces), f"{other}; nearest face and time"
        theirs = at_last = self._run("opendrift", **changes)
        if self.case.rounded_axes:
            at_last, other = self._run("opendrift", currents=self._evenly_spaced()), f"{other}; rounded axes"
        return theirs, self._ends(imitations.along_geodesics(field)), (at_last, self._stepped(velocity, 0.5), other)

    def _run(self, peer, **changes):
        start = str(self.field.time[0].astype("datetime64[s]"))
        job = Job(self.case.grid, str(self.path), "seeds.npy", start, self.case.hours, self.case.hours, exact=True)
        with tempfile.TemporaryDirectory() as own:
            np.save(Path(own, "seeds.npy"), self.seeds)
            whole_process(replace(job, **changes).command(peer, python_of(peer)), own)
            return load_afloat(own)

    def _ends(self, field):
        return paths(field, self.seeds, self.case.hours)[..., -1]

    def _stepped(self, velocity, last_reach):
        return imitations.stepped(velocity, *self.seeds, to_seconds(self.field.time[0]), self.case.hours, last_reach)

    @cached_property
    def _projection(self):
        with xr.open_dataset(self.path) as file:
            return Proj(file[file.u.grid_mapping].proj4)

    def _evenly_spaced(self):
        """A copy with its lines where seadrift puts them."""
        with xr.open_dataset(self.path) as file:
            even = {name: file[name].copy(data=getattr(self.field, name)) for name in ("lon", "lat")}
            file.assign_coords(even).to_netcdf(copy := self.folder / "even.nc")
        return str(copy)

    def _cartesian_fvcom(self):
        """A copy of the top layer, read without seadrift, in the form that OpenDrift reads; and its count of faces."""
        with xr.open_dataset(self.path, drop_variables=["siglay", "siglev"]) as file:
            lon, lat = wrap_lon(file.lon.values.astype(float)), file.lat.values.astype(float)
            time, current = file.time.dt.round("h").values, (file.u + 1j * file.v).values[:, 0]
            fvcom(lon, lat, file.nv.values.T.astype(int) - 1, time, current).to_netcdf(copy := self.folder / "fvcom.nc")
            return str(copy), file.sizes["nele"]


def compare(case, options, folder):
    trial = Trial(case, options.data.resolve() / case.file, folder)
    travelled, ours = metres(trial.ours[..., 1:], trial.ours[..., :-1]).sum(axis=1), trial.ours[..., -1]
    label = f"{case.name}: {len(travelled)} paths, {case.hours} h, {np.median(travelled) / 1000:.1f} km"
    for peer in options.peers:
        if (peer, case.grid) != ("parcels3", "triangles"):
            theirs, imitation, closer = getattr(trial, peer)()
            at_last = (apart(*closer[:2]), closer[2]) if closer else ("", "")
            distances = apart(theirs, ours), apart(imitation, ours), apart(theirs, imitation)
            print(row(label, NAMES[peer], *distances, *at_last), flush=True)
            label = ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("data", type=Path, help="the folder of real data")
    grids = list(dict.fromkeys(case.grid for case in CASES))
    parser.add_argument("--grids", nargs="+", choices=grids, default=grids)
    options = parser.parse_args()
    columns = "Field, and median path", "Peer", "Apart", "Earth explains", "Left", "Left at last", "Other difference"
    print(row(*columns), rule(columns), sep="\n")
    for case in CASES:
        if case.grid in options.grids:
            with tempfile.TemporaryDirectory() as folder:
                compare(case, options, Path(folder))


if __name__ == "__main__":
    main()
