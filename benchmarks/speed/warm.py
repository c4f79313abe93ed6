"""`python -m benchmarks.speed.warm MODULE FUNCTION ARGUMENT…` times `function(argument, clock)` in a warm process.

Only what the function does inside `with clock:` counts. What it returns is its answer: arrays by name. The arguments
ascend in size, so the process's peak memory so far is that of the latest.
"""

import json
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np

ENOUGH = 0.5  # seconds: a shorter call is made up to three times, and the quickest counts


class Clock:
    def __init__(self):
        self.laps = []

    def __enter__(self):
        self._began = time.perf_counter(), time.process_time()

    def __exit__(self, *_):
        self.laps.append((time.perf_counter() - self._began[0], time.process_time() - self._began[1], _megabytes()))


def statement(code, clock):
    """For a feature, whose job is a line of Python."""
    names = {"sd": import_module("seadrift")}
    with clock:
        exec(code, names)
    return {}


def _megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def main(module, name, *arguments):
    function, costs = getattr(import_module(module), name), []
    function(arguments[0], Clock())
    for k, argument in enumerate(arguments):
        clock = Clock()
        np.savez(f"answer-{k}.npz", **function(argument, clock))
        while len(clock.laps) < 3 and sum(lap[0] for lap in clock.laps) < ENOUGH:
            function(argument, clock)
        costs.append([*min(clock.laps)[:2], clock.laps[0][2]])
    Path("costs.json").write_text(json.dumps(costs))


if __name__ == "__main__":
    main(*sys.argv[1:])
