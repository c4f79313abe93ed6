"""`seadrift simulate` beside other trackers, whole process against whole process."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import xarray as xr

from seadrift.geo import distance

from .inputs import fields
from .measure import SEADRIFT, JobFailed, scratch, whole_process
from .peers.environments import NAMES, python_of
from .peers.job import STEP, WINDAGE, Job, load_afloat
from .report import PEER_FLOOR, cells

MILLION, MILLION_FLOOR, MILLION_MEGABYTES = 1_000_000, 15, 600
COMPILED = "parcels3", "oceantracker"

_SMALL = 1000
_APART, _BEACHED_APART, _CENTRES_APART = 0.02, 0.03, 3e3  # of the way gone; of the particles; metres

METHOD = f"""\
Whole processes, one run each, by RK4 in 10-minute steps, with positions written every 6 h. *Ocean* is
{fields.OCEAN_HOURS} h in eddies on a 400 × 300 grid; *coast* is {fields.COAST_HOURS} h off Portugal with windage, \
diffusion and beaching. A tool that keeps compiled
code on disk has run before. Parcels and OpenDrift step on one core. OceanTracker is handed each grid as triangles, and
making them is not timed. Parcels 4 and OpenDrift are slow, so they run only the smaller jobs, where starting up counts
for more; nothing is extrapolated. `ONLY=coast` adds an uneven and a projected grid."""


@dataclass(frozen=True)
class Race:
    sea: str
    grid: str
    particles: int
    peers: tuple[str, ...]
    maps: bool = False
    optional: bool = False
    """Whether it runs only when it is picked by name, which keeps the whole suite short."""

    def __str__(self):
        grid = f", {self.grid}" * (self.sea == "coast")
        return f"{self.sea.capitalize()}{grid}, {self.particles:,} particles{', PNG and GIF' * self.maps}"

    @property
    def names(self):
        return "engine", "million" if self.particles == MILLION else self.sea

    def job(self):
        if self.sea == "ocean":
            files = fields.ocean() / "currents.nc", fields.ocean_seeds(self.particles) / "seeds.npy"
            return Job(self.grid, *map(str, files), fields.START, fields.OCEAN_HOURS, 6)
        folder = fields.coast(self.grid)
        files = folder / "currents.nc", fields.coast_seeds(self.particles) / "seeds.npy"
        run = fields.START, fields.COAST_HOURS, 6
        return Job(self.grid, *map(str, files), *run, str(folder / "wind.nc"), diffusivity=10.0, maps=self.maps)


RACES = (
    Race("ocean", "regular", 10_000, (*COMPILED, "parcels4", "opendrift")),
    Race("ocean", "regular", 100_000, COMPILED),
    Race("ocean", "regular", MILLION, COMPILED),
    *(Race("coast", grid, 100_000, COMPILED) for grid in ("regular", "roms")),
    *(Race("coast", grid, 100_000, COMPILED, optional=True) for grid in ("uneven", "projected")),
    Race("coast", "triangles", 100_000, ("oceantracker",)),
    Race("coast", "regular", 10_000, ("opendrift",), maps=True),
)
NAMES_TO_PICK = {name for race in RACES for name in (*race.names, *race.peers)}


def run(report):
    columns = "Wall s", "CPU s", "Peak MB", "Wall ÷ seadrift's", "CPU ÷ seadrift's", "Answer"
    report.table("The engine beside other trackers", METHOD, "Job", "Tool", *columns)
    with scratch() as caches:
        for race in RACES:
            peers = [peer for peer in race.peers if report.wants("peers", peer, *race.names)]
            if (
                not peers
                or (race.optional and not report.only)
                or (report.small and race.sea == "ocean" and race is not RACES[0])
            ):
                continue
            race = replace(race, particles=_SMALL) if report.small else race
            with report.attempt(str(race)):
                # OceanTracker fails on compiled code that another kind of job left.
                _race(report, race, peers, caches / race.sea)


def _race(report, race, peers, cache):
    job, brief = race.job(), replace(replace(race, particles=_SMALL).job(), hours=1)
    with scratch() as folder:
        whole_process(_simulate(brief), folder)
        ours, ends = whole_process(_simulate(job), folder), _afloat(folder / "seadrift.nc")
    wall, cpu, megabytes = cells(ours)
    if race.particles == MILLION:
        shortfall = f"{race}: {megabytes} MB, over the limit of {MILLION_MEGABYTES}."
        megabytes = report.marked(megabytes, ours.megabytes < MILLION_MEGABYTES, shortfall)
    rate = race.particles * job.hours * 3600 / STEP / ours.wall / 1e6
    answer = f"{1 - ends.shape[1] / race.particles:.1%} beach" if job.wind else f"{rate:.1f} million steps a second"
    report.row(str(race), "seadrift", wall, cpu, megabytes, "", "", answer)
    for peer in peers:
        with report.attempt(f"{race}, in {NAMES[peer]}"):
            if peer == "oceantracker" and not cache.exists():
                _in_peer(peer, brief, cache)
            theirs, their_ends = _in_peer(peer, job, cache)
            answer = (_same_fates if job.wind else _same_ends)(np.load(job.seeds), ends, their_ends)
            floor = MILLION_FLOOR if race.particles == MILLION else PEER_FLOOR
            report.row("", NAMES[peer], *cells(theirs), *report.ratio(race, NAMES[peer], theirs, ours, floor), answer)


def _simulate(job):
    words = f"--at {job.start} --hours {job.hours} --step {STEP}s --every {job.every_hours}h -o seadrift.nc"
    words += f" --diffusivity {job.diffusivity}" + " -o map.png -o map.gif" * job.maps
    shore = ["--wind", job.wind, "--windage", f"{WINDAGE:%}"] if job.wind else ["--coast", "none"]
    files = "--currents", job.currents, "--from", Path(job.seeds).with_suffix(".csv")
    return [*SEADRIFT, "simulate", *files, *shore, *words.split()]


def _in_peer(peer, job, cache):
    variables = {}
    if peer == "oceantracker":
        variables["NUMBA_CACHE_DIR"] = str(cache)
        job = replace(job, currents=str(Path(job.currents).with_name("nodes.nc")))
    with scratch() as folder:
        return whole_process(job.command(peer, python_of(peer)), folder, **variables), load_afloat(folder)


def _afloat(path):
    with xr.open_dataset(path) as run:
        end = run.isel(time=-1)
        afloat = end.status.values != run.status.flag_meanings.split().index("beached")
        return np.array([end.lon.values, end.lat.values], float)[:, afloat]


def _same_ends(seeds, ours, theirs):
    """The tools' Earths and interpolation differ a little: `accuracy/agreement.py` accounts for that."""
    if ours.shape != theirs.shape:
        raise JobFailed(f"it kept {theirs.shape[1]:,} of {ours.shape[1]:,} particles")
    apart, gone = (np.median(distance(*ours, *other)) for other in (theirs, seeds))
    answer = f"median end {apart:,.0f} m from seadrift's, after {gone / 1e3:.0f} km"
    if not apart < _APART * gone:
        raise JobFailed(answer)
    return answer


def _same_fates(seeds, ours, theirs):
    """Their random steps differ, so only the clouds can agree."""
    beached, their_beached = (1 - ends.shape[1] / seeds.shape[1] for ends in (ours, theirs))
    apart = float(distance(*ours.mean(axis=1), *theirs.mean(axis=1)))
    answer = f"{their_beached:.1%} beach; the rest centre {apart / 1e3:.1f} km from seadrift's"
    if not (abs(beached - their_beached) < _BEACHED_APART and apart < _CENTRES_APART):
        raise JobFailed(answer)
    return answer
