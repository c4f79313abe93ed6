"""`Chart`: sea, land, graticule and scale, and the means to draw on them in longitude and latitude."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from seadrift.analysis.shoreline import rings as shore_rings
from seadrift.arrays import Floats, Vectors
from seadrift.coast.shapes import outlines
from seadrift.geo import SHORTEST_DEGREE, wrap_lon
from seadrift.plot.colours import INK, LAND, RED, SHALLOWS, SHORE
from seadrift.plot.graticule import draw_graticule
from seadrift.plot.page import Page
from seadrift.plot.view import View

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline

Line = tuple[Floats, Floats]

_HALO = [withStroke(linewidth=2.2, foreground="white", alpha=0.85)]
_UNDER_LAND, _LAND, _OVER_LAND = 2, 3, 4


class Chart:
    """A map on `axes` that holds the given points."""

    def __init__(
        self, axes: Axes, lon: Floats, lat: Floats, least_height: float = 4e3, coastline: "Coastline | None" = None
    ) -> None:
        self.axes = axes
        self.view = View.around(lon, lat, axes.bbox.width / axes.bbox.height, least_height)
        right, top = self.view.corner.real, self.view.corner.imag
        axes.set(xlim=(-right, right), ylim=(-top, top), aspect="equal", xticks=[], yticks=[])
        axes.apply_aspect()
        self.point = 2 * right / axes.bbox.width * axes.figure.dpi / 72
        """The metres in a printer's point."""
        self._taken: list[Vectors] = []
        self._draw_land(coastline)

    def add_graticule_and_scale(self) -> None:
        draw_graticule(self.axes, self.view)
        if not self.view.flat:  # where the scale changes too much to state
            self._draw_scale()

    def lines(self, lines: Iterable[Line], on_top: bool = False, **style: Any) -> Line2D:
        """Returns the symbol for a legend, as `points` and `areas` do."""
        self._add_lines(lines, zorder=_OVER_LAND + 1.5 * on_top, **style)
        style.update(linewidth=max(style["linewidth"], 1.2), alpha=None)
        return Line2D([], [], **style)

    def ribbons(self, lines: Iterable[Line], colours: Sequence[Any]) -> None:
        """Broad lines, each with a white edge."""
        edge = [withStroke(linewidth=6, foreground="white")]
        self._add_lines(
            lines, zorder=_OVER_LAND + 1.6, colors=colours, linewidth=4, path_effects=edge, joinstyle="round"
        )

    def points(self, lon: Floats, lat: Floats, **style: Any) -> Line2D | None:
        """There is no symbol if no point is in view."""
        points = self.view.project(wrap_lon(lon, self.view.lon), lat).ravel()
        points = points[self.view.holds(points)]
        self._taken.append(points)
        self.axes.add_line(Line2D(points.real, points.imag, linestyle="none", zorder=_OVER_LAND + 1, **style))
        style.update(ms=max(style["ms"], 5), alpha=None)
        return Line2D([], [], linestyle="none", **style) if len(points) else None

    def areas(self, rings: Iterable[Line], over_land: bool = False, **style: Any) -> Rectangle:
        """Filled as one, so that overlaps are no darker."""
        shape = _compound(self._project_lines(rings))
        self.axes.add_artist(PathPatch(shape, zorder=_LAND if over_land else _UNDER_LAND, **style))
        return Rectangle((0, 0), 1, 1, **style)

    def label(self, lon: float, lat: float, text: str, size: float = 8.5, **font: Any) -> None:
        """Write beside a point, on the side that hides least of what is there."""
        anchor = self.view.project(wrap_lon(lon, self.view.lon), lat)
        half = self.point * size * complex(0.34 * len(text) + 0.2, 0.65)
        sides = np.exp(2j * np.pi * np.array([0, 8, 4, 12, 2, 6, 10, 14, 1, 7, 9, 15, 3, 5, 11, 13]) / 16)
        reach = sides / np.maximum(np.abs(sides.real), np.abs(sides.imag))
        centres = anchor + 6 * self.point * sides + reach.real * half.real + 1j * reach.imag * half.imag
        apart = np.concatenate(self._taken)[:, None] - centres
        hidden = ((np.abs(apart.real) < half.real) & (np.abs(apart.imag) < half.imag)).sum(axis=0)
        fits = self.view.holds(centres + half) & self.view.holds(centres - half)
        centre = centres[np.argmin(np.where(fits, hidden, np.inf))]
        self._write(centre, text, size=size, ha="center", va="center", **font)
        self._reserve(centre, half)

    def _add_lines(self, lines: Iterable[Line], **style: Any) -> None:
        paths = self._project_lines(lines)
        self._taken += [np.interp(np.arange(0, len(path), 0.25), range(len(path)), path) for path in paths if len(path)]
        self.axes.add_collection(LineCollection(list(map(_xy, paths)), **style), autolim=False)

    def _project_lines(self, lines: Iterable[Line]) -> list[Vectors]:
        """What runs off one side of a flat view comes back in at the other."""
        paths = [self._project_line(*line) for line in lines]
        if self.view.flat:
            lap = self.view.project(self.view.lon + 360.0, self.view.lat)
            paths += [path + shift for shift in (-lap, lap) for path in paths if self.view.holds(path + shift).any()]
        return paths

    def _project_line(self, lon: Floats, lat: Floats) -> Vectors:
        known = np.isfinite(lon) & np.isfinite(lat)
        return self.view.project(np.unwrap(wrap_lon(lon[known], self.view.lon), period=360.0), lat[known])

    def _write(self, at: complex, text: str, **font: Any) -> None:
        self.axes.text(at.real, at.imag, text, zorder=_OVER_LAND + 2, path_effects=_HALO, **font)

    def _reserve(self, centre: complex, half: complex) -> None:
        grid = np.linspace(-1, 1, 15)
        self._taken.append(centre + np.add.outer(grid * half.real, 1j * grid * half.imag).ravel())

    def _draw_land(self, coastline: "Coastline | None") -> None:
        point = self.point / SHORTEST_DEGREE
        rings = shore_rings(self.view.box(1.1), 0.35 * point, coastline, least_lake=8 * point)
        land = _compound([self.view.project(*ring.T) for ring in rings])
        fine = min(1.0, max(0.45, (400 / self.point) ** 0.25))  # thinner lines on smaller scales
        # The fill goes over the strokes, which hides the seams of the land along the dateline.
        for colour, width, alpha, order in ((SHALLOWS, 4, 0.4, 1), (SHORE, 1.2, 1.0, _LAND)):
            style = {"ec": colour, "lw": width * fine, "alpha": alpha, "zorder": order, "joinstyle": "round"}
            self.axes.add_artist(PathPatch(land, fill=False, snap=False, **style))
        self.axes.add_artist(PathPatch(land, fc=LAND, lw=0, snap=False, zorder=_LAND))
        for spine in self.axes.spines.values():
            spine.set_zorder(_OVER_LAND + 3)

    def _draw_scale(self) -> None:
        longest = self.view.corner.real / 2
        decade = 10 ** np.floor(np.log10(longest))
        length = decade * max(digit for digit in (1, 2, 5) if digit * decade <= longest)
        start = -self.view.corner + self.point * (12 + 11j)
        for k, colour in enumerate([INK, "white"] * 2):
            corner = (start.real + k * length / 4, start.imag)
            block = Rectangle(corner, length / 4, 3 * self.point, fc=colour, ec=INK, lw=0.6, zorder=_OVER_LAND + 2)
            self.axes.add_artist(block)
        self._write(start + 6j * self.point, f"{length / 1e3:,g} km", size=8)
        self._reserve(start + length / 2 + 6j * self.point, length / 2 + 8j * self.point)


def add_locator(sheet: Page, charts: Sequence[Chart]) -> None:
    """Show where in the world the charts are, unless that is plain from them."""
    height = 2 * max(chart.view.corner.imag for chart in charts)
    if height > 1.5e6 or not (axes := sheet.locator()):
        return
    frames = [tuple(values.ravel() for values in chart.view.rim()[:2]) for chart in charts]
    lon, lat = np.concatenate(frames, axis=1)
    for span in (max(8 * height, 5e5), 3e6, 7e6):  # as far out as it takes to see some land
        if span == 7e6 or any(outlines(View.around(lon, lat, 1.0, span).box(), span / SHORTEST_DEGREE / 20)):
            break
    world = Chart(axes, lon, lat, min(span, 7e6))
    world.lines(((frame[0], frame[1]) for frame in frames), color=RED, linewidth=3 if world.view.flat else 1.3)


def _xy(points: Vectors) -> Floats:
    return np.column_stack([points.real, points.imag])


def _compound(rings: Sequence[Vectors]) -> Path:
    return Path.make_compound_path(*(Path(_xy(ring), closed=True) for ring in rings if len(ring) > 2))
