"""A `seadrift serve` of the suite's own, on loopback, and a client for it."""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from .measure import SEADRIFT, Cost, JobFailed, environment


class Server:
    def __init__(self, process, client):
        self._process, self._client, self._uploaded = Path(f"/proc/{process.pid}"), client, {}
        self.url = str(client.base_url).rstrip("/")

    def dataset(self, path):
        """The id of the file, which is uploaded once."""
        if path not in self._uploaded:
            reply = self.ask("POST", "/api/datasets", params={"name": path.name}, content=path.read_bytes())
            self._uploaded[path] = reply.json()["id"]
        return self._uploaded[path]

    def job(self, kind, order):
        """The answer, with its scene, once the job is done."""
        reply = self.ask("POST", f"/api/{kind}?wait=60", json=order)
        while reply.status_code == httpx.codes.ACCEPTED:
            reply = self.ask("GET", f"/api/jobs/{reply.json()['id']}?wait=60")
        return reply.json()

    def ask(self, method, address, **options):
        if (reply := self._client.request(method, address, **options)).is_error:
            raise JobFailed(reply.json()["error"])
        return reply

    def timed(self, work):
        """What `work` returns, and its cost: the wall time here, and the server's CPU time and peak memory."""
        (self._process / "clear_refs").write_text("5")  # forgets the peak so far
        began, used = time.perf_counter(), self._cpu()
        result = work()
        wall, status = time.perf_counter() - began, (self._process / "status").read_text()
        return result, Cost(wall, self._cpu() - used, int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6)

    def _cpu(self):
        user, system = (self._process / "stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving():
    """Once it has warmed up."""
    words = [*SEADRIFT, "serve", "--port", "0"]
    with subprocess.Popen(words, env=environment(), stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (url := next((line.split()[1] for line in process.stdout if line.startswith("Open ")), None)):
                raise JobFailed("the server did not start")
            with httpx.Client(base_url=url, timeout=None, trust_env=False) as client:
                yield Server(process, client)
        finally:
            process.terminate()
