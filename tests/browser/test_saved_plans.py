import re

import pandas as pd
import pytest
from browser.saved_map import SavedMap
from planning.seas import at, box, points, sea

import seadrift as sd
from seadrift.plot.colours import RED
from seadrift.plot.deployment_looks import BEST, SHADES

TARGET, FROM = box(10, -3, 16, 3), box(-10, -10, 0, 10)


@pytest.fixture
def opened(page, tmp_path):
    def save_and_open(plan, into=page):
        plan.save(tmp_path / "plan.html", tmp_path / "plan.csv")
        return SavedMap(into, tmp_path / "plan.html"), pd.read_csv(tmp_path / "plan.csv")

    return save_and_open


def test_each_point_tells_the_figures_of_its_row(opened, page):
    chart, rows = opened(sd.plan(sea(0.5), TARGET, FROM, hours=12, candidates=50, members=40))
    best = rows.iloc[0]
    assert f"Best: {best.lon:.4f}, {best.lat:.4f}" in chart.text("header")
    assert chart.shows(BEST, best.lon, best.lat, reach=9) and chart.shows(RED, *at(16, 0), reach=2, slack=40)
    for row in rows[::7].itertuples():
        told = chart.hover(row.lon, row.lat)
        assert told.startswith(f"Rank {row.rank} ") and f"Chance {row.chance:.1%}" in told
        assert float(re.search(r"Inside (\S+) h", told)[1]) == pytest.approx(row.hours_inside, abs=0.051)
        assert ("Median" in told) == (row.chance > 0)
    sure = rows[rows.chance == 1].iloc[-1]
    assert chart.shows(SHADES[-1], sure.lon, sure.lat, reach=14, slack=10)
    page.locator("tbody tr").nth(2).click()
    assert chart.tip().startswith("Rank 3 ")


def test_a_point_whose_members_left_the_data_still_tells_its_name(opened):
    chart, rows = opened(sd.plan(sea(0.5), TARGET, points([0, 330], 0), hours=12, members=10))
    assert re.match(r"Rank 2 p1 .* Chance 0.0% Left data 100.0%", chart.hover(rows.lon[1], rows.lat[1]))


def test_a_phone_shows_the_coverage_at_once_and_every_chosen_point(opened, new_page):
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    plan = sd.plan(sea(0.5), box(0, -10, 20, 10), choose=3, reach_km=2, hours=12, candidates=50, members=20)
    chart, rows = opened(plan, page)
    assert f"Expected coverage: {plan.coverage:.0%}" in chart.text("header")
    page.get_by_role("button", name="Legend").tap()
    assert all(f"{row.lon:.4f}, {row.lat:.4f}" in chart.text("table") for row in rows[:3].itertuples())
