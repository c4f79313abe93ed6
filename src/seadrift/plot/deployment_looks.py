"""What the still and the interactive map of a plan share."""

import math

import numpy as np
import shapely
from pykdtree.kdtree import KDTree

from seadrift.arrays import Floats
from seadrift.coast.areas import LINES, parts_of
from seadrift.geo import wrap_lon
from seadrift.planning.findings import Findings
from seadrift.planning.places import circles_the_globe
from seadrift.plot.colours import RED

SHADES = ("#fdf6d3", "#e3eeb0", "#a8d99a", "#5dbb8c", "#1f927f")
TARGET, DOUBTFUL, BEST = RED, "#9c82c4", "#d95f0e"
DOUBT = 0.1
"""The share of a point's members that may leave the data before it is marked."""

_CELLS, _NEIGHBOURS = 200, 8
_ROUND = (1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10)
_CURVE, _HAIR = 0.5, 1e-6  # degrees


def top_of_scale(found: Findings) -> float:
    """A round number, no less than the best score."""
    best = float(found.rows[found.column].max()) or 1.0
    decade = 10.0 ** math.floor(math.log10(best))
    return next(figure * decade for figure in _ROUND if figure * decade >= best * (1 - 1e-9))


def edge_of(area: shapely.Geometry) -> list[tuple[Floats, Floats]]:
    """Its rings. One that circles the globe has no edge along its seam or at a pole."""
    edge = area.segmentize(_CURVE).boundary
    if circles_the_globe(area):
        edge = shapely.line_merge(edge & shapely.box(area.bounds[0], -90, area.bounds[2], 90).buffer(-_HAIR))
    return [(line[:, 0], line[:, 1]) for line in map(shapely.get_coordinates, parts_of(edge, LINES))]


def framed(found: Findings) -> tuple[Floats, Floats]:
    """What a map should hold: the target, and the candidates. Of a grid, only those in and around the scoring part."""
    edge = shapely.get_coordinates(found.survey.course.target)
    points = np.column_stack([wrap_lon(found.rows["lon"], edge[0, 0]), found.rows["lat"]])
    if found.survey.candidates.cell and found.ranking.leaders and not found.reach_km:
        core = np.vstack([edge, points[found.rows[found.column] > 0]])
        low, high = core.min(axis=0), core.max(axis=0)
        points = points[(np.abs(points - (low + high) / 2) <= 0.75 * (high - low)).all(axis=1)]
    lon, lat = np.vstack([edge, points]).T
    return lon, lat


def coverage_grid(found: Findings) -> tuple[Floats, Floats, Floats]:
    """Longitudes and latitudes over the target's box, and on (latitude, longitude) the chance of being covered."""
    sites, chances = found.survey.course.sites, found.ranking.site_chances
    assert sites and chances is not None
    west, south, east, north = found.survey.course.target.bounds
    lon, lat = np.linspace(west, east, _CELLS), np.linspace(south, north, _CELLS)
    ground = np.array([np.cos(np.radians(lat.mean())), 1.0])
    cells = np.dstack(np.meshgrid(lon, lat)).reshape(-1, 2)
    apart, near = KDTree(np.column_stack([sites.lon, sites.lat]) * ground).query(cells * ground, _NEIGHBOURS)
    weights = (1.001 - apart / apart[:, -1:]) ** 2
    return lon, lat, np.average(chances[near], axis=1, weights=weights).reshape(_CELLS, _CELLS)


def path_name(found: Findings) -> str:
    return (
        "Some of the paths" if found.reach_km else "Paths from the best" if found.ranking.leaders else "Nearest paths"
    )
