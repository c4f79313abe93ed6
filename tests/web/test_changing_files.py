"""The user's own files may be rewritten while the server runs. The currents are synthetic."""

import io
import os
import shutil
from functools import partial

import pandas as pd
import pytest
from made_up_tracks import grid, steady, track
from made_up_watch import PLAIN, Watch

import seadrift as sd
from seadrift.live import clock
from seadrift.synthetic.export import write_field
from seadrift.web.orders import simulate as simulate_order

fcntl = pytest.importorskip("fcntl")

RELEASE = {"forcing": ["forcing"], "lon": -13, "lat": 39, "particles": 1, "hours": 12, "diffusivity": 0}


def write_current(path, speed, hours=(0, 96)):
    """In place, as a nightly script would."""
    write_field(grid(steady(speed), hours, (-13, 39), 2), "current", draft := path.with_name(".draft.nc"))
    shutil.copyfile(draft, path)
    draft.unlink()
    return path


def assert_unlocked(path):
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # as HDF5 does before it writes


def goes_east(client, **order):
    job = client.done("simulate", **RELEASE | order)
    return pd.read_csv(io.BytesIO(client.get(job["files"]["simulation.csv"]).content))["lon"].iloc[-1] > -13


@pytest.fixture
def current(tmp_path):
    return write_current(tmp_path / "current.nc", 0.2)


def test_an_idle_server_holds_no_lock_and_reads_a_rewritten_file_afresh(start, current):
    client = start(None, partial(sd.read_forcing, current))
    assert_unlocked(current)
    assert client.get("/api/scene?forcing=forcing").is_success
    assert_unlocked(current)
    old = client.done("simulate", **RELEASE)
    assert_unlocked(current)
    assert goes_east(client)

    before = current.stat()
    write_current(current, -0.2)
    os.utime(current, ns=(before.st_atime_ns, before.st_mtime_ns))  # as a copy may
    assert not goes_east(client)
    reply = client.get(old["files"]["simulation.png"])
    assert (reply.status_code, reply.json()["error"]) == (
        409,
        "current.nc has changed since it was read; run it again.",
    )


def test_a_file_that_is_half_written_is_refused_until_it_is_whole(start, current):
    client, whole = start(None, partial(sd.read_forcing, current)), current.read_bytes()
    current.write_bytes(whole[: len(whole) // 2])
    assert client.run("simulate", **RELEASE).json()["error"].startswith("current.nc is damaged or cut short")
    current.unlink()
    assert client.get("/api/datasets/forcing").json()["error"].startswith("There is no file current.nc")
    current.write_bytes(whole)
    assert goes_east(client) and client.get("/api/datasets/forcing").json()["error"] is None


def test_a_change_during_a_job_fails_it(start, current, monkeypatch):
    def rewriting(*given, **options):
        run = sd.simulate(*given, **options)
        write_current(current, -0.2)
        return run

    monkeypatch.setattr(simulate_order, "simulate", rewriting)
    reply = start(None, partial(sd.read_forcing, current)).run("simulate", **RELEASE)
    assert reply.status_code == 409 and "current.nc has changed" in reply.json()["error"]


def test_forcing_that_cannot_be_read_again_is_refused(start, current):
    client = start(None, sd.read_forcing(current))
    current.with_name("other.txt").touch()
    assert goes_east(client)
    write_current(current, -0.2)
    for _ in range(2):
        assert "has changed since it was read; start the server" in client.run("simulate", **RELEASE).json()["error"]


def test_new_files_in_a_folder_and_new_fixes_are_taken_up(start, current, tmp_path_factory):
    fixes, table = tmp_path_factory.mktemp("fixes") / "a.csv", track(steady(0.3), start=(-13, 39))
    table[:-24].to_csv(fixes, index=False)
    client = start(fixes, partial(sd.read_forcing, current.parent))
    write_current(current.with_name("later.nc"), 0.2, (102, 120))
    table.to_csv(fixes, index=False)
    assert [each["end"][:10] for each in client.get("/api/datasets").json()] == ["2024-03-11", "2024-03-16"]


def test_a_watch_leaves_its_forcing_unlocked_and_shares_it(start, tmp_path, monkeypatch):
    watch = Watch(tmp_path / "a private folder", PLAIN + '[forcing]\ncurrents = "sea"\n')
    monkeypatch.setattr(clock, "now", lambda: watch.now)
    (watch.folder / "sea").mkdir()
    table = track(steady(0.3), start=(-13.5, 39))
    watch.follow(table, [-6])
    client = start(None, watch=watch.config)
    assert "no recent forcing" in client.get("/api/datasets/forcing").json()["error"]

    for hour, speed in (0, 0.2), (6, -0.2):
        path = watch.put("sea/current.nc", write_current(tmp_path / "made.nc", speed, (-48, 96)).read_bytes())
        assert not watch.follow(table, [hour]).troubles
        assert_unlocked(path)
        assert goes_east(client) == (speed > 0)
        assert_unlocked(path)
    assert "private" not in client.get("/api/datasets").text
