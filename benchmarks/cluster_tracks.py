"""The unit costs of `screen` and `forecast` on a Dask cluster of two one-thread workers, on a synthetic archive.

    python benchmarks/cluster_tracks.py [--drifters N]

Each drifter reports hourly for 290 days, in eight columns, and each Parquet file holds a month of them all.
It prints the table of "Sizing an archive" in docs/cluster.md.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from cluster_rig import print_table, rig

HOURS, YEARS, ARCHIVE_ROWS = 290 * 24, 3, 197e6
JOBS = {
    "`screen`": ["screen"],
    "`forecast`, each from its last fix": ["forecast"],
    "`forecast --at`": ["forecast", "--at", "2012-01-01"],
}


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


def measure(cluster, drifters):
    apart(write_archive, cluster.folder / "few", 8)
    apart(write_archive, cluster.folder / "archive", drifters)
    for verb in "screen", "forecast":
        cluster.there(verb, "few", "-o", "warm.parquet")
    rows, table = drifters * HOURS, []
    for job, words in JOBS.items():
        alone = cluster.here(*words, "archive", "-o", "here.parquet").client
        shared, client, held = cluster.there(*words, "archive", "-o", "p.parquet")
        assert apart(same, cluster.folder), f"{job} differs on the cluster"
        estimate = f"{shared / rows * ARCHIVE_ROWS / 60:.0f} CPU minutes"
        estimate += f"; {cluster.bytes_in('p.parquet') / rows * ARCHIVE_ROWS / 1e9:.2g} GB written"
        costs = f"{alone / rows * 1e6:.1f}", f"{shared / rows * 1e6:.1f}", f"{client:.1f} CPU s, {held:.0f} MB"
        table.append((job, *costs, estimate))
    print_table(("Job", "CPU µs a row, one process", "On the workers", "Client", "197 million rows (estimate)"), *table)
    print(f"A worker peaked at {cluster.worker_mb() / 1000:.1f} GB.")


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
    with rig() as cluster:
        measure(cluster, drifters)


if __name__ == "__main__":
    main()
