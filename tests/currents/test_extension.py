"""Running on past the end of a series of currents."""

import numpy as np
import pandas as pd
import pytest
from made_up_radar import HOUR, START, currents, dataset, field, restless

import seadrift as sd
from seadrift.geo import distance

TRUTH, MEASURED = restless(9)
LAST = START + 119 * HOUR


def drifter(values, name="a", hours=120):
    """One that follows the current exactly."""
    point = pd.DataFrame({"lon": [-29.3], "lat": [35.9]})
    run = sd.simulate(sd.Forcing(field(values)), point, hours=hours - 1, object="water", coast="none")
    return run.to_pandas()[["time", "lon", "lat"]].assign(id=name)


def test_the_extended_field_is_the_series_and_then_its_forecast():
    series = field(MEASURED[:120])
    sea = sd.extend_currents(sd.Forcing(series), LAST + 10 * HOUR, members=3, seed=4)
    forecast = sd.forecast_currents(series, hours=10, seed=4)
    assert sea.forecast_from == LAST and np.array_equal(sea.current.time, START + np.arange(130) * HOUR)
    for extended, ahead in ((sea.current, forecast.mean), (sea.ensemble[2], forecast.member(2))):
        expected = np.concatenate([MEASURED[:119], ahead.values])
        for window in (np.s_[:, :, :], np.s_[117:122, 2:5, 1:9:2], np.s_[125:, :, 3:], np.s_[3:4, :, :]):
            np.testing.assert_allclose(extended.read(*window) @ [1, 1j], expected[window], atol=1e-6)


def test_a_series_that_is_long_enough_stands_and_a_baseline_has_no_ensemble():
    sea = sd.Forcing(field(MEASURED[:120]))
    assert sd.extend_currents(sea, LAST) is sea
    assert sd.extend_currents(sea, LAST + HOUR, model="day-mean").ensemble == ()
    with pytest.raises(sd.SeadriftError, match="over 720 hours"):
        sd.extend_currents(sea, "2025-01-01")


def test_a_track_forecast_uses_no_current_after_each_issue_time():
    tracks = pd.concat([drifter(TRUTH), drifter(TRUTH, "b", 100), drifter(TRUTH, "c").assign(lat=40.0)])
    made = [
        sd.forecast(tracks, sd.Forcing(field(np.concatenate([MEASURED[:120], future]))), hours=24, extend="auto")
        for future in (MEASURED[120:], -MEASURED[120:], MEASURED[:0])
    ]
    for other in made[1:]:
        pd.testing.assert_frame_equal(other.to_pandas(), made[0].to_pandas())
    assert not made[0].hindcast
    assert made[0].status[:, -1].tolist() == [
        "drifting; currents forecast from 2024-03-05T23:00:00Z",
        "drifting; currents forecast from 2024-03-05T03:00:00Z",
        "drifting; no forecast of currents",
    ]


def test_the_forecast_currents_carry_a_drifter_and_their_ensemble_widens_its_circles():
    values, sea = currents(7, holes=0, shape=(10, 12)) - 0.09, sd.Forcing(field(MEASURED[:120]))
    path = drifter(values, hours=131)
    made = sd.forecast(path[:120], sd.Forcing(field(values[:120])), model="physics", hours=11, extend="auto")
    assert distance(made.lon[0, -1], made.lat[0, -1], path.lon.iloc[-1], path.lat.iloc[-1]) < 1500  # of 4 km
    sure, unsure = (sd.forecast(drifter(TRUTH), sea, model="physics", extend=each) for each in ("day-mean", "auto"))
    assert (unsure.radius90_km[0, 6:] > sure.radius90_km[0, 6:]).all()


def test_wind_ahead_still_makes_a_hindcast_and_useless_currents_are_refused():
    series, track = field(MEASURED[:120]), drifter(TRUTH)
    wind = sd.Field.from_arrays([-32, -26], [33, 39], START + np.array([0, 300]) * HOUR, 3.0, 0.0)
    made = sd.forecast(track, sd.Forcing(series, wind), hours=6, extend="auto")
    assert made.hindcast and made.status[0, -1].endswith("2024-03-05T23:00:00Z; hindcast")
    for sea, words in ((None, "no currents"), (field(MEASURED, 10.0), "tracks are at"), (field(MEASURED[:9]), "short")):
        with pytest.raises(sd.SeadriftError, match=words):
            sd.forecast(track, sd.Forcing(sea), extend="auto")


def test_the_command_says_from_when_the_currents_are_forecast(command, tmp_path):
    dataset(MEASURED[:120]).to_netcdf(tmp_path / "radar.nc")
    drifter(TRUTH).to_csv(tmp_path / "a.csv", index=False)
    done = command("forecast", "a.csv", "--currents", "radar.nc", "--extend", "auto", "-o", "f.csv")
    assert "The currents are forecast from 2024-03-05T23:00:00Z." in done.stderr and done.stdout == "Wrote f.csv.\n"


def wind_from(first, last):
    """Hours after the start. It swings, so that its effect can be fitted."""
    hours = np.arange(first, last + 1)
    return sd.Field.from_arrays([-32, -26], [33, 39], START + hours * HOUR, 8 * np.sin(hours / 9)[:, None, None], 0.0)


