import base64
import json
import pickle
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from outputs.made_up import ISSUED, made_up

import seadrift as sd
from seadrift.geo import Box
from seadrift.plot.interactive.land import coast_json
from seadrift.plot.interactive.packing import packed
from seadrift.plot.interactive.scene import evenly


def unpacked(array):
    planes = np.frombuffer(zlib.decompress(base64.b64decode(array["packed"])), np.uint8).reshape(-1, array["count"])
    zigzag = 256 ** np.arange(len(planes)) @ planes
    levels = np.cumsum((zigzag >> 1) ^ -(zigzag & 1))
    return np.where(levels, (levels + array["least"] - 1) / 10 ** array["decimals"], np.nan)


@given(st.lists(st.floats(-1e6, 1e6) | st.just(np.nan), min_size=1), st.integers(0, 5))
def test_packing_keeps_the_decimals_asked_for(values, decimals):
    np.testing.assert_allclose(unpacked(packed(values, decimals)), values, rtol=0, atol=0.501 * 10.0**-decimals)


@given(st.integers(1, 5000), st.integers(2, 121))
def test_the_times_shown_run_from_the_first_to_the_last(count, most):
    chosen = evenly(count, most)
    assert len(chosen) <= most and (chosen[0], chosen[-1]) == (0, count - 1)


def test_a_thousand_drifters_make_a_small_file(tmp_path):
    places = np.random.default_rng(0).uniform((-40, 20), (-25, 35), (1000, 2))
    (path,) = made_up(places, hours=240).save(tmp_path / "map.html")
    assert path.stat().st_size < 5e6


def test_a_forecast_shows_its_forcing_and_can_still_be_pickled():
    field = sd.Field.from_arrays(np.linspace(-35, -25, 11), np.linspace(35, 45, 11), None, 0.2, -0.1)
    forecast = sd.forecast(made_up().past, sd.Forcing(field), model="physics", at=ISSUED, hours=12)
    arrows = json.loads(forecast.select("buoy-0000").scene().to_json())["layers"][0]
    assert set(unpacked(arrows["u"])) == {0.2} and set(unpacked(arrows["v"])) == {-0.1}
    assert pickle.loads(pickle.dumps(forecast)).table() == forecast.table()


def test_refusals(tmp_path):
    with pytest.raises(sd.SeadriftError, match="nothing to map"):
        made_up(skipped={"lost": "no fix"}).select("lost").save(tmp_path / "map.html")
    assert not any(tmp_path.iterdir())
    for box in Box(10, 0, 0, 1), Box(0, 1, 0, 91), Box(0, np.nan, 0, 1):
        with pytest.raises(sd.SeadriftError, match="Cannot cut the coast"):
            coast_json(box)
