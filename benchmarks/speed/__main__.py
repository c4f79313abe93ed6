"""Times seadrift on seeded synthetic inputs, beside its peers, and prints Markdown.

It exits with 1 if a job fails or a peer's answer differs. A missed floor is in bold, and is listed at the end.
SEADRIFT_BENCH names the folder for inputs and the peers' environments, by default .bench. SEADRIFT_PEERS names a folder
that already has the environments parcels, parcels4, opendrift and oceantracker.
"""

import argparse
import os
import platform
import sys
import time

import seadrift

from . import engine, first_run, handling, scaling, web
from .report import Report

PARTS = scaling, web, first_run, handling, engine


def main():
    names = sorted({"peers"}.union(*(part.NAMES_TO_PICK for part in PARTS)))
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("only", nargs="*", metavar="NAME", help=f"run only these, of: {', '.join(names)}")
    parser.add_argument("--small", action="store_true", help="only the smallest sizes, to see that all works")
    options = parser.parse_args()
    if unknown := set(options.only).difference(names):
        parser.error(f"there is no job {min(unknown)!r}; choose from {', '.join(names)}")

    report, began = Report(options.only, options.small), time.perf_counter()
    print(f"# seadrift {seadrift.__version__}, on synthetic inputs\n")
    cores = len(os.sched_getaffinity(0))
    print(f"Python {platform.python_version()} on {cores} cores, with a load of {os.getloadavg()[0]:.1f} at the start.")
    for part in PARTS:
        part.run(report)
    report.close()
    print(f"\nThe run took {(time.perf_counter() - began) / 60:.1f} minutes.")
    sys.exit(bool(report.failures))


if __name__ == "__main__":
    main()
