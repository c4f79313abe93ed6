"""`Forecast`: a prediction that can save, convert and show itself."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.output import PathLike, check_outputs, staged
from seadrift.io.writers import forecast_rows, forecast_text
from seadrift.prediction import Prediction
from seadrift.tracks import Tracks

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from seadrift.plot.interactive.scene import Scene

_WRITERS = {  # modules with `write(forecast, path)`, each loaded only when its format is asked for
    ".csv": "io.writers.forecast_rows",
    ".parquet": "io.writers.forecast_rows",
    ".nc": "io.writers.forecast_netcdf",
    ".geojson": "io.writers.forecast_geojson",
    ".kml": "io.writers.forecast_kml",
    ".gpx": "io.writers.forecast_gpx",
    ".png": "plot.forecast",
}


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Prediction):
    """Where each drifter is expected at each lead, with its 50% and 90% regions."""

    FORMATS: ClassVar[tuple[str, ...]] = (*_WRITERS, ".html")

    forcing: Forcing | None = None
    """What its map shows as arrows."""
    _extended: Callable[[], Forcing] | None = None
    """That forcing with its forecast of currents, which is made again only for a map."""

    @classmethod
    def of(
        cls, prediction: Prediction, forcing: Forcing | None = None, extended: Callable[[], Forcing] | None = None
    ) -> Self:
        values = {field.name: getattr(prediction, field.name) for field in fields(Prediction)}
        return cls(**values, forcing=forcing, _extended=extended)

    def select(self, ids: str | Iterable[str]) -> Self:
        """Only these tracks, in the order that they have here."""
        wanted = {ids} if isinstance(ids, str) else set(map(str, ids))
        if unknown := wanted.difference(self.ids, self.skipped):
            raise SeadriftError(f"The forecast has no track {min(unknown)!r}; choose from its `ids`.")
        keep = np.array([name in wanted for name in self.ids], bool)
        chosen: dict[str, Any] = {"skipped": {name: why for name, why in self.skipped.items() if name in wanted}}
        for name, value in vars(self).items():
            if isinstance(value, Tracks):
                rows = value.where(keep[value.track_of_row])
                chosen[name] = replace(rows, ids=rows.ids[keep], offsets=rows.offsets[np.append(keep, True)])
            elif isinstance(value, np.ndarray) and name != "lead_hours":
                chosen[name] = value[keep]
        return replace(self, **chosen)

    def save(self, *paths: PathLike) -> list[Path]:
        """Write every file or none, each in the format that its extension names. No input is ever replaced."""
        outputs = check_outputs(paths, self.FORMATS, (*self.past.sources, *self.inputs))
        with staged(outputs) as drafts:
            for draft in drafts:
                if draft.suffix.lower() == ".html":
                    self.scene().write(draft)
                else:
                    import_module(f"seadrift.{_WRITERS[draft.suffix.lower()]}").write(self, draft)
        return outputs

    def scene(self) -> "Scene":
        """The interactive map, which shows itself in a notebook."""
        from seadrift.plot.interactive.forecast import forecast_scene

        return forecast_scene(self, self._extended() if self._extended else self.forcing or Forcing())

    def to_pandas(self) -> "pd.DataFrame":
        """Rows `id, time, lead_hours, lon, lat, radius50_km, radius90_km, status`; a skipped track has one, blank."""
        return forecast_rows.to_frame(self)

    def to_xarray(self) -> "xr.Dataset":
        """CF trajectories on (trajectory, obs), with one `obs` for each lead."""
        from seadrift.io.writers.forecast_netcdf import to_dataset

        return to_dataset(self)

    def table(self) -> str:
        """A few leads of the first few tracks, as plain text."""
        return forecast_text.to_text(self)

    def __getstate__(self) -> dict[str, Any]:
        """Fields read open files, which cannot go to another process."""
        return vars(self) | {"forcing": None, "_extended": None}

    def _repr_html_(self) -> str:
        return forecast_text.to_html(self)

    def __repr__(self) -> str:
        return f"<{forecast_text.title(self)}. {forecast_text.subtitle(self)}>"
