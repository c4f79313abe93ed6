from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import seadrift as sd
from seadrift.cli.options import ObjectOptions
from seadrift.geo import displacement, move
from seadrift.objects import OBJECTS

GAINS = {"svp": 0.01 * np.exp(-0.5j), "raft": 0.04 * np.exp(-0.5j)}


def test_the_first_presets_keep_their_values_and_have_no_spread():
    known = {
        "surface": (0.02, 0.01, 1),
        "drogued": (0.001, 0.001, 0),
        "undrogued": (0.012, 0.002, 1),
        "water": (0, 0, 1),
    }
    for name, (windage, beside, stokes) in known.items():
        assert list(sd.load_object(name).particle_gains(9, 0, True)) == [1, beside, stokes]
        assert sd.load_object(name).gains(False)[1] == windage


@pytest.mark.parametrize("name", OBJECTS)
def test_each_preset_is_documented_and_counts_the_waves_once(name):
    assert f"| `{name}` |" in (Path(__file__).parents[1] / "docs/objects.md").read_text("utf-8")
    (_, alone, _), (_, beside, stokes) = OBJECTS[name].gains(False), OBJECTS[name].gains(True)
    assert name == "water" or 0.0099 * stokes <= alone - beside <= 0.0151 * stokes


def test_particles_have_the_stated_spread_and_are_keyed():
    person = sd.load_object("Person in water")
    gains = person.particle_gains(100_000, 1, False)
    wind = gains[:, 1]
    assert wind[0] == 0.0096 and wind.real.min() >= 0
    assert [wind.real.mean(), wind.real.std()] == pytest.approx([0.0096, 0.012], rel=0.03)
    assert [wind.imag[1::2].mean(), wind.imag[2::2].mean()] == pytest.approx([0.0054, -0.0054], rel=0.03)
    assert np.array_equal(person.particle_gains(7, 1, False), gains[:7])
    assert np.array_equal(person.particle_gains(1, 1, False), gains[0])
    assert not np.array_equal(person.particle_gains(7, -2, False), gains[:7])


def test_changed_and_own_objects_count_the_waves_once():
    assert ObjectOptions("oil", "3%").load().gains(True) == pytest.approx((1, 0.015, 1))
    assert ObjectOptions("water", "0.03").load().gains(True) == pytest.approx((1, 0.02, 1))
    assert sd.DriftObject(0.03, stokes=1).gains(True) == pytest.approx((1, 0.02, 1))
    assert ObjectOptions("person", "0", None, "0").load().terms(False) == ("currents", "", "")
    assert ObjectOptions(None, "3%", "1%", "0.5%").load().terms(False)[1] == "3% ± 1% of the wind and 0.5% across it"


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        (["oyl"], "did you mean 'oil'"),
        ([None, "3"], "like 0.03"),
        ([None, "-1%"], "from 0 up"),
        ([None, "lots"], "like 3%"),
        (["water", None, "1%"], "above 0"),
        (["absent.seadrift:svp"], "no model file"),
    ],
)
def test_bad_objects_are_refused(words, fault):
    with pytest.raises(sd.SeadriftError, match=fault):
        ObjectOptions(*words).load()


def fleet(lat):
    """Synthetic drifters that only the wind moves, to its right in the north."""
    hours, rows = np.arange(360), []
    for k, kind in enumerate([*GAINS] * 2):
        wind = 8 * np.exp(1j * (hours / 17 + k)) + 3 * np.sin(hours / 7)
        velocity = wind * (GAINS[kind] if lat > 0 else GAINS[kind].conjugate())
        x, y = move(-25 + 2 * k, lat, np.r_[0, np.cumsum(velocity[1:] + velocity[:-1]) * 1800])
        time = np.datetime64("2024-01-01T00") + hours
        columns = {"id": f"{kind}{k}", "type": kind, "time": time, "lon": x, "lat": y}
        rows.append(pd.DataFrame(columns | {"wind_u": wind.real, "wind_v": wind.imag}))
    return pd.concat(rows, ignore_index=True)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    path = tmp_path_factory.mktemp("objects") / "fleet.seadrift"
    sd.train(fleet(30), model=sd.load_model("de", settings={"generations": 40})).save(path)
    return path


def test_fitted_coefficients_become_an_object(fitted):
    for kind, gain in GAINS.items():
        assert sd.load_object(f"{fitted}:{kind.upper()}").gains(False) == pytest.approx((1, gain, 0), abs=1e-3)
    raft = sd.load_object(sd.load_model(fitted), "raft")
    north, south = raft.particle_gains(2, 0, False, [False, True])[:, 1]
    assert south == north.conjugate() and "anticyclonically" in raft.terms(False)[1]
    with pytest.raises(sd.SeadriftError, match="choose from raft, svp"):
        sd.load_object(f"{fitted}:code")
    with pytest.raises(sd.SeadriftError, match="no drift coefficients"):
        sd.load_object(sd.load_model("persistence"))


def test_auto_gives_its_types_too():
    auto = sd.load_model("auto")
    arrays = {"types": np.array(["a", "b"]), "type_gains": np.array([[0.9, 0.01, 1], [0.8, 0.02, 1]], complex)}
    auto = replace(auto, forecaster=type(auto.forecaster)(auto.settings, {**auto.forecaster.arrays(), **arrays}))
    assert sd.load_object(auto, "b").gains(True) == (0.8, 0.02, 1)
    with pytest.raises(sd.SeadriftError, match="choose one"):
        sd.load_object(auto)


def test_a_fitted_object_forecasts_in_the_other_hemisphere(fitted):
    truth = fleet(-30).query("id == 'raft1'").reset_index(drop=True)
    known = truth.copy()
    known.loc[101:, ["lon", "lat"]] = np.nan
    end = sd.forecast(known, model="physics", object=f"{fitted}:raft", hours=24).to_pandas().iloc[-1]
    assert abs(displacement(end.lon, end.lat, truth.lon[124], truth.lat[124])) < 1000


def test_a_backtest_refuses_an_object_fitted_to_its_cases(fitted):
    with pytest.raises(sd.SeadriftError, match="already learned"):
        sd.backtest(fleet(30), models=["physics"], object=fitted, hours=24)


def test_the_command_lists_the_presets(command):
    assert {line.split()[0] for line in command("objects").stdout.splitlines()} >= set(OBJECTS)
