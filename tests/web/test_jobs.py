import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import seadrift as sd
from seadrift.engine.scenario import Scenario
from seadrift.progress import listening, progress
from seadrift.web.choices import READY
from seadrift.web.limits import Limits
from seadrift.web.orders import forecast as forecast_order

SEA = {"forcing": ["forcing"]}
FLEET = {"tracks": "tracks", **SEA}
RELEASE = {"lon": -9.7, "lat": 39.0, "particles": 50, "at": "2024-03-11", "hours": 36, **SEA}
PLAN = {"target": [-11.5, 39, 8], "release": [-12.2, 38.6, -11.8, 39.4], "candidates": 30, "members": 5, "hours": 48}


def test_a_forecast_is_that_of_the_python_call(client, files, sea, tmp_path):
    job = client.done("forecast", **FLEET, hours=48, object="drogued")
    sd.forecast(files / "buoys.csv", sea, hours=48, object="drogued").save(tmp_path / "own.csv")
    download = client.get(job["files"]["forecast.csv"])
    assert download.content == (tmp_path / "own.csv").read_bytes()
    assert download.headers["content-disposition"] == 'attachment; filename="forecast.csv"'
    assert {row["id"] for row in job["result"]["positions"]} == {"007", "<b>=1+1</b>"}
    assert job["scene"]["layers"] and job["result"]["hindcast"] and not job["synthetic"]


def test_twenty_requests_at_once_all_get_their_own_answers(client, files, sea):
    def ask(k):
        if k % 4 == 3:
            job = client.done("forecast", **FLEET, hours=10 + k)
            return client.get(job["files"]["forecast.parquet"]).content
        job = client.done("simulate", **RELEASE | {"lat": 38.9 + k / 100, "seed": k})
        assert client.get(job["files"]["simulation.nc"]).is_success
        return client.get(job["files"]["simulation.parquet"]).content

    with ThreadPoolExecutor(20) as threads:
        answers = list(threads.map(ask, range(20)))
    for k, answer in enumerate(answers):
        release = sd.Release(-9.7, 38.9 + k / 100, 50)
        own = (
            sd.forecast(files / "buoys.csv", sea, hours=10 + k)
            if k % 4 == 3
            else sd.simulate(sea, release, at="2024-03-11", hours=36, seed=k)
        )
        got, expected = (rows[["lon", "lat"]] for rows in (pd.read_parquet(io.BytesIO(answer)), own.to_pandas()))
        pd.testing.assert_frame_equal(got, expected, check_exact=True)


def test_debris_lands_when_it_should_and_the_run_is_made_once(client, monkeypatch):
    runs, run = [], Scenario.run
    monkeypatch.setattr(Scenario, "run", lambda *arguments: runs.append(1) or run(*arguments))
    job = client.done("simulate", **RELEASE, diffusivity=0)
    (landing,) = job["result"]["landings"]
    # The shore is some 24 km east, and the drift is 0.2 m/s and 2% of 5 m/s.
    assert landing["share"] == 1 and landing["first_hours"] == pytest.approx(22, abs=1.5)
    assert landing["first_time"].startswith("2024-03-11T2") and job["result"]["fates"] == {"beached": 50}
    for name in "simulation.csv", "landings.geojson", "density.nc", "simulation.html":
        assert client.get(job["files"][name]).is_success
    assert len(runs) == 1


def test_a_release_runs_backward(client):
    job = client.done("simulate", **RELEASE | {"hours": -24, "particles": 1, "object": "water"})
    end = pd.read_csv(io.BytesIO(client.get(job["files"]["simulation.csv"]).content)).iloc[-1]
    assert end.time.startswith("2024-03-10") and end.lon == pytest.approx(-9.7 - 17.28 / 86.6, abs=2e-3)


def test_a_plan_releases_upstream_of_its_target(client):
    best = client.done("plan", **PLAN, **SEA)["result"]["points"][0]
    assert best["chance"] > 0.9 and best["lat"] == pytest.approx(39, abs=0.08)


@pytest.mark.parametrize(
    ("kind", "order"),
    [
        ("forecast", FLEET | {"hours": 6}),
        ("simulate", RELEASE | {"every": "12h"}),
        ("screen", FLEET),
        ("currents", SEA | {"model": "persistence", "at": "2024-03-11", "hours": 2}),
        ("plan", PLAN | SEA),
    ],
)
def test_every_file_downloads_and_none_tells_a_folder(client, files, kind, order):
    job = client.done(kind, **order)
    assert {name.rpartition(".")[2] for name in job["files"]} >= {"csv", "parquet", "png", "html"}
    for address in [f"/api/jobs/{job['id']}", "/api/datasets", *job["files"].values()]:
        reply = client.get(address)
        assert reply.status_code == 200 and reply.content, address
        assert files.name.encode() not in reply.content and b"seadrift-serve-" not in reply.content


def test_the_fleet_of_plain_tracks_has_states_alerts_and_a_record(start, files):
    rows = pd.read_csv(files / "buoys.csv", dtype={"id": str})
    client = start(pd.concat([rows, rows[:30].assign(id="quiet", lat=rows.lat + 1)]))
    found = client.done("fleet", tracks="tracks", hours=24, models=["persistence"])["result"]
    assert {each["id"]: each["state"] for each in found["fleet"]} == {
        "007": "drifting",
        "<b>=1+1</b>": "drifting",
        "quiet": "silent",
    }
    assert [(each["kind"], each["id"]) for each in found["alerts"]] == [("silent", "quiet")]
    (record,) = found["record"]
    assert record["lead_hours"] == 24 and record["scored"] > 5 and record["error_km"] == record["persistence_km"]
    assert not record["hindcast"]


