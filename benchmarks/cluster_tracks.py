"""The unit costs of `screen` and `forecast` on a Dask cluster of two one-thread workers, on a synthetic archive.

    python benchmarks/cluster_tracks.py [--drifters N]

Each drifter reports hourly for 290 days, in eight columns, and each Parquet file holds a month of them all.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from distributed import LocalCluster

HOURS, YEARS = 290 * 24, 3


def write_archive(folder, drifters):
    """Random walks in the open Pacific, with a memory of a few days."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(0)
    velocity = lfilter([0.025], [1, -0.985], rng.normal(size=(2, drifters, HOURS)))
    lon, lat = velocity.cumsum(-1) * 0.036 + rng.uniform([-150, -45], [-100, -20], (drifters, 2)).T[..., None]
    hour = rng.integers(YEARS * 8760, size=(drifters, 1)) + np.arange(HOURS)
    columns = {"lon": lon.round(5), "lat": lat.round(5), "ve": velocity[0], "vn": velocity[1], "sst": 20 + lat / 5}
    table = pd.DataFrame({"id": np.repeat(np.arange(drifters) + 10_000, HOURS), "drogue": 1.0})
    table = table.assign(time=np.datetime64("2010-01-01", "s") + hour.ravel().astype("m8[h]"))
    table = table.assign(**{name: values.ravel() for name, values in columns.items()})
    folder.mkdir()
    for month, rows in table.groupby(table.time.to_numpy().astype("M8[M]")):
        rows.to_parquet(folder / f"{month:%Y-%m}.parquet", index=False)


def run(folder, workers, *words):
    """CPU seconds of the workers and of the command, and the command's peak memory in MB."""
    before = sum(sum(each.cpu_times()[:2]) for each in workers)
    command = subprocess.Popen([sys.executable, "-m", "seadrift", *words], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(command.pid, 0)
    assert not status
    return sum(sum(each.cpu_times()[:2]) for each in workers) - before, sum(usage[:2]), usage.ru_maxrss / 1024


def peak_mb(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def measure(folder, address, workers, rows):
    for verb in "screen", "forecast":
        run(folder, workers, verb, "few", "--scheduler", address, "-o", "warm.parquet")
    print(f"{rows:,} rows. CPU µs a row here, and on the workers; the client; bytes written a row; equal")
    for verb, *options in [("screen",), ("forecast",), ("forecast", "--at", "2012-01-01")]:
        _, alone, memory = run(folder, [], verb, "archive", *options, "-o", "here.parquet")
        shared, client, held = run(
            folder, workers, verb, "archive", *options, "--scheduler", address, "-o", "p.parquet"
        )
        size = sum(path.stat().st_size for path in (folder / "p.parquet").iterdir())
        print(
            f"{' '.join([verb, *options]):26}{alone / rows * 1e6:5.2f} ({memory:,.0f} MB){shared / rows * 1e6:6.2f}; "
            f"{client:.1f} s, {held:.0f} MB; {size / rows:.1f}; {apart(same, folder)}"
        )
    print(f"Peak of a worker: {max(map(peak_mb, workers)):,.0f} MB")


def same(folder):
    here, there = (pd.read_parquet(folder / name) for name in ("here.parquet", "p.parquet"))
    return here.sort_values(["id", "time"], ignore_index=True).equals(
        there.sort_values(["id", "time"], ignore_index=True)
    )


def apart(function, *arguments):
    """In another process, since a command's peak memory counts that of the one that starts it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drifters", type=int, default=600)
    drifters = parser.parse_args().drifters
    pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as name,
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", memory_limit=0, scheduler_kwargs=pages
        ) as cluster,
    ):
        apart(write_archive, Path(name, "few"), 8)
        apart(write_archive, Path(name, "archive"), drifters)
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        measure(Path(name), cluster.scheduler_address, workers, drifters * HOURS)


if __name__ == "__main__":
    main()
