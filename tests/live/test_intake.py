import gzip
import io
import os

import numpy as np
import pandas as pd
import pytest
from made_up_services import Services, drifters
from made_up_tracks import NOW, grid, hours_of, steady, track
from made_up_watch import PLAIN, START

import seadrift as sd
from seadrift import screen
from seadrift.live import loop
from seadrift.sources import cache, connection
from seadrift.sources.addresses import ADDRESSES, variable_of
from seadrift.synthetic.export import write_field

HEAD = "id,time,lon,lat\n"


def line(hour, lat=35.125):
    return f"a,2024-03-10T{hour:02}:00,-35.{hour + 10},{lat}\n"


def lats(watch):
    return {round(24 + (time - START) / 3600): lat for time, lat in watch.rows("SELECT time, lat FROM fixes")}


@pytest.fixture
def intake(watch, monkeypatch):
    """A watch that stops short of forecasting."""
    monkeypatch.setattr(loop, "_follow", loop.take_in_fixes)
    return watch


def test_a_file_cut_at_any_byte_gives_its_whole_lines_and_no_more(intake):
    text = (HEAD + line(1) + line(2)).replace("\n", "\r\n")
    for size in range(len(text) + 1):
        intake.put("a.csv", text[:size])
        whole = text[:size].count("\r") - 1
        assert not intake.run().troubles
        assert lats(intake) == dict.fromkeys(range(1, whole + 1), 35.125)


def test_a_last_line_with_no_end_is_read_only_if_trusted_and_settled(intake):
    intake.config.write_text(PLAIN.replace('"in"', '"in"\ntrust_last_line = true\nsettle = "5min"'))
    intake.put("a.csv", HEAD + line(1) + line(2).strip())
    intake.run()
    assert list(lats(intake)) == [1] and "no line end" in intake.log
    intake.run(hours=0.25)
    assert list(lats(intake)) == [1, 2]


def test_what_the_reader_left_out_is_logged_once(intake):
    for hour in 2, 3:
        intake.put("a.csv", HEAD + "a,,-35,35\n" + "".join(map(line, range(hour))), hours=hour)
        intake.run()
    assert intake.log.count("in/a.csv has 1 row with no time") == 1 and len(lats(intake)) == 3


def test_late_repeated_corrected_and_withdrawn_fixes(intake):
    old = HEAD + line(1) + line(3) + line(4) + line(5)
    intake.put("a.csv", old + line(5))
    intake.run()
    intake.put("b.csv", HEAD + line(2) + line(3, 35.2) + line(4), hours=1)
    intake.run()
    assert lats(intake) == {1: 35.125, 2: 35.125, 3: 35.2, 4: 35.125, 5: 35.125}
    assert "1 new, 1 corrected." in intake.log

    intake.put("a.csv", old.replace(line(4), "") + line(6), hours=2)
    intake.put("copy of a.csv", HEAD + line(3))
    intake.run()
    assert lats(intake) == {1: 35.125, 2: 35.125, 3: 35.2, 5: 35.125, 6: 35.125}

    intake.put("a.csv", HEAD + line(7), hours=3)  # an export that rolls on withdraws nothing
    intake.put("b.csv", HEAD + line(3))
    intake.run()
    assert lats(intake) == dict.fromkeys([1, 2, 3, 5, 6, 7], 35.125)


def test_bad_and_unfinished_files_stop_no_other_and_are_read_once_mended(intake):
    table = pd.read_csv(io.StringIO(HEAD + line(2)))
    intake.put("good.csv", HEAD + line(1))
    intake.put("cut.parquet", table.to_parquet()[:-20])
    intake.put("cut.csv.gz", gzip.compress((HEAD + line(3)).encode())[:-9])
    intake.put("upload.csv.part", HEAD + line(4))
    intake.put("notes.csv", "what,when\nlaunch,today\n")
    for _ in range(2):
        troubles = intake.run().troubles
    assert [each["subject"] for each in troubles] == ["in/cut.csv.gz", "in/cut.parquet", "in/notes.csv"]
    assert list(lats(intake)) == [1] and intake.log.count("trouble") == 3 and ".drafts" not in intake.log

    (intake.folder / "in/notes.csv").unlink()
    os.utime(intake.put("cut.parquet", table.to_parquet(), hours=1), (intake.now, intake.now))
    intake.run()
    assert list(lats(intake)) == [1]
    assert [each["subject"] for each in intake.run(hours=2).troubles] == ["in/cut.csv.gz"]
    assert list(lats(intake)) == [1, 2]


