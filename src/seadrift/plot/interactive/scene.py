"""`Scene`: all that a map shows, as JSON for the viewer or as a page that stands alone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from seadrift._version import __version__
from seadrift.arrays import Floats, Ints
from seadrift.coast import CREDIT
from seadrift.geo import Box
from seadrift.io.output import PathLike, check_outputs, staged
from seadrift.plot.interactive import assets, land
from seadrift.plot.interactive.layers import Layer, Line, places_of
from seadrift.times import to_seconds

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline

MOST_TIMES = 121

_POLAR = 80.0
_LEAST_REACH = 1500.0  # metres from the middle of the first view to its edge


class Timeline(NamedTuple):
    hours: Floats
    """In the order of play. They count from `origin`, or if there is none, from each drifter's own `since`."""
    origin: np.datetime64 | None
    opens_at: int = -1
    """Which of them is shown first."""
    counted: bool = True
    """Whether the hours mean something to the reader, beside the date."""
    since: str = "issue time"


class Table(NamedTuple):
    """Choosing a row goes to its one of `places`, which may be NaN. Columns that are `figures` are flush right.

    With no `headings`, it is a list, whose cells lie one under another.
    """

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    places: Line
    caption: str = ""
    figures: Sequence[int] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    title: str
    subtitle: str = ""
    layers: Sequence[Layer] = ()
    """From the bottom up."""
    timeline: Timeline | None = None
    stamps: Mapping[str, str] = field(default_factory=dict)
    """Warnings beside the title, such as `hindcast`, each with its meaning."""
    notes: Sequence[str] = ()
    tables: Sequence[Table] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict)
    credit: str = CREDIT
    bounds: Box | None = None
    """The first view. By default it holds the layers."""
    coastline: "Coastline | None" = None
    """A user's own."""
    answers: bool = False
    """Whether the first note is the answer, which then stands under the title."""

    def to_json(self) -> str:
        """What the viewer's `show` takes. The world's coast is left for the viewer to ask for."""
        return self._json([])

    def html(self) -> str:
        """One page that needs no network: the scene, its coast, the viewer and Leaflet."""
        return assets.page(self.title, self._json(land.patches_for(self._box, *self._places)))

    def stamped(self, word: str, meaning: str) -> Self:
        return replace(self, stamps={word: meaning, **self.stamps})

    def write(self, path: Path) -> None:
        path.write_bytes(self.html().encode())

    def save(self, path: PathLike) -> Path:
        """Write the page, whole or not at all."""
        with staged(outputs := check_outputs([path], [".html"])) as (draft,):
            self.write(draft)
        return outputs[0]

    @cached_property
    def _places(self) -> Line:
        return places_of(self.layers)

    @cached_property
    def _box(self) -> Box:
        if self.bounds or not len(self._places[0]):
            return self.bounds or Box(-180.0, 180.0, -60.0, 70.0)
        return Box.around(*self._places).grown(_LEAST_REACH)

    def _json(self, coast: list[dict[str, Any]]) -> str:
        box, timeline = self._box, self.timeline
        content = {
            **{name: getattr(self, name) for name in ("title", "subtitle", "credit", "answers")},
            "version": __version__,
            "stamps": dict(self.stamps),
            "notes": list(self.notes),
            "provenance": json.dumps(dict(self.provenance), indent=1, ensure_ascii=False) if self.provenance else "",
            "bounds": vars(box),
            "pole": int(box.north >= _POLAR and box.south > 0) - int(box.south <= -_POLAR and box.north < 0),
            "timeline": timeline and _timeline(timeline),
            "layers": [layer.content for layer in self.layers],
            "tables": list(map(_table, self.tables)),
            "coast": coast + ([land.own_patch(self.coastline)] if self.coastline else []),
        }
        return json.dumps(content, separators=(",", ":"), allow_nan=False)

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts" style="width:100%;height:620px;border:0"'
        return f'<iframe {frame} title="{escape(self.title)}" srcdoc="{escape(self.html())}"></iframe>'

    def __repr__(self) -> str:
        return f"<Scene: {self.title}>"


def evenly(count: int, most: int = MOST_TIMES) -> Ints:
    """Up to `most` of the numbers below `count`, a whole stride apart, and the last."""
    return np.union1d(np.arange(0, count, max(1, -(-(count - 1) // (max(most, 2) - 1)))), count - 1)


def _timeline(timeline: Timeline) -> dict[str, Any]:
    return {
        "hours": np.round(timeline.hours, 6).tolist(),
        "origin": None if timeline.origin is None else float(to_seconds(timeline.origin)),
        "opensAt": int(timeline.opens_at % len(timeline.hours)),
        "counted": timeline.counted,
        "since": timeline.since,
    }


def _table(table: Table) -> dict[str, Any]:
    places = np.column_stack(table.places).round(5).tolist()
    return table._asdict() | {"places": [place if np.isfinite(sum(place)) else None for place in places]}
