from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up_radar import HOUR, START, currents, dataset, field

import seadrift as sd
from seadrift.currents.model import Outlook
from seadrift.currents.series import Series
from seadrift.currents.site import Site
from seadrift.evaluate.currents.trials import nearest_points
from seadrift.geo import distance

GAP = complex(np.nan, np.nan)


class Constant:
    """Says one current everywhere, and notes what it was shown."""

    memory = 7 * 86400.0

    def __init__(self, value, spread=None):
        self.value, self.spread, self.shown, self.learned = value, spread, [], []

    def forecast(self, past, steps, wind):
        self.shown.append(past)
        shape = (steps, *past.shape)
        spread = self.spread and np.full(shape, self.spread)
        return Outlook(np.full(shape, self.value, np.complex64), spread, hindcast=wind is not None)

    def fitted(self, series, wind, seed):
        self.learned.append(series)
        return self, []

    def arrays(self):
        return {}


def constant(value, spread=None):
    return sd.Model("constant", {}, Constant(value, spread), family="currents")


def scored(values, models, **options):
    return sd.backtest_currents(field(values), models=models, **{"particles": 0} | options)


def test_errors_are_those_of_observed_values_and_silence_is_still_water():
    values = currents(10, swing=0, holes=0.3)
    result = scored(values, {"off": constant(0.13 - 0.04j), "silent": constant(GAP)}, train_until=START + 119 * HOUR)
    off, silent = result.scores("model").itertuples()
    assert (off.u_mae, off.v_rmse, off.v_mse) == pytest.approx((0.03, 0.04, 0.0016), rel=1e-5)
    assert off.rmse == pytest.approx(0.05 / 2**0.5, rel=1e-5)
    assert off.values == silent.values == silent.missing == np.isfinite(values[120:]).sum()
    assert silent.u_rmse == pytest.approx(0.1) and "silent had no forecast" in result.table()
    for by in "lead", "point", "issue":
        assert result.scores(by)["values"].sum() == result.cases["values"].sum() == 2 * off.values


def test_scores_over_points_and_their_relation_to_coverage():
    values = np.broadcast_to(0.01 * np.arange(1, 7).reshape(2, 3) + 0j, (240, 2, 3)).copy()
    for k in range(6):
        values[: 10 * k, k // 3, k % 3] = GAP
    row = scored(values, "no-current").over_points().set_index("score").loc["u_mae"]
    expected = [0.035, np.std(np.arange(6), ddof=1) / 100, 0.025, 0.035, -1]
    assert list(row[["mean", "std", "iqr", "middle_mean", "coverage_r"]]) == pytest.approx(expected, rel=1e-5)
    chosen = scored(values, "no-current", points=pd.DataFrame({"lon": [-29.81], "lat": [35.22]})).scores("point")
    assert chosen[["lon", "lat", "u_mae"]].to_numpy().ravel() == pytest.approx([-29.8, 35.2, 0.05])


def test_a_model_is_shown_nothing_after_the_cut_or_the_issue_time():
    model, cut = constant(0), START + 100 * HOUR
    result = scored(currents(8), model, train_until=cut)
    assert [series.time[-1] for series in model.forecaster.learned] == [cut]
    assert [past.time[-1] for past in model.forecaster.shown] == list(result.scores("issue").issued)
    assert result.cases.issued.min() == cut and all(past.values.base is None for past in model.forecaster.shown)


def test_a_model_that_saw_the_period_is_refused():
    values = currents(10)
    model = sd.train(field(values[:200]), model=sd.load_model("tides"))
    with pytest.raises(sd.SeadriftError, match=r"already learned.*--train-until 2024-03-09T07:00:00Z"):
        scored(values, model)
    assert scored(values, model, train_until="2024-03-09T07:00:00Z").entries["tides"].training == "trained beforehand"


def test_intervals_hold_the_true_ratio_and_an_honest_spread_is_calibrated():
    noise = 0.1 * np.random.default_rng(0).standard_normal((40 * 24, 5, 12)).view(complex)
    result = scored(noise, {"honest": constant(0, 0.1), "biased": constant(0.1 + 0.1j, 0.05)}, train_share=0.1)
    biased = result.compare().iloc[1]
    assert biased.ratio_low < 2**0.5 < biased.ratio_high < biased.ratio_low + 0.05
    honest, narrow = result.scores("model").itertuples()
    assert (honest.coverage50, honest.coverage90) == pytest.approx((0.5, 0.9), abs=0.01) and narrow.coverage90 < 0.3
    assert scored(noise[:240], ["no-current", "day-mean"]).compare().ratio_low.isna().all()


def test_particles_part_at_the_speed_of_the_error():
    models = {"persistence": "persistence", "north": constant(0.1 + 0.05j)}
    result = scored(currents(8, swing=0), models, particles=30, release=(-29.6, 35.4))
    right, north = result.separation().itertuples()
    assert right.separation_km < 1e-3 and right.paths == north.paths > 20
    last = result.clouds("north").iloc[-1]
    assert last.centroid_km == pytest.approx(0.05 * 3.6 * 23.5, rel=0.005)  # the error grows over the first hour
    assert last.spread_km_a == pytest.approx(last.spread_km_b, rel=0.01)
    assert len(result.clouds("north", "persistence", every_lead=True)) == 24 * len(result.trials.issues)


def test_true_paths_that_are_mostly_bridged_do_not_count():
    values = currents(6, swing=0, holes=0)
    values[97:120][np.arange(23) % 4 != 3] = GAP
    result = scored(values, "persistence", particles=30, split="none", at=START + 96 * HOUR)
    assert result.separation().paths[0] == 0 and result.clouds("persistence").centroid_km.isna().all()
    assert "at most 25%" in result.table()


def test_wind_from_the_future_is_labelled():
    sea = field(currents(6))
    result = sd.backtest_currents(sea, sd.Forcing(wind=replace(sea)), models=constant(0), particles=0)
    assert set(result.scores().protocol) == {"hindcast"} and "Hindcast:" in result.table()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"train_until": "2025-01-01"}, "No forecast of 24 h can be scored"),
        ({"train_until": "2023-01-01"}, "nothing to train on"),
        ({"at": ["2024-03-03"]}, "before training ends"),
        ({"split": "drifter"}, "choose from time, none"),
        ({"train_share": 1.5}, "between 0 and 1"),
        ({"hours": 0}, "Cannot score 0 hours"),
        ({"release": (35.0, -30.0)}, "off the grid"),
        ({"models": "physics"}, "forecasts tracks"),
    ],
)
def test_bad_requests_get_one_sentence(options, message):
    with pytest.raises(sd.SeadriftError, match=message):
        sd.backtest_currents(field(currents(6)), **{"models": "persistence"} | options)


