"""The cost of a whole process, or of calls in a warm one."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
SEADRIFT = sys.executable, "-m", "seadrift"


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


class JobFailed(Exception):
    """A tool stopped with an error, or gave a different answer."""


def kept_folder():
    """Where inputs and the peers' environments are kept between runs."""
    return Path(os.environ.get("SEADRIFT_BENCH", ROOT / ".bench")).resolve()


@contextmanager
def scratch():
    with TemporaryDirectory() as name:
        yield Path(name)


def environment(**changes):
    paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    # With no bytecode, Python would compile a tool afresh in every run.
    return os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": ""} | changes


def whole_process(words, folder, **variables):
    done = subprocess.run(
        [sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py"), *words],
        cwd=folder,
        env=environment(**variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        print(done.stdout[-3000:], file=sys.stderr)
        raise JobFailed(done.stdout.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
    return Cost(*json.loads(Path(folder, "cost.json").read_text()))


def warm_calls(module, function, arguments, python=sys.executable):
    """A cost and an answer for each argument. See `warm.py`."""
    with scratch() as folder:
        whole_process([python, "-m", f"{__package__}.warm", module, function, *arguments], folder)
        costs = json.loads((folder / "costs.json").read_text())
        return [(Cost(*cost), dict(np.load(folder / f"answer-{k}.npz"))) for k, cost in enumerate(costs)]