def test_tracks_that_the_radar_cannot_serve_do_not_stop_the_others():
    values, good = MEASURED[:120].copy(), drifter(TRUTH)
    values[:, :3] = np.nan
    others = {
        "off the grid": good.assign(lat=40.0),
        "early": good[:10],
        "in a hole": good[:100].assign(lat=35.1),
        "long after": good.assign(time=good.time + pd.Timedelta(days=40)),
    }
    fleet = pd.concat([good, *(track.assign(id=name) for name, track in others.items())])
    alone, made = (
        sd.forecast(tracks, sd.Forcing(field(values)), model="physics", hours=6, extend="auto")
        for tracks in (good, fleet)
    )
    statuses = dict(zip(made.ids, made.status[:, -1], strict=True))
    assert all(statuses[name].endswith("no forecast of currents") for name in others)
    assert statuses["a"] == alone.status[0, -1] and made.lon[list(made.ids).index("a"), -1] == alone.lon[0, -1]


def test_the_longest_forecast_can_be_extended():
    made = sd.forecast(drifter(TRUTH), sd.Forcing(field(MEASURED[:120])), hours=720, every="1d", extend="no-current")
    assert "currents forecast from" in made.status[0, -1]


def test_wind_drives_the_currents_if_it_covers_the_run_and_is_otherwise_noted():
    series, end = field(MEASURED[:120]), LAST + 12 * HOUR
    sea = sd.extend_currents(sd.Forcing(series, wind_from(0, 140)), end, spare_hours=60)
    expected = sd.forecast_currents(sd.Forcing(series, sea.wind), hours=21).mean.values
    np.testing.assert_allclose(sea.current.read(*np.s_[119:, :, :]) @ [1, 1j], expected, atol=1e-6)
    assert not sea.notes
    made = sd.forecast(drifter(TRUTH), sd.Forcing(series, wind_from(0, 125)), hours=12, extend="auto")
    assert "forecast without the wind" in made.table()

    late = sd.Forcing(series, wind_from(125, 200))  # as a wind forecast is, when the radar lags
    run = sd.simulate(late, sd.Release(-29.3, 35.9), at=LAST + 6 * HOUR, hours=3, extend="auto", coast="none")
    assert "forecast without the wind" in run.notes[-1]


@pytest.mark.parametrize("columns", ["wind_u wind_v", "geostrophic_u geostrophic_v", "wave_height"])
def test_any_forcing_given_ahead_in_a_tracks_rows_makes_a_hindcast_of_that_track(columns):
    track = drifter(TRUTH)
    ahead, behind = (track[-1:].assign(lon=np.nan, lat=np.nan, **dict.fromkeys(columns.split(), 0.1)) for _ in range(2))
    ahead, behind = ahead.assign(time=ahead.time + 3 * HOUR), behind.assign(time=behind.time - 9.5 * pd.Timedelta("1h"))
    fleet = pd.concat([track, ahead, pd.concat([track, behind]).assign(id="b")])
    made = sd.forecast(fleet, sd.Forcing(field(MEASURED[:120])), model="physics", hours=3, extend="day-mean")
    assert ["hindcast" in status for status in made.status[:, -1]] == [True, False]


def test_a_model_of_currents_that_learned_the_answer_is_noted():
    sea, track = sd.Forcing(field(MEASURED)), drifter(TRUTH)
    for hours, flattered in (120, False), (150, True):
        model = sd.train(field(MEASURED[:hours]), model="tides")
        assert ("flatters" in sd.forecast(track, sea, hours=3, extend=model).table()) == flattered


def test_the_track_record_of_an_extended_forecast_sees_no_later_current():
    track, options = drifter(TRUTH, hours=100), {"model": "physics", "hours": 12, "extend": "day-mean"}
    changed = np.concatenate([MEASURED[:97], -MEASURED[97:]])  # after the last issue time that is scored
    first, second = (sd.track_record(track, sd.Forcing(field(each)), **options) for each in (MEASURED, changed))
    pd.testing.assert_frame_equal(first.cases, second.cases)
    assert set(first.cases.protocol) == {"forecast"} and "in currents forecast by day-mean" in first.table()
    assert first.cases.query("model == 'physics'").status.str.contains("currents forecast from").all()

    options["extend"] = sd.train(field(MEASURED[:60]), model="tides")
    assert sd.track_record(track, sd.Forcing(field(MEASURED)), **options).cases.issued.min() == START + 60 * HOUR


@pytest.mark.parametrize("gap, noted", [(np.s_[10:70], []), (np.s_[300:372], ["About 30%"])])
def test_missing_times_are_counted_only_where_the_forecast_rests_on_them(gap, noted):
    values = np.resize(MEASURED, (400, *MEASURED.shape[1:]))
    values[gap] = np.nan
    series = field(values)
    sea = sd.extend_currents(sd.Forcing(series), series.time[-1] + 6 * HOUR)
    assert [note.partition(" of ")[0] for note in sea.notes] == noted
