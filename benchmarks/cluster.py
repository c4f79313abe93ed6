"""The unit costs of `simulate` on a Dask cluster of two one-thread workers on loopback, in a synthetic sea.

    python benchmarks/cluster.py [--particles N]

It prints the two tables of "Simulating" in docs/cluster.md.
"""

import argparse
import time

import numpy as np
import xarray as xr
from cluster_rig import print_table, rig

from seadrift.cluster import connect

STEPS, TIMES, DAILY_TIMES = 432, 73, 4
TASKS, CORES = 500, 256
RUN = "simulate", "--currents", "sea.nc", "--from=-10.5,38,-9.2,40", "--particles"


def write_sea(path):
    """Eddies that wax and wane, and set toward Portugal, hourly on cells of 1/12°."""
    lon, lat, hours = np.arange(-14, -8, 1 / 12), np.arange(36, 43, 1 / 12), np.arange(TIMES)
    beat, (x, y) = np.cos(hours / 9)[:, None, None], np.meshgrid(6 * lon, 6 * lat)
    speeds = {"uo": 0.1 + 0.3 * beat * np.sin(x) * np.cos(y), "vo": -0.3 * beat * np.cos(x) * np.sin(y)}
    grids = {name: (("time", "lat", "lon"), each.astype("f4"), {"units": "m/s"}) for name, each in speeds.items()}
    times = np.datetime64("2024-01-01", "ns") + hours.astype("m8[h]")
    xr.Dataset(grids, {"time": times, "lat": lat, "lon": lon}).to_netcdf(path)


def measure(cluster, particles):
    write_sea(cluster.folder / "sea.nc")
    cluster.there(*RUN, 4096, "-o", "warm.zarr", "-o", "warm.parquet", "-o", "warm.png")
    cluster.here(*RUN, 1)
    alone = cluster.here(*RUN, particles).client - cluster.here(*RUN, 1).client
    bare, rows = cluster.there(*RUN, particles).workers, particles * TIMES
    step, ns, size = bare / particles / STEPS * 1e9, {}, {}
    for kind in ".zarr", ".parquet", ".png":
        ns[kind] = (cluster.there(*RUN, particles, "-o", f"run{kind}").workers - bare) / rows * 1e9
        size[kind] = cluster.bytes_in(f"run{kind}") / rows
    counts = 2 * particles, 8 * particles, 64 * particles
    peaks = [cluster.there(*RUN, count, "--hours", 0.1).client_mb for count in counts]
    with connect(cluster.address) as workers:
        before = cluster.cpu() + time.process_time()
        list(workers.map(abs, range(TASKS), "Doing nothing"))
        empty = (cluster.cpu() + time.process_time() - before) / TASKS
    print_table(
        ("Cost", "Measured"),
        ("A particle-step, all overheads included", f"{step:.0f} ns of CPU, {bare / alone:.2f} times a local run's"),
        *((f"A row of `{kind}`", f"{ns[kind]:.0f} ns and {size[kind]:.1f} bytes") for kind in (".zarr", ".parquet")),
        ("A row counted for a `.png` map", f"{ns['.png']:.0f} ns"),
        ("An empty part, on the client, scheduler and worker together", f"{empty * 1e3:.0f} ms"),
        (
            "The client's peak memory, with {:.0f}, {:.0f} and {:.0f} million particles".format(
                *np.divide(counts, 1e6)
            ),
            "{:.0f}, {:.0f} and {:.0f} MB".format(*peaks),
        ),
        ("A worker's peak memory, with the largest parts", f"{cluster.worker_mb():.0f} MB"),
    )
    print_table(
        ("Output", "Core-hours", f"On {CORES} cores", "Disk"),
        a_billion("The table and landings", step, 0, 0, 0),
        a_billion("With `.zarr`, `--every 24h`", step, DAILY_TIMES, ns[".zarr"], size[".zarr"]),
        *(a_billion(f"With `{kind}`, hourly", step, TIMES, ns[kind], size[kind]) for kind in (".zarr", ".parquet")),
        a_billion("With `.png`", step, TIMES, ns[".png"], 0),
    )


def a_billion(output, step_ns, times, row_ns, row_bytes):
    """For a billion, nanoseconds each are seconds in all, and bytes each are gigabytes."""
    seconds, gigabytes = STEPS * step_ns + times * row_ns, times * row_bytes
    disk = f"{gigabytes:,.0f} GB, at {gigabytes / seconds * CORES:.1f} GB/s" if gigabytes else ""
    return output, f"{seconds / 3600:.1f}", f"{seconds / CORES:.0f} s", disk


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--particles", type=int, default=1 << 19)
    particles = parser.parse_args().particles
    with rig() as cluster:
        measure(cluster, particles)