def test_a_fix_from_the_future_moves_no_clock_and_is_never_used(watch):
    table = track(steady(0.2), ahead=30)
    watch.put("a.csv", table, hours=0)
    watch.put("b.csv", table.tail(1))
    status = watch.run()
    assert status.last_cycle == status.fleet[0]["time"] == "2024-03-11T00:00:00Z" and "in the future" in watch.log
    assert pd.read_csv(watch.output / "forecast.csv")["time"][0].startswith("2024-03-11T00:00")
    assert watch.run(hours=31).fleet[0]["state"] == "silent"


def test_fixes_that_are_all_old_get_a_note_once(watch):
    watch.put("a.csv", track(steady(0.2), days=1), hours=2400)
    assert not watch.run().fleet and not watch.run(hours=2401).troubles and watch.log.count("--replay") == 1


def test_a_missing_folder_is_a_trouble_and_not_a_silent_fleet(watch):
    watch.put("a.csv", track(steady(0.2)))
    watch.run()
    (watch.folder / "in").rename(watch.folder / "away")
    assert "There is no file or folder" in watch.run(hours=30).troubles[0]["text"] and not watch.alerts
    (watch.folder / "away").rename(watch.folder / "in")
    assert not watch.run(hours=31).troubles and [each["kind"] for each in watch.alerts] == ["silent"]


def test_forcing_is_used_as_it_arrives_less_what_is_damaged_or_old(watch):
    watch.config.write_text(PLAIN.replace("[update]", 'model = "physics"\n[update]') + '[forcing]\ncurrents = "sea"')

    def supply(name, speed, hours):
        write_field(grid(steady(speed), hours), "current", watch.folder / "draft.nc")
        return watch.put(f"sea/{name}", (watch.folder / "draft.nc").read_bytes())

    def speed():
        rows = pd.read_csv(watch.output / "forecast.csv")
        return (rows["lon"].iloc[-1] - rows["lon"][0]) * 91_290 / (72 * 3600)

    table = track(steady(0.2), ahead=200)
    supply("ancient.nc", 0.1, (-2000, -1990))
    whole = supply("first.nc", 0.5, (-48, 80))
    watch.put("sea/cut.nc", whole.read_bytes()[:3000])
    assert [each["subject"] for each in watch.follow(table, [0]).troubles] == ["sea/cut.nc"]
    assert speed() == pytest.approx(0.5, abs=0.01)
    assert ("sea/ancient.nc", START - 1990 * 3600) in watch.rows("SELECT path, ends FROM files")

    (watch.folder / "sea/cut.nc").unlink()
    assert "ended before now" in str(watch.follow(table, [90]).troubles)
    supply("second.nc", -0.25, (81, 200))
    assert not watch.follow(table, [96]).troubles and speed() == pytest.approx(-0.25, abs=0.01)


def test_fixes_and_forcing_from_services_that_fail_for_a_while(watch, monkeypatch):
    services = Services()
    for service in ADDRESSES:
        monkeypatch.setenv(variable_of(service), f"{services.url}/{service}")
    monkeypatch.setattr(cache, "cache_folder", lambda: watch.folder / "cache")
    monkeypatch.setattr(cache, "now", lambda: watch.now)
    monkeypatch.setattr(connection, "FIRST_WAIT", 0)
    config = PLAIN.replace('files = "in"', 'service = "gdp-realtime"\narea = [-41, 29, -38, 32]')
    watch.config.write_text(config.replace("[update]", "hours = 12\n[update]") + '[forcing]\nfetch = ["gfs"]')
    tables = {"OSMC_RealTime": drifters("2025-03-08", 4, **{"4101552": (-40, 30)})}
    hours = (pd.Timestamp("2025-03-10") - NOW) / pd.Timedelta("1h")
    try:
        services.tables = tables
        status = watch.run(hours)
        assert not status.troubles and status.fleet[0]["fixes"] == 49 and "wind" in watch.log
        services.tables = {}
        status = watch.run(hours + 1)
        assert [each["subject"] for each in status.troubles] == ["fixes"] and len(status.fleet) == 1
        services.tables = tables
        status = watch.run(hours + 2)
        assert not status.troubles and status.fleet[0]["fixes"] == 51
        assert np.isclose(status.fleet[0]["lon"], -39.5)
    finally:
        services.close()


