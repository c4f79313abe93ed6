import math
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN

import seadrift as sd
from seadrift.evaluate.detectors.scores import detection_scores
from seadrift.evaluate.detectors.splits import drifter_split, shuffled_split
from seadrift.geo import move, wrap_lon
from seadrift.screening.paper.dbscan import knee, radii_needed
from seadrift.screening.paper.model import Examples
from seadrift.screening.paper.networks import focal_loss
from seadrift.screening.paper.sampling import oversampled
from seadrift.screening.paper.states import states
from seadrift.screening.paper.windows import Windows

ROOT = Path(__file__).parents[2]
BRIEF = {"epochs": 3, "batches": 30, "batch_size": 64, "rate": 0.005}
MODELS = {"window-cnn": BRIEF | {"filters": 8}, "window-lstm": BRIEF | {"units": 8}, "window-logistic": {}}


def fleet(drifters=12, fixes=200, seed=0, start=(-35.0, 35.0), since="2024-01-01"):
    """Synthetic six-hourly tracks that wander, with three fixes each where the drifter has just surged."""
    rng, tables = np.random.default_rng(seed), []
    for k in range(drifters):
        velocity = 0.1 * np.exp(1j * (np.arange(fixes) / 4 + k)) + rng.normal(0, 0.01, (fixes, 2)) @ [1, 1j]
        surge = np.isin(np.arange(fixes), rng.choice(np.arange(15, fixes - 15, 12), 3, replace=False))
        velocity[surge] += 1.5 * np.exp(2j * np.pi * rng.random(3))
        lon, lat = move(*start, np.cumsum(velocity) * 21_600)
        time = pd.date_range(since, periods=fixes, freq="6h")
        tables.append(pd.DataFrame({"id": f"{seed}-{k:02}", "time": time, "lon": lon, "lat": lat, "surge": surge}))
    return pd.concat(tables, ignore_index=True)


@pytest.fixture(scope="module")
def examples():
    return sd.load_model("window-logistic").forecaster.examples(sd.read_tracks(fleet()))


@pytest.fixture(scope="module", params=MODELS)
def trained(request):
    return sd.train(fleet(), model=sd.load_model(request.param, settings=MODELS[request.param]))


@given(st.integers(0, 1000), st.integers(2, 6), st.floats(0.1, 3))
def test_noise_is_that_of_scikit_learns_dbscan(seed, min_samples, radius):
    points = np.random.default_rng(seed).normal(0, 1.5, (60, 2)).round()  # many coincide
    radius = round(radius, 1) + 0.013  # no distance equals it
    _, joining = radii_needed(points, min_samples)
    assert ((joining > radius) == (DBSCAN(radius, min_samples=min_samples).fit_predict(points) < 0)).all()


def test_the_knee_is_where_the_distances_turn_upward():
    assert knee(np.concatenate([[9, 5, 7], np.linspace(0.1, 1, 97)])) == 1
    assert knee(np.full(20, 2.0)) == 2


def test_velocity_is_centred_and_never_spans_a_gap():
    hours = np.array([0, 6, 12, 200, 400, 406])
    lon, lat = move(179.95, 0, np.array([0, 1, 3, 50, 90, 91]) * 21_600)
    tracks = sd.Tracks.from_rows(np.zeros(6), np.datetime64("2024") + hours.astype("timedelta64[h]"), lon, lat)
    assert states(tracks, 48, 180)[:, 2] == pytest.approx([1, 1.5, 2, np.nan, 1, 1], nan_ok=True)
    assert Windows.of(tracks, 2, 48).first.tolist() == [0, 1, 4]


@pytest.mark.parametrize("preset", [None, "paper"])
def test_dbscan_finds_surges_whatever_the_fill_values_and_the_dateline(preset):
    table, model = fleet(), sd.load_model("dbscan", preset=preset)
    flagged = sd.screen(table, model=model).flag == "unusual"
    near = table.surge | table.surge.shift(-1, fill_value=False)
    assert flagged[near].mean() > 0.8  # a knee may fall among the surges, and pass the lesser ones
    assert table.id[flagged & near].nunique() == 12
    assert flagged[~near].mean() < 0.02
    filled = table.assign(ve=np.where(table.index % 50, 0.1, -999999), vn=0.1, lon=wrap_lon(table.lon + 215))
    assert ((sd.screen(filled, model=model).flag == "unusual") == flagged).mean() > 0.998


