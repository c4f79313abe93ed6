import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from engine.flows import LAT, LON, axis, field, save
from matplotlib.colors import to_rgb
from PIL import Image, ImageSequence
from results.scripted import ISLAND, normal, scripted

import seadrift as sd
from seadrift.plot import colours


def where(colour, image, left=0.07, right=0.74):
    """The columns of the pixels on the map that have a colour."""
    pixels = np.asarray(image.convert("RGB"))[int(0.14 * image.height) : int(0.9 * image.height)] / 255
    columns = np.nonzero(np.abs(pixels - to_rgb(colour)).max(axis=2) < 0.04)[1] / image.width
    return columns[(columns > left) & (columns < right)]


def toward_the_island(times=6, count=300):
    km = np.linspace(0, 12, times)[:, None] + 0.5 * normal(count)
    ashore = km.real >= 10
    hours = np.arange(times)[:, None]
    stopped = np.where(ashore, ashore.argmax(axis=0), np.nan)
    km = np.where(ashore, 10 + 1j * km.imag, km)
    return scripted(km, 1 + 2 * ashore, stopped, coastline=ISLAND, bridged_hours=hours / 4, depth=2.0 * hours)


def test_one_run_feeds_every_output_and_measures_reach_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = toward_the_island()
    paths = [f"run{suffix}" for suffix in run.FORMATS]
    written = run.save(*paths, density=["d.nc", "d.png"], density_at="2h", landings="l.csv", cloud="c.csv", age=True)
    assert "median path 25%" in run.table()
    assert (len(run.runs), len(written), len(list(tmp_path.iterdir()))) == (1, 12, 12)
    columns = ["id", "time", "lon", "lat", "status", "age_hours", "bridged_hours", "depth"]
    assert list(pd.read_csv("run.csv")) == list(pd.read_parquet("run.parquet")) == columns
    data = xr.load_dataset("run.nc")
    xr.testing.assert_identical(data, run.to_xarray(age=True))
    assert data.depth[7].values.tolist() == [0, 2, 4, 6, 8, 10]
    kinds = {
        feature["properties"]["kind"] for feature in json.loads((tmp_path / "run.geojson").read_text())["features"]
    }
    assert kinds == {"passed", "landing"}
    picture = Image.open("run.png")
    assert picture.text["Title"] == "Drift of 300 particles"
    assert where("#7a1410", picture).mean() == pytest.approx(np.percentile(where(colours.LAND, picture), 5), abs=0.02)


def test_the_animation_moves_and_leaves_no_ghosts(tmp_path):
    toward_the_island(count=20).save(tmp_path / "run.gif")
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(tmp_path / "run.gif"))]
    assert len(frames) == 6
    afloat = [where(colours.BLUE, frame) for frame in frames]
    assert afloat[1].mean() < afloat[2].mean() < afloat[3].mean()
    assert afloat[3].min() > afloat[1].max()
    assert (len(where(colours.RED, frames[1])), len(afloat[-1])) == (0, 0)
    assert len(where(colours.RED, frames[-1])) > 50
    assert len(where("#6f9bb8", frames[0])) > 1000  # the arrows


@pytest.mark.parametrize("status", [0, 6, 7])
def test_a_run_in_which_nothing_drifts_still_has_its_maps(tmp_path, status):
    scripted([[0 if status else np.nan]] * 2, status).save(tmp_path / "run.png", tmp_path / "run.gif")
    assert len(where(colours.INK, Image.open(tmp_path / "run.png"), left=0.35)) > 50  # the release


def test_a_long_animation_keeps_few_frames(tmp_path, monkeypatch):
    monkeypatch.setattr("seadrift.results.simulation_maps._FRAMES", 5)
    scripted(np.arange(203)[:, None], step=-3600).save(tmp_path / "run.gif")
    assert Image.open(tmp_path / "run.gif").n_frames == 5


def test_particles_that_are_still_waiting_take_almost_no_room(tmp_path):
    times = ["2024-01-01"] + ["2024-01-02"] * 100_000
    release = sd.Release(np.full(len(times), LON), np.full(len(times), LAT), time=np.array(times, "datetime64[s]"))
    run = sd.simulate(sd.Forcing(field(0.1)), release, hours=25, step="1h")
    run.save(tmp_path / "run.nc")
    data = xr.load_dataset(tmp_path / "run.nc")
    assert data.lon.count("trajectory").values.tolist() == [1] * 24 + [100_001] * 2
    assert (tmp_path / "run.nc").stat().st_size < 0.3 * data.nbytes


def test_the_products_memory_does_not_grow_with_the_duration(tmp_path, monkeypatch):
    monkeypatch.setattr("seadrift.engine.trail._MOST_ROWS", 1)  # a buffer that the short run would not fill

    def peak(hours):
        run = sd.simulate(sd.Forcing(field(0)), sd.Release(LON, LAT, 20_000), hours=hours, step="1h", diffusivity=1)
        tracemalloc.start()
        run.save(density=tmp_path / "d.nc", density_at="passed", cell_km=1, landings=tmp_path / "l.csv")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    _, short, long = map(peak, (2, 10, 100))  # the first also loads the libraries
    assert long < 1.2 * short


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"density": "d.csv"}, "one of .nc .geojson .png"),
        ({"density": "sub/../a.nc"}, "named for two outputs"),
        ({"density_at": "passed"}, "add --density"),
        ({"stretch_km": -1}, "stretches of -1 km"),
    ],
)
def test_impossible_outputs_are_refused_before_the_run(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    with pytest.raises(sd.SeadriftError, match=message):
        (run := scripted([[0], [1]])).save("a.nc", **options)
    assert not run.runs


def test_the_command_says_where_debris_lands_on_malta(command, tmp_path):
    save(field(-0.3 - 0.3j, axis(14.5), axis(36), hours=[0, 24]), tmp_path / "sea.nc")
    words = "simulate", "--currents", "sea.nc", "--from", "14.55,36.02", "--particles", 200, "--stretch-km", 10
    lines = command(*words, "--landings", "coast.csv", "-o", "run.nc").stdout.splitlines()
    assert lines[0].startswith("Wrote run.nc, coast.csv: 200 beached")
    assert lines[2].startswith("Landings (stretches of about 10 km")
    worst = pd.read_csv(tmp_path / "coast.csv").iloc[0]
    assert (worst.facing in ("N", "NE", "E"), worst.place[-2:]) == (True, "SW")
    assert worst.median_hours == pytest.approx(11.5e3 / abs(0.3 + 0.3j) / 3600, rel=0.15)
    assert command("compare", "run.nc", "run.nc").stdout.splitlines()[-3].split()[:3] == ["mean", "0.00", "0.00"]


def test_real_currents_and_wind_strand_debris_on_the_washington_coast(real_data):
    folder = real_data / "formats/fields/washington"
    sea = sd.read_forcing(folder / "gridded_current.nc", folder / "GFS_Global_0p25deg.nc")
    run = sd.simulate(sea, sd.Release(-124.85, 47.9, 500))
    rows = run.landings(stretch_km=10).to_pandas()
    assert rows.particles.sum() == run.fates()["beached"] > 450
    assert "uncharted" not in set(rows.facing)
    assert (rows.facing[0], rows.place[0][-1]) in [("W", "E"), ("SW", "E")]
