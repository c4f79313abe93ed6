"""The command, and the files that it writes. All tracks are synthetic."""

import json
import re
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from made_up_tracks import steady, track, weather

import seadrift as sd
from seadrift.cli.options import model_source
from seadrift.evaluate.tracks import charts

HOSTILE = "=<script>alert(1)</script>$x^$"


@pytest.fixture(scope="module")
def result():
    tracks = pd.concat([track(weather(k, 0.2), name=name, days=5) for k, name in enumerate([HOSTILE, "b"])])
    tracks = tracks.assign(current_u=0.1, current_v=0.0, type=tracks.id)
    return sd.backtest(tracks, models={HOSTILE: "persistence", "physics": "physics"}, split="none", hours=24)


@pytest.fixture
def folder(tmp_path):
    """Holds a track, and the model that the docs show."""
    track(weather(0, 0.2), days=8).to_csv(tmp_path / "buoy.csv", index=False)
    docs = (Path(__file__).parents[2] / "docs/backtest.md").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(# mine\.py.*?)```", docs, re.S)[1], encoding="utf-8")
    return tmp_path


def test_every_output_is_labelled_and_keeps_text_as_text(result, tmp_path):
    result.save(*(tmp_path / f"out.{kind}" for kind in ("csv", "parquet", "html", "png")), cases=tmp_path / "cases.csv")
    page, scores = (tmp_path / "out.html").read_text(encoding="utf-8"), pd.read_csv(tmp_path / "out.csv")
    for shown in (page, result._repr_html_()):
        assert "<script" not in shown and "&lt;script" in shown and "along-track hindcast" in shown
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"} and "://" not in page
    assert page.count("<img") == 3 and "By type of drifter" in page and "r with east velocity" in page
    assert scores.model[0] == "'" + HOSTILE and scores.protocol.iloc[-1] == "along-track hindcast"
    assert scores.separation_km.to_numpy() == pytest.approx(result.scores().separation_km)
    assert len(pd.read_csv(tmp_path / "cases.csv")) == len(result.cases) == 2 * 8 * 5
    assert json.loads(pq.read_schema(tmp_path / "out.parquet").metadata[b"seadrift"]) == result.provenance
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_outputs_are_whole_or_absent(result, tmp_path, monkeypatch):
    monkeypatch.setattr(charts, "write", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        result.save(tmp_path / "out.csv", tmp_path / "out.png")
    with pytest.raises(sd.SeadriftError, match="cannot both"):
        result.save(tmp_path / "out.csv", cases=tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


def test_charts_without_regions_or_common_leads(tmp_path):
    result = sd.backtest(track(steady(0.2), days=1.5), models="persistence", split="none", fed=True, whole_tracks=True)
    result.save(tmp_path / "out.png")
    assert (tmp_path / "out.png").exists() and "fed; whole tracks" in result.table()


def test_the_command_scores_a_users_function(command, folder):
    models = "--model", "persistence", "--model", "mine.py:fading"
    done = command("backtest", "buoy.csv", *models, "--set", "window_hours=6", "--by", "regime", "-o", "scores.csv")
    assert done.returncode == 0 and "fading: calibrated" in done.stdout, done.stderr
    scores = pd.read_csv(folder / "scores.csv")
    assert set(scores.model) == {"persistence", "fading"} and "regime" in scores and not scores.failed.any()
    assert "also an input" in command("backtest", "buoy.csv", "-o", "buoy.csv").stderr


def test_forecast_shows_a_track_record(command, folder):
    done = command("forecast", "buoy.csv", "--model", "mine.py:fading", "--track-record")
    assert (
        "Drift forecast for a" in done.stdout and "own last 14 days" in done.stdout and "vs persistence" in done.stdout
    )


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("mine.py", "which function"),
        ("mine.py:nope", "no function"),
        ("no.py:f", "no file"),
        ("bad.py:f", "SyntaxError"),
    ],
)
def test_a_function_that_cannot_be_loaded(folder, monkeypatch, word, words):
    (folder / "bad.py").write_text("def")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    with pytest.raises(sd.SeadriftError, match=words):
        model_source(word)
