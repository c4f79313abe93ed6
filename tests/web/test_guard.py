from pathlib import Path

import pytest

import seadrift as sd
from seadrift.web.guard import token_for

TOKEN = "a-token-for-the-tests"
MODEL = Path(__file__).parents[1] / "data/version-1-de.seadrift"


def test_other_hosts_origins_and_forms_are_refused(client):
    port = client.base_url.port
    for headers, status in [
        ({}, 200),
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ]:
        assert client.get("/api/jobs", headers=headers).status_code == status, headers
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200  # a link to it
    assert client.post("/api/screen", content='{"tracks": "tracks"}', headers={"Content-Type": "text/plain"}).is_error
    assert client.get("/api/jobs").json() == []


@pytest.mark.parametrize("address", ["/", "/viewer.js", "/viewer.css", "/api", "/nothing", "/page/%2e%2e/app.py"])
def test_every_answer_has_the_strict_headers(client, address):
    reply = client.get(address)
    assert reply.status_code == (404 if "nothing" in address or "app" in address else 200)
    assert reply.headers["x-content-type-options"] == "nosniff" and "access-control-allow-origin" not in reply.headers
    assert "default-src 'none'; script-src 'self';" in reply.headers["content-security-policy"]


def test_only_loopback_goes_without_a_token():
    assert [token_for(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    assert len({token_for(host, None) for host in ("0.0.0.0", "::", "", "192.0.2.1", "ship.example")} - {None}) == 5
    with pytest.raises(sd.SeadriftError, match="16 to 200"):
        token_for("0.0.0.0", "short")


def test_a_token_works_for_programs_and_for_browsers(start):
    client = start(token=TOKEN)
    for address in "/", "/api", "/viewer.js", "/?token=wrong", "/?token=é", f"/api?token={TOKEN}":
        assert client.get(address).status_code == 401
    assert client.get("/api/jobs", headers={"Authorization": f"Bearer {TOKEN}x"}).status_code == 401
    assert client.get("/api/jobs", headers={"Authorization": f"Bearer {TOKEN}", "Host": "ship.example"}).is_success
    welcome = client.get(f"/?token={TOKEN}")
    assert welcome.status_code == 303 and "HttpOnly" in welcome.headers["set-cookie"]
    assert client.get("/api/jobs").is_success
    assert client.get("/api/jobs", headers={"Origin": "http://other.example"}).status_code == 403


def test_a_request_can_name_no_file(client, files, tmp_path):
    (area := tmp_path / "area.wkt").write_text("POLYGON ((-12 39, -11 39, -11 40, -12 39))")
    (code := tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    fleet, release = {"tracks": "tracks"}, {"forcing": ["forcing"], "lon": -12, "lat": 39}
    for kind, order, words in [
        ("forecast", {"tracks": str(files / "buoys.csv")}, "no dataset"),
        ("forecast", fleet | {"forcing": [str(files / "*.nc")]}, "no dataset"),
        ("forecast", fleet | {"model": str(MODEL)}, "no model"),
        ("forecast", fleet | {"model": f"{code}:predict"}, "no model"),
        ("forecast", fleet | {"extend": str(MODEL)}, "no model"),
        ("forecast", fleet | {"object": str(MODEL)}, "no object"),
        ("fleet", fleet | {"models": [str(MODEL)]}, "no model"),
        *(("simulate", release | {name: str(area)}, "no setting") for name in ("coastline", "checkpoint", "behaviour")),
        ("plan", {"forcing": ["forcing"], "target": str(area)}, "Cannot use"),
        ("plan", {"forcing": ["forcing"], "target": [-12, 39], "release": [str(area)]}, "Cannot use"),
    ]:
        assert words in client.run(kind, **order).json()["error"]
    assert not (tmp_path / "ran").exists()


def test_a_model_given_at_the_start_is_offered_by_its_name(start):
    client = start(models=[MODEL])
    assert client.get("/api").json()["models"]["tracks"][-1]["name"] == MODEL.name
    job = client.done("forecast", tracks="tracks", forcing=["forcing"], model=MODEL.name, hours=6)
    assert job["result"]["provenance"]["inputs"] == ["buoys.csv", "current.nc", "wind.nc", MODEL.name]
