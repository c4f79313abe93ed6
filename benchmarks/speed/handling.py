"""Scoring, filtering, packing and reading, beside the tools that people use for them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seadrift.geo import distance

from .inputs import fields, tracks
from .measure import SEADRIFT, JobFailed, scratch, warm_calls, whole_process
from .peers.environments import NAMES, python_of
from .report import cells

METHOD = """\
Warm calls, except where a row says *commands*. Each tool starts from the same data, already loaded in the form that
suits it best, and its answer is checked against seadrift's. Packing goes from one pandas table of ids, times and
positions to a file, and unpacking back to such a table. Only seadrift checks the rows, adds parity and waits for the
disk. Its `screen` also looks for strandings and other events, which trajan's speed limit does not."""


def same_values(ours, theirs):
    apart = np.abs(ours["values"] - theirs["values"]).max() / np.abs(ours["values"]).max()
    return apart < 1e-6, "the same values"


def same_flags(ours, theirs):
    both, either = ((combine(ours["bad"], theirs["bad"])).sum() for combine in (np.logical_and, np.logical_or))
    return both >= 0.7 * either, f"both flag {both:,} of the {either:,} fixes that either does"


def same_places(ours, theirs):
    """trajan also extrapolates, and crosses any gap."""
    known = np.isfinite(ours["places"][0])
    apart = distance(*ours["places"][:, known], *theirs["places"][:, known]).max()
    return apart < 1 and known.mean() > 0.5, f"within {apart:.2f} m"


def same_rows(ours, theirs):
    same = all(np.array_equal(ours[name], theirs[name]) for name in ("id", "time"))
    same = same and np.allclose(ours["places"], theirs["places"], rtol=0, atol=1e-9)
    if "bytes" not in ours:
        return same, "the same rows"
    return same, _sizes(ours["bytes"], theirs["bytes"], len(ours["id"]))


def same_currents(ours, theirs):
    """Beside land and edges, each has its own rule."""
    share = np.mean(np.isclose(ours["values"], theirs["values"], rtol=0, atol=2e-3, equal_nan=True))
    return share > 0.95, f"{share:.1%} within 2 mm/s"


def _sizes(ours, theirs, rows):
    return f"{theirs / rows:.2f} bytes a fix, against seadrift's {ours / rows:.2f}"


@dataclass(frozen=True)
class Contest:
    name: str
    unit: str
    sizes: tuple
    input: Callable
    function: str
    """In `peers/with_seadrift.py` and in each peer's driver."""
    check: Callable
    peers: dict[str, str]
    """The driver for each label, and after a colon any ending of the function's name there."""


_MANY = 1000, 100_000, 1_000_000
_TRAJAN = {"trajan": "trajan"}
_CODECS = {
    "CSV + gzip": "gzip",
    "CSV + gzip -1": "gzip:_quickly",
    "Parquet, Snappy": "parquet",
    "Parquet, deltas + zstd": "parquet:_deltas",
}
CONTESTS = (
    Contest("Separation", "positions", _MANY, tracks.path_pairs, "separation", same_values, _TRAJAN),
    Contest("Liu–Weisberg skill", "positions", _MANY, tracks.path_pairs, "skill", same_values, _TRAJAN),
    Contest("Flag bad fixes", "fixes", _MANY, tracks.fixes_parquet, "flag", same_flags, _TRAJAN),
    Contest("Put on an hourly clock", "fixes", _MANY[:2], tracks.fixes_parquet, "hourly", same_places, _TRAJAN),
    Contest("Pack", "fixes", _MANY, tracks.fixes_parquet, "pack", same_rows, _CODECS),
    Contest("Unpack", "fixes", _MANY, tracks.fixes_parquet, "unpack", same_rows, _CODECS),
    Contest("Read CSV", "fixes", _MANY, tracks.fixes, "read_csv", same_rows, {"pandas, Arrow's parser": "pandas"}),
    Contest(
        "Read hourly grids", "files", (10, 300), fields.hourly_files, "read_files", same_currents, {"xarray": "xarray"}
    ),
    *(
        Contest(
            "Read a model's grid", "", (grid,), fields.coast, "read_grid", same_currents, {"xarray": f"xarray:_{grid}"}
        )
        for grid in ("regular", "roms")
    ),
)
NAMES_TO_PICK = {"handling"} | {driver.split(":")[0] for contest in CONTESTS for driver in contest.peers.values()}


def run(report):
    columns = "Wall s", "CPU s", "Peak MB", "Wall ÷ seadrift's", "CPU ÷ seadrift's", "Answer"
    report.table("Tracks and files beside other tools", METHOD, "Job", "Tool", *columns)
    for contest in CONTESTS:
        peers = {label: driver.partition(":")[::2] for label, driver in contest.peers.items()}
        peers = {label: driver for label, driver in peers.items() if report.wants("peers", "handling", driver[0])}
        if peers:
            with report.attempt(contest.name):
                _contest(report, contest, peers)
    if report.wants("peers", "handling", "gzip"):
        with report.attempt("Commands beside gzip"):
            _beside_gzip(report, report.sizes(_MANY)[-1])


def _contest(report, contest, peers):
    sizes = report.sizes(contest.sizes)
    files = [contest.input(size) for size in sizes]

    def timed(driver, ending=""):
        python = python_of(driver) if driver in NAMES else sys.executable
        return warm_calls(f"{__package__}.peers.with_{driver}", contest.function + ending, files, python)

    ours, theirs = timed("seadrift"), {label: timed(*driver) for label, driver in peers.items()}
    for k, (size, (cost, answer)) in enumerate(zip(sizes, ours, strict=True)):
        job = f"{contest.name}, {size:,} {contest.unit}" if contest.unit else f"{contest.name}, {size}"
        report.row(job, "seadrift", *cells(cost), "", "", "")
        for label, runs in theirs.items():
            their_cost, their_answer = runs[k]
            same, words = contest.check(answer, their_answer)
            if not same:
                raise JobFailed(f"{label} gave a different answer, which fails the check of {words}")
            report.row("", label, *cells(their_cost), *report.ratio(job, label, their_cost, cost), words)


def _beside_gzip(report, count):
    """From a CSV file and back to one."""
    source = tracks.fixes(count)
    with scratch() as folder:
        (folder / "theirs.csv").write_bytes(source.read_bytes())
        commands = {
            "Pack": (["pack", source, "-o", "ours.sdpack"], ["gzip", "theirs.csv"]),
            "Unpack": (["unpack", "ours.sdpack", "-o", "ours.csv"], ["gzip", "-dk", "theirs.csv.gz"]),
        }
        costs = {}
        for name, (our_words, their_words) in commands.items():
            whole_process([*SEADRIFT, *our_words], folder)  # compiles, if need be
            costs[name] = whole_process([*SEADRIFT, *our_words], folder), whole_process(their_words, folder)
        if (folder / "ours.csv").read_bytes() != (folder / "theirs.csv").read_bytes():
            raise JobFailed("the two gave back different files")
        sizes = _sizes(*((folder / name).stat().st_size for name in ("ours.sdpack", "theirs.csv.gz")), count)
    for (name, (ours, theirs)), answer in zip(costs.items(), (sizes, "the same bytes"), strict=True):
        job = f"{name} a CSV file, {count:,} fixes, *commands*"
        report.row(job, "seadrift", *cells(ours), "", "", "")
        report.row("", "gzip", *cells(theirs), *report.ratio(job, "gzip", theirs, ours), answer)
