from contextlib import ExitStack

import httpx
import pandas as pd
import pytest
from made_up_tracks import grid, steady, track, weather

import seadrift as sd
from seadrift.synthetic.export import write_field
from seadrift.web.server import serving


class Client(httpx.Client):
    def __init__(self, server):
        super().__init__(base_url=server.url, timeout=300)
        self.server = server

    def upload(self, name, content):
        return self.post("/api/datasets", params={"name": name}, content=content)

    def run(self, kind, **request):
        return self.post(f"/api/{kind}?wait=60", json=request)

    def done(self, kind, **request):
        job = self.run(kind, **request).json()
        while job.get("state") in ("queued", "running"):  # kernels may have to compile
            job = self.get(f"/api/jobs/{job['id']}?wait=60").json()
        assert job.get("state") == "done", job
        return job


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """Synthetic: two drifters, and a current and a wind that set onto Portugal."""
    folder = tmp_path_factory.mktemp("a private folder")
    for role, velocity in ("current", 0.2), ("wind", 5.0):
        write_field(grid(steady(velocity), (-144, 96), (-12, 39), 4), role, folder / f"{role}.nc")
    fleet = [
        track(weather(1, 0.1), start=(-13, 39), name="007"),
        track(steady(0.3), start=(-12, 38), name="<b>=1+1</b>"),
    ]
    pd.concat(fleet).to_csv(folder / "buoys.csv", index=False)
    return folder


@pytest.fixture(scope="session")
def sea(files):
    return sd.read_forcing(files / "current.nc", files / "wind.nc")


@pytest.fixture
def start(files, sea):
    """Start a real server on loopback, by default on the files."""
    with ExitStack() as stack:

        def started(*given, **options):
            server = stack.enter_context(serving(*given or (files / "buoys.csv", sea), **options))
            return stack.enter_context(Client(server))

        yield started


@pytest.fixture
def client(start):
    return start()
