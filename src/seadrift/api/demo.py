"""The main job, end to end, in the synthetic sea."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from seadrift.api.forecast import forecast
from seadrift.api.simulate import simulate
from seadrift.coast import distance_to_land
from seadrift.engine.release import Release
from seadrift.errors import SeadriftError
from seadrift.geo import Box, distance
from seadrift.io.output import PathLike, check_outputs, staged
from seadrift.io.tables import write_table
from seadrift.plot import forecast as forecast_map
from seadrift.plot.interactive.forecast import forecast_scene
from seadrift.progress import progress
from seadrift.results.forecast import Forecast
from seadrift.synthetic import synthetic_sea
from seadrift.synthetic.export import write_field
from seadrift.synthetic.radar import radar_series
from seadrift.tracks import Tracks

_DRIFTERS, _ON_THE_MAP, _DAYS_OF_HISTORY = 60, 6, 7
_LEADS = (24, 48, 72)
_COASTAL = 50e3  # metres
_DEBRIS = Release(-9.5, 39.45, particles=3000)
_RADAR = Box(west=-10.75, east=-9.0, south=38.5, north=40.0)
_HEADING = "seadrift demo: a synthetic sea off Portugal"
_SYNTHETIC = "synthetic", "the sea and its drifters are made up"
_FILES = {
    "fleet.html": "some drifters' forecasts, as a map to open in a browser",
    "debris.html": "likewise, the debris drifting ashore",
    "forecast.png": "a drifter near the coast, with its true track",
    "fleet.png": "that drifter and its neighbours",
    "debris.png": "debris released off Peniche",
    "forecast.csv": "every drifter's forecast",
    "tracks.csv": "the fixes up to the issue time",
    "currents.nc": "the imperfect model's currents",
    "wind.nc": "its wind",
    "radar.nc": "the true currents off Peniche up to the issue time, with noise and holes",
    "report.txt": "this text",
}


@dataclass(frozen=True, eq=False, repr=False)
class Demo:
    folder: Path
    scores: pd.DataFrame
    """A row for each forecaster: `error_24h_km`, `error_48h_km`, `error_72h_km` (means) and `in_90` (a share)."""

    def table(self) -> str:
        tracks, currents, wind = (
            shlex.quote(str(self.folder / name)) for name in ("tracks.csv", "currents.nc", "wind.nc")
        )
        return "\n".join(
            [
                _HEADING,
                f"{_DRIFTERS} drifters with {_DAYS_OF_HISTORY} days of fixes, scored against the synthetic truth.",
                "",
                f"{'mean error in km at':<26}"
                + "".join(f"{hours:>5} h" for hours in _LEADS)
                + "   inside the 90% circle",
                *(
                    f"{name:<26}" + "".join(f"{km:7.1f}" for km in errors) + f"{inside:8.0%}"
                    for name, *errors, inside in self.scores.itertuples()
                ),
                "",
                "Runs with forcing are hindcasts: they use a model of the days ahead. Real seas give other errors.",
                "",
                f"In {self.folder}:",
                *(f"  {name:<14}{meaning}" for name, meaning in _FILES.items()),
                "",
                "Try:",
                f"  seadrift forecast {tracks} --currents {currents} --wind {wind} -o map.png",
            ]
        )

    __repr__ = table


def demo(folder: PathLike = "seadrift-demo") -> Demo:
    """Forecast synthetic drifters four ways and release some debris. Maps, forecasts and inputs go into `folder`."""
    paths = _claim(Path(folder))
    with staged(paths) as drafts, progress("Running the demo", 4) as advance:
        draft = dict(zip(_FILES, drafts, strict=True))
        sea = synthetic_sea(days=_DAYS_OF_HISTORY + _LEADS[-1] / 24)
        issued = sea.start + np.timedelta64(_DAYS_OF_HISTORY, "D")
        observed, truth = sea.drifters(_DRIFTERS)
        tracks = observed.where(observed.time <= issued)
        advance(1)

        forecasts = {
            name: forecast(tracks, forcing, model=model, at=issued, hours=_LEADS[-1])
            for name, model, forcing in (
                ("auto, with forcing", "auto", sea.model),
                ("auto, from the track alone", "auto", None),
                ("physics", "physics", sea.model),
                ("persistence", "persistence", None),
            )
        }
        result = Demo(Path(folder), _scores(forecasts, truth))
        advance(1)

        debris = simulate(sea.model, _DEBRIS, at=issued, hours=_LEADS[-1], diffusivity=20.0)
        debris.save(draft["debris.png"])
        debris.scene().stamped(*_SYNTHETIC).write(draft["debris.html"])
        advance(1)

        best = forecasts["auto, with forcing"]
        shown = _worth_mapping(best)
        for name, ids in (("forecast.png", shown[:1]), ("fleet.png", shown[:_ON_THE_MAP])):
            forecast_map.write(best.select(ids), draft[name], truth, "Synthetic truth")
        fleet = forecast_scene(best.select(shown[:_ON_THE_MAP]), sea.model, truth, "Synthetic truth")
        fleet.stamped(*_SYNTHETIC).write(draft["fleet.html"])
        best.save(draft["forecast.csv"])
        write_table(tracks.to_pandas(), draft["tracks.csv"])
        for role, name in (("current", "currents.nc"), ("wind", "wind.nc")):
            write_field(sea.model.fields[role], role, draft[name])
        write_field(radar_series(sea, _RADAR, issued), "current", draft["radar.nc"])
        draft["report.txt"].write_text(result.table() + "\n", encoding="utf-8")
    return result


def _claim(folder: Path) -> list[Path]:
    """The demo's files have common names, so it replaces them only where it wrote them itself."""
    if folder.exists() and not folder.is_dir():
        raise SeadriftError(f"Cannot write the demo to {folder}, which is a file; choose a folder.")
    paths, report = [folder / name for name in _FILES], folder / "report.txt"
    ours = report.is_file() and report.read_bytes().startswith(_HEADING.encode())
    if not ours and (taken := next((path for path in paths if path.exists()), None)):
        raise SeadriftError(f"The demo would replace {taken}, which it did not write; choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return check_outputs(paths, {path.suffix for path in paths})


def _scores(forecasts: dict[str, Forecast], truth: Tracks) -> pd.DataFrame:
    """Over the cases that every forecaster answered and the truth covers."""
    true = truth.to_pandas()[["id", "time", "lon", "lat"]]
    cases = pd.concat([each.to_pandas().assign(forecaster=name) for name, each in forecasts.items()])
    cases = cases[cases.lead_hours.isin(_LEADS)].merge(true, on=["id", "time"], suffixes=("", "_true"))
    cases = cases[cases.groupby(["id", "time"]).forecaster.transform("size") == len(forecasts)]
    km = distance(cases.lon, cases.lat, cases.lon_true, cases.lat_true) / 1e3
    cases = cases.assign(km=km, inside=km <= cases.radius90_km)
    errors = cases.pivot_table("km", "forecaster", "lead_hours").rename(columns="error_{:g}h_km".format)
    return errors.assign(in_90=cases.groupby("forecaster").inside.mean()).loc[list(forecasts)].rename_axis(columns=None)


def _worth_mapping(forecast: Forecast) -> list[str]:
    """The ids, outward from the coastal drifter that is forecast to go farthest. The truth plays no part."""
    lon, lat = forecast.lon[:, 0], forecast.lat[:, 0]
    coastal = distance_to_land(lon, lat, _COASTAL) < _COASTAL
    first = np.argmax(coastal * distance(lon, lat, forecast.lon[:, -1], forecast.lat[:, -1]))
    return list(forecast.ids[np.argsort(distance(lon[first], lat[first], lon, lat))])
