"""`seeds=N`: the mean of N models."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from made_up_tracks import NOW, grid, miss_km, steady, track, turning, weather

import seadrift as sd
from seadrift.forecasting.baselines import Persistence
from seadrift.geo import displacement, move
from seadrift.learn.model_file import read_model_file, write_model_file
from seadrift.registry import Model


class Biased:
    """Persistence, plus a velocity of `bias` whose direction the seed picks. Its regions are those of its error."""

    DEFAULTS: ClassVar = {"bias": 0.1, "error": 0.1}

    def __init__(self, settings, arrays=None):
        self.settings, self.seeds = settings, arrays["seeds"] if arrays else np.zeros(0, int)

    def fitted(self, tracks, forcing, seed):
        return Biased(self.settings, {"seeds": np.append(self.seeds, seed)}), []

    def arrays(self):
        return {"seeds": self.seeds}

    def forecast(self, cases):
        plain = Persistence(Persistence.DEFAULTS).forecast(cases)
        lon, lat = move(plain.lon, plain.lat, self.settings["bias"] * 1j ** self.seeds[-1] * cases.leads)
        radii = 0 * plain.radii + cases.leads[:, None] * self.settings["error"] * np.sqrt(-np.log([0.5, 0.1]))
        return replace(plain, lon=lon, lat=lat, radii=radii)


def biased(seeds, **settings):
    return sd.load_model(
        Model("biased", Biased.DEFAULTS, Biased(Biased.DEFAULTS)), settings={"seeds": seeds, **settings}
    )


def fleet(seeds, **options):
    return pd.concat(track(weather(k, 0.15), start=(-35, 25 + k % 40 / 2), name=f"{k}", **options) for k in seeds)


def mlp(seeds):
    return sd.load_model("mlp", settings={"seeds": seeds, "epochs": 2, "trend": False})


@pytest.fixture(scope="module")
def bag():
    return sd.train(fleet(range(3)), model=mlp(3), seed=5)


def test_the_members_are_the_models_of_successive_seeds_and_the_forecast_is_their_mean(bag):
    table = fleet([9])
    members = [sd.forecast(table, model=member) for member in bag.members]
    np.testing.assert_array_equal(
        members[2].lon, sd.forecast(table, model=sd.train(fleet(range(3)), model=mlp(1), seed=7)).lon
    )
    mean = sd.forecast(table, model=bag)
    apart = np.array([displacement(mean.lon, mean.lat, each.lon, each.lat) for each in members])
    assert np.abs(apart.mean(axis=0)).max() < 1e-3 * np.abs(apart).max() and np.abs(apart).max() > 1000


@pytest.mark.parametrize("start", [(179.8, 10), (-35, 35)])
def test_opposite_biases_cancel_even_across_the_dateline(start):
    truth = track(steady(0.2), start=start, ahead=24)
    model = sd.train(track(steady(0.2)), model=biased(4))
    assert miss_km(sd.forecast(truth, model=model, at=NOW), truth, 24) < 0.1
    assert miss_km(sd.forecast(truth, model=model.members[0], at=NOW), truth, 24) == pytest.approx(8.64, abs=0.1)


def test_the_means_regions_are_tighter_than_the_members_and_still_hold():
    truth = fleet(range(100, 250), days=2, ahead=24)
    plain = miss_km(sd.forecast(truth, model="persistence", at=NOW, hours=24), truth, 24) / 86.4
    model = sd.train(fleet(range(40), days=14), model=biased(4, bias=0.15, error=np.sqrt(np.mean(plain**2) + 0.15**2)))
    mean, member = (sd.forecast(truth, model=each, at=NOW, hours=24) for each in (model, model.members[0]))
    assert mean.radius50_km[0, -1] < 0.85 * member.radius50_km[0, -1]
    assert np.mean(miss_km(mean, truth, 24) < mean.radius50_km[:, -1]) == pytest.approx(0.5, abs=0.12)
    assert np.mean(miss_km(mean, truth, 24) < mean.radius90_km[:, -1]) == pytest.approx(0.9, abs=0.08)


def test_disagreement_widens_the_regions():
    agreed, table = sd.train(track(steady(0.2)), model=biased(4, bias=0)), track(steady(0.2))
    split = sd.load_model(agreed, settings={"bias": 0.1})
    narrow, wide = (sd.forecast(table, model=each).radius90_km[0, 24] for each in (agreed, split))
    assert wide == pytest.approx(2**0.5 * narrow, rel=1e-3)


def test_more_training_starts_each_member_from_its_own_state():
    table = track(steady(0.2)).tail(3)
    model = sd.load_model(sd.train(table, model=sd.train(table, model=biased(11)), seed=100), settings={"bias": 0})
    assert [list(member.forecaster.seeds) for member in model.members] == [[k, 100 + k] for k in range(11)]


def test_a_saved_bag_forecasts_the_same_and_a_damaged_one_is_refused(bag, tmp_path):
    bag.save(path := tmp_path / "bag.seadrift")
    pd.testing.assert_frame_equal(*(sd.forecast(fleet([9]), model=each).to_pandas() for each in (bag, path)))
    manifest, arrays = read_model_file(path)
    for lost in ("1/", "2/hidden", "widening"):
        write_model_file(path, manifest, {name: array for name, array in arrays.items() if not name.startswith(lost)})
        with pytest.raises(sd.SeadriftError, match="damaged"):
            sd.load_model(path)


@pytest.mark.parametrize("seeds", [1, 2, 4])
def test_a_trained_bag_keeps_its_size(bag, seeds):
    with pytest.raises(sd.SeadriftError, match=f"does not fit seeds={seeds}; train a new model"):
        sd.load_model(bag, settings={"seeds": seeds})
    with pytest.raises(sd.SeadriftError, match="does not fit seeds"):
        sd.load_model(bag.members[0], settings={"seeds": seeds + 1})


@pytest.mark.parametrize("name", ["physics", "auto"])
def test_equal_members_change_nothing(name, tmp_path):
    table, sea = track(turning(0.2, 80)), sd.Forcing(grid(turning(0.2, 80)))
    bag = sd.load_model(name, settings={"seeds": 3})
    bag.save(path := tmp_path / "bag.seadrift")
    one, *many = (sd.forecast(table, sea, model=each).to_pandas() for each in (name, bag, path))
    for each in many:
        pd.testing.assert_frame_equal(one, each)
