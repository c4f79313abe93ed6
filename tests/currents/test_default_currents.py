from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_up_radar import HOUR, START, field, restless
from scipy.ndimage import gaussian_filter

import seadrift as sd
from seadrift.currents.auto.patch import Patch
from seadrift.currents.site import Site
from seadrift.learn.model_file import read_model_file, write_model_file

GAP = complex(np.nan, np.nan)
TRUTH, MEASURED = restless(50)
ISSUES = range(30 * 24, 49 * 24, 31)
STORED = Path(__file__).parents[1] / "data/version-1-currents.seadrift"


def rms(errors):
    return float(np.sqrt(np.nanmean(np.abs(errors) ** 2)))


def errors(model, values=MEASURED, known=168, issues=ISSUES):
    made = (sd.forecast_currents(field(values[now - known : now]), model=model) for now in issues)
    return np.array([each.outlook.mean - values[now : now + 24] for each, now in zip(made, issues, strict=True)])


@pytest.fixture(scope="module")
def model():
    return sd.train(field(MEASURED[: 29 * 24]))


def test_three_days_beat_every_baseline_and_training_does_better(model):
    untrained = rms(errors("auto", known=72))
    assert untrained < 0.9 * min(rms(errors(name)) for name in ("persistence", "day-mean", "day-repeat", "tides"))
    assert rms(errors(model)) < untrained


def test_the_spread_is_that_of_the_errors_and_of_the_members(model):
    made = [sd.forecast_currents(field(MEASURED[:now]), model=model) for now in ISSUES]
    sizes = [
        (each.outlook.mean - MEASURED[now : now + 24]) / each.outlook.spread
        for each, now in zip(made, ISSUES, strict=True)
    ]
    assert rms(sizes) == pytest.approx(2**0.5, rel=0.15)
    drawn = np.array([made[0].member(k).values - made[0].mean.values for k in range(100)])
    assert not drawn[:, 0].any()
    for lead in (1, 12, 24):
        assert rms(drawn[:, lead] / made[0].spread[lead]) == pytest.approx(2**0.5, rel=0.12)
    # A day's mean over the grid averages away what does not hang together.
    real = np.nanmean(errors(model), axis=(1, 2, 3))
    assert rms(drawn.mean(axis=(1, 2, 3))) == pytest.approx(rms(real), rel=0.45)


def test_a_member_depends_only_on_its_number_and_the_seed():
    first, again, other = (sd.forecast_currents(field(MEASURED[:72]), seed=seed) for seed in (1, 1, 2))
    first.member(0)
    np.testing.assert_array_equal(first.member(3).values, again.member(3).values)
    assert rms(first.member(3).values - other.member(3).values) > 0.03


def test_gaps_are_filled_near_the_truth_and_marked_and_observations_stand():
    values = MEASURED[:120].copy()
    values[80:92, 2:6, 3:7] = values[100:104] = GAP
    forecast = sd.forecast_currents(field(values), past_hours=119)
    past, origin, lost = forecast.mean.values[:120], forecast.origin, np.isnan(values)
    np.testing.assert_array_equal(past[~lost], values[~lost].astype(np.complex64))
    assert np.array_equal(origin[:120], 1 + lost) and (origin[120:] == 3).all()
    assert rms((past - TRUTH[:120])[lost]) < 0.35 * rms(TRUTH - 0.1)


def test_an_outage_at_the_end_makes_a_longer_and_less_sure_forecast(model):
    late = sd.forecast_currents(field(MEASURED[:200]), model=model, at=START + 259 * HOUR, hours=6, past_hours=3)
    long = sd.forecast_currents(field(MEASURED[:200]), model=model, hours=66)
    np.testing.assert_allclose(late.mean.values, long.mean.values[-10:], atol=1e-5)
    assert (late.origin[:4] == 2).all() and late.spread[-1].mean() > 1.5 * long.spread[1].mean()


def test_one_wild_value_hardly_moves_the_forecast():
    values = MEASURED[:100].copy()
    values[-1, 4, 4] = 3.0
    clean, dirty = (sd.forecast_currents(field(each)).outlook.mean for each in (MEASURED[:100], values))
    assert np.abs(clean - dirty).max() < 0.1


def test_the_southern_hemisphere_mirrors_the_northern():
    north = field(MEASURED[:100])
    mirrored = MEASURED[:100, ::-1].conj()
    south = sd.Field.from_arrays(north.lon + 209, -north.lat[::-1], north.time, mirrored.real, mirrored.imag)
    expected = sd.forecast_currents(north).outlook.mean[:, ::-1].conj()
    np.testing.assert_allclose(sd.forecast_currents(south).outlook.mean, expected, atol=2e-3)


