"""`Deployment`: the result of a plan."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from seadrift.io.writers.antimeridian import cut_area
from seadrift.planning import wording
from seadrift.planning.checks import rows_to_show
from seadrift.planning.findings import Findings
from seadrift.results.product import Product
from seadrift.times import from_seconds, iso

if TYPE_CHECKING:
    import pandas as pd

    from seadrift.io.writers.geojson import Feature
    from seadrift.plot.interactive.scene import Scene

_DECIMALS = {"lon": 6, "lat": 6}


class Deployment(Product):
    """Release points in order: by the plan's aim, or first those chosen to cover the target together."""

    FORMATS = (".csv", ".parquet", ".geojson", ".gpx", ".kml", ".png", ".html")

    def __init__(self, found: Findings, inputs: list[str], notes: list[str]) -> None:
        super().__init__(inputs)
        self._found = found
        self.notes = notes
        """What its user should know, a sentence each."""
        self.provenance = found.provenance
        self.target: shapely.Geometry = cut_area(found.survey.course.target)
        """The area that counted as reaching the target."""

    @property
    def best(self) -> dict[str, Any]:
        """The first row."""
        return {name: values[:1].tolist()[0] for name, values in self._found.rows.items()}

    @property
    def coverage(self) -> float | None:
        """The share of the target that the chosen points are expected to cover, if any were chosen."""
        covered = self._found.ranking.covered
        return None if covered is None else float(covered[-1].mean())

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each candidate, at its best time of release."""
        import pandas as pd

        return pd.DataFrame(self._found.rows)

    def by_time(self) -> "pd.DataFrame":
        """Rows `id, time` and the score, for every candidate at every time of release, from the first members."""
        import pandas as pd

        survey, scores = self._found.survey, self._found.ranking.by_time.ravel()
        ids, time = survey.candidates.ids[survey.candidate(survey.trials)], from_seconds(survey.released(survey.trials))
        return pd.DataFrame({"id": ids, "time": time, self._found.column: scores})

    def table(self, most: int | None = None) -> str:
        """The verdict and the leaders, or the `most` best, as plain text."""
        rows_to_show(most)
        return wording.summary(self._found, most)

    def scene(self) -> "Scene":
        """The interactive map, which shows itself in a notebook."""
        from seadrift.plot.interactive.deployment import deployment_scene

        return deployment_scene(self._found, self.notes)

    def features(self) -> "Iterator[Feature]":
        """The target, and then each candidate with its row."""
        yield self.target, {"kind": "target"}
        rows = self._rounded() | {"time": iso(self._found.rows["time"])}
        for values in zip(*(column.tolist() for column in rows.values()), strict=True):
            facts = {name: value if value == value else None for name, value in zip(rows, values, strict=True)}
            yield shapely.Point(facts.pop("lon"), facts.pop("lat")), {"kind": "candidate", **facts}

    def write(self, path: Path) -> None:
        found, suffix = self._found, path.suffix.lower()
        if suffix == ".png":
            from seadrift.plot.deployment import draw_deployment

            draw_deployment(found, path)
        elif suffix == ".html":
            self.scene().write(path)
        elif suffix == ".geojson":
            from seadrift.io.writers.geojson import write_features

            write_features(self.features(), path, wording.title(found), self.provenance)
        elif suffix in (".gpx", ".kml"):
            self._write_waypoints(path)
        else:
            import pandas as pd

            from seadrift.io.tables import write_table

            write_table(pd.DataFrame(self._rounded() if suffix == ".csv" else found.rows), path, self.provenance)

    def _write_waypoints(self, path: Path) -> None:
        from seadrift.io.writers.waypoints import Waypoint, write_waypoints

        found, rows = self._found, self._found.rows
        heading, *lines = wording.table(found)
        points = []
        for k, line in enumerate(lines[: found.ranking.leaders]):
            cells = dict(zip(heading, line, strict=True))
            name = " ".join(cells.pop(key) for key in ("rank", "id") if key in cells)
            about = "; ".join(f"{key} {cell}" for key, cell in cells.items() if key not in ("lon", "lat"))
            points.append(Waypoint(f"Release {name}", rows["lon"][k], rows["lat"][k], iso(rows["time"][k]), about))
        write_waypoints(points, self.target, path, wording.title(found), wording.verdict(found), self.provenance)

    def _rounded(self) -> dict[str, Any]:
        return {
            name: np.round(values, _DECIMALS.get(name, 4)) if values.dtype == float else values
            for name, values in self._found.rows.items()
        }

    def _repr_html_(self) -> str:
        found = self._found
        rows = "".join(
            f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>"
            for k, row in enumerate(wording.table(found))
            for tag in ["td" if k else "th"]
        )
        above = "<br>".join(map(escape, [wording.subtitle(found), wording.verdict(found), *wording.caveats(found)]))
        below = escape(" ".join(wording.footnotes(found)))
        return f"<p><b>{wording.title(found)}</b><br>{above}</p><table>{rows}</table><p><small>{below}</small></p>"
