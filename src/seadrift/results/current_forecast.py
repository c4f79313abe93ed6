"""`CurrentForecast`: a forecast of currents that can save, convert and show itself."""

from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from seadrift.currents import layouts
from seadrift.currents.prediction import CurrentPrediction
from seadrift.io.output import PathLike, check_outputs, staged

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from seadrift.plot.interactive.scene import Scene

_DECIMALS = 5


class CurrentForecast(CurrentPrediction):
    """The current at each point of the input's grid, from the issue time on, with its spread and its ensemble."""

    FORMATS: ClassVar[tuple[str, ...]] = (".nc", ".csv", ".parquet", ".png", ".gif", ".html")

    def save(self, *paths: PathLike) -> list[Path]:
        """Write every file or none, each in the format that its extension names. No input is ever replaced."""
        outputs = check_outputs(paths, self.FORMATS, self.inputs)
        with staged(outputs) as drafts:
            for draft in drafts:
                self._write(draft, draft.suffix.lower())
        return outputs

    def _write(self, path: Path, suffix: str) -> None:
        if suffix == ".nc":
            self.to_xarray().to_netcdf(path, engine="netcdf4")
        elif suffix == ".html":
            self.scene().write(path)
        elif suffix in (".png", ".gif"):
            from seadrift.plot import current_forecast

            (current_forecast.draw if suffix == ".png" else current_forecast.animate)(self, path)
        else:
            from seadrift.io.tables import write_table

            rows = self.to_pandas()
            if suffix == ".csv":
                rows = rows.round(dict.fromkeys(rows.select_dtypes("floating"), _DECIMALS))
            write_table(rows, path, {**self.provenance, "model": self.model, "hindcast": self.hindcast})

    def scene(self) -> "Scene":
        """The interactive map, which shows itself in a notebook."""
        from seadrift.plot.interactive.currents import currents_scene

        return currents_scene(self)

    def to_xarray(self) -> "xr.Dataset":
        """CF `u`, `v`, `spread` and `origin` on (time, lat, lon), and `u_member` and `v_member` if there are any."""
        return layouts.to_dataset(self)

    def to_pandas(self) -> "pd.DataFrame":
        """Rows `time, lead_hours, lon, lat, u, v, spread, origin`, then `u_0, v_0, …` for any members."""
        return layouts.to_frame(self)

    def table(self) -> str:
        """Means over the grid at a few leads, as plain text."""
        return layouts.to_text(self)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.table())}</pre>"

    def __repr__(self) -> str:
        return f"<{layouts.title(self)}>"
