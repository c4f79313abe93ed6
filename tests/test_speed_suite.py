"""The suite behind `make bench`, on tiny jobs. Nothing here depends on how long they take."""

import os
import shlex
import subprocess
import sys
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import typer

from seadrift.cli import app

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the suite measures memory as Linux does")


@pytest.fixture
def suite(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return lambda name: import_module(f"benchmarks.speed.{name}")


def bench(folder, *words):
    words, env = [sys.executable, "-m", "benchmarks.speed", *words], os.environ | {"SEADRIFT_BENCH": str(folder)}
    return subprocess.run(words, cwd=ROOT, env=env, capture_output=True, text=True)


def test_a_feature_and_a_peer_are_timed_and_checked(tmp_path):
    done = bench(tmp_path, "--small", "convert", "pandas")
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")]
    assert [row[0] for row in rows] == ["Feature", "convert", "Job", "Read CSV, 1,000 fixes", "pandas, Arrow's parser"]
    assert rows[1][1] == "1,000 fixes" and all(float(cell.replace(",", "")) > 0 for cell in rows[1][2:])
    assert rows[-1][-1] == "the same rows"
    assert (tmp_path / "inputs/fixes-1000.csv").exists()


def test_every_job_is_python_and_a_command_that_exists(suite):
    commands = typer.main.get_command(app).commands
    for feature in suite("features").FEATURES:
        inputs = defaultdict(lambda: "1")
        compile(feature.python.format_map(inputs), feature.name, "exec")
        verb, *words = shlex.split(feature.command.format_map(inputs))
        assert commands[verb].make_context(verb, words).params


def test_memory_is_the_tools_own_and_a_failure_is_reported(suite, tmp_path, capsys):
    measure, report = suite("measure"), suite("report").Report()
    idle, busy = (measure.whole_process([sys.executable, "-c", f"b'x' * {n}"], tmp_path) for n in (0, 200_000_000))
    assert idle.megabytes < 50 and 200 < busy.megabytes < 250
    with report.attempt("A job"):
        measure.whole_process([sys.executable, "-c", "raise SystemExit('no sea')"], tmp_path)
    assert report.failures == ["A job: no sea"] and "**failed**" in capsys.readouterr().out


def test_growth_is_flagged_behind_a_fixed_cost_and_so_is_a_slow_ratio(suite):
    sizes, outgrows = np.array([1, 100, 1000]), suite("scaling").outgrows
    assert not outgrows(sizes, 5 + sizes / 100, noise=0.05)
    assert outgrows(sizes, 50 + (sizes / 100) ** 2, noise=0.05)
    report, cost = suite("report").Report(), suite("measure").Cost
    assert report.ratio("A job", "a peer", cost(4, 4, 0), cost(1, 2, 0)) == ("4.0", "2.0")
    assert report.ratio("A job", "a peer", cost(1.9, 4, 0), cost(1, 2, 0))[0] == "**1.9**"
    assert len(report.shortfalls) == 1


@pytest.mark.parametrize("name", ["agreement", "currents", "packing", "replay", "screening"])
def test_the_accuracy_experiments_still_import(suite, name):
    assert callable(import_module(f"benchmarks.accuracy.{name}").main)
