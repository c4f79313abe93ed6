"""The GPU's paths beside the CPU's: on a GPU where there is one, and always in Numba's simulator."""

import os
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from engine.flows import LAT, LON, START, axis, eddies, field
from engine.test_curved import SHAPES
from engine.test_gaps import outage
from numba import config, cuda, typeof

import seadrift as sd
from seadrift.engine import Beaching, Bridge, Noise, Particles, Status, devices, drift_paths, windows
from seadrift.engine.assembly import Rules, assemble
from seadrift.engine.devices.cuda_kernel import BLANKS, kernel_for
from seadrift.engine.kernels.block import Clock
from seadrift.engine.trail import Trail
from seadrift.fields import Forcing
from seadrift.geo import distance
from seadrift.times import HOUR

# The simulator runs the kernel as plain Python.
COUNT, STEP = (6, 3600.0) if config.ENABLE_CUDASIM else (5000, 600.0)
HOURS = np.arange(0, 49, 3)

needs_a_gpu = pytest.mark.skipif(not cuda.is_available(), reason="needs an NVIDIA GPU, or the simulator")
pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered", "ignore:invalid value", "ignore:divide by zero")


def cloud(lon=LON, lat=LAT, half=0.5, **options):
    east, north = np.random.default_rng(0).uniform(-half, half, (2, COUNT))
    return Particles(lon + east, lat + north, **options)


def off_portugal(**rules):
    """An onshore current whose model has land of its own, so that values are carried to the real shore."""
    onshore = field(lambda lon, lat, _: np.where(lon > -9.2, np.nan, 0.6 + 0.1j + 0 * lat), axis(-10), axis(39.5))
    return cloud(-9.55, 39.2, 0.1), Forcing(onshore), rules


def nested():
    fine = field(eddies, axis(LON, 0.5, 0.05), axis(LAT, 0.5, 0.05), HOURS)
    return cloud(), Forcing(replace(fine, behind=field(0.3))), {}


def ensemble():
    members = tuple(field(0.1 * k + 0.1j) for k in range(3))
    return cloud(), Forcing(members[0], ensemble=members), {}


CASES = {
    "regular": lambda: (cloud(), Forcing(field(eddies, hours=HOURS)), {}),
    "backward": lambda: (cloud(), Forcing(field(eddies, hours=HOURS - 48)), {"direction": -1}),
    "wind, flight and late release": lambda: (
        cloud(gains=(1, 0.03 + 0.01j, 0), released=START + np.linspace(0, 9.3, COUNT) * HOUR),
        Forcing(field(eddies, hours=HOURS), field(8 - 3j)),
        {"noise": Noise(20.0, 3 * HOUR), "seed": 7},
    ),
    "no field": lambda: (cloud(carried=np.full((1, int(24 * HOUR / STEP)), 0.2j)), Forcing(), {"noise": Noise(5.0)}),
    "leaving": lambda: (cloud(LON + 2.5), Forcing(field(0.7)), {}),
    "curved": lambda: (cloud(), Forcing(SHAPES["curved"](eddies)), {}),
    "triangles": lambda: (cloud(), Forcing(SHAPES["triangles"](eddies)), {}),
    "radar": lambda: (cloud(half=0.2), Forcing(outage(10, 13)), {"bridge": Bridge(6 * HOUR, 3e3)}),
    "nested": nested,
    "ensemble": ensemble,
    "pole": lambda: (
        cloud(179.8, 87.0),
        Forcing(field(0.4 + 0.3j, np.arange(0.0, 360, 2), axis(86))),
        {"coast": "none"},
    ),
    "beach": off_portugal,
    "slide": lambda: off_portugal(coast="slide"),
    "refloat": lambda: off_portugal(beaching=Beaching(0.5, 2 * HOUR, 4 * HOUR), noise=Noise(5.0)),
}


@needs_a_gpu
@pytest.mark.parametrize("case", CASES)
def test_paths_match_the_cpus(case, monkeypatch):
    monkeypatch.setattr(windows, "_MARGIN_SPEED", 0.05)  # so that particles outrun their windows
    particles, forcing, rules = CASES[case]()
    step = STEP * rules.pop("direction", 1)
    here, there = (
        drift_paths(particles, forcing, START, 24 * HOUR / STEP, step, every=6, device=device, **rules)
        for device in ("cpu", "cuda")
    )
    apart = np.nan_to_num(distance(here.lon, here.lat, there.lon, there.lat)).max(axis=1)
    same = (apart < 0.5) & (here.status == there.status).all(axis=1)
    print(f"{case}: {same.mean():.2%} agree; median {np.median(apart):.2g} m, largest {apart.max():.2g} m")
    # Rounding can send one that grazes a corner of the coast another way.
    assert same.mean() >= (0.98 if case in ("slide", "refloat") else 0.999)
    assert np.nanmedian(distance(here.lon[:, -2], here.lat[:, -2], here.lon[:, 0], particles.lat)) > 1000
    assert np.allclose(here.stopped[same], there.stopped[same], rtol=0, atol=2, equal_nan=True)
    assert here.measures.keys() == there.measures.keys()
    for name in here.measures:
        assert np.allclose(here.measures[name][same], there.measures[name][same], atol=1e-3)
    if case in ("beach", "refloat", "leaving"):
        assert (there.status[:, -1] == (Status.OUTSIDE if case == "leaving" else Status.BEACHED)).any()


@pytest.mark.skipif(config.ENABLE_CUDASIM, reason="this is the simulator")
def test_the_kernel_in_the_simulator():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "match_the_cpus"],
        env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"},
        capture_output=True,
        text=True,
    )
    assert f"{len(CASES)} passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"device": "gpu"}, "cpu, cuda"),
        ({"device": "cuda", "behaviour": lambda p, dt: None}, "only on the CPU"),
        pytest.param(
            {"device": "CUDA"}, "no NVIDIA GPU", marks=pytest.mark.skipif(cuda.is_available(), reason="has one")
        ),
    ],
)
def test_a_device_that_cannot_do_the_run_is_refused_before_it_starts(options, words):
    with pytest.raises(sd.SeadriftError, match=words):
        sd.simulate(Forcing(field(0.1)), sd.Release(LON, LAT), at="2024-01-01", **options)


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    with pytest.raises(sd.SeadriftError, match=r"pip install 'seadrift\[cuda13\]'"):
        devices.check_device("cuda", with_behaviour=False)


@pytest.mark.skipif(config.ENABLE_CUDASIM, reason="the simulator compiles nothing")
def test_the_kernel_compiles_for_an_h100(monkeypatch):
    """The simulator runs plain Python, so only this finds a kernel calling something that a GPU lacks."""
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
    clock, steps = Clock(START, 1.0, STEP, STEP), np.array([1])
    state, sea, _, _ = assemble(cloud(), Forcing(), clock, 1, Rules(coast="none"))
    sea, rows = sea._replace(windows=(windows.NO_WINDOW,) * 2), Trail(state, steps).rows
    kinds = tuple(map(typeof, (state, sea, clock, 0, 1, steps, steps, rows, BLANKS)))
    assert ".entry" in cuda.compile_ptx(kernel_for(2).py_func, kinds, cc=(9, 0))[0]
