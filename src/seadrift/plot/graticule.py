"""Meridians and parallels at round values, labelled where they meet the frame."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from seadrift.arrays import Floats
from seadrift.geo import wrap_lon
from seadrift.plot.colours import FAINT
from seadrift.plot.view import View

_STEPS = np.array([0.5, 1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1200, 1800]) / 60
_INCHES_APART = 0.85


def angle_text(degrees: float, letters: str, decimals: int | None = None) -> str:
    """Degrees and minutes, as on a chart; `letters` is "NS" or "EW". Whole degrees need no minutes on a graticule."""
    degrees = float(wrap_lon(degrees))
    whole, minutes = divmod(round(abs(degrees) * 60, 1 if decimals is None else decimals), 60)
    letter = "" if (whole % 180, minutes) == (0, 0) else letters[degrees < 0]
    if decimals is not None:
        return f"{whole:.0f}°{minutes:0{decimals + 3}.{decimals}f}′{letter}"
    return f"{whole:.0f}°" + (f"{'0' * (minutes < 10)}{minutes:g}′" if minutes else "") + letter


def draw_graticule(axes: Axes, view: View) -> None:
    box = view.box()
    width, height = np.divide(axes.bbox.size, axes.figure.dpi)
    meridians = _round_values(box.west, box.east, max(width / _INCHES_APART, 4))
    parallels = _round_values(box.south, box.north, max(height / _INCHES_APART, 4))
    points = [
        *view.project(meridians[:, None], np.linspace(box.south, box.north, 180)),
        *view.project(np.linspace(box.west, box.east, 180), parallels[:, None]),
    ]
    lines = [np.column_stack([line.real, line.imag]) for line in points]
    axes.add_collection(LineCollection(lines, colors=FAINT, linewidths=0.4, alpha=0.35, zorder=3.5), autolim=False)

    lon, lat, rim = view.rim()
    laps = np.unique(np.round([meridians - 360.0, meridians, meridians + 360.0], 6))
    for axis, values, along, place, letters, gap in (
        (axes.xaxis, laps, lon[0], rim[0].real, "EW", 0.6 / width),
        (axes.yaxis, parallels, lat[3], rim[3].imag, "NS", 0.2 / height),
    ):
        ticks: dict[float, str] = {}
        for step, value in zip(*np.nonzero(np.diff(along[:, None] > values, axis=0)), strict=True):
            share = (values[value] - along[step]) / (along[step + 1] - along[step])
            at = float(place[step] + share * (place[step + 1] - place[step]))
            room = gap * np.ptp(place)
            if abs(at) < place.max() - room / 4 and all(abs(at - other) > room for other in ticks):
                ticks[at] = angle_text(values[value], letters)
        axis.set_ticks(list(ticks), list(ticks.values()))


def _round_values(low: float, high: float, most: float) -> Floats:
    step = _STEPS[min(np.searchsorted(_STEPS, (high - low) / most), len(_STEPS) - 1)]
    return step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
