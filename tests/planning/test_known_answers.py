import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from planning.seas import LON, at, box, by_id, km, points, sea
from scipy.stats import invgauss, norm

import seadrift as sd
from seadrift.planning.crossing import Watch, follow, outline_of

STILL = {"diffusivity": 0}


def test_first_passage_in_a_uniform_flow_with_diffusion_is_inverse_gaussian():
    speed, spread, hours, step = 0.1, 100.0, 24, 300
    away = np.array([4.0, 8.0, 12.0, 16.0])
    plan = sd.plan(
        sea(speed), box(0, -200, 200, 200), points(-away, 0), hours=hours, diffusivity=spread, members=4000, step="5min"
    )
    rows = by_id(plan)
    # A walk that is looked at once a step crosses as if the line were this much further (Siegmund's correction).
    metres = 1000 * away + 0.5826 * np.sqrt(2 * spread * step)
    shape = metres**2 / (2 * spread)
    law = invgauss(metres / speed / shape, scale=shape)
    chance = law.cdf(3600 * hours)
    assert rows.chance.to_numpy() == pytest.approx(chance, abs=0.025)
    assert list(rows["rank"]) == [1, 2, 3, 4]
    for name, share in ("p10_hours", 0.1), ("median_hours", 0.5), ("p90_hours", 0.9):
        assert rows[name].to_numpy() == pytest.approx(law.ppf(share * chance) / 3600, rel=0.07)
    seconds = np.linspace(1, 3600 * hours, 2000)[:, None]
    inside = hours * norm.cdf((speed * seconds - 1000 * away) / np.sqrt(2 * spread * seconds)).mean(axis=0)
    assert rows.hours_inside.to_numpy() == pytest.approx(inside, abs=0.25)


def test_in_solid_rotation_only_the_targets_ring_arrives_and_on_time():
    turning = sea(lambda z, _: 1j * 1000 * z * 2 * np.pi / (48 * 3600))
    rows = sd.plan(turning, (*at(50, 0), 5), box(-70, -70, 70, 70), hours=48, candidates=900, **STILL).to_pandas()
    z = km(rows)
    clear = np.abs(np.abs(np.abs(z) - 50) - 5) > 0.05
    assert (rows.chance == (np.abs(np.abs(z) - 50) < 5))[clear].all()
    hit = (rows.chance == 1).to_numpy() & (np.abs(np.abs(z) - 50) < 4.5)
    radius = np.abs(z[hit])
    half = np.arccos((radius**2 + 50**2 - 5**2) / (2 * radius * 50))
    assert hit.sum() > 100
    assert rows.median_hours[hit].to_numpy() == pytest.approx(
        (-np.angle(z[hit]) - half) % (2 * np.pi) * 24 / np.pi, abs=0.02
    )
    assert rows.hours_inside[hit].to_numpy() == pytest.approx(half * 48 / np.pi, abs=0.02)
    assert abs(abs(z[0]) - 50) < 1  # ties go to the one that crosses the middle


def test_a_convergent_flow_keeps_the_nearest_longest():
    sink = sea(lambda z, _: -1000 * z / (24 * 3600))
    away = np.array([60.0, 15, 30, 300])
    plan = sd.plan(sink, (*at(0, 0), 10), points(away * 0.6, away * 0.8), by="time", **STILL)
    assert list(plan.to_pandas().id) == ["p1", "p2", "p0", "p3"]
    assert by_id(plan).hours_inside.to_numpy() == pytest.approx(np.maximum(72 - 24 * np.log(away / 10), 0), abs=0.03)


def test_of_those_that_never_leave_the_best_ends_deepest_inside():
    plan = sd.plan(sea(0.05), box(-50, -50, 50, 50), candidates=400, **STILL)
    assert plan.best["hours_inside"] == 72
    assert abs(km(plan.best) + 0.05 * 72 * 3.6) < 4


def test_a_target_far_smaller_than_a_step_is_not_jumped():
    plan = sd.plan(sea(2.0), (*at(10.3, 0), 0.01), points(0, [0.0, 0.02]), hours=4, step="1h", **STILL)
    rows = by_id(plan)
    assert list(rows.chance) == [1, 0]
    assert (rows.first_hours[0], rows.hours_inside[0]) == pytest.approx((10.29 / 7.2, 0.02 / 7.2), rel=1e-3)


@pytest.mark.parametrize("lon", [LON, 179.8])
def test_a_hole_is_outside_on_either_side_of_the_dateline(lon):
    outer, hole = (shapely.box(*box(*sides, lon)) for sides in ((9, -9, 45, 9), (18, -3, 36, 3)))
    wrapped = shapely.transform(outer - hole, lambda xy: np.column_stack([(xy[:, 0] + 180) % 360 - 180, xy[:, 1]]))
    starts = points([0, 0, 27, 0], [0, 6, 0, 12], lon)
    starts["lon"] = (starts.lon + 180) % 360 - 180
    rows = by_id(sd.plan(sea(1.0, lon=lon), wrapped.__geo_interface__, starts, hours=24, **STILL))
    assert rows.hours_inside.to_numpy() == pytest.approx([5, 10, 2.5, 0], abs=0.01)
    assert rows.first_hours.to_numpy() == pytest.approx([2.5, 2.5, 2.5, np.nan], abs=0.01, nan_ok=True)


