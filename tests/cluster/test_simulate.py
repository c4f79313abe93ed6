import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import seadrift as sd
from seadrift.arrays import PARTICLE_BLOCK
from seadrift.coast import on_land
from seadrift.engine.release_order import pieces, shuffled
from seadrift.engine.release_times import delays
from seadrift.fields import Field

OFF_MALTA = 14.56, 35.92


def write_sea(path, lon, lat, hours=13):
    """Water that sets west and swirls, and a wind from the east."""
    time, (x, y) = np.datetime64("2024-01-01T00", "ns") + np.arange(hours) * 3600 * 10**9, np.meshgrid(lon, lat)
    beat = np.cos(np.arange(hours) / 2)[:, None, None]
    speeds = {"uo": -0.2 + 0.1 * beat * np.sin(20 * y), "vo": 0.1 * beat * np.cos(20 * x)}
    speeds |= {"u10": -5 + 0 * speeds["uo"], "v10": 10 * speeds["vo"]}
    grids = {name: (("time", "lat", "lon"), each.astype("f4"), {"units": "m/s"}) for name, each in speeds.items()}
    xr.Dataset(grids, {"time": time, "lat": lat, "lon": lon}).to_netcdf(path)
    return path


@pytest.fixture(scope="module")
def sea(tmp_path_factory):
    path = write_sea(tmp_path_factory.mktemp("sea") / "sea.nc", np.linspace(14, 15, 21), np.linspace(35.5, 36.5, 21))
    return sd.read_forcing(path, path)


def same_run(first, second):
    xr.testing.assert_identical(first.load(), second.load())


def rows(path):
    return pd.read_parquet(path).sort_values(["time", "id"], ignore_index=True)


def test_every_output_equals_the_local_runs(sea, scheduler, tmp_path):
    release = sd.Release.disc(*OFF_MALTA, 6, 20_001, over="5h")
    options = {"object": "person", "memory": "2h", "beaching": 0.5, "refloat": "3h", "every": "3h", "seed": 4}
    names = "run.zarr", "run.parquet", "run.nc", "run.geojson", "run.png"
    runs, here, there = [], tmp_path / "here", tmp_path / "there"
    for folder, where in (here, None), (there, scheduler):
        folder.mkdir()
        runs.append(run := sd.simulate(sea, release, scheduler=where, **options))
        products = {"density": folder / "d.nc", "landings": folder / "l.csv", "cloud": folder / "c.csv"}
        run.save(*(folder / name for name in names), **products, density_at="passed", age=True)
    assert runs[0].fates()["beached"] > 1000
    assert runs[0].table() == runs[1].table()
    for name in "run.geojson", "run.png", "l.csv", "c.csv":
        assert (here / name).read_bytes() == (there / name).read_bytes(), name
    same_run(xr.open_dataset(here / "d.nc"), xr.open_dataset(there / "d.nc"))
    for other in here / "run.zarr", there / "run.zarr", there / "run.nc":
        same_run(xr.open_dataset(here / "run.nc"), xr.open_dataset(other))
    assert len(list((there / "run.parquet").glob("part-*"))) == 10
    pd.testing.assert_frame_equal(rows(here / "run.parquet"), rows(there / "run.parquet"), check_exact=True)
    for name in "run.zarr", "run.parquet":
        apart = sd.compare(here / "run.nc", there / name).to_pandas()
        assert len(apart) == 5 and not apart.transport_km.any()
    assert {path.name for path in there.iterdir()} == {*names, "d.nc", "l.csv", "c.csv"}


def test_named_points_a_behaviour_and_a_client_give_the_local_result(sea, workers, tmp_path):
    def decay(p, dt):
        p.mass *= 0.99
        p.removed = p.random > 0.99

    times = ["2024-01-01T12:00", "2024-01-01T09:00", "2024-01-01T10:30"]
    release = sd.Release([14.3, 14.7, 14.8], [35.7, 35.8, 36.2], 300, times, ["a", "b", "é"], radius_km=1)
    here, there = (sd.simulate(sea, release, hours=-6, behaviour=decay, scheduler=at) for at in (None, workers.client))
    there.save(tmp_path / "run.zarr")
    same_run(here.to_xarray(), there.to_xarray())
    xr.testing.assert_equal(here.to_xarray(), xr.open_dataset(tmp_path / "run.zarr"))
    assert np.array_equal(here.density("passed").grid.shares, there.density("passed").grid.shares)
    np.testing.assert_allclose(*(run.density(cell_km=1).grid.shares for run in (here, there)), rtol=1e-12)


