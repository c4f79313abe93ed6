"""The kinds of thing that a `Scene` can show. Each has a `name` in the legend, and `facts` to show on hover.

Arrays that change have the scene's times on their last axis. Colours are like `#1f5a8c`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from seadrift.arrays import Bools, Floats, Ints, Times, Vectors
from seadrift.geo import Box
from seadrift.plot.interactive.packing import packed, positions, ragged
from seadrift.times import to_seconds

Line = tuple[Floats, Floats]
Symbol = Literal["dot", "ring", "cross", "star", "square", "triangle", "diamond", "number"]


class Numbers(NamedTuple):
    values: ArrayLike
    unit: str = ""
    decimals: int = 1


Facts = Mapping[str, Numbers | ArrayLike]
"""By label: `Numbers`, texts or times, on (item,) or (item, time). A blank is not shown."""


class Scale(NamedTuple):
    """Colours spread evenly from `low` to `high`. With `log`, those and the values are powers of ten."""

    colours: Sequence[str]
    low: float
    high: float
    unit: str = ""
    log: bool = False


class State(NamedTuple):
    """What a moving point can be doing. With `counts`, the legend says how many are, at each time."""

    name: str
    colour: str
    counts: Sequence[int] | None = None


@dataclass(frozen=True, eq=False)
class Layer:
    content: dict[str, Any]
    """What the viewer is sent."""
    places: Line = field(default_factory=lambda: (np.empty(0), np.empty(0)))
    """What the first view should hold."""

    def hidden(self) -> "Layer":
        """Switched off until its reader wants it."""
        return Layer(self.content | {"hidden": True})

    def unframed(self) -> "Layer":
        """The first view need not hold it."""
        return Layer(self.content)

    def framing(self, lon: Floats, lat: Floats) -> "Layer":
        """The first view holds these places."""
        return Layer(self.content, (lon.ravel(), lat.ravel()))


def places_of(layers: Iterable[Layer]) -> Line:
    """All that the first view should hold."""
    lon, lat = np.concatenate([np.empty((2, 0)), *(layer.places for layer in layers)], axis=1)
    return lon[known := np.isfinite(lon + lat)], lat[known]


def lines(
    name: str,
    paths: Iterable[Line],
    colour: str | Scale,
    *,
    values: ArrayLike | None = None,
    width: float = 1.5,
    opacity: float = 1.0,
    dashed: bool = False,
    fill: float = 0.0,
    edged: bool = False,
    labels: Sequence[str] = (),
    titles: ArrayLike | None = None,
    facts: Facts | None = None,
    times: Times | None = None,
) -> Layer:
    """Tracks, outlines or stretches of shore. A `Scale` colours each by its one of `values`.

    With `fill`, an opacity, they are the rings of an area. `edged` adds a white edge. `times` has one for each vertex.
    The first lines lie on top, and get the `labels`.
    """
    paths = list(paths)
    lon, lat = (np.concatenate([np.empty(0), *(path[k] for path in paths)]) for k in (0, 1))
    content = {"starts": ragged([len(path[0]) for path in paths]), **positions(lon, lat), **_paint(colour, values)}
    content |= {"width": width, "opacity": opacity, "dashed": dashed, "fill": fill, "edged": edged}
    content["labels"] = list(labels)
    content["times"] = None if times is None else _column(times)
    return Layer(_described("lines", name, titles, facts) | content, (lon, lat))


def points(
    name: str,
    lon: ArrayLike,
    lat: ArrayLike,
    colour: str | Scale,
    *,
    values: ArrayLike | None = None,
    symbol: Symbol = "dot",
    size: float = 8.0,
    labels: Sequence[str] = (),
    titles: ArrayLike | None = None,
    facts: Facts | None = None,
) -> Layer:
    """Marks, `size` pixels wide, of which the first lie on top and get the `labels`, where there is room.

    The symbol `number` is a disc with its place in the order, from 1.
    """
    content = {**positions(lon, lat), **_paint(colour, values), "symbol": symbol, "size": size, "labels": list(labels)}
    return Layer(_described("points", name, titles, facts) | content, (np.ravel(lon), np.ravel(lat)))


def movers(
    name: str,
    lon: Floats,
    lat: Floats,
    state: Ints,
    states: Sequence[State],
    *,
    size: float = 8.0,
    labelled: bool = False,
    titles: ArrayLike | None = None,
    facts: Facts | None = None,
) -> Layer:
    """Points on (point, time), each in one of `states` or, with a NaN position, absent. `labelled` writes titles."""
    content = {**positions(lon, lat), "state": packed(state), "states": [each._asdict() for each in states]}
    some = np.unique(np.linspace(0, lon.shape[1] - 1, 9).astype(int))
    places = lon[:, some].ravel(), lat[:, some].ravel()
    return Layer(_described("movers", name, titles, facts) | content | {"size": size, "labelled": labelled}, places)


def regions(
    name: str,
    centres: Line,
    radius_km: Floats,
    elongation: Floats,
    bearing: Floats,
    colour: str,
    edge: str,
    *,
    dashed: bool = False,
    over_land: Bools,
) -> Layer:
    """Ellipses on (region, time), as a `Prediction` has them. Land hides all but those that are `over_land`."""
    content = {**positions(*centres), "radius": packed(radius_km, 3), "elongation": packed(elongation, 2)}
    content |= {"bearing": packed(bearing), "overLand": packed(over_land)}
    return Layer(_described("regions", name) | content | {"colour": colour, "edge": edge, "dashed": dashed})


def raster(name: str, grids: Sequence[tuple[Box, Floats]], scale: Scale, *, fades: bool = False) -> Layer:
    """For each time, or once for all, a box and its equal cells on (row, column), from the south-west.

    One that `fades` is clear at the low end, and tells its value on hover.
    """
    frames = [{**vars(box), "rows": len(cells), "columns": cells.shape[1]} for box, cells in grids]
    values = packed(np.concatenate([cells.ravel() for _, cells in grids]), 2)
    return Layer(_described("raster", name) | {"frames": frames, "fades": fades, "values": values} | _paint(scale))


def arrows(
    name: str,
    lon: Floats,
    lat: Floats,
    velocity: Vectors,
    spacing: Floats,
    colour: str,
    *,
    marked: tuple[Bools, State] | None = None,
    facts: Facts | None = None,
) -> Layer:
    """m/s on (point, time). A point is drawn once its `spacing`, in metres, is wide enough on the screen.

    Those that are `marked` take the name and colour of that state.
    """
    speeds = np.abs(velocity[np.isfinite(velocity)])
    brisk = max(float(np.percentile(speeds[:: len(speeds) // 20_000 + 1], 95)) if len(speeds) else 0, 0.01)
    decimals = 3 if brisk < 3 else 2  # enough that a slack current's bearing is right on hover
    content = {**positions(lon, lat), "u": packed(velocity.real, decimals), "v": packed(velocity.imag, decimals)}
    content |= {"spacing": packed(spacing), "brisk": brisk, "colour": colour}
    if marked and marked[0].any():
        content |= {"marked": packed(marked[0]), "mark": marked[1]._asdict()}
    return Layer(_described("arrows", name, None, facts) | content)


def _described(kind: str, name: str, titles: ArrayLike | None = None, facts: Facts | None = None) -> dict[str, Any]:
    told = [{"label": label, **_column(values)} for label, values in (facts or {}).items()]
    return {"kind": kind, "name": name, "titles": None if titles is None else _column(titles), "facts": told}


def _paint(colour: str | Scale, values: ArrayLike | None = None) -> dict[str, Any]:
    if isinstance(colour, str):
        return {"colour": colour}
    paint: dict[str, Any] = {"scale": colour._asdict() | {"low": float(colour.low), "high": float(colour.high)}}
    if values is not None:
        paint["shades"] = packed(np.subtract(values, colour.low) / (colour.high - colour.low or 1), 3)
    return paint


def _column(given: Numbers | ArrayLike) -> dict[str, Any]:
    values = np.asarray(given.values if isinstance(given, Numbers) else given)
    column: dict[str, Any] = {"changes": values.ndim > 1}
    if isinstance(given, Numbers):
        return column | {"values": packed(values, given.decimals), "unit": given.unit, "decimals": given.decimals}
    if values.dtype.kind == "M":
        return column | {"values": packed(to_seconds(values) // 60), "minutes": True}
    codes, texts = pd.factorize(values.ravel())
    return column | {"values": packed(codes), "texts": list(map(str, texts))}
