"""Screening, forecasting, training and backtesting on two worker processes give what one process gives."""

from dataclasses import fields

import made_up_radar
import numpy as np
import pandas as pd
import pytest
from made_up_tracks import NOW, OPEN_SEA, grid, track, turning, weather
from pandas.testing import assert_frame_equal

import seadrift as sd
from seadrift.api import screen_steps
from seadrift.forecasting import rounds
from seadrift.prediction import Prediction


def drifter(k):
    """Eight drift side by side, one of them astray. The rest end months apart."""
    flow = turning(0.1, 19, mean=0.15 + 0.002 * k)
    table = track(
        lambda hours: flow(hours) - 0.3 * (k == 7) * (hours > -18),
        start=(OPEN_SEA[0] + 0.01 * k, OPEN_SEA[1]),
        days=12,
        name=f"b{k * 7 % 12}",
        seed=k,
    )
    table.loc[100 + k, "lat"] += 0.5
    table["time"] -= pd.Timedelta(days=100 * max(k - 7, 0))
    return table


@pytest.fixture(scope="module")
def fleet():
    return pd.concat(map(drifter, range(12)), ignore_index=True)


@pytest.fixture
def files(fleet, tmp_path, monkeypatch):
    """Every drifter is spread over files whose columns differ, among the oddities that a folder holds."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "fixes").mkdir()
    first, second, third = (fleet.iloc[k::3].sample(frac=1, random_state=k) for k in range(3))
    first.assign(battery=12.5).to_csv(folder / "a.csv", index=False)
    pd.concat([second, first[:5]]).assign(battery="low").to_parquet(folder / "b.parquet")
    third.assign(sst=np.float32(20), time=third.time.mask(third.index == 2)).to_csv(folder / "c.csv.gz", index=False)
    drifter(13).drop(columns="id").to_csv(folder / "nameless.csv", index=False)
    (folder / "notes.txt").write_text("Recovered in March.\n")
    return "fixes"


@pytest.fixture
def one_is_killed(workers, monkeypatch):
    """Once the files are read, a worker that holds some of the rows dies."""
    from seadrift.cluster.remote import RemoteCluster

    collect, victims = RemoteCluster.collect, workers.processes[:1]

    def collect_then_kill(*arguments):
        results = collect(*arguments)
        while victims:
            assert all(workers.client.has_what().values())
            victims[0].kill()
            victims.pop().wait()
        return results

    monkeypatch.setattr(RemoteCluster, "collect", collect_then_kill)
    yield
    assert not victims


def in_order(table, *keys):
    return table.sort_values(list(keys), kind="stable", ignore_index=True)


def assert_same_forecast(one, other):
    for name in (field.name for field in fields(Prediction)):
        mine, theirs = getattr(one, name), getattr(other, name)
        if isinstance(mine, sd.Tracks):
            assert_frame_equal(mine.to_pandas(), theirs.to_pandas(), check_exact=True)
        else:
            np.testing.assert_equal(mine, theirs, name)


@pytest.mark.parametrize("choice", [{}, {"causal": True}, {"model": "dbscan"}, {"model": "dbscan", "preset": "paper"}])
def test_a_screening_is_the_same(files, scheduler, choice, monkeypatch):
    monkeypatch.setattr(screen_steps, "_SHARDS_A_BAND", 2)
    if "model" in choice:
        choice = {"model": sd.load_model(choice["model"], preset=choice.get("preset"))}
    here, there = (sd.screen(files, scheduler=each, **choice) for each in (None, scheduler))
    assert "model" in choice or "unlike its neighbours" in set(here.to_pandas().reason)
    assert_frame_equal(there.to_pandas(), here.to_pandas(), check_exact=True)
    np.testing.assert_array_equal(there.score, here.score)
    assert (there.tracks.notes, there.provenance) == (here.tracks.notes, here.provenance)
    assert len(here.tracks.notes) == 2


def test_a_trained_detector_and_a_table_in_memory(fleet, workers):
    model = sd.train(fleet, model=sd.load_model("window-cnn", settings={"epochs": 1, "batches": 3}))
    here, there = (sd.screen(fleet, model=model, scheduler=each) for each in (None, workers.client))
    np.testing.assert_array_equal(there.score, here.score)


def test_workers_write_a_screening_though_one_is_killed(files, scheduler, one_is_killed, tmp_path):
    parts = sd.screen_in_parts(files, output="there.parquet", drop="duplicate", events="e.csv", scheduler=scheduler)
    (here := sd.screen(files)).save("here.parquet", drop="duplicate", events="f.csv")
    there, wanted = (in_order(pd.read_parquet(name), "id") for name in ("there.parquet", "here.parquet"))
    assert_frame_equal(there, wanted, check_exact=True)
    assert (tmp_path / "e.csv").read_text() == (tmp_path / "f.csv").read_text()
    assert parts.summary == here.counts()
    assert len(list(parts.folder.glob("part-*"))) > 2


@pytest.mark.parametrize("rows", [500, 10**6])
@pytest.mark.parametrize("choice", [{}, {"at": NOW - pd.Timedelta("2D")}, {"model": "physics"}])
def test_a_forecast_is_the_same(files, scheduler, monkeypatch, rows, choice):
    monkeypatch.setattr(rounds, "ROWS_A_ROUND", rows)
    sea = sd.Forcing(wind=grid(weather(0, 8)))
    assert_same_forecast(*(sd.forecast(files, sea, hours=24, scheduler=each, **choice) for each in (None, scheduler)))


@pytest.mark.parametrize("at", [None, NOW - pd.Timedelta("2D")])
def test_rounds_keep_all_that_the_default_model_learns_from(fleet, monkeypatch, at):
    fleet = fleet[(fleet.id != "b0") | (fleet.time < NOW - pd.Timedelta("3D"))]  # its neighbours are in a later round
    sea = sd.Forcing(wind=grid(weather(0, 8)))
    whole = sd.forecast(fleet, sea, at=at)
    monkeypatch.setattr(rounds, "ROWS_A_ROUND", 1)
    assert_frame_equal(sd.forecast(fleet, sea, at=at).to_pandas(), whole.to_pandas(), rtol=1e-5)


def test_rounds_refuse_what_one_forecast_would(fleet, monkeypatch):
    monkeypatch.setattr(rounds, "ROWS_A_ROUND", 1)
    with pytest.raises(sd.SeadriftError, match="No track has a fix in the 30 days"):
        sd.forecast(fleet, at="2030-01-01")
    with pytest.raises(sd.SeadriftError, match="The wind grid covers"):
        sd.forecast(fleet, sd.Forcing(wind=grid(weather(0, 8), centre=(0, 0))))
    with pytest.raises(sd.SeadriftError, match="has no forcing"):
        sd.forecast(fleet, model="physics")


def test_workers_write_a_forecast_though_one_is_killed(files, scheduler, one_is_killed, monkeypatch):
    monkeypatch.setattr(rounds, "ROWS_A_ROUND", 500)
    asked = {"forcing": sd.Forcing(wind=grid(weather(0, 8))), "model": "physics"}
    parts = sd.forecast_in_parts(files, output="there.parquet", scheduler=scheduler, **asked)
    (here := sd.forecast(files, **asked)).save("here.parquet")
    assert_frame_equal(*(in_order(pd.read_parquet(f"{k}.parquet"), "id") for k in ("there", "here")), check_exact=True)
    assert parts.summary == f"Hindcast {len(here.ids)} tracks; {len(here.skipped)} skipped."
    assert here.skipped


def test_seeds_are_trained_side_by_side(files, scheduler, tmp_path):
    model = sd.load_model("dnn", settings={"seeds": 2, "epochs": 1, "batches": 4, "horizon": 24})
    for name, each in {"here": None, "there": scheduler}.items():
        sd.train(files, model=model, seed=3, scheduler=each).save(f"{name}.seadrift")
    assert (tmp_path / "here.seadrift").read_bytes() == (tmp_path / "there.seadrift").read_bytes()


def test_a_backtest_is_the_same_though_a_worker_is_killed(files, scheduler, one_is_killed):
    def still(past, hours):
        return past.lon.iloc[-1], past.lat.iloc[-1]

    asked = {"split": "leave-one-out", "only": ["b0", "b7"], "hours": 24, "every": "96h", "settings": {"seeds": 2}}
    models = {"persistence": "persistence", "still": still, "rbfn": sd.load_model("rbfn", settings={"horizon": 24})}
    here, there = (sd.backtest(files, models=models, scheduler=each, **asked) for each in (None, scheduler))
    assert not here.cases.failed.any()
    assert_frame_equal(there.cases, here.cases, check_exact=True)


def test_issue_times_are_shared_out(fleet, scheduler):
    asked = {"models": "auto", "split": "none", "hours": 24, "every": "72h"}
    assert_frame_equal(
        *(sd.backtest(fleet, scheduler=each, **asked).cases for each in (None, scheduler)), check_exact=True
    )


def test_a_backtest_of_currents_is_the_same(scheduler, tmp_path):
    made_up_radar.dataset(made_up_radar.currents(14)).to_netcdf(path := tmp_path / "radar.nc")
    asked = {"models": ["day-mean", "conv"], "settings": {"epochs": 1, "batches": 2}}
    here, there = (sd.backtest(path, scheduler=each, **asked) for each in (None, scheduler))
    assert_frame_equal(there.cases, here.cases, check_exact=True)


def test_a_worker_with_no_gpu_ends_the_backtest(fleet, scheduler):
    if pytest.importorskip("torch").cuda.is_available():
        pytest.skip("there is a GPU")
    with pytest.raises(sd.SeadriftError, match="Cannot train on cuda"):
        sd.backtest(fleet, models="dnn", device="cuda", scheduler=scheduler)


def test_a_bad_file_is_refused_in_the_same_words_and_nothing_is_written(files, scheduler, tmp_path):
    with pytest.raises(sd.SeadriftError) as here:
        sd.screen([files + "/a.csv", files + "/notes.txt"])
    with pytest.raises(sd.SeadriftError) as there:
        sd.screen_in_parts([files + "/a.csv", files + "/notes.txt"], output="out.parquet", scheduler=scheduler)
    assert str(there.value) == str(here.value)
    assert [path.name for path in tmp_path.iterdir()] == [files]


def test_the_commands(files, scheduler, command, tmp_path):
    assert "rows of 13 tracks" in command("screen", files, "--scheduler", scheduler, "-o", "s.parquet").stdout
    assert (tmp_path / "s.parquet").is_dir()
    done = command("forecast", files, "--scheduler", scheduler, "-o", "f.csv")
    assert "Passed over" in done.stderr
    assert pd.read_csv(tmp_path / "f.csv").id.nunique() == 13
    asked = files, "--scheduler", scheduler, "--device", "cpu", "--model", "persistence"
    assert "persistence" in command("backtest", *asked, "--every", "96h").stdout
    assert "Passed over" in command("train", *asked, "-o", "m.seadrift").stderr
    assert sd.load_model(tmp_path / "m.seadrift").training["tracks"] == 13


def test_rounds_in_forecast_currents_are_the_same(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "ROWS_A_ROUND", 1)
    made_up_radar.dataset(made_up_radar.currents(12)).to_netcdf(path := tmp_path / "radar.nc")
    now, earlier = (track(turning(0.1, 19), start=(-29.5, 35.4), days=2, name=name) for name in "ab")
    fleet = pd.concat([now, earlier.assign(time=earlier.time - pd.Timedelta("2D"))])
    asked = {"forcing": sd.read_forcing(path), "extend": "day-mean", "hours": 6}
    here, there = (sd.forecast(fleet, scheduler=each, **asked) for each in (None, scheduler))
    assert_same_forecast(here, there)
    assert len(there.provenance["settings"]["currents_forecast_from"]) == 2


def test_real_drifters(real_data, scheduler, monkeypatch):
    monkeypatch.setattr(rounds, "ROWS_A_ROUND", 60_000)
    path = real_data / "bench/pacific-2015.parquet"
    here, there = (sd.screen(path, scheduler=each) for each in (None, scheduler))
    np.testing.assert_equal(vars(there.verdicts), vars(here.verdicts))
    assert_frame_equal(there.events, here.events, check_exact=True)
    assert_same_forecast(*(sd.forecast(path, scheduler=each) for each in (None, scheduler)))