def test_a_band_round_the_globe_has_no_seam():
    plan = sd.plan(sea(1.0, lon=179.8), (-180, -1, 180, 1), points(0, 0, 179.8), hours=24, **STILL)
    assert plan.best["hours_inside"] == 24


def test_a_release_on_the_edge_that_runs_along_it_is_inside():
    plan = sd.plan(sea(1.0), box(0, 0, 36, 10), points([0, -18], 0), hours=24, **STILL)
    assert by_id(plan).hours_inside.to_numpy() == pytest.approx([10, 10], abs=0.01)


@given(st.integers(0, 2**32))
def test_time_inside_is_the_length_that_shapely_cuts(seed):
    random = np.random.default_rng(seed)
    area = shapely.union_all(shapely.buffer(shapely.points(random.uniform(0, 1, (9, 2))), 0.15, quad_segs=3))
    walks = 0.5 + np.cumsum(random.normal(0, random.choice([0.03, 0.5]), (12, 20, 2)), axis=0)
    within, count = shapely.contains_xy(area, *walks[0].T), walks.shape[1]
    status, never = np.ones(count, np.int8), np.full(count, np.inf)
    watch = Watch(*walks[0].T.copy(), np.zeros(count), never, within, never.copy(), np.zeros(count), status.copy())
    for second in range(1, len(walks)):
        follow(outline_of(area), watch, float(second), *walks[second].T.copy(), status, never)
    steps = shapely.linestrings(np.stack([walks[:-1], walks[1:]], axis=2))
    shares = shapely.length(shapely.intersection(steps, area)) / shapely.length(steps)
    assert watch.stayed == pytest.approx(shares.sum(axis=0), abs=1e-6)
    assert (np.isfinite(watch.arrived) == shares.any(axis=0)).all()


def test_the_best_time_in_a_window_is_when_the_flow_turns_toward_the_target():
    turning = sea(lambda z, hours: np.exp(2j * np.pi * (hours - 19) / 48), hours=np.arange(49))
    plan = sd.plan(turning, (*at(6, 0), 1), at(0, 0), window="30h", every="6h", hours=2, diffusivity=1)
    assert str(plan.best["time"]) == "2024-01-01 18:00:00"
    assert list(plan.by_time().chance.round()) == [0, 0, 0, 1, 0, 0]


def test_each_row_of_a_table_is_followed_from_its_own_time():
    times = ["2024-01-01T07:13", "2024-01-01T00:00", "2024-01-01T20:00"]
    plan = sd.plan(sea(1.0, np.arange(31)), box(9, -9, 99, 9), points([0, 0, -36], 0, time=times), **STILL)
    rows = by_id(plan)
    assert rows.hours_inside.to_numpy() == pytest.approx([7.5, 7.5, 0], abs=0.01)  # 10 h are left after the last
    assert rows.first_hours[:2].to_numpy() == pytest.approx(2.5, abs=0.01)
    assert list(rows.time.dt.strftime("%Y-%m-%dT%H:%M")) == times
    assert not rows.left_data.any()


def test_members_that_leave_the_data_are_told_apart_from_misses():
    plan = sd.plan(sea(1.0, half=1.0), box(0, -9, 9, 9), points([-20, 20, -100], [0, 0, 50]), hours=48, **STILL)
    rows = by_id(plan)
    assert rows[["chance", "missed_left_data", "missed_adrift", "left_data"]].to_numpy().tolist() == [
        [1, 0, 0, 1],
        [0, 1, 0, 1],
        [0, 0, 1, 0],
    ]
    assert "33% of a point's members left the data" in plan.table()


def test_a_stretch_of_coast_is_reached_by_stranding_on_it():
    from engine.flows import axis, field

    onshore = sd.Forcing(field(0.5, axis(-9.0), axis(40.0)))
    starts = sd.Release([-9.2, -9.2, -8.0], [40.3, 40.0, 40.3], ids=["p0", "p1", "p2"])
    plan = sd.plan(onshore, "-8.88,40.24 -8.84,40.36", starts, by="landing", hours=36, members=20)
    rows = by_id(plan)
    assert rows[["landed", "chance", "beached", "missed_beached"]].to_numpy().tolist() == [[1, 1, 1, 0], [0, 0, 1, 1]]
    assert rows.hours_inside[0] < 2  # lying ashore is not time in the target
    assert "within 1 km" in plan.notes[0]
    assert "(p2)" in plan.notes[1]


def test_an_island_is_reached_at_its_shore():
    from engine.flows import axis, field

    from seadrift.coast.shapes import land_polygon
    from seadrift.geo import Box

    madeira = land_polygon(Box(-17.4, -16.6, 32.6, 32.95))
    plan = sd.plan(sd.Forcing(field(-0.5j, axis(-17.0), axis(33.0))), madeira, (-17.0, 33.0), hours=24, members=20)
    assert (plan.best["chance"], plan.best["landed"]) == (1, 1)
