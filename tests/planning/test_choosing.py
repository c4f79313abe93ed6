from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planning.seas import at, box, by_id, km, points, sea

import seadrift as sd
from seadrift.planning.cover import best_cover


def test_the_winner_among_equals_is_not_flattered():
    """On a ring about the target in still water, every point is as good as the next."""
    ring = 3 * np.exp(2j * np.pi * np.arange(40) / 40)
    given = {"hours": 3, "diffusivity": 200, "step": "30min", "coast": "none"}
    target, starts = (*at(0, 0), 1), points(ring.real, ring.imag)
    truth = sd.plan(sea(0.0), target, starts, members=2000, **given).by_time().chance.mean()
    plans = [sd.plan(sea(0.0), target, starts, members=20, seed=seed, **given) for seed in range(1, 41)]
    assert np.mean([plan.by_time().chance.max() for plan in plans]) > truth + 0.08
    assert np.mean([plan.best["chance"] for plan in plans]) == pytest.approx(truth, abs=0.012)
    assert np.mean([plan.best["chance_low"] <= truth <= plan.best["chance_high"] for plan in plans]) >= 0.875


def test_a_points_score_does_not_depend_on_batches_or_on_other_points(monkeypatch):
    def scores(starts):
        given = {"hours": 6, "diffusivity": 100, "members": 30}
        return sd.plan(sea(0.3), (*at(6, 0), 1), starts, **given).by_time().set_index("id").chance

    starts = points(0, np.linspace(-2, 2, 9))
    whole = scores(starts)
    monkeypatch.setattr("seadrift.planning.survey.BATCH_PARTICLES", 64)
    assert whole.nunique() > 3
    assert scores(starts).equals(whole)
    assert scores(starts[5:1:-1]).equals(whole.iloc[5:1:-1])


def test_an_objects_spread_of_windage_makes_members_differ():
    from dataclasses import replace

    windy = replace(sea(0.0), wind=sea(10.0).current)
    thing = sd.load_object(None).changed(0.03, 0.01, None)
    best = sd.plan(windy, box(25.92, -9, 99, 9), at(0, 0), hours=24, object=thing, diffusivity=0).best
    assert best["chance"] == pytest.approx(0.456, abs=0.05)  # the share of that gamma distribution above its mean


def covered(chances):
    return 1 - np.prod(1 - chances, axis=0).mean()


def test_the_choice_is_nearly_always_that_of_brute_force():
    ratios = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        visits = (random.integers(1, 11, (12, 40)) * (random.random((12, 40)) < 0.35)).astype(np.uint16)
        most = max(covered(visits[list(rows)] / 10) for rows in combinations(range(12), 4))
        ratios.append(covered(visits[best_cover(visits, 10, np.arange(12), 4)] / 10) / most)
    assert min(ratios) > 0.96
    assert np.mean(np.isclose(ratios, 1)) > 0.8


def test_swaps_mend_a_greedy_first_choice():
    visits = np.array([[0, 1, 1, 1, 1, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]], np.uint16)
    assert sorted(best_cover(visits, 1, np.arange(3), 2)) == [1, 2]


@given(st.integers(0, 2**32), st.integers(1, 8))
def test_no_swap_would_help_and_no_point_is_used_twice(seed, count):
    random = np.random.default_rng(seed)
    visits, candidate = random.binomial(5, random.random((200, 30)) ** 6).astype(np.uint16), np.arange(200) % 50
    chosen = best_cover(visits, 5, candidate, count)
    assert len(set(candidate[chosen])) == count
    free = np.flatnonzero(~np.isin(candidate, candidate[chosen[1:]]))
    assert max(covered(visits[[row, *chosen[1:]]] / 5) for row in free) <= covered(visits[chosen] / 5) + 1e-9


def test_drifters_in_a_uniform_flow_take_lanes_side_by_side():
    starts = points(-5, np.arange(-19, 20))
    plan = sd.plan(sea(1.0), box(0, -20, 40, 20), starts, choose=3, reach_km=4, hours=15, diffusivity=0)
    rows = plan.to_pandas()
    assert plan.coverage == pytest.approx(3 * 8 / 40, abs=0.01)
    assert rows.gain[:3].to_numpy() == pytest.approx(0.2, abs=0.01)
    assert np.diff(np.sort(km(rows[:3]).imag)).min() > 7.9
    assert rows.coverage[2] == plan.coverage
    assert rows.gain[3:].isna().all()


def test_the_choice_beats_the_best_single_points_and_even_spacing():
    jet = sea(lambda z, _: 0.05 + np.exp(-(((z.imag - 10) / 12) ** 2)))
    starts, given = points(0, np.linspace(-29, 29, 30)), {"reach_km": 2, "hours": 16, "members": 30}

    def cover(some, count):
        return sd.plan(jet, box(0, -30, 60, 30), some, choose=count, **given)

    chosen = cover(starts, 5)
    nearest_the_axis = starts.iloc[np.argsort(np.abs(km(starts).imag - 10))[:5]]
    assert chosen.coverage > 1.15 * cover(nearest_the_axis, 5).coverage
    assert chosen.coverage > 1.25 * cover(starts[2::6], 5).coverage
    assert by_id(chosen).gain.sum() == pytest.approx(chosen.coverage)
