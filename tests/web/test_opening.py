import os
import re
import signal
import socket
import subprocess
import sys
from functools import partial

import httpx
import pytest
from made_up_tracks import steady, track
from made_up_watch import Watch, eventful

import seadrift as sd
from seadrift.live import clock


def names(scene):
    return [layer["name"] for layer in scene["layers"]]


def test_with_nothing_given_it_opens_on_a_sea_that_says_it_is_synthetic(start):
    client = start(None)
    assert [(each["id"], each["synthetic"]) for each in client.get("/api/datasets").json()] == [
        ("tracks", True),
        ("forcing", True),
    ]
    span = ["2024-06-01T00:00:00Z", "2024-06-13T00:00:00Z"]
    assert client.get("/api/datasets/forcing").json()["spans"] == {"currents": span, "wind": span}
    scene = client.get("/api/scene?tracks=tracks&forcing=forcing").json()
    assert "synthetic" in scene["stamps"] and {"Track", "Current", "Extent of the currents"} <= set(names(scene))
    job = client.done("simulate", forcing=["forcing"], lon=-9.7, lat=39.4, particles=10, hours=6)
    assert job["synthetic"] and "synthetic" in job["scene"]["stamps"]
    assert "Synthetic sea" in client.get(job["files"]["simulation.html"]).text


def test_the_coast_is_cut_for_a_view(client):
    assert client.get("/api/coast?west=-10&east=-9&south=38&north=39&pixels=500").json()["detail"] == 0.002
    for query in "", "west=nan&east=1&south=0&north=1", "west=2&east=1&south=0&north=1":
        assert client.get(f"/api/coast?{query}").status_code == 422
    assert client.get("/api/watch").status_code == 404


@pytest.mark.parametrize("by", ["config", "output"])
def test_a_watch_is_shown_as_it_runs(start, tmp_path, monkeypatch, by):
    watch = Watch(tmp_path / "a private folder")
    monkeypatch.setattr(clock, "now", lambda: watch.now)
    watch.put("broken.csv", b"\0" * 99)
    watch.follow(eventful(), [0])
    client = start(None, watch=getattr(watch, by))
    assert client.get("/api/datasets/watch").json()["end"] == "2024-03-11T00:00:00Z"

    watch.follow(eventful(), [48])
    reply = client.get("/api/watch")
    status = reply.json()
    assert {each["id"]: each["state"] for each in status["fleet"]}["silent"] == "silent"
    assert "silent" in {each["kind"] for each in status["alerts"]} and status["record"][0]["model"] == "auto"
    east = [row for row in status["forecasts"] if row["id"] == "east"]
    assert [row["time"][:10] for row in east] == ["2024-03-14", "2024-03-15", "2024-03-16"]
    assert status["troubles"][0]["subject"] == "in/broken.csv" and "private" not in reply.text
    assert "Last forecast" in names(client.get("/api/scene?tracks=watch").json())
    assert client.done("forecast", tracks="watch", hours=6)["result"]["positions"][0]["time"].startswith("2024-03-13")


def test_a_port_in_use_gets_a_sentence():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(sd.SeadriftError, match="is in use; stop"):
        sd.serve(port=taken.getsockname()[1])


def test_ctrl_c_stops_the_command_with_a_job_running_and_leaves_nothing(files, tmp_path):
    words = ["serve", files / "buoys.csv", "--currents", files / "current.nc", "--port", "0"]
    env = os.environ | {"TMPDIR": str(tmp_path), "SEADRIFT_TOKEN": (token := "a-token-for-the-tests")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    listening = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job would inherit deafness
    with subprocess.Popen(
        [sys.executable, "-m", "seadrift", *words], env=env, preexec_fn=listening, **pipes
    ) as process:
        try:
            said = "".join(process.stdout.readline() for _ in range(4))
            url = re.search(r"http://127.0.0.1:\d+", said)[0]
            with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}) as client:
                assert client.post("/api/datasets?name=a.csv", content=(files / "buoys.csv").read_bytes()).is_success
                long = {"forcing": ["forcing"], "lon": -15, "lat": 39, "particles": 50_000, "step": "10s"}
                assert client.post("/api/simulate?wait=0.3", json=long).json()["state"] == "running"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[0] == "" and process.returncode == 0
        finally:
            process.kill()
    assert token not in said and not list(tmp_path.glob("seadrift-serve-*"))


def test_the_opening_map_leaves_out_bad_fixes(start):
    table = track(steady(0.3), start=(-13, 39), noise=0)
    spiked = table.assign(lat=table["lat"].mask(table.index == 100, 41))
    drawn = [start(each).get("/api/scene?tracks=tracks").json()["layers"] for each in (spiked, table.drop(100))]
    assert drawn[0] == drawn[1]
