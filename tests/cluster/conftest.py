import os
import subprocess
import sys
from pathlib import Path

import pytest

_KNOCKING = "5s"


def bare_scheduler():
    from distributed import LocalCluster

    pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", scheduler_kwargs=pages)


class Workers:
    """A real scheduler and two worker processes on loopback. They start in a folder of their own."""

    def __init__(self, folder):
        from distributed import Client

        self._folder, self.processes = folder, []
        self._scheduler = bare_scheduler()
        self.address = self._scheduler.scheduler_address
        self.client = Client(self.address, set_as_default=False)

    def restore(self):
        """Replace any that were killed."""
        self.processes = [process for process in self.processes if process.poll() is None]
        options = "--host 127.0.0.1 --nthreads 1 --no-nanny --memory-limit 0 --death-timeout 60"
        options += " --no-dashboard --dashboard-address 127.0.0.1:0"
        words = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, *options.split()]
        path = os.pathsep.join([os.environ["PYTHONPATH"], str(Path(__file__).parents[1])])
        env = os.environ | {"PYTHONPATH": path, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": _KNOCKING}
        while len(self.processes) < 2:
            with (self._folder / "workers.log").open("a") as log:
                worker = subprocess.Popen(words, cwd=self._folder, env=env, stderr=log)
            self.processes.append(worker)
        self.client.wait_for_workers(2, timeout=300)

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
def idle_scheduler():
    """The address of one with no workers."""
    pytest.importorskip("distributed")
    with bare_scheduler() as idle:
        yield idle.scheduler_address