@pytest.mark.parametrize(
    ("opened", "model"),
    [(xr.open_dataset, "auto"), (lambda path: xr.load_dataset(path).drop_encoding(), "persistence")],
)
def test_datasets_and_forecast_currents_travel_too(scheduler, opened, model, tmp_path):
    path = write_sea(tmp_path / "sea.nc", np.linspace(14, 15, 11), np.linspace(35.5, 36.5, 11), 80)
    forcing, release = sd.read_forcing(opened(path)), sd.Release(14.3, 35.7, 600)
    runs = (sd.simulate(forcing, release, hours=2, extend=model, scheduler=at) for at in (None, scheduler))
    same_run(*(run.to_xarray() for run in runs))


def test_a_worker_killed_mid_run_changes_nothing(sea, scheduler, fatal, tmp_path):
    sea, release = fatal(sea, lambda: any(tmp_path.glob(".*/run.zarr/lon/2.0"))), sd.Release(*OFF_MALTA, 4000)
    there = sd.simulate(sea, release, scheduler=scheduler)
    there.save(tmp_path / "run.zarr", tmp_path / "run.parquet")
    here = sd.simulate(sea, release)
    same_run(here.to_xarray(), xr.open_dataset(tmp_path / "run.zarr"))
    assert np.array_equal(rows(tmp_path / "run.parquet").lon, here.to_pandas().lon)
    assert here.table() == there.table()
    assert not [path for path in tmp_path.rglob("*") if path.name.startswith(".seadrift-") or "partial" in path.name]


def test_a_part_reads_only_the_forcing_about_it(scheduler, tmp_path):
    wide = sd.read_forcing(write_sea(tmp_path / "wide.nc", np.arange(-50, -20, 0.1), np.arange(20, 40, 0.1), 4)).current
    client = os.getpid()

    def read(times, rows, columns):
        if os.getpid() != client:
            with (tmp_path / "reads").open("a") as log:
                print(*rows.indices(200)[:2], *columns.indices(300)[:2], file=log)
        return wide.read(times, rows, columns)

    sea, release = sd.Forcing(replace(wide, read=read, patchy=False)), sd.Release([-48, -22], [22, 38], 512)
    assert sd.simulate(sea, release, scheduler=scheduler).fates() == {"drifting": 1024}
    south, north, west, east = np.loadtxt(tmp_path / "reads").T
    small = (north - south) * (east - west) < 0.02 * 200 * 300
    assert np.sum(~small) <= 2 * 3  # each worker looks once at three times of the middle, to tell land from holes
    assert small.sum() == 4 and west[small].min() < 20 and east[small].max() > 280


def test_the_command_takes_a_scheduler(sea, scheduler, command, tmp_path):
    (tmp_path / "sea.nc").symlink_to(sea.sources[0])
    words = "simulate", "--currents", "sea.nc", "--from", "14.56,35.92", "--particles", 600, "-o", "run.parquet"
    there = command(*words, "--scheduler", scheduler)
    parts = rows(tmp_path / "run.parquet")
    here = command(*words)
    assert (there.returncode, there.stdout, there.stderr) == (0, here.stdout, here.stderr)
    assert (tmp_path / "run.parquet").is_file() and rows(tmp_path / "run.parquet").equals(parts)


def test_a_behaviour_from_a_file_travels_without_it(sea, scheduler, command, tmp_path):
    (tmp_path / "mine.py").write_text("import math\nRATE = 1e-5\ndef decay(p, dt): p.mass *= math.exp(-RATE * dt)\n")
    words = "--currents", sea.sources[0], "--from", "14.3,35.7", "--hours", 2, "--behaviour", "mine.py:decay"
    assert not command("simulate", *words, "--scheduler", scheduler, "-o", "run.parquet").returncode
    assert rows(tmp_path / "run.parquet").mass.iloc[-1] == pytest.approx(np.exp(-0.072))