def test_dbscan_passes_a_mooring_and_does_not_judge_a_short_track():
    moored = pd.DataFrame({"id": "m", "time": pd.date_range("2024", periods=50_000, freq="h"), "lon": 3.0, "lat": 4.0})
    result = sd.screen(pd.concat([moored, moored[:5].assign(id="short")]), model="dbscan")
    assert set(result.flag) == {"good"}
    assert np.flatnonzero(np.isnan(result.score)).tolist() == list(range(50_000, 50_005))


def test_a_window_is_anomalous_if_any_fix_is_and_a_fix_only_if_all_its_windows_are():
    windows = Windows.of(sd.read_tracks(fleet(2).groupby("id").head(6)), 3, 48)
    assert windows.first.tolist() == [0, 1, 2, 3, 6, 7, 8, 9]
    anomalous = windows.holding(np.arange(12) == 2)
    assert np.flatnonzero(anomalous).tolist() == [0, 1, 2]
    assert windows.least(np.arange(8.0, 0, -1)).tolist() == [8, 7, 6, 5, 5, 5, 4, 3, 2, 1, 1, 1]


def test_oversampling_evens_the_classes_and_drops_nothing():
    anomalous = np.arange(100) < 7
    chosen = oversampled(anomalous, np.random.default_rng(0))
    assert (len(chosen), anomalous[chosen].sum(), len(set(chosen))) == (186, 93, 100)


def test_the_focal_loss_has_its_known_values():
    odds, labels = torch.tensor([math.log(3), math.log(3)]), torch.tensor([1.0, 0])
    expected = (0.9 * 0.25**2 * math.log(4 / 3) + 0.1 * 0.75**2 * math.log(4)) / 2
    assert focal_loss(odds, labels, 0.9, 2).item() == pytest.approx(expected)
    assert focal_loss(odds, labels, 0.5, 0).item() == pytest.approx(math.log(16 / 3) / 4)
    sure = torch.tensor([200.0, 200], requires_grad=True)
    focal_loss(sure, labels, 0.5, 0.5).backward()
    assert sure.grad.tolist() == pytest.approx([0, 0.25])


def test_each_model_finds_the_surges_of_drifters_in_another_sea(trained):
    table = fleet(4, seed=1, start=(179.9, -50))
    result, surge = sd.screen(table, model=trained), table.surge.to_numpy()
    flagged = result.flag == "unusual"
    assert flagged[surge].mean() > 0.8
    assert flagged[np.convolve(surge, np.ones(7), "same") == 0].mean() < 0.06
    assert (flagged == (result.score >= 0.5)).all()


@pytest.mark.parametrize("name", MODELS)
def test_each_model_learns_a_rule_of_position_with_the_papers_inputs(name, examples):
    windows = examples.windows
    northern = windows.fixes.lat[windows.rows].mean(axis=1) > 35.05
    train, validation, test = drifter_split(Examples(windows, northern), 0.7, 0)
    detector, _ = sd.load_model(name, preset="paper", settings=MODELS[name]).forecaster.taught(train, validation, 0)
    scores = detector.log_odds(test.windows)
    assert 0.1 < test.anomalous.mean() < 0.7
    assert detection_scores(test.anomalous, scores >= detector.threshold, scores)["f1"] > 0.85


def test_a_saved_model_gives_the_same_scores_and_a_seed_the_same_model(trained, tmp_path):
    trained.save(tmp_path / "d.seadrift")
    again = sd.train(fleet(), model=sd.load_model(trained.name, settings=MODELS[trained.name]))
    first, *others = (sd.screen(fleet(2, seed=1), model=m).score for m in (trained, tmp_path / "d.seadrift", again))
    assert all((scores == first).all() for scores in others)
    with pytest.raises(sd.SeadriftError, match="train a new model"):
        sd.load_model(tmp_path / "d.seadrift", settings={"window": 20})


def test_tracks_shorter_than_a_window_are_not_judged(trained):
    assert np.isnan(sd.screen(fleet(1)[:9], model=trained).score).all()


@pytest.mark.parametrize("name", MODELS)
def test_stored_detectors_keep_opening(name):
    table = fleet(4, seed=1)
    flagged = sd.screen(table, model=ROOT / f"tests/data/version-1-{name}.seadrift").flag == "unusual"
    assert flagged[table.surge].mean() > 0.8 > 0.15 > flagged.mean()