def test_a_strong_tide_is_followed_and_a_long_series_learns_it():
    hours = np.arange(75 * 24)[:, None, None] + np.arange(4) / 3
    tide = sum(size * np.cos(2 * np.pi * hours / period) for size, period in ((0.8, 12.4206012), (0.2, 12.6583475)))
    values = tide * (1 + 0.5j) + restless(75, shape=(3, 4))[1] / 4
    series, untrained, learned = field(values), [], []
    model = sd.train(field(values[: 65 * 24]))
    for now in range(66 * 24, 74 * 24, 31):
        for found, each in ((untrained, "auto"), (learned, model)):
            made = sd.forecast_currents(series, model=each, at=START + (now - 1) * HOUR)
            found.append(made.outlook.mean - values[now : now + 24])
    assert rms(untrained) < 0.2 * rms(tide) and rms(learned) < min(0.8 * rms(untrained), 0.045)


@pytest.mark.parametrize("minutes", [10, 180, 1440])
@pytest.mark.parametrize("grid", ["curved", "mesh", "still"])
def test_any_step_and_any_grid_can_be_trained_on_and_forecast(minutes, grid):
    values = MEASURED[:300, :4, :5] * (grid != "still")
    lon, lat = np.meshgrid(np.arange(5) / 10, np.arange(4) / 10)
    lon, lat = lon + lat / 2, 60 + lat - lon / 3
    if grid == "mesh":
        lon, lat, values = lon.reshape(1, -1), lat.reshape(1, -1), values.reshape(300, 1, -1)
    time = START + np.arange(300) * np.timedelta64(minutes, "m")
    series = sd.Field.from_arrays(lon, lat, time, values.real, values.imag)
    for model in ("auto", sd.train(series)):
        data = sd.forecast_currents(series, model=model, hours=48, members=1).to_xarray()
        assert data.u.shape == (1 + 48 * 60 // minutes, *lon.shape) and np.abs(data.u_member.values).max() < 1.5


def test_wind_is_learned_and_makes_a_hindcast():
    blowing = 60 * (restless(30, shape=(1, 1), seed=5)[0][:, 0, 0] - 0.1)
    values = MEASURED[:720, :4, :5] / 4 + 0.02 * np.exp(-0.5j) * blowing[:, None, None]
    series, corners = field(values), blowing[:, None, None]
    wind = sd.Field.from_arrays([-31, -27], [34, 38], series.time, corners.real, corners.imag)
    model, at = sd.train(sd.Forcing(field(values[:600]), wind)), START + 649 * HOUR
    assert "to its right" in model.training["report"][-1]
    calm, windy = (sd.forecast_currents(sd.Forcing(series, each), model=model, at=at) for each in (None, wind))
    assert windy.hindcast and not calm.hindcast
    assert rms(windy.outlook.mean - values[650:674]) < 0.5 * rms(calm.outlook.mean - values[650:674])
    with pytest.raises(sd.SeadriftError, match="The wind grid covers"):
        sd.forecast_currents(sd.Forcing(series, wind), model=model)


def test_points_cut_off_stay_blank_though_the_model_knows_them(model):
    kept = np.indices(MEASURED.shape[1:])[0] < 5
    cut = replace(field(np.where(kept, MEASURED[:100], GAP)), kept=kept)
    assert np.array_equal(sd.forecast_currents(cut, model=model).mean.observed[-1], kept)


def test_a_stored_model_keeps_working():
    values = MEASURED[:, :4, :5]
    assert rms(errors(STORED, values)) < 0.9 * rms(errors("day-mean", values))


@pytest.mark.parametrize("name", ["weights", "usual", "variances", "tides"])
@pytest.mark.parametrize("damage", [lambda array: array[..., 1:], lambda array: np.append(array, np.nan)])
def test_a_damaged_model_is_refused(name, damage, tmp_path):
    manifest, arrays = read_model_file(STORED)
    write_model_file(tmp_path / "m.seadrift", manifest, arrays | {name: damage(arrays[name])})
    with pytest.raises(sd.SeadriftError, match="damaged"):
        sd.load_model(tmp_path / "m.seadrift")


def test_three_days_of_real_radar_beat_persistence(real_data):
    sea = sd.read_forcing(real_data / "formats/fields/radar-monterey/Monterey_Small_2km_Hourly_2017_01.nc")
    values = sea.current.read(slice(None), slice(None), slice(None)) @ [1, 1j]

    def error(name):
        made = {now: sd.forecast_currents(sea, model=name, at=sea.current.time[now]) for now in (71, 90, 109)}
        return rms([each.outlook.mean - values[now + 1 : now + 25] for now, each in made.items()])

    assert error("auto") < 0.9 * error("persistence")


@pytest.mark.parametrize("shape", [(3, 4), (70, 130), (2, 20_000)])
@pytest.mark.parametrize("scale", [0.7, 20.0])
def test_the_blur_is_a_gaussian_filter_however_long_the_grid(shape, scale):
    rng = np.random.default_rng(0)
    lat, lon = 1e-4 * np.indices(shape)
    patch = Patch(Site(lon, lat, 3600.0), rng.random(shape) < 0.8)
    values = rng.random((1, len(patch)), np.float32)
    expected = gaussian_filter(np.nan_to_num(patch.on_grid(values)[0]), scale, mode="constant", truncate=4.5)
    np.testing.assert_allclose(patch.blur(values, scale)[0], patch.take(expected), atol=1e-3)
