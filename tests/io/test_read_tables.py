"""Tracks and release points from tables, as people save them."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from seadrift import SeadriftError, read_tracks
from seadrift.io import files
from seadrift.io.formats import delimited
from seadrift.io.tables import read_points

CLEAN = "id,time,lon,lat\n007,2024-03-01T06:00,-14.5,35.25\n007,2024-03-13T18:30,-14.75,35.5\n"
TIMES = np.array(["2024-03-01T06:00", "2024-03-13T18:30"], "datetime64[us]")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="buoy.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def swapped(*pairs, text=CLEAN):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def timed(first, second, heading="time"):
    return swapped("2024-03-01T06:00", first, "2024-03-13T18:30", second, "time", heading)


SAME = {
    "clean": CLEAN,
    "tabs": swapped(",", "\t"),
    "bars": swapped(",", "|"),
    "spaces": swapped(",", "  ", "T", " "),
    "decimal commas": swapped(",", ";", ".", ","),
    "byte-order mark and Windows line ends": "\ufeff" + swapped("\n", "\r\n"),
    "old Mac line ends": swapped("\n", "\r"),
    "quotes after spaces": re.sub("([^,\n]+)", r' "\1"', CLEAN),
    "title": "Drifter time, latitude and longitude\n\nExported 1 March; by us\n" + CLEAN,
    "commented header": "# made by a logger\n# " + CLEAN,
    "empty rows": swapped("\n", "\n\n,,,\n  \n"),
    "trailing separators": swapped("5\n", "5,,\n"),
    "footer": CLEAN + "Total,2,,\nEnd of report\n",
    "joined files": swapped("35.25\n", "35.25\nid,time,lon,lat\n"),
    "row of units": swapped("lat\n", "lat\n,UTC,degrees_east,degrees_north\n"),
    "headings": swapped("id,time,lon,lat", " Buoy ID ,Date/Time (UTC),GPSLongitude,LATITUDE [deg N]"),
    "0 to 360": swapped("-14.5", "345.5", "-14.75", "345.25"),
    "typographic minus": swapped("-14", "−14"),
    "full-width digits": swapped("35.25", "３５．２５"),
    "minutes": swapped("-14.5", "14°30'W", "-14.75", "W14 45.0", "35.25", "35° 15′ 00″ N"),
    "west in the heading": swapped("-14", "14", "lon", "Longitude (°W)"),
    "hemisphere columns": swapped("lon", "lon,E/W", "-14.5", "14.5,W", "-14.75", "14.75,W"),
    "guarded id": swapped("007", '"=""007"""'),
    "offsets": timed("2024-03-01T11:30+05:30", "2024-03-13T14:30:00-0400"),
    "zone on one row": timed("2024-03-01 06:00", "2024-03-13T18:30Z"),
    "UTC+2": timed("2024-03-01 08:00 UTC+2", "2024-03-13 18:30 GMT"),
    "offset in the heading": timed("2024-03-01 08:00", "2024-03-13 20:30", "time (UTC+2)"),
    "zone in the heading": timed("2024-03-01 01:00", "2024-03-13 14:30", "Time [America/New_York]"),
    "zone column": timed("2024-03-01 07:00,+01:00", "2024-03-13 18:30Z,UTC", "time,timezone"),
    "UTC beside local": timed(
        "2024-03-01 08:00,2024-03-01 06:00", "2024-03-13 20:30,2024-03-13 18:30", "time,time_utc"
    ),
    "day first": timed("01.03.2024 06:00", "13.03.2024 18:30"),
    "month first": timed("3/1/2024 6:00 AM", "3/13/24 6:30:00 p.m."),
    "month names": timed("01-Mar-2024 06:00:00", '"Wednesday, March 13th, 2024 at 18:30"'),
    "compact": timed("202403010600", "20240313183000"),
    "Unix seconds": timed("1709272800", "1710354600"),
    "Unix milliseconds": timed("1709272800000", "1710354600000"),
    "counted": timed("45352.25", "45364.770833333333", "time (days since 1899-12-30)"),
    "date and clock": timed("2024/03/01,6:00", "2024/03/13,18:30", "Date,Time"),
    "clock under an unknown heading": timed("2024-03-01,06h00", "2024-03-13,18h30", "Date,Heure"),
    "date and hour": timed("2024-03-01,6,0", "2024-03-13,18,30", "time,hour,min"),
    "a bearing is no hemisphere": swapped("lat", "lat,course", "5\n", "5,S\n"),
    "nameless columns": swapped("\n", ",,\n"),
    "day of year": timed("2024,61,6,0", "2024,73,18,30", "YEAR,DAY,HOUR,MIN"),
    "fractional day of year": timed("2024,6,61.25", "2024,18,73.7708333", "Year,Hour,DOY"),
    "clock first": timed("06:00:00 01-Mar-2024", "18:30:00 13-Mar-2024"),
    "as Unix prints it": timed("Fri Mar 01 06:00:00 UTC 2024", "Wed Mar 13 18:30:00 2024"),
    "zone in the title": "Times are UTC+2\n" + timed("2024-03-01 08:00", "2024-03-13 20:30"),
    "zone of the export in the title": "Export time 2024-04-01 10:00 GMT+2\n" + CLEAN,
    "UTC under a local title": "Time zone: Eastern\n" + swapped("time", "time (UTC)"),
    "east positive in the title": "East positive, West negative\n" + CLEAN,
    "positive west": swapped("-14", "14", "lon", "lon (positive west)"),
    "negative west": swapped("lon", "lon (negative west)"),
    "minutes apart": swapped("lat", "lat_deg,lat_min", "35.25", "35,15", "35.5", "35,30"),
    "minutes run together": swapped("lat", "lat (ddmm.mm)", "35.25", "3515.00", "35.5", "3530.00"),
    "one column for both": swapped("lon,lat", "Lat/Lng", "-14.5,35.25", '"35.25, -14.5"', "-14.75,35.5", "35.5 -14.75"),
    "well-known text": swapped("lon,lat", "WKT", ",-", ",POINT (-", "5,35", "5 35", "5\n", "5)\n"),
    "legend": "Col 1 = Buoy\nCol 2 = Time (UTC)\nCol 3 = Longitude (+ve West)\nCol 4 = LAT - in degrees\nDATA\n"
    + swapped("id,time,lon,lat\n", "", "-14", "14"),
    "parts": timed("2024,3,1,6,0", "2024,3,13,18,30", "year,month,day,hour,minute"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_every_spelling_reads_the_same(saved, text):
    tracks = read_tracks(saved(text))
    assert list(tracks.ids) == ["007"]
    assert_array_equal(tracks.time, TIMES)
    assert_allclose([tracks.lon, tracks.lat], [[-14.5, -14.75], [35.25, 35.5]])


REFUSED = {
    "is empty": "",
    "no rows": "id,time,lon,lat\n",
    "no lat column among id, time, lon, y; name it with --column lat=NAME": swapped("lat", "y"),
    "no time column": swapped("time", "when"),
    "no header": CLEAN.split("\n", 1)[1],
    "several lat columns": swapped("lat", "lat,lat", "5\n", "5,1\n"),
    "--day-first or --month-first": timed("01/03/2024 06:00", "02/03/2024 06:00"),
    "more than one order": timed("23-05-08 06:00", "23-05-09 06:00"),
    "mixes orders": timed("13/03/2024 06:00", "03/14/2024 06:00"),
    "--time-zone": timed("2024-03-01 06:00 EST", "2024-03-02 06:00 EST"),
    "local time": swapped("time", "Local time"),
    "with no units": timed("45352.25", "45364.77"),
    "unreadable values, such as '06:00' in line 2": timed("06:00", "18:30"),
    "not a time of day": timed("2024-03-01,600", "2024-03-13,1830", "date,time"),
    "positive west": "Longitude is +ve West of Greenwich\n" + CLEAN,
    "headed west yet has negative": swapped("lon", "lon_west"),
    "impossible values, such as '3515.0'": swapped("35.25", "3515.0", "35.5", "3530.0"),
    "give minutes up to 60": swapped("lat", "lat_deg,lat_min", "35.25", "35,1500", "35.5", "35,3000"),
    "which is longitude and which latitude": swapped("lon,lat", "position", "5,35", "5 35"),
    "title that says local time.*--time-zone": "All in local time\n" + CLEAN,
    "days before 1": timed("2024,0.25", "2024,72.75", "year,doy"),
    "Line 2 .* 5 cells under 4 headings": swapped("35.25", "35,25"),
    "Line 2 .* opens a quote": swapped("35.25", '"35.25'),
    "spreadsheet has rounded": swapped("007", "3.00534E+14"),
    "save the file as UTF-8": swapped("007", "Zoë").encode("latin-1"),
    "save it as CSV in UTF-8": CLEAN.encode("utf-16"),
    "not UTF-8 text": bytes(range(256)),
    "is damaged or cut short": gzip.compress(CLEAN.encode())[:-12],
    "csv is damaged": b"PK\x03\x04....",
    "no workbook": b"\xd0\xcf\x11\xe0 and no more",
    "not valid JSON at line 2": '[{"lon": 1,\n"lat": ',
    "half of a character": '{"lon": 1, "lat": 1, "name": "\\ud83d"}',
    "not valid XML": "<gpx><trk>",
    "no records with a longitude": '{"error": "no such buoy"}',
    "nested too deeply": "[" * 100_000,
    "is a web page": "<!DOCTYPE html><html>Sign in</html>",
    "damaged": b"PAR1 and no more",
    "damaged or cut short": b"\x89HDF and no more",
    "current_u alone": swapped("lat", "lat,current_u", "5\n", "5,0.1\n"),
    "units 'furlongs'": swapped("lat", "lat,wind_u (furlongs),wind_v", "5\n", "5,1,1\n"),
    r"like 'current_u \(cm/s\)'": swapped("lat", "lat,current_u,current_v", "5\n", "5,45,30\n"),
}


@pytest.mark.parametrize(("message", "content"), REFUSED.items(), ids=REFUSED)
def test_what_cannot_be_known_is_refused_by_name(saved, message, content):
    with pytest.raises(SeadriftError, match=message):
        read_tracks(saved(content))


def test_missing_files_empty_folders_and_huge_files_are_refused(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 10)
    (tmp_path / "none").mkdir()
    for path, message in {
        tmp_path / "x.csv": "no file",
        tmp_path / "none": "has no files",
        saved(CLEAN): "over the limit",
    }.items():
        with pytest.raises(SeadriftError, match=message):
            read_tracks(path)


def test_options_settle_what_is_ambiguous(saved):
    path = saved("who;when;x;y\nA;01/02/2024 12:00;1;2\n")
    names = {"id": "WHO", "time": "when", "lon": "x", "lat": "y"}
    assert read_tracks(path, **names, day_first=True).time[0] == np.datetime64("2024-02-01T12:00")
    tracks = read_tracks(path, **names, day_first=False, time_zone="Europe/Malta")
    assert (tracks.ids[0], tracks.time[0], tracks.lon[0]) == ("A", np.datetime64("2024-01-02T11:00"), 1)


def test_a_table_with_no_header_is_read_by_place(saved):
    tracks = read_tracks(saved("Log\n" + CLEAN.split("\n", 1)[1]), id="#1", time="#2", lon="#3", lat="#4")
    assert (list(tracks.ids), list(tracks.time), list(tracks.lat)) == (["007"], list(TIMES), [35.25, 35.5])


@pytest.mark.parametrize("size", [1, 30, 70])
def test_the_size_of_a_piece_does_not_matter(saved, monkeypatch, size):
    monkeypatch.setattr(delimited, "_CHARACTERS_AT_ONCE", size)
    rows = ['a,2024-01-01,1,1,"two\nlines"', "a,2024-01-02,2,2", "", "a,2024-01-03,3,3,x"]
    tracks = read_tracks(saved("\n".join(["Title", "id,time,lon,lat,remark", *rows])))
    assert list(tracks.columns["remark"]) == ["two\nlines", "", "x"] and "from line 5" in tracks.notes[0]


def test_an_option_can_state_a_columns_units(saved):
    text = "West is positive\n" + swapped("-14", "14", text=timed("45352.291666667", "45364.8125"))
    tracks = read_tracks(
        saved(text), time="time (days since 1899-12-30)", lon="lon (positive west)", time_zone="+01:00"
    )
    assert (list(tracks.time), list(tracks.lon)) == (list(TIMES), [-14.5, -14.75])


def test_one_type_has_one_spelling():
    assert list(read_tracks(fixes(5, type=["svp", "SVP", "SVP", "ＳＶＰ.", "CODE"])).columns["type"]) == ["SVP"] * 4 + [
        "CODE"
    ]


def test_drifters_with_no_ids_are_not_merged():
    with pytest.raises(SeadriftError, match="two places at once"):
        read_tracks(pd.concat([fixes(4), fixes(4, lat=50.0)]))


def test_a_heading_can_give_the_order_of_day_and_month(saved):
    tracks = read_tracks(saved(timed("03/01/2024 06:00", "03/02/2024 06:00", "Date (mm/dd/yyyy)")))
    assert tracks.time[0] == TIMES[0]


def test_the_hour_that_the_clocks_repeat_is_refused(saved):
    with pytest.raises(SeadriftError, match="clocks of Europe/Malta changed"):
        read_tracks(saved(timed("2024-10-27 02:30", "2024-10-28 02:30")), time_zone="Europe/Malta")


def test_dirty_rows_are_reported_and_spare_the_rest(saved):
    rows = ["5,2024-01-02,1,1", "5,2024-01-01,999,1", "NA,2024-01-01,,", "3,2024-01-01,2,2", "3,2024-01-01,2,2"]
    tracks = read_tracks(
        saved("\n".join(["id,time,lon,lat", *rows, "", "3,,4,4", "3,2024-02-30,4,4", ",2024-01-01,4,4"]))
    )
    assert list(tracks.ids) == ["3", "5", "NA"]
    assert_array_equal(tracks.offsets, [0, 2, 4, 5])
    assert_array_equal(tracks.lat, [2, 2, np.nan, 1, np.nan])
    expected = ["'999' in line 3", "'2024-02-30' in line 9", "no time, left out (from line 8)", "no id"]
    assert all(part in note for part, note in zip(expected, tracks.notes, strict=True))


def test_forcing_columns_come_in_metres_a_second_even_with_no_position(saved):
    text = "time,lon,lat,Current U (cm/s),current_v (cm/s),wind_u [kn],wind_v,Type,code\n"
    tracks = read_tracks(saved(text + "2024-01-01,1,1,50,-10,10,-999,1,007\n2024-01-02,,,20,,0,3,1,008\n"))
    expected = {"current_u": [0.5, 0.2], "current_v": [-0.1, np.nan], "wind_u": [5.14444, 0], "wind_v": [np.nan, 3]}
    for name, values in expected.items():
        assert_allclose(tracks.columns[name], values, atol=1e-5)
    assert [list(tracks.columns[name]) for name in ("type", "code")] == [["1", "1"], ["007", "008"]]


def fixes(count, **columns):
    time = pd.date_range("2024-01-01", periods=count, freq="30min")
    return pd.DataFrame({"time": time, "lon": 0.005 * np.arange(count), "lat": 40.0} | columns)


def test_an_id_that_numbers_messages_is_not_a_drifter():
    alone = read_tracks(fixes(8, Id=np.arange(8) + 900))
    assert len(alone) == 1 and "--column id=Id" in alone.notes[0]
    assert len(read_tracks(fixes(8, Id=np.arange(8)), id="Id")) == 8
    assert list(read_tracks(fixes(8, Id=np.arange(8), DeviceId=list("abababab"))).ids) == ["a", "b"]


@pytest.mark.parametrize("how", [{"lon": np.arange(30.0)}, {"time": pd.Timestamp("2024-01-01")}])
@pytest.mark.parametrize("more", [{}, {"platform": "SVP"}])
def test_last_known_positions_are_separate_drifters(how, more):
    assert len(read_tracks(fixes(30, id=np.arange(30), **how, **more))) == 30


def test_drifters_under_an_unknown_heading_are_not_merged():
    frame = fixes(8, Boje=list("abababab"), lat=[40.0, 50.0] * 4)
    with pytest.raises(SeadriftError, match="--column id=Boje"):
        read_tracks(frame)
    assert len(read_tracks(frame, id="")) == 1


def test_files_join_by_id_and_are_otherwise_named_for_themselves(saved):
    bare = swapped("id,", "", "007,", "")
    more = "id,time,lon,lat,sst\n007,2024-03-02,0,0,15\n"
    paths = [
        saved(CLEAN),
        saved(more, "more.csv"),
        saved(bare, "a/x.csv"),
        saved(bare, "b/x.csv"),
        saved(bare, "y.txt"),
    ]
    tracks = read_tracks([*paths, saved("id,time,lon,lat\n", "silent.csv")])
    assert set(tracks.ids) == {"007", "y", str(paths[2]), str(paths[3])}
    assert_array_equal(tracks.columns["sst"][tracks.rows(list(tracks.ids).index("007"))], [np.nan, 15, np.nan])
    assert "silent.csv has headings but no rows" in tracks.notes[0]


def test_a_data_frame_keeps_its_zone_and_index_and_is_left_unchanged():
    frame = fixes(2, id=[12.0, 12.0], lon=[999.0, 200.0]).set_index("time").tz_localize("Pacific/Auckland")
    before = frame.copy()
    tracks = read_tracks(frame)
    assert (tracks.ids[0], tracks.time[0], tracks.lon[1]) == ("12", np.datetime64("2023-12-31T11:00"), -160)
    pd.testing.assert_frame_equal(frame, before)
    assert read_tracks(tracks) is tracks


@given(
    st.lists(st.datetimes(pd.Timestamp("1980-01-01"), pd.Timestamp("2060-01-01")), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%y %H:%M:%S", "%d %B %Y, %H:%M:%S"]),
)
def test_dates_are_read_rightly_or_refused(times, spelling):
    frame = pd.DataFrame({"time": [time.strftime(spelling) for time in times], "lon": 0, "lat": 0})
    try:
        tracks = read_tracks(frame)
    except SeadriftError as error:
        assert "--day-first" in str(error)
        tracks = read_tracks(frame, day_first=spelling.startswith("%d"))
    assert_array_equal(tracks.time, np.sort(np.array(times, "datetime64[s]")))


@given(st.data())
def test_damaged_text_never_crashes(tmp_path_factory, data):
    text = data.draw(st.sampled_from(list(SAME.values())))
    start = data.draw(st.integers(0, len(text)))
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(text[:start] + data.draw(st.text('",;\n\0 9é:', max_size=3)) + text[start + 2 :], "utf-8")
    try:
        assert not np.isnat(read_tracks(path).time).any()
    except SeadriftError as error:
        assert "damaged.csv" in str(error) and "\n" not in str(error)


def test_points_keep_their_order(saved):
    points = read_points(saved("Release sites\nName;Lat;Lon\nb;1,5;200\n\na;2;3\nb;1,5;200\nTotal;5;43\nThat is all\n"))
    assert points.to_dict("list") == {"lon": [-160, 3, -160], "lat": [1.5, 2, 1.5], "id": ["b", "a", "b"]}
    assert_array_equal(read_points(saved(CLEAN))["time"], TIMES)


@pytest.mark.parametrize("text", [swapped("35.5", ""), swapped("35.5", "95"), swapped("2024-03-13T18:30", "soon")])
def test_a_point_is_never_skipped(saved, text):
    with pytest.raises(SeadriftError, match="line 3"):
        read_points(saved(text))
