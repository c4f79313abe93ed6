"""The scene of a simulation: its particles and their density through time, and which coast they reached."""

from collections.abc import Sequence

import numpy as np

from seadrift.analysis import wording
from seadrift.analysis.frames import Frames
from seadrift.analysis.landings import Shore
from seadrift.analysis.outcome import Outcome
from seadrift.arrays import Floats, Ints
from seadrift.engine.particles import Paths, Status
from seadrift.geo import Box
from seadrift.plot import run_looks
from seadrift.plot.colours import AMBER, BLUE, INK, ORANGE, RED
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.flow import flow_layers
from seadrift.plot.interactive.layers import Layer, Numbers, Scale, State
from seadrift.plot.interactive.scene import Scene, Table, Timeline
from seadrift.times import HOUR, from_seconds

_HARM = (AMBER, ORANGE, RED, "#7a1410")
_DEPTHS = ("#cfe3f1", "#9cc6e4", "#62a0d0", "#3573ae", "#1b4478")
_ALL_PATHS, _PATHS_OF_A_CLOUD, _MOST_STRETCHES, _NUMBERED = 100, 25, 2000, 8


def simulation_scene(outcome: Outcome, frames: Frames, shore: Shore) -> Scene:
    scenario, tally, paths = outcome.scenario, outcome.tally, frames.paths()
    hours, total = (paths.seconds - tally.start) / HOUR, tally.count
    lon, lat = run_looks.starts(outcome)
    few = len(lon) <= run_looks.MOST_STARS
    name = "Found here" if tally.backward else "Release"
    particles = _particles(paths, np.array(frames.counts), tally.backward, tally.start)
    shown = [
        *_density(frames.densities, tally.total),
        *flow_layers(scenario.forcing, *particles.places, lambda *_: paths.seconds, scenario.bridge),
        _paths(paths),
        particles,
        *_stretches(shore, tally.backward),
        layers.points(name, lon, lat, INK, symbol="star" if few else "dot", size=17 if few else 2.5),
    ]
    notes = [f"{heading}: {share}, {more}." for heading, share, more in wording.caveats(tally)]
    if len(paths.lon) < total:
        whole = "density and counts" if tally.sampled else "density, counts and landings"
        notes.insert(0, f"{len(paths.lon):,} of the particles are drawn. The {whole} use all {total:,}.")
    return Scene(
        run_looks.title(outcome),
        run_looks.subtitle(outcome),
        shown,
        Timeline(hours, from_seconds(tally.start)),
        notes=[*notes, *run_looks.notes_to_pass_on(scenario.notes, scenario)],
        tables=[_table(shore, outcome)] if shore.stretches else [],
        provenance=outcome.provenance,
        credit=run_looks.credit(outcome),
        coastline=scenario.coastline,
    )


def _density(densities: Sequence[tuple[Box, Floats]], total: float) -> list[Layer]:
    """One scale serves all times. The first hours, when the cloud is tight, run off its top."""
    peaks = np.array([cells.max() for _, cells in densities])
    if not len(peaks := 100 / total * peaks[peaks > 0]):
        return []
    high = np.ceil(2 * np.log10(np.percentile(peaks, 65))) / 2
    low = min(np.floor(2 * np.log10(np.percentile(peaks, 10) / 50)) / 2, high - 2)
    grids = [(box, np.log10(np.maximum(100 / total * cells, 10**low / 2))) for box, cells in densities]
    scale = Scale(_DEPTHS, low, high, "% of the release in 1 km²", log=True)
    return [layers.raster("Density afloat", grids, scale, fades=True)]


def _paths(paths: Paths) -> Layer:
    cloud = len(paths.lon) > _ALL_PATHS
    some = slice(_PATHS_OF_A_CLOUD if cloud else None)
    lines = list(zip(paths.lon[some], paths.lat[some], strict=True))
    opacity = 0.22 if cloud else float(np.clip(2.5 / np.sqrt(len(lines)), 0.25, 0.8))
    name = f"{len(lines)} of the paths" if cloud else "Paths"
    times = None if cloud else np.tile(from_seconds(paths.seconds), len(lines))
    return layers.lines(name, lines, BLUE, width=0.6 + opacity, opacity=opacity, times=times)


def _particles(paths: Paths, counts: Ints, backward: bool, start: float) -> Layer:
    fates = [fate for fate in run_looks.FATE_COLOURS if fate == Status.DRIFTING or counts[:, fate].any()]
    states = [
        State(run_looks.fate_name(fate, backward), run_looks.FATE_COLOURS[fate], counts[:, fate].tolist())
        for fate in fates
    ]
    state = np.zeros(len(Status), np.int8)
    state[fates] = range(len(fates))
    size = float(np.clip(17 * len(paths.lon) ** -0.25, 2.0, 10.0))
    facts = {"Stops after": Numbers(np.abs(paths.stopped - start) / HOUR, "h")}
    return layers.movers("Particles", paths.lon, paths.lat, state[paths.status], states, size=size, facts=facts)


def _stretches(shore: Shore, backward: bool) -> list[Layer]:
    if not shore.stretches:
        return []
    rows = shore.rows[:_MOST_STRETCHES]
    share = 100 * np.maximum(rows.share, rows.landed_share).to_numpy()
    facts = {
        "Where": rows.place.to_numpy(),
        "Share": Numbers(100 * rows.share, "%"),
        "Least" if backward else "First": Numbers(rows.first_hours, "h"),
        "Median": Numbers(rows.median_hours, "h"),
        "90% by": Numbers(rows.p90_hours, "h"),
    }
    ribbons = layers.lines(
        "Sources on the shore" if backward else "Landings, over the whole run",
        [(each.lon[1:-1], each.lat[1:-1]) for each in shore.stretches[:_MOST_STRETCHES]],  # which leaves gaps
        Scale(_HARM, 0, np.ceil(share.max()), "% of the release"),
        values=share,
        width=5,
        edged=True,
        labels=[str(number) for number in rows.stretch[:_NUMBERED]],
        titles=[f"Stretch {number}" for number in rows.stretch],
        facts=facts,
    )
    return [ribbons]


def _table(shore: Shore, outcome: Outcome) -> Table:
    tally, rows = outcome.tally, shore.rows[:_MOST_STRETCHES]
    cells = [
        (str(row.stretch), row.place, wording.percent(row.share), f"{row.first_hours:.1f}", f"{row.median_hours:.1f}")
        for row in rows.itertuples()
    ]
    headings = "", "where", "share", "least" if tally.backward else "first", "median"
    caption = "; ".join(wording.shore_key(shore, tally)).capitalize()
    places = rows.lon.to_numpy(), rows.lat.to_numpy()
    return Table(wording.shore_heading(tally), headings, cells, places, caption, figures=(2, 3, 4))
