"""Every score against an answer known beforehand. All tracks are synthetic."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_tracks import NOW, steady, track, turning, weather
from scipy.stats import rice

import seadrift as sd
from seadrift.evaluate.tracks.energy import energy_score
from seadrift.evaluate.tracks.scores import liu_weisberg
from seadrift.geo import distance, move

GAUSSIAN = np.sqrt(2 * np.log([2, 10]))


def moving_at(velocity):
    return lambda past, hours: move(past.lon.iloc[-1], past.lat.iloc[-1], velocity * hours * 3600)


def equatorial(velocity, name="a", days=5, start=(-25.0, 0.0), **options):
    return track(velocity, start=start, name=name, days=days, noise=0, **options)


def scores(tracks, models, **options):
    return sd.backtest(tracks, models=models, split="none", **options).scores().set_index(["model", "lead_hours"])


@pytest.mark.parametrize("start", [(-25.0, 0.0), (-179.5, 0.0)])
def test_a_forecast_that_is_a_fifth_too_slow(start):
    tracks = equatorial(steady(0.5), start=start)
    row = scores(tracks, {"slow": moving_at(0.4)}).loc["slow", 24]
    mean_degrees = 0.36 * 12.5 / 111.3195
    spread = np.unwrap(tracks.lon, period=360).std()
    assert row.separation_km == pytest.approx(8.64, rel=1e-3)
    assert row.mean_distance_km == pytest.approx(0.36 * 12.5, rel=1e-3)
    assert row.skill == pytest.approx(0.8, abs=1e-3)
    assert row.mae_deg == pytest.approx(mean_degrees, rel=1e-3)
    assert row.angle_deg == pytest.approx(0, abs=0.01)
    assert (row.u_rmse, row.v_rmse, row.velocity_rmse, row.velocity_mae) == pytest.approx(
        (0.1, 0, 0.1 / 2**0.5, 0.05), abs=1e-3
    )
    assert row.normalised_mae == pytest.approx(mean_degrees / spread / 2, rel=0.01)


def test_the_angle_is_that_between_the_two_headings():
    table = scores(
        equatorial(steady(0.3)), {"off": moving_at(0.3 * np.exp(1j * np.radians(-130))), "still": moving_at(0)}
    )
    assert table.angle_deg["off"].to_numpy() == pytest.approx(130, abs=0.05)
    assert (table.angle_deg["still"] == 90).all() and (table.skill["off"] == 0).all()
    assert table.median_unclipped_skill["off"].to_numpy() == pytest.approx(1 - 2 * np.sin(np.radians(65)), abs=1e-3)


def test_r2_is_zero_for_the_mean_velocity():
    table = scores(equatorial(turning(0.2, 24, mean=0.3)), {"mean": moving_at(0.3)})
    assert table.velocity_r2["mean", 24] == pytest.approx(0, abs=0.01)
    assert table.velocity_rmse["mean", 24] == pytest.approx(0.2 / 2**0.5, rel=0.01)


def test_ten_minute_fixes_are_all_used_as_truth():
    tracks = equatorial(turning(0.3, 2, mean=0.5), every=1 / 6, days=2)
    cases = sd.backtest(tracks, models="persistence", split="none", hours=0.5, step="10min", every="70min").cases
    rows = cases.assign(time=cases.issued + pd.Timedelta("30min")).merge(tracks, on="time", suffixes=("_forecast", ""))
    assert len(rows) > 15 and distance(rows.true_lon, rows.true_lat, rows.lon, rows.lat).max() < 1


def test_the_skill_agrees_with_trajan():
    """The expected values are from `liu_weissberg(..., cumulative=True)` in trajan 0.12.1."""
    true = np.array([[4.0, 4.11, 4.25, 4.31, 4.30, 4.42], [60.0, 60.03, 60.02, 60.09, 60.17, 60.21]])
    made = np.array([[4.0, 4.08, 4.19, 4.33, 4.45, 4.60], [60.0, 60.04, 60.06, 60.07, 60.09, 60.10]])
    separation, legs = distance(*true, *made)[None, 1:], distance(*true[:, :-1], *true[:, 1:])[None]
    expected = [0.7123934529, 0.6531775997, 0.7772453628, 0.7125705133, 0.6766392165]
    assert liu_weisberg(separation, legs, np.ones(legs.shape, bool))[0] == pytest.approx(expected, abs=1e-9)


@given(st.floats(0, 6), st.floats(0, 6.3))
def test_the_energy_score_of_a_gaussian(miss, direction):
    found = energy_score(np.array([miss * np.exp(1j * direction)]), GAUSSIAN[None], np.zeros(1, complex))
    assert found[0] == pytest.approx(rice.mean(miss) - np.sqrt(np.pi) / 2, abs=0.01)


def test_the_energy_score_is_least_for_the_true_distribution():
    x, y = np.random.default_rng(0).normal(size=(2, 4000))
    misses, stretch = (x * 3**0.5 + 1j * y / 3**0.5) * np.exp(0.5j), np.log(3) * np.exp(1j)

    def mean(shift=0, size=1, shape=stretch):
        return energy_score(misses + shift, np.tile(size * GAUSSIAN, (4000, 1)), np.full(4000, shape)).mean()

    assert mean() < min(mean(shift=0.3), mean(size=0.75), mean(size=1.3), mean(shape=0j), mean(shape=stretch.conj()))
    assert mean(size=0) == pytest.approx(np.abs(misses).mean())


def test_coverage_counts_the_circles_that_hold_the_drifter():
    cases = sd.backtest(track(weather(0, 0.2), days=12), models="persistence", split="none").cases
    assert 0 < cases.coverage50.mean() < cases.coverage90.mean()
    assert (cases.coverage90 == (cases.separation_km < cases.radius90_km)).all()


def test_weights():
    fleet = pd.concat([equatorial(steady(0.1), "long", days=5), equatorial(steady(0.5), "short", days=2)])
    result = sd.backtest(fleet, models={"still": moving_at(0)}, split="none", hours=24)
    at_24 = {weight: result.scores(weight=weight).separation_km.iloc[-1] / 86.4 for weight in ("case", "drifter")}
    assert at_24 == pytest.approx({"case": (4 * 0.1 + 0.5) / 5, "drifter": 0.3}, rel=1e-3)

    whole = sd.backtest(fleet, models={"still": moving_at(0)}, split="none", whole_tracks=True)
    assert whole.cases.lead_hours.tolist() == [96, 24]
    assert whole.scores(weight="rows").separation_km.item() == pytest.approx(0.8 * 34.56 + 0.2 * 43.2, rel=1e-3)


def test_groups():
    rng = np.random.default_rng(1)
    zigzag = 0.3 * np.exp(2j * np.pi * rng.random(100))
    flows = {
        "smooth": steady(0.2),
        "eddying": turning(0.3, 50),
        "turbulent": lambda hours: zigzag[(hours // 3).astype(int)],
    }
    fleet = pd.concat([track(flow, name=name, days=4).assign(type=name[0]) for name, flow in flows.items()])
    fleet["drogued"] = (fleet.time < NOW - pd.Timedelta("60h")).astype(int)
    result = sd.backtest(fleet, models="persistence", split="none")
    first = result.cases.query("lead_hours == 72")
    assert first.regime.tolist() == first.id.tolist() and set(first.drogue) == {"drogued"}
    assert result.scores("drogue").query("lead_hours == 24").cases.tolist() == [3, 6]
    assert set(result.scores("type").type) == set("set")


def test_intervals_are_paired_and_drawn_over_drifters():
    speeds = np.linspace(0.1, 0.8, 8)
    fleet = pd.concat([equatorial(steady(speed), str(k), days=4) for k, speed in enumerate(speeds)])

    def half(past, hours):
        return past.lon.iloc[-1] + 0.5 * past.lon.diff().iloc[-1] * hours, 0

    def compared(tracks, every):
        result = sd.backtest(tracks, models={"still": moving_at(0), "half": half}, split="none", hours=24, every=every)
        return result.compare("still").iloc[-1]

    row, often = compared(fleet, "24h"), compared(fleet, "6h")
    assert (row.ratio, row.ratio_low, row.ratio_high) == pytest.approx((0.5, 0.5, 0.5), abs=1e-3)
    assert row.difference == pytest.approx(-43.2 * speeds.mean(), rel=1e-3)
    width = row.difference_high - row.difference_low
    assert width == pytest.approx(2 * 1.96 * 43.2 * speeds.std() / 8**0.5, rel=0.1)
    assert often.difference_high - often.difference_low == pytest.approx(
        width, rel=0.01
    )  # more cases, no more drifters
    assert np.isnan(compared(fleet[fleet.id < "3"], "24h").ratio_low)
