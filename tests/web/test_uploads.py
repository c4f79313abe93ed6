import gzip
import io
import zipfile

import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import seadrift as sd
from seadrift.web.limits import Limits
from seadrift.web.vetting import safe_name

AMBIGUOUS = b"when,a,b\n01/02/2024 00:00,-30,35\n01/02/2024 06:00,-30.1,35\n01/02/2024 12:00,-30.2,35\n"


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def stored(client):
    return [path for path in client.server.site.folder.rglob("*") if path.is_file()]


def test_uploads_are_understood_as_info_has_it_and_give_the_same_forecast(client, files):
    sent = {name: client.upload(name, (files / name).read_bytes()) for name in ("buoys.csv", "current.nc", "wind.nc")}
    for name, reply in sent.items():
        assert reply.status_code == 201 and reply.json()["facts"] == sd.info(files / name).facts
    tracks, current, wind = (reply.json() for reply in sent.values())
    assert (tracks["kind"], current["roles"], wind["roles"]) == ("tracks", ["currents"], ["wind"])
    assert current["box"] == [-16, 35, -8, 43] and current["end"] == "2024-03-15T00:00:00Z"
    uploaded = client.done("forecast", tracks=tracks["id"], forcing=[current["id"], wind["id"]], hours=24)
    assert uploaded["result"] == client.done("forecast", tracks="tracks", forcing=["forcing"], hours=24)["result"]
    assert "leave one out" in client.run("screen", tracks="tracks", forcing=["forcing", wind["id"]]).json()["error"]

    assert client.delete(f"/api/datasets/{wind['id']}").status_code == 204
    assert len(stored(client)) == 2 and len(client.get("/api/datasets").json()) == 4
    assert client.delete("/api/datasets/tracks").status_code == 409


def test_forcing_in_several_files_comes_as_an_archive(client, files):
    with xr.open_dataset(files / "current.nc") as current:
        parts = {f"../{name}/zarr.json": bytes(current[[name]].to_netcdf(engine="scipy")) for name in "uv"}
    found = client.upload("sea.zip", zipped(parts | {"README": b"Synthetic."})).json()
    assert (found["name"], found["roles"], found["facts"]["merged from"]) == ("sea.zip", ["currents"], "2 files")
    job = client.done("simulate", forcing=[found["id"]], lon=-12, lat=39, particles=1, hours=2)
    assert job["result"]["terms"] == ["currents"]


def test_an_upload_joins_the_given_forcing(start, files):
    client = start(None, sd.read_forcing(files / "current.nc"))
    wind = client.upload("wind.nc", (files / "wind.nc").read_bytes()).json()["id"]
    job = client.done("simulate", forcing=["forcing", wind], lon=-12, lat=39, particles=1, hours=2)
    assert job["result"]["terms"] == ["currents", "2% of the wind"]


def test_an_ambiguous_table_is_settled_without_sending_it_again(client):
    first = client.upload("buoy 7.csv", AMBIGUOUS)
    assert first.status_code == 422 and first.json()["error"].startswith("buoy 7.csv")
    id = first.json()["id"]
    assert client.run("forecast", tracks=id).json()["error"] == first.json()["error"]
    reading = {"columns": {"time": "when", "lon": "a", "lat": "b"}, "day_first": True, "time_zone": "+02:00"}
    settled = client.put(f"/api/datasets/{id}", json=reading).json()
    assert settled["error"] is None and settled["start"] == "2024-01-31T22:00:00Z"
    assert client.done("forecast", tracks=id)["result"]["positions"][0]["id"] == "buoy 7"
    assert client.done("screen", tracks=id)["result"]["flags"] == {"good": 3}


def test_the_role_of_a_grid_can_be_chosen(client, files):
    with xr.open_dataset(files / "wind.nc") as wind:
        for each in wind.data_vars.values():
            del each.attrs["standard_name"]
        content = bytes(wind.rename(u="a", v="b").to_netcdf(engine="scipy"))
    id = client.upload("odd.nc", content).json()["id"]
    assert client.put(f"/api/datasets/{id}", json={"variables": {"wind": ["a", "b"]}}).json()["roles"] == ["wind"]
    job = client.done("simulate", forcing=[id], lon=-12, lat=39, particles=1, hours=2)
    assert job["result"]["terms"] == ["2% of the wind"]


def test_tracks_named_after_files_tell_no_folder(client):
    rows = b"time,lon,lat\n2024-01-01T00:00,-30,35\n2024-01-01T01:00,-30.01,35\n"
    id = client.upload("all.zip", zipped({"a/buoy.csv": rows, "../b/buoy.csv": rows})).json()["id"]
    job = client.done("forecast", tracks=id)
    assert {row["id"] for row in job["result"]["positions"]} == {"all.zip/a/buoy.csv", "all.zip/../b/buoy.csv"}
    assert "seadrift-serve-" not in client.get("/api/datasets").text + client.run("screen", tracks=id).text