def test_backtest_tells_a_grid_from_tracks():
    assert isinstance(sd.backtest(dataset(currents(6)), models="day-mean"), sd.CurrentBacktest)
    with pytest.raises(sd.SeadriftError, match="leave out --fed"):
        sd.backtest(dataset(currents(6)), fed=True)


def test_the_report_holds_its_pictures_and_keeps_labels_as_text(tmp_path):
    result = scored(currents(6), {"<b>$x$": constant(0.1, 0.1), "day-mean": "day-mean"}, particles=10)
    result.save(tmp_path / "r.html", tmp_path / "r.png")
    page = (tmp_path / "r.html").read_text()
    assert page.count("data:image/png") == 5 and "<b>$" not in page and "&lt;b&gt;$x$" in page and "http:" not in page
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_scores_a_folder_cut_to_dates_and_an_area(command, tmp_path):
    (tmp_path / "radar").mkdir()
    for day in range(8):
        dataset(currents(8)).isel(time=slice(24 * day, 24 * day + 24)).to_netcdf(tmp_path / f"radar/{day}.nc")
    cut = ("--until", "2024-03-07T23:00", "--area", "-30.01,34.99,-29.59,35.21", "--train-until", "2024-03-05T23:00")
    done = command("backtest", "radar", *cut, "--particles", 0, "--by", "point", "-o", "s.csv", "--cases", "c.parquet")
    assert "3 models on 2 forecasts of currents at 6 points" in done.stdout, done.stderr
    errors = pd.read_csv(tmp_path / "s.csv").groupby("model").rmse.mean()
    assert errors["auto"] < errors["day-mean"] < errors["persistence"]
    assert pd.read_parquet(tmp_path / "c.parquet").lead_hours.max() == 24


def test_the_nearest_points_are_those_that_a_full_search_finds():
    series = Series.of(field(currents(1, shape=(30, 40))))
    site, (lon, lat) = Site.of(series), np.random.default_rng(0).uniform([-30, 35], [-22.2, 40.8], (300, 2)).T
    apart = distance(lon[:, None], lat[:, None], site.lon.ravel(), site.lat.ravel())
    assert set(np.flatnonzero(nearest_points(series, lon, lat))) == set(apart.argmin(axis=1))


@pytest.mark.parametrize("release", [(35.4, 150.0), (np.nan, 35.4)])
def test_a_release_that_is_no_place_is_refused(release):
    with pytest.raises(sd.SeadriftError, match="off the grid"):
        sd.backtest_currents(dataset(currents(10)), models=["persistence"], release=release)