@pytest.mark.parametrize("seed", range(3))
def test_the_leak_free_split_shares_no_drifter_and_the_papers_shares_nearly_every_fix(examples, seed):
    parts = drifter_split(examples, 0.8, seed)
    assert sum(len(set(part.windows.track)) for part in parts) == 12
    assert sum(len(part.windows) for part in parts) == len(examples.windows)
    train, validation, test = shuffled_split(examples, 0.8, seed)
    assert (validation.windows.first == test.windows.first).all()
    assert train.windows.covered[test.windows.covered].mean() > 0.98
    assert test.anomalous.mean() == pytest.approx(examples.anomalous.mean(), abs=0.003)


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("name", ["window-cnn", "window-logistic"])
def test_moving_the_test_drifters_changes_nothing_that_is_learned(examples, name, preset):
    train, validation, test = drifter_split(examples, 0.8, 0)
    fixes, hidden = examples.windows.fixes, test.windows.covered
    noise = np.random.default_rng(0).normal(20, 1, (2, len(hidden))) * hidden
    moved = replace(fixes, lon=fixes.lon + noise[0], lat=fixes.lat + noise[1])
    others = (replace(part, windows=replace(part.windows, fixes=moved)) for part in (train, validation))
    detector = sd.load_model(name, preset=preset, settings=MODELS[name] and MODELS[name] | {"epochs": 1}).forecaster
    first, second = (detector.taught(*parts, 0)[0].arrays() for parts in ((train, validation), others))
    np.testing.assert_equal(dict(first), dict(second))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sd.screen(fleet(1), model="window-cnn"), "must be trained first"),
        (lambda: sd.train(fleet(1), model="window-logistic"), "training needs at least 2"),
        (lambda: sd.train(fleet(1)[:5], model="window-logistic"), "training needs at least 2"),
        (lambda: sd.train(fleet(), model=sd.load_model("window-logistic", settings={"window": 200})), "one class"),
        (lambda: sd.load_model("window-cnn", settings={"seeds": 3}), "--seed"),
    ],
)
def test_what_cannot_work_is_refused(call, words):
    with pytest.raises(sd.SeadriftError, match=words):
        call()


def test_the_commands_train_and_screen_without_pytorch(command, tmp_path):
    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked/torch.py").write_text("raise ImportError")
    env = {"PYTHONPATH": str(tmp_path / "blocked")}
    fleet().to_csv(tmp_path / "t.csv", index=False)
    words = ("train", "t.csv", "--preset", "paper", "--set", "window=6", "-o", "d.seadrift", "--model")
    assert "needs PyTorch" in command(*words, "window-cnn", env=env).stderr
    assert "F1 against those pseudo-labels" in command(*words, "window-logistic", env=env).stdout
    assert command("screen", "t.csv", "--model", "d.seadrift", "-o", "flags.csv", env=env).returncode == 0
    assert set(pd.read_csv(tmp_path / "flags.csv").flag) == {"good", "unusual"}


def test_a_network_has_loss_curves_and_stops_early():
    settings = MODELS["window-lstm"] | {"epochs": 200, "batches": 1, "patience": 2, "rate": 0.3, "cosine": False}
    losses = sd.loss_curves(sd.train(fleet(), model=sd.load_model("window-lstm", settings=settings)))
    assert losses.epoch.max() == losses.epoch[losses.kept].item() + 2 < 200


def test_the_experiment_runs_on_the_papers_regions_and_resumes(tmp_path):
    table = pd.concat([fleet(8, 100, 0, (-125, 35)), fleet(8, 100, 1, (-90, 25), "2010-05-01")])
    columns = {"ID": table.id, "time": table.time.dt.strftime("%FT%TZ"), "latitude": table.lat, "longitude": table.lon}
    header, *rows = pd.DataFrame(columns).assign(ve=-999999).to_csv(index=False).splitlines()
    (tmp_path / "gdp.csv").write_text("\n".join([header, ",UTC,degrees_north,degrees_east,m/s", *rows]))
    words = [sys.executable, ROOT / "benchmarks/papers/anomalies.py", "gdp.csv", "--quick", "--paper-regions"]
    first, second = (
        subprocess.run(words + more, cwd=tmp_path, env=os.environ, capture_output=True, encoding="utf-8", check=True)
        for more in (["--minutes", "0"], [])
    )
    assert "## West Coast 2024" in first.stdout
    assert "| Gulf of Mexico | 2010 | 8 | 800 |" in first.stdout
    assert ("Variants" in first.stdout, "Variants" in second.stdout) == (False, True)
    assert ("(paper)" in first.stderr, "(paper)" in second.stderr) == (True, False)
    assert len(list(tmp_path.glob("seadrift-anomalies/*.png"))) == 4
