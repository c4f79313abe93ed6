import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

_KNOCKING = "10s"


def bare_scheduler():
    from distributed import LocalCluster

    pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", scheduler_kwargs=pages)


class Workers:
    """A real scheduler and two worker processes on loopback. They have a folder of their own, and several threads."""

    def __init__(self, folder):
        from distributed import Client

        self._folder, self._named, self._names = folder, {}, map(str, count())
        self._scheduler = bare_scheduler()
        self.address = self._scheduler.scheduler_address
        self.client = Client(self.address, set_as_default=False)

    @property
    def processes(self):
        return list(self._named.values())

    def restore(self):
        """Replace any that were killed."""
        self._named = {name: process for name, process in self._named.items() if process.poll() is None}
        options = "--host 127.0.0.1 --nthreads 4 --no-nanny --memory-limit 0 --death-timeout 60"
        options += " --no-dashboard --dashboard-address 127.0.0.1:0"
        words = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, *options.split()]
        path = os.pathsep.join([os.environ["PYTHONPATH"], str(Path(__file__).parents[1])])
        env = os.environ | {"PYTHONPATH": path, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": _KNOCKING}
        env |= {"NUMBA_NUM_THREADS": "1"}
        while len(self.processes) < 2:
            name = f"worker-{next(self._names)}"
            with (self._folder / "workers.log").open("a") as log:
                self._named[name] = subprocess.Popen([*words, "--name", name], cwd=self._folder, env=env, stderr=log)
        # By name, as the scheduler may still be counting one that has just died.
        while {each["name"] for each in self.client.scheduler_info()["workers"].values()} != self._named.keys():
            assert all(process.poll() is None for process in self.processes)
            time.sleep(0.05)

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()
        self._scheduler.close()


@pytest.fixture(scope="session")
def _workers(offline, tmp_path_factory):
    pytest.importorskip("distributed")
    import dask

    # Dask would go on knocking at a killed worker for 30 s.
    with dask.config.set({"distributed.comm.timeouts.connect": _KNOCKING}):
        workers = Workers(tmp_path_factory.mktemp("workers"))
        yield workers
        workers.close()


@pytest.fixture
def workers(_workers):
    """Has `address`, `client` and the two `processes`, which a test may kill."""
    _workers.restore()
    return _workers


@pytest.fixture
def scheduler(workers):
    return workers.address


@pytest.fixture
def fatal(workers, tmp_path):
    """Makes forcing whose currents kill the first worker that reads them once it is `due`."""
    mark, client = tmp_path / "killed", os.getpid()

    def make(forcing, due=lambda: True):
        current = forcing.current

        def read(*window):
            if os.getpid() != client and due():
                with suppress(FileExistsError):
                    mark.touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
            return current.read(*window)

        return type(forcing)(replace(current, read=read))

    yield make
    assert mark.exists()
    while all(process.poll() is None for process in workers.processes):
        time.sleep(0.05)


@pytest.fixture
def idle_scheduler():
    """The address of one with no workers."""
    pytest.importorskip("distributed")
    with bare_scheduler() as idle:
        yield idle.scheduler_address
