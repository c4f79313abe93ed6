import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from engine.flows import LAT, LON, axis, eddies, field, moved, save

import seadrift as sd
from seadrift.coast import on_land
from seadrift.engine import Status
from seadrift.geo import distance
from seadrift.results import simulation_files
from seadrift.times import DAY, HOUR

HERE = sd.Release(LON, LAT)
NORTHWARD = sd.Forcing(field(1j, hours=[0, 48]))


def test_rows_are_where_their_times_say_though_the_step_does_not_fit():
    rows = sd.simulate(NORTHWARD, HERE, hours=24, step="25min").to_pandas()
    assert list(rows) == ["id", "time", "lon", "lat", "status"]
    assert list(rows.time) == list(pd.date_range("2024-01-01", periods=25, freq="h"))
    assert distance(LON, LAT, rows.lon, rows.lat) == pytest.approx(3600 * np.arange(25), abs=0.01)


@pytest.mark.parametrize(
    ("options", "first", "last", "times"),
    [
        ({}, "2024-01-01", "2024-01-03", 49),
        ({"hours": -3}, "2024-01-03", "2024-01-02T21", 4),
        ({"hours": 2.05, "at": "2024-01-01T12:20+02:00"}, "2024-01-01T10:20", "2024-01-01T12:23", 4),
        ({"hours": 1, "every": "9000d", "step": "9000d"}, "2024-01-01", "2024-01-01T01", 2),
    ],
)
def test_the_first_and_last_times(options, first, last, times):
    time = sd.simulate(NORTHWARD, HERE, **options).to_xarray().time.values
    assert (time[0], time[-1], len(time)) == (np.datetime64(first), np.datetime64(last), times)


@pytest.mark.parametrize(
    ("stokes", "name", "speed", "terms"),
    [
        (None, None, 0.3, ["currents", "2% of the wind"]),
        (field(0.15j), None, 0.35, ["currents", "1% of the wind", "Stokes drift"]),
        (field(0.15j), "drogued", 0.11, ["currents", "0.1% of the wind"]),
    ],
)
def test_the_waves_count_once_and_the_terms_are_listed(stokes, name, speed, terms):
    run = sd.simulate(sd.Forcing(field(0.1j), field(10j), stokes), HERE, hours=24, object=name)
    assert moved(run.paths)[0] == pytest.approx(1j * speed * DAY, abs=0.05)
    assert run.terms == run.provenance["settings"]["terms"] == terms


def test_a_cloud_spreads_by_default():
    run = sd.simulate(NORTHWARD, sd.Release(LON, LAT, particles=4000), hours=24)
    assert moved(run.paths).real.std() == pytest.approx(1314, rel=0.05)
    assert run.terms[-1] == "random walk (10 m2/s)"


def test_a_table_keeps_its_order_names_and_times():
    table = pd.DataFrame({"id": ["z", "a"], "lon": LON, "lat": [LAT, LAT + 1]})
    table["time"] = ["2024-01-01T03:30", "2024-01-01T02:00"]
    data = sd.simulate(NORTHWARD, table, hours=3).to_xarray()
    assert list(data.trajectory.values) == ["z", "a"]
    assert data.time[0] == np.datetime64("2024-01-01T02")
    assert data.status[0].values.tolist() == [0, 0, 1, 1]
    assert distance(LON, table.lat, data.lon[:, -1], data.lat[:, -1]) == pytest.approx([5400, 10800], abs=0.01)
    assert list(sd.Release.from_table(table, particles=2).names()) == ["z-0", "z-1", "a-0", "a-1"]


def test_the_summary_finds_the_middle_of_a_cloud_on_the_dateline():
    sea = sd.Forcing(field(0, axis(180), axis(0)))
    run = sd.simulate(sea, sd.Release([179.8, -179.9, 170], [0, 0, 0]), hours=1)
    assert run.fates() == {"drifting": 2, "outside": 1}
    assert run.table().splitlines()[4].split() == ["drifting", "2", "66.7%", "179.9500", "0.0000"]


