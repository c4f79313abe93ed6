import numpy as np
import pytest
from numpy.testing import assert_allclose

import seadrift as sd
from seadrift.synthetic.export import write_field

ALL = (slice(None),) * 3


@pytest.mark.parametrize("wind_points", [4, 5], ids=["one grid", "two grids"])
def test_currents_and_wind_that_are_both_called_u_and_v_share_a_folder(tmp_path, wind_points):
    time = np.datetime64("2024-03-01") + np.arange(3) * np.timedelta64(1, "h")
    for role, points, speed in ("current", 4, 0.2), ("wind", wind_points, 5.0):
        axis = np.linspace(-31, -30, points)
        write_field(sd.Field.from_arrays(axis, axis, time, speed, speed), role, tmp_path / f"{role}.nc")
    sea = sd.read_forcing(currents=tmp_path, wind=tmp_path)
    assert_allclose(sea.current.read(*ALL), 0.2, atol=0.002)
    assert_allclose(sea.wind.read(*ALL), 5.0, atol=0.002)
    with pytest.raises(sd.SeadriftError, match="different names"):
        sd.read_forcing(wind=tmp_path, variables={"wind": ("u", "v")})
