import numpy as np
import pandas as pd
import pytest
from made_up_services import HOUR, drifters, grid_of, netcdf, seconds, truth
from offline.sitecustomize import NO_SOCKETS
from typer.testing import CliRunner

import seadrift as sd
from seadrift.cli import app
from seadrift.engine import sample
from seadrift.geo import distance
from seadrift.times import to_seconds


@pytest.fixture
def run(services, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False).output

    return run


def fleet(start="2021-02-01", days=2, **buoys):
    return drifters(start, days, **buoys)[["ID", "time", "longitude", "latitude"]].astype({"time": "datetime64[s]"})


def test_forcing_for_a_fleet_covers_its_past_and_its_reach_and_nothing_between(services):
    table = fleet(a=(179.7, 10), b=(-150, 14))
    table.loc[10, "longitude"] = 20  # a bad fix
    sea = sd.fetch_forcing(table, hours=12)
    current, good = sea.current, table.drop(10)
    lon, lat, when = good["longitude"].values, good["latitude"].values, to_seconds(good["time"].values)
    np.testing.assert_allclose(sample(current, lon, lat, when).real, truth("water_u", when, lon, lat), atol=0.01)
    assert current.time[-1] == np.datetime64("2021-02-03T12") and current.box.east - current.box.west < 33
    assert not current.kept[:, current.shape[1] // 2].any()
    assert sea.wind is None and "gfs" in sea.notes[-1] and "has nothing" in sea.notes[-1]
    result = sd.forecast(table, sea, model="physics", hours=12).to_pandas()
    assert set(result["status"]) == {"drifting; hindcast"}


def test_a_track_is_cut_at_the_issue_time_and_ten_days_before(services):
    table = fleet("2025-01-01", 40, a=(-40, 31))
    given = sd.Forcing(current=sd.Field.from_arrays([-50, -20], [20, 40], None, 0.1, 0.0))
    sea = sd.fetch_forcing(table, given, at="2025-01-20", hours=24)
    assert sea.current is given.current and not any("hycom" in asked for asked in services.asked)
    assert sea.wind.time[[0, -1]].tolist() == pd.to_datetime(["2025-01-10", "2025-01-21"]).tolist()


def test_a_simulation_on_fetched_currents_matches_one_on_the_true_grid(services, tmp_path):
    release, options = sd.Release(-0.05, -40.0), {"at": "2025-02-01T22:30", "hours": -6}
    sea = sd.fetch_forcing(release, **options, depth=15)
    axes = {"time": seconds("2025-02-01") + np.arange(9.0) * 3 * HOUR, "depth": [15.0]}
    axes |= {"lat": np.arange(-41, -39, 0.04), "lon": np.arange(-2, 2, 0.08)}
    (tmp_path / "true.nc").write_bytes(netcdf(grid_of(["water_u", "water_v"], axes)))
    ends = [
        sd.simulate(each, release, **options, coast="none").to_pandas().iloc[-1]
        for each in (sea, sd.read_forcing(tmp_path / "true.nc", depth=15))
    ]
    assert (
        distance(ends[0].lon, ends[0].lat, ends[1].lon, ends[1].lat)
        < 15
        < 3000
        < distance(-0.05, -40, ends[0].lon, ends[0].lat)
    )
    assert sea.wind is None and sea.depth == 15


def test_a_simulation_is_refused_without_the_wind_that_it_needs(run):
    with pytest.raises(sd.SeadriftError, match=r"gfs has nothing for .* or --windage 0"):
        run("simulate --from -39,31 --at 2021-02-01 --hours 3 --fetch")
    assert "Moved by currents." in run("simulate --from -39,31 --at 2021-02-01 --hours 3 --fetch --windage 0 -o a.csv")


def test_radar_goes_before_a_model(services):
    sources = ["radar-west-6km", "hycom", "ww3"]
    sea = sd.fetch_forcing(release := sd.Release(-125, 37, time="2025-03-10"), hours=12, sources=sources)
    assert sd.simulate(sea, release, hours=12).fates() == {"drifting": 1}
    assert sea.current.patchy and sea.current.behind.time[-1] == np.datetime64("2025-03-10T12")
    assert sea.wind and "wave_height" in sea.extras


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sources": "argo"}, "gives tracks"),
        ({"sources": "hicom"}, "did you mean 'hycom'"),
        ({"sources": ["ww3", "copernicus-waves"]}, "already waves"),
        ({"hours": -5}, "-5 hours"),
        ({"hours": 800}, "at most 720"),
        ({"at": "2010-01-01"}, "No track has a fix"),
    ],
)
def test_bad_requests(services, options, words):
    with pytest.raises(sd.SeadriftError, match=words):
        sd.fetch_forcing(fleet(a=(0, 0)), **options)
    assert not services.asked


def test_forecast_of_a_wmo_number(services, run):
    services.tables["OSMC_RealTime"] = drifters("2025-03-08", 5, **{"4101552": (-39.5, 31)})
    said = run("forecast 4101552 --fetch --hours 24 -o out.csv")
    assert all(f"from {name}" in said for name in ("gdp-realtime", "hycom", "gfs"))
    rows = pd.read_csv("out.csv")
    assert set(rows["id"]) == {4101552} and rows["time"].iloc[-1] == "2025-03-11T09:00:00Z"
    assert set(rows["status"]) == {"drifting; hindcast"} and rows["lon"].iloc[-1] > rows["lon"].iloc[0] + 0.1
    count = len(services.asked)
    assert run("forecast 4101552 --fetch --hours 24").count("all from the cache") == 3 and len(services.asked) == count
    with pytest.raises(sd.SeadriftError, match="no recent report from 4101553"):
        run("forecast 4101553 --fetch")


def test_simulate_starts_now_and_the_cache_can_be_seen_and_cleared(run):
    assert "currents + 2% of the wind" in run("simulate --from -39,31 --fetch --hours 6 -o out.csv")
    assert pd.read_csv("out.csv")["time"].iloc[[0, -1]].tolist() == ["2025-03-10T09:00:00Z", "2025-03-10T15:00:00Z"]
    assert "hycom" in run("fetch --cache") and "Removed" in run("fetch hycom --clear")
    assert "hycom" not in run("fetch --cache") and "gfs" in run("fetch --cache")
    assert sd.clear_cache() > 0 == sd.list_sources()["cached_bytes"].sum()


def test_a_plan_fetches_for_its_whole_window(run):
    plan = "plan --target -39,31,5 --fetch --hours 6 --window 12h --candidates 9 --members 5"
    assert "for 6 h, released from 2025-03-10 09:00 to 2025-03-10 21:00 UTC" in run(plan)
    pd.DataFrame({"lon": -39.1, "lat": 31, "time": ["2025-03-01", "2025-03-02"]}).to_csv("ports.csv", index=False)
    assert "released from 2025-03-01 00:00 to 2025-03-02 12:00 UTC" in run(f"{plan} --from ports.csv")


def test_nothing_touches_the_network_without_fetch(services, run, monkeypatch):
    monkeypatch.setenv(NO_SOCKETS, "1")
    fleet(a=(-39.5, 31)).to_csv("buoy.csv", index=False)
    assert "gdp-realtime" in run("fetch") and "24" in run("forecast buoy.csv") and "buoy.csv" in run("info buoy.csv")
    with pytest.raises(sd.SeadriftError, match="add --fetch"):
        run("forecast 4101552")
    with pytest.raises(sd.SeadriftError, match="Nothing would move"):
        run("simulate --from -39,31")
    assert not services.asked