def test_an_export_of_only_the_latest_messages_withdraws_nothing_when_one_is_late(intake):
    for hours, batch in enumerate([(1, 3, 4), (5, 6), (2, 7), (1, 8)]):
        intake.put("latest.csv", HEAD + "".join(map(line, batch)), hours=hours)
        intake.run()
    assert list(lats(intake)) == list(range(1, 9))


@pytest.mark.parametrize("zone", ["+02:00", "-05:00"])
def test_mending_the_time_zone_leaves_no_fix_at_its_old_time(intake, zone):
    intake.put("a.csv", HEAD + "".join(map(line, range(5, 9))))
    intake.run()
    intake.config.write_text(PLAIN.replace('"in"', f'"in"\ntime_zone = "{zone}"'))
    intake.run()
    assert list(lats(intake)) == [hour - int(zone[:3]) for hour in range(5, 9)]


def test_a_mended_id_leaves_no_ghost_to_fall_silent(intake):
    for hours, name in enumerate(["a,", "b,"]):
        intake.put("a.csv", HEAD + (line(1) + line(2)).replace("a,", name), hours=hours)
        intake.run()
    assert intake.rows("SELECT id FROM fixes") == [("b",), ("b",)]


def test_a_rolling_export_keeps_the_past_of_a_drifter_that_lies_still(intake):
    for hour in 1, 2:
        intake.put("a.csv", f"{HEAD}a,2024-03-10T0{hour}:00,-35,35\n", hours=hour)
        intake.run()
    assert list(lats(intake)) == [1, 2]


def test_a_trouble_names_the_setting_that_mends_it(intake):
    intake.put("a.csv", HEAD + "a,01/03/2024,-35,35\n")
    intake.put("b.csv", "id,time (local),lon,lat\n" + line(1))
    intake.put("c.csv", "id,when,lon,lat\n" + line(1))
    texts = [each["text"] for each in intake.run().troubles]
    assert "day_first = true or day_first = false" in texts[0] and 'time_zone = "Europe/Malta"' in texts[1]
    assert 'columns.time = "NAME"' in texts[2] and "--" not in "".join(texts)


def test_a_fix_that_was_doubted_in_a_fast_current_is_believed_once_later_ones_bear_it_out(watch):
    table = track(lambda hours: np.where(hours < 0, 0.2, 2.2), ahead=12, noise=400)
    assert (screen(table, causal=True).flag[hours_of(table) > 0] == "bad_fix").any()
    table.loc[100, "lat"] += 1
    watch.follow(table, [12])
    assert watch.rows("SELECT faults FROM fleet") == [(1,)]


def test_only_a_replay_with_forcing_is_a_hindcast(watch):
    watch.config.write_text(PLAIN + '[forcing]\ncurrents = "sea"')
    write_field(grid(steady(0.2), (-48, 80)), "current", watch.folder / "draft.nc")
    watch.put("sea/currents.nc", (watch.folder / "draft.nc").read_bytes())
    watch.follow(track(steady(0.2)), [0])
    sd.watch(watch.config, replay=(NOW, NOW))
    live, replayed = (pd.read_csv(folder / "forecast.csv") for folder in (watch.output, watch.output / "replay"))
    assert set(live.status) == {"drifting"} and set(replayed.status) == {"drifting; hindcast"}
    assert live.lon.equals(replayed.lon) and "from currents" in watch.log
