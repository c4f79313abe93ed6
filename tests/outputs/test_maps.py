import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from outputs.made_up import made_up
from PIL import Image

from seadrift.geo import distance, move, wrap_lon
from seadrift.plot import colours, page
from seadrift.plot.chart import Chart
from seadrift.plot.graticule import angle_text
from seadrift.plot.view import View


def share_of(colour, path):
    """Of the pixels in the part of the page that holds the maps."""
    pixels = np.asarray(Image.open(path).convert("RGB"))[170:1080, 130:1330] / 255
    return (np.abs(pixels - to_rgb(colour)).max(axis=2) < 0.02).mean()


@pytest.mark.parametrize(
    ("places", "has_land"),
    [
        pytest.param([(-30, 30)], False, id="open ocean"),
        pytest.param([(179.8, -17.2)], True, id="dateline"),
        pytest.param([(30, 89.9)], False, id="pole"),
        pytest.param([(14.3, 35.7), (14.4, 35.6), (14.6, 35.7)], True, id="cluster"),
        pytest.param([(-30, 30), (9.5, 78.5), (-140, -50)], True, id="panels"),
        pytest.param([(lon, -50) for lon in range(-180, 180, 3)], True, id="fleet"),
    ],
)
def test_a_map_shows_the_track_the_sea_and_any_land(tmp_path, places, has_land):
    (path,) = made_up(places).save(tmp_path / "map.png")
    assert share_of(colours.BLUE, path) > 0 and share_of(colours.SEA, path) > 0.2
    assert (share_of(colours.LAND, path) > 0.005) == has_land


def test_ids_stay_text_and_a_hindcast_is_stamped(tmp_path):
    (path,) = made_up(ids=["$\\oops{$ 浮"], hindcast=True, hours=0).save(tmp_path / "map.png")
    assert Image.open(path).text["Title"] == "Drift hindcast for $\\oops{$ 浮"


def test_the_regions_of_a_buoy_aground_show_over_land(tmp_path):
    afloat, aground = (
        made_up([(10, 23)], velocity=0.0, status=np.full((1, 73), status, object)).save(tmp_path / f"{status}.png")[0]
        for status in ("drifting", "aground")
    )
    assert share_of(colours.LAND, afloat) > 0.9 > 0.8 > share_of(colours.LAND, aground)


def test_a_letter_that_the_font_lacks_comes_from_another(tmp_path, monkeypatch):
    def drawn(*fonts):
        monkeypatch.setattr(page, "_OTHER_FONTS", fonts)
        return np.asarray(Image.open(made_up(ids=["Ⓐ"], hours=0).save(tmp_path / "map.png")[0]))

    boxed = drawn()
    assert (drawn("No Such Font") == boxed).all()
    assert (drawn("STIXGeneral") != boxed).any()  # which comes with Matplotlib, and has that letter


@given(st.lists(st.tuples(st.floats(-180, 180), st.floats(-90, 90)), min_size=1, max_size=6), st.floats(0.5, 2.5))
def test_a_view_holds_its_points(places, aspect):
    lon, lat = np.array(places).T
    view = View.around(lon, lat, aspect)
    assert view.holds(view.project(wrap_lon(lon, view.lon), lat) * 0.999).all()


def test_graticule_labels_sit_on_their_meridians_across_the_dateline():
    chart = Chart(Figure(figsize=(8, 6)).add_subplot(), np.array([179.0, -179.0]), np.array([-30.0, -30.0]))
    chart.add_graticule_and_scale()
    ticks = {label.get_text(): label.get_position()[0] for label in chart.axes.get_xticklabels()}
    for text, meridian in {"179°E": 179.0, "180°": 180.0, "179°W": -179.0}.items():
        lon, lat = move(chart.view.lon, chart.view.lat, ticks[text] - 1j * chart.view.corner.imag)
        assert distance(lon, lat, meridian, lat) < 10


def test_minutes_carry_into_degrees():
    assert angle_text(-8.99999, "EW", 1) == "9°00.0′W"
    assert angle_text(35.05, "NS") == "35°03′N"