@pytest.fixture
def endless(monkeypatch):
    """Makes each forecast run until it is stopped. The events are that one has begun, and that one has stopped."""
    began, stopped = threading.Event(), threading.Event()

    def forecast(*_, **__):
        try:
            with progress("Waiting", 4) as advance:
                advance(1)
                began.set()
                while not stopped.wait(0.005):
                    advance(0)
        finally:
            stopped.set()

    monkeypatch.setattr(forecast_order, "forecast", forecast)
    return began, stopped


def test_a_long_job_shows_progress_lets_others_by_and_stops_when_cancelled(client, endless):
    began, stopped = endless
    address = f"/api/jobs/{client.post('/api/forecast', json=FLEET).json()['id']}"
    assert began.wait(60)
    running = client.get(address)
    assert running.status_code == 202 and running.json()["progress"] == {"doing": "Waiting", "share": 0.25}
    assert client.get(f"{address}/forecast.csv").status_code == 409
    assert client.done("simulate", **RELEASE) and not stopped.is_set()
    assert client.delete(address).status_code == 204
    assert stopped.wait(60) and client.get(address).json()["state"] == "cancelled"
    assert client.delete(address).status_code == 204 and client.get(address).status_code == 404


def test_the_queue_is_bounded(start, endless):
    client = start(limits=Limits(running_jobs=1, queued_jobs=1))
    client.post("/api/forecast", json=FLEET)
    assert endless[0].wait(60)
    assert [client.post("/api/forecast", json=FLEET).status_code for _ in range(2)] == [202, 429]


@pytest.mark.parametrize(("limits", "kept"), [(Limits(kept_jobs=2), 2), (Limits(kept_bytes=1), 1)])
def test_old_results_make_way(start, limits, kept):
    client = start(limits=limits)
    ids = [client.done("screen", tracks="tracks")["id"] for _ in range(3)]
    assert [job["id"] for job in client.get("/api/jobs").json()] == ids[-kept:]


def test_the_real_verbs_report_progress(files, sea):
    heard = set()
    with listening(lambda doing, share: heard.add((doing, round(share, 6)))):
        sd.forecast(files / "buoys.csv", hours=6)
        sd.screen(files / "buoys.csv")
        sd.simulate(sea, sd.Release(-12, 39), hours=6).fates()
        sd.plan(sea, (-11.5, 39, 8), (-11.6, 39), members=2, hours=6)
    assert {doing for doing, share in heard if share > 0} == {"Forecasting", "Screening", "Simulating", "Planning"}


@pytest.mark.parametrize(
    ("kind", "order", "status", "words"),
    [
        ("simulate", RELEASE | {"lon": -8.5}, 422, "is on land"),
        ("simulate", RELEASE | {"at": "2030-01-01"}, 422, "but 'current.nc' has currents only"),
        ("simulate", RELEASE | {"particles": 10**6}, 413, "1,000,000 particles"),
        ("simulate", RELEASE | {"particles": 10**400}, 422, "'particles'"),
        ("simulate", RELEASE | {"particles": 400_000}, 413, "rows"),
        ("simulate", RELEASE | {"every": "1s"}, 413, "output times"),
        ("simulate", RELEASE | {"lon": "west"}, 422, "Cannot use 'west' for 'lon'; give a valid number."),
        ("simulate", RELEASE | {"forcing": ["tracks"]}, 422, "holds tracks"),
        ("simulate", SEA, 422, "lacks 'lon'"),
        ("forecast", FLEET | {"hour": 3}, 422, "did you mean 'hours'"),
        ("forecast", FLEET | {"hours": -1}, 422, "Cannot forecast -1 hours"),
        ("forecast", FLEET | {"every": "1s"}, 413, "output times"),
        ("forecast", {"tracks": "other"}, 404, "no dataset 'other'"),
        ("currents", SEA | {"members": 10**6}, 413, "values"),
        ("plan", PLAN | SEA | {"candidates": 100_000, "members": 1000}, 413, "particle-steps"),
        ("plan", SEA | {"target": {"type": "Blob"}}, 422, "Cannot read the GeoJSON"),
    ],
)
def test_bad_requests_get_a_sentence(client, kind, order, status, words):
    reply = client.run(kind, **order)
    assert reply.status_code == status and words in reply.json()["error"]


@pytest.mark.parametrize("body", [b"", b"[1]", b"{", b"\xff", b'{"target": {"x": NaN}}', b" " * 300_000])
def test_broken_json_is_refused_and_harms_nothing(client, body):
    assert client.post("/api/plan?wait=60", content=body).status_code in (400, 413, 422)
    assert client.get("/api/jobs").is_success


def test_a_crash_tells_neither_a_traceback_nor_its_details(client, monkeypatch):
    monkeypatch.setattr(forecast_order, "forecast", lambda *_, **__: {}["secret"])
    reply = client.run("forecast", **FLEET)
    assert reply.status_code == 500 and reply.json()["error"] == "The server failed (KeyError); its terminal says more."


def test_the_models_on_offer_need_no_training(client):
    offered = client.get("/api").json()["models"]
    for family in READY:
        assert not any(sd.load_model(each["name"], family=family).needs_training for each in offered[family])