@pytest.mark.parametrize("held", [False, True])
def test_every_format_holds_the_same_run(tmp_path, monkeypatch, held):
    monkeypatch.setattr(simulation_files, "_BATCH_ROWS", 10)
    release = sd.Release([LON, LON + 2.99, LON], [LAT] * 3, time=["2024-01-01", "2024-01-01", "2024-01-01T05:10"])
    run = sd.simulate(sd.Forcing(field(0.5, hours=[0, 48])), release, hours=13, diffusivity=5, memory="2h")
    if held:
        assert run.paths.lon.shape == (3, 14)
    run.save(*(tmp_path / f"run{suffix}" for suffix in run.FORMATS))
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "run.nc"), run.to_xarray())
    rows = run.to_pandas()
    for found in (pd.read_csv(tmp_path / "run.csv", parse_dates=["time"]), pd.read_parquet(tmp_path / "run.parquet")):
        assert (list(found.id), list(found.status)) == (list(rows.id), list(rows.status))
        assert list(found.time.dt.tz_localize(None)) == list(rows.time)
        np.testing.assert_allclose(found[["lon", "lat"]], rows[["lon", "lat"]], rtol=0, atol=1e-8)
    assert set(rows.status) == {"waiting", "drifting", "outside"}
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")


def test_memory_does_not_grow_with_the_duration(tmp_path, monkeypatch):
    monkeypatch.setattr("seadrift.engine.trail._MOST_ROWS", 1)  # a buffer that the short run would not fill

    def peak(days):
        run = sd.simulate(sd.Forcing(field(0)), sd.Release(LON, LAT, 10_000), hours=24 * days, step="1h")
        tracemalloc.start()
        run.save(tmp_path / "run.nc")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    _, short, long = map(peak, (1, 2, 10))  # the first also loads the kernel
    assert long < 1.2 * short


def test_a_run_that_fails_midway_leaves_nothing(tmp_path, monkeypatch):
    whole = field(0.1, hours=np.arange(73))

    def read(times, rows, columns):
        if times.stop > 30 and times.stop - times.start > 1:
            raise sd.SeadriftError("The file is damaged.")
        return whole.read(times, rows, columns)

    monkeypatch.setattr(simulation_files, "_BATCH_ROWS", 1)
    run = sd.simulate(sd.Forcing(sd.Field(whole.lon, whole.lat, whole.time, read)), HERE)
    with pytest.raises(sd.SeadriftError, match="damaged"):
        run.save(tmp_path / "a.nc", tmp_path / "a.csv", tmp_path / "a.parquet")
    assert not list(tmp_path.iterdir())


def test_a_table_writer_that_fails_stops_the_run(tmp_path, monkeypatch):
    def full_disk(frames, *_):
        next(frames)
        raise OSError("No space left on device")

    monkeypatch.setattr(simulation_files, "_BATCH_ROWS", 1)
    monkeypatch.setattr("seadrift.io.writers.simulation_rows.write_table", full_disk)
    with pytest.raises(OSError, match="No space"):
        sd.simulate(NORTHWARD, HERE).save(tmp_path / "a.nc", tmp_path / "a.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hours": 72}, "2024-01-01T00:00:00Z to 2024-01-04T00:00:00Z, but .* 2024-01-01T00:00:00Z to 2024-01-03T00"),
        ({"hours": -1, "at": "2024-01-01"}, "to 2023-12-31T23"),
        ({"at": "2025-01-01"}, "change --at"),
        ({"release": sd.Release(LAT, 10)}, "longitude -40, latitude 10, but .* longitude -123.00 to -117.00"),
        ({"release": sd.Release(LON, LAT, time="2024-01-01"), "at": "2024-01-02"}, "leave out --at"),
        ({"forcing": sd.Forcing()}, "give currents"),
        ({"forcing": sd.Forcing(field(1, axis(14), axis(36))), "release": sd.Release(14.42, 35.9)}, "on land"),
        ({"forcing": sd.Forcing(field(np.nan))}, "has no currents, in a hole"),
        ({"coast": "beech"}, "did you mean 'beach'"),
        ({"object": "drogue"}, "did you mean 'drogued'"),
        *(({"hours": hours}, "Cannot run for") for hours in (0, np.nan, np.inf, 1e12)),
        *(({"diffusivity": k}, "diffusivity is") for k in (-1, np.nan, 1e9)),
        ({"memory": "6h"}, "give a --diffusivity"),
        ({"step": "0.001s"}, "longer --step"),
        ({"every": "0.01s"}, "longer --every"),
    ],
)
def test_an_impossible_run_is_refused_before_it_starts(options, message):
    with pytest.raises(sd.SeadriftError, match=message):
        sd.simulate(**{"forcing": NORTHWARD, "release": HERE} | options)


