import numpy as np
import pandas as pd
import pytest
from engine.flows import save
from planning.seas import box, sea

import seadrift as sd


@pytest.mark.parametrize("given", [{}, {"choose": 3}], ids=["ranked", "chosen, though a worker is killed"])
def test_a_plan_on_a_cluster_is_the_local_one(scheduler, tmp_path, given, request):
    forcing = sd.read_forcing(save(sea(0.5, np.arange(25)).current, tmp_path / "currents.nc"))
    forcing = request.getfixturevalue("fatal")(forcing) if given else forcing
    given = {"hours": 8, "window": "12h", "candidates": 40, "members": 20, **given}
    here, there = (
        sd.plan(forcing, box(10, -3, 16, 3), box(-10, -10, 0, 10), scheduler=where, **given).to_pandas()
        for where in (None, scheduler)
    )
    assert here.chance.nunique() > 3
    pd.testing.assert_frame_equal(there, here, check_exact=True)
