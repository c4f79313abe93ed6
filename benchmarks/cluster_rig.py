"""What the benchmarks of clusters share: two one-thread workers on loopback, and the cost of a command."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
from distributed import LocalCluster


class Cost(NamedTuple):
    workers: float
    """CPU seconds, like `client`."""
    client: float
    client_mb: float


class Rig(NamedTuple):
    folder: Path
    address: str
    workers: list[psutil.Process]

    def cpu(self):
        return sum(sum(each.cpu_times()[:2]) for each in self.workers)

    def here(self, *words):
        before = self.cpu()
        command = subprocess.Popen(
            [sys.executable, "-m", "seadrift", *map(str, words)], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(command.pid, 0)
        assert not status
        return Cost(self.cpu() - before, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def there(self, *words):
        return self.here(*words, "--scheduler", self.address)

    def bytes_in(self, name):
        return sum(path.stat().st_size for path in (self.folder / name).rglob("*") if path.is_file())

    def worker_mb(self):
        """The peak so far."""
        statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in self.workers)
        return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024


@contextmanager
def rig():
    os.environ["NUMBA_NUM_THREADS"] = "1"
    pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "memory_limit": 0, "scheduler_kwargs": pages}
    with tempfile.TemporaryDirectory() as name, LocalCluster(n_workers=2, **options) as local:
        yield Rig(Path(name), local.scheduler_address, [psutil.Process(each.pid) for each in local.workers.values()])


def print_table(*rows):
    """In Markdown. The first row has the headings."""
    lines = [f"| {' | '.join(row)} |" for row in rows]
    print(lines[0], "|---" * len(rows[0]) + "|", *lines[1:], "", sep="\n")