@pytest.mark.parametrize(
    "arguments",
    [(0, 91), (np.nan, 0), (999, 0), ("x", 0), ([], []), ([0, 1], [0]), (0, 0, 0), (0, 0, 1.5), (0, 0, 10**12)],
)
def test_an_impossible_release_is_refused(arguments):
    with pytest.raises(sd.SeadriftError, match="release"):
        sd.Release(*arguments)


def test_a_run_too_large_to_hold_or_store_is_refused(tmp_path):
    run = sd.simulate(sd.Forcing(field(0)), sd.Release(LON, LAT, 10**6), hours=900_000, step="1h")
    with pytest.raises(sd.SeadriftError, match="too many to hold"):
        run.to_pandas()
    with pytest.raises(sd.SeadriftError, match="GB free"):
        run.save(tmp_path / "run.csv")


def test_the_command_gives_the_same_files_in_any_time_zone(command, tmp_path):
    save(field(eddies, hours=np.arange(0, 25, 3)), tmp_path / "sea.nc")
    words = [
        "simulate",
        "--currents",
        "sea.nc",
        "--from",
        "-120,-40",
        "--at",
        "2024-01-01T02:00",
        "--hours",
        "6",
        "--particles",
        "5",
        "--seed",
        "3",
    ]
    for name, zone in (("a", "UTC"), ("b", "Pacific/Auckland")):
        done = command(*words, "-o", f"{name}.csv", "-o", f"{name}.nc", env={"TZ": zone})
        assert "5 drifting. Moved by currents + random walk" in done.stdout
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert (
        (tmp_path / "a.csv").read_text().startswith("id,time,lon,lat,status\n0,2024-01-01T02:00:00Z,-120,-40,drifting")
    )
    data = xr.load_dataset(tmp_path / "b.nc")
    assert (data.featureType, data.lon.dims, data.lon.shape) == ("trajectory", ("trajectory", "time"), (5, 7))
    assert json.loads(data.provenance)["inputs"] == ["sea.nc"]


def test_the_command_prints_fates_and_never_overwrites_its_release(command, tmp_path):
    save(field(1, hours=[0, 24]), tmp_path / "sea.nc")
    (tmp_path / "points.csv").write_text("lon,lat\n-120,-40\n-122.9,-40\n")
    words = "simulate", "--currents", "sea.nc", "--from", "points.csv"
    lines = command(*words, "--hours", -12).stdout.splitlines()
    assert [line.split()[:3] for line in lines[4:]] == [["drifting", "1", "50.0%"], ["outside", "1", "50.0%"]]
    assert "also an input" in command(*words, "-o", "points.csv").stderr
    assert "LON,LAT" in command(*words[:-1], "14.5").stderr


def test_real_radar_moves_particles_and_keeps_them_off_malta(real_data):
    sea = sd.read_forcing(real_data / "bench/malta-radar-2023.nc", real_data / "bench/malta-wind.nc")
    paths = sd.simulate(sea, sd.Release(14.6, 36.2, particles=500), at="2023-08-04", hours=48).paths
    assert not on_land(paths.lon, paths.lat).any()
    assert (paths.status[:, 6] == Status.DRIFTING).all()
    assert 0.02 < np.median(np.abs(moved(paths, 6))) / (6 * HOUR) < 1


def test_a_release_in_a_hole_runs_if_another_point_has_values():
    holed = field(lambda lon, lat, hours: np.where((lon < LON) & (hours == 0), np.nan, 0.1j + 0 * lat), hours=[0, 1, 2])
    run = sd.simulate(
        sd.Forcing(holed), sd.Release([LON - 2, LON + 2], [LAT, LAT]), hours=2, bridge_hours=0, bridge_km=0
    )
    assert run.fates() == {"drifting": 1, "no_data": 1}
    assert sd.simulate(sd.Forcing(holed), sd.Release(LON - 2, LAT), hours=-0.5).fates() == {"drifting": 1}
