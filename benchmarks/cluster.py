"""The unit costs of `simulate` on a Dask cluster of two one-thread workers on loopback, in a synthetic sea.

python benchmarks/cluster.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import xarray as xr
from distributed import LocalCluster

from seadrift.cluster import connect

PARTICLES, STEPS, TIMES = 1 << 19, 432, 73
TASKS = 500


def write_sea(path):
    """Eddies that wax and wane, and set toward Portugal, hourly on cells of 1/12°."""
    lon, lat, hours = np.arange(-14, -8, 1 / 12), np.arange(36, 43, 1 / 12), np.arange(TIMES)
    beat, (x, y) = np.cos(hours / 9)[:, None, None], np.meshgrid(6 * lon, 6 * lat)
    speeds = {"uo": 0.1 + 0.3 * beat * np.sin(x) * np.cos(y), "vo": -0.3 * beat * np.cos(x) * np.sin(y)}
    grids = {name: (("time", "lat", "lon"), each.astype("f4"), {"units": "m/s"}) for name, each in speeds.items()}
    times = np.datetime64("2024-01-01", "ns") + hours.astype("m8[h]")
    xr.Dataset(grids, {"time": times, "lat": lat, "lon": lon}).to_netcdf(path)


def cpu(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def simulate(folder, workers, particles, *options):
    """CPU seconds of the workers and of the command, and the command's peak memory in MB."""
    words = "simulate", "--currents", "sea.nc", "--from=-10.5,38,-9.2,40", "--particles", str(particles), *options
    before = cpu(workers)
    command = subprocess.Popen([sys.executable, "-m", "seadrift", *words], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(command.pid, 0)
    assert not status
    return cpu(workers) - before, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(folder, address, workers):
    there, rows = ("--scheduler", address), PARTICLES * TIMES
    simulate(folder, workers, 4096, *there, "-o", "warm.zarr", "-o", "warm.parquet")
    alone = simulate(folder, workers, PARTICLES)[1] - simulate(folder, workers, 1)[1]
    bare = simulate(folder, workers, PARTICLES, *there)[0]
    print(f"CPU ns a particle-step: {bare / PARTICLES / STEPS * 1e9:.0f}, {bare / alone:.2f} times a local run's")
    for name in "run.zarr", "run.parquet", "run.png":
        more = simulate(folder, workers, PARTICLES, *there, "-o", name)[0] - bare
        size = sum(path.stat().st_size for path in (folder / name).rglob("*"))
        print(f"{name}: {more / rows * 1e9:.0f} CPU ns and {size / rows:.1f} bytes a row")
    for particles in 1 << 20, 1 << 22, 1 << 25:
        _, seconds, megabytes = simulate(folder, workers, particles, *there, "--hours", "0.1")
        print(f"Client of {particles:,} particles: {megabytes:.0f} MB, {seconds:.1f} CPU s")
    peak = max(int(Path(f"/proc/{each.pid}/status").read_text().split("VmHWM:")[1].split()[0]) for each in workers)
    print(f"A worker's peak: {peak / 1024:.0f} MB")
    with connect(address) as cluster:
        before = cpu(workers) + time.process_time()
        list(cluster.map(abs, range(TASKS), "Doing nothing"))
        print(f"An empty part: {(cpu(workers) + time.process_time() - before) / TASKS * 1e3:.1f} CPU ms in all")


if __name__ == "__main__":
    os.environ["NUMBA_NUM_THREADS"] = "1"
    pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as name,
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=pages) as local,
    ):
        write_sea(Path(name, "sea.nc"))
        measure(Path(name), local.scheduler_address, [psutil.Process(each.pid) for each in local.workers.values()])