def test_a_billion_particles_are_checked_without_being_made(sea, scheduler, tmp_path):
    release = sd.Release.disc(*OFF_MALTA, 6, 10**9, time="2024-01-01", over="24h")
    run = sd.simulate(sea, release, object="person", scheduler=scheduler)
    assert "1,000,000,000 particles" in repr(run)
    assert int(run.notes[0].split()[4].replace(",", "")) == pytest.approx(5e8, abs=20)
    for act, words in (
        (lambda: sd.simulate(sea, release), "with --scheduler"),
        (lambda: sd.simulate(sea, release, scheduler=scheduler, checkpoint=tmp_path), "leave it out"),
        (lambda: next(run.snapshots()), "save it as .zarr"),
        (lambda: run.save(tmp_path / "run.html"), "save it as .zarr"),
        (run.cloud, "save it as .zarr"),
        (run.to_xarray, "save it to a file"),
    ):
        with pytest.raises(sd.SeadriftError, match=words):
            act()
    assert not list(tmp_path.iterdir())


def test_past_a_block_the_cluster_still_equals_the_local_run(scheduler):
    sea = sd.Forcing(*[Field.from_arrays(np.arange(14.0, 17), np.arange(35.0, 38), None, -1.0, 0.0)] * 2)
    release = sd.Release.polygon("14.5,35.85,14.6,35.95", PARTICLE_BLOCK + 50_000, over="1h")
    options = {"hours": 1, "step": "1h", "object": "person"}
    here, there = (sd.simulate(sea, release, scheduler=where, **options) for where in (None, scheduler))
    grid = here.density().grid
    assert np.array_equal(grid.shares, there.density().grid.shares)
    assert here.table() == there.table() and "from a sample of 1,04" in here.table()
    assert sum(here.fates().values()) == len(release)
    assert grid.shares.sum() == pytest.approx(here.fates()["drifting"] / len(release))
    assert here.landings().to_pandas().particles.sum() == pytest.approx(here.fates()["beached"], rel=0.005)


def test_a_sample_hides_no_landing_and_is_owned_up_to(sea, monkeypatch, tmp_path):
    release = sd.Release([14.8] * 999 + [14.6], [36.2] * 999 + [35.86])
    whole = sd.simulate(sea, release)
    first = next(line for line in whole.table().splitlines() if line.startswith("beached"))[-8:]
    monkeypatch.setattr("seadrift.analysis.tally.MOST_TALLIED", 20)
    monkeypatch.setattr("seadrift.results.simulation_maps._ANIMATED", 10)
    run = sd.simulate(sea, release)
    assert run.fates()["beached"] == 1 and run.landings().to_pandas().empty
    assert f"{first}\n" in run.table() and "too few for the sample" in run.table()
    assert "The density and counts use all 1,000." in run.scene().notes[0]
    run.save(landings=tmp_path / "landings.geojson")
    assert "sampled_particles" in (tmp_path / "landings.geojson").read_text()


def test_a_late_block_is_as_even_as_the_first_and_in_new_places():
    release = sd.Release.polygon("14.3,35.7,14.7,36.1", 2 * 10**9, over="1h")
    early, late = (range(first, first + 20_000) for first in (0, 1900 * PARTICLE_BLOCK))
    first, second = (np.array(release.positions(on_land, part)) for part in (early, late))
    assert not on_land(*second).any() and not np.isin(second[0], first[0]).any()
    assert first.mean(axis=1) == pytest.approx(second.mean(axis=1), abs=3e-4)
    assert np.abs(np.corrcoef(delays(release, late), second)[0, 1:]).max() < 0.02
    assert np.array_equal(
        np.sort(shuffled(np.arange(PARTICLE_BLOCK + 4), PARTICLE_BLOCK + 4)), np.arange(PARTICLE_BLOCK + 4)
    )


@given(
    st.sampled_from([1, 7, 1000, PARTICLE_BLOCK, 3 * PARTICLE_BLOCK + 5]), st.integers(0, 10**7), st.integers(1, 10**7)
)
def test_pieces_cover_a_part_in_order(each, first, count):
    number = first
    for points, block, some in pieces(range(first, first + count), each):
        assert points.start * each + block * PARTICLE_BLOCK + some.start == number
        assert some.stop <= PARTICLE_BLOCK and (len(points) == 1 or some == slice(0, each))
        number += len(points) * (some.stop - some.start)
    assert number == first + count