@given(st.text(min_size=1))
def test_any_name_stays_a_plain_file_name(name):
    safe = safe_name(f"../{name}x.csv")
    assert safe.endswith("x.csv") and safe.isprintable() and not safe.startswith(".") and len(safe.encode()) < 255
    assert not set(safe) & set("/\\*?[]'\"<>:")


def test_a_name_is_never_that_of_a_device_on_windows():
    for name in "NUL", "con.csv", "Com1 .tar.gz":
        assert safe_name(name) == f"_{name}"
    for name in "convoy.csv", "com10.csv", "a.nul":
        assert safe_name(name) == name


@pytest.mark.parametrize("name", ["", "..", "fleet.seadrift"])
def test_unfit_names_are_refused(client, name):
    assert client.upload(name, b"x").status_code == 422 and not stored(client)


def test_sizes_are_capped_and_nothing_is_left_behind(start):
    client = start(limits=Limits(upload_bytes=30_000, unpacked_bytes=100_000, stored_bytes=40_000, fixes=2))
    rows = b"time,lon,lat\n" + b"2024-01-01T00:00,-30,35\n" * 3
    for content in (
        b"x" * 40_000,
        iter([b"x" * 20_000] * 2),
        rows,
        gzip.compress(rows * 9999),
        zipped({"a": rows * 9999}),
    ):
        assert client.upload("big", content).status_code == 413 and not stored(client)
    assert [client.upload("a.csv", b"x" * 25_000).status_code for _ in range(2)] == [422, 507]


def test_a_small_netcdf_file_with_vast_variables_is_refused(client, tmp_path):
    with netCDF4.Dataset(path := tmp_path / "vast.nc", "w") as file:
        file.createDimension("lon", 10**10)
        file.createVariable("lon", "f8", ["lon"], zlib=True)
    assert client.upload("vast.nc", path.read_bytes()).status_code == 413


@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
@pytest.mark.parametrize("packed", [False, True])
def test_a_netcdf_file_may_not_refer_to_others(client, files, tmp_path, way, packed):
    other = str(files / "current.nc")
    with h5py.File(path := tmp_path / "reaching.nc", "w") as file:
        if way == "link":
            file["u"] = h5py.ExternalLink(other, "u")
        elif way == "storage":
            file.create_dataset("u", (8,), np.uint8, external=[(other, 0, 8)])
        else:
            (layout := h5py.VirtualLayout((11,), float))[:] = h5py.VirtualSource(other, "lon", (11,))
            file.create_virtual_dataset("u", layout)
    reply = client.upload("reaching.nc", gzip.compress(path.read_bytes()) if packed else path.read_bytes())
    assert reply.json() == {"error": "reaching.nc refers to other files; save it as one file that holds all its data."}
    assert not stored(client)


def test_a_projection_may_not_name_a_file(client, files, tmp_path):
    with xr.open_dataset(files / "current.nc") as current:
        named, plain = (
            bytes(current.assign_attrs(proj4=text).to_netcdf(engine="scipy"))
            for text in (f"+init={tmp_path}/other:1", "+init=epsg:4326 +nadgrids=@null")
        )
    assert "names a file" in client.upload("a.nc", named).json()["error"]
    id = client.upload("a.nc", plain).json()["id"]
    reading = {"variables": {"currents": ["u", "v", "+proj=longlat +nadgrids=other.gsb"]}}
    assert "names a file" in client.put(f"/api/datasets/{id}", json=reading).json()["error"]


def test_xml_entities_read_no_file(client, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("kept-to-itself")
    gpx = f"""<?xml version="1.0"?><!DOCTYPE gpx [<!ENTITY x SYSTEM "{secret.as_uri()}">]><gpx><trk><name>&x;</name>
    <trkseg><trkpt lon="1" lat="2"><time>2024-01-01T00:00:00Z</time></trkpt></trkseg></trk></gpx>"""
    reply = client.upload("a.gpx", gpx.encode())
    assert reply.status_code == 422 and "kept-to-itself" not in reply.text


@pytest.mark.parametrize(
    "content", [b"", b"\x89HDF\r\n\x1a\nbroken", b"CDF\x01broken", b"PK\x03\x04", b"PAR1", b"\0" * 99]
)
def test_a_damaged_file_gets_a_sentence_with_its_name(client, content):
    reply = client.upload("bad.dat", content)
    assert reply.status_code == 422 and reply.json()["error"].startswith("bad.dat ")


@pytest.mark.parametrize("folder", ["codar-tuv", "nemo", "fvcom"])
def test_real_forcing_in_a_plain_archive_is_understood_as_its_folder_is(client, real_data, folder):
    folder = real_data / "formats/fields" / folder
    content = zipped({path.name: path.read_bytes() for path in folder.iterdir()}, zipfile.ZIP_STORED)
    assert client.upload("sea.zip", content).json()["facts"] == sd.info(folder).facts
