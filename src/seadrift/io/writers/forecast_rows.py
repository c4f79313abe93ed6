"""A forecast as a table: a row for each track and lead, then a row for each track that was skipped."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Times
from seadrift.geo import wrap_lon
from seadrift.prediction import Prediction
from seadrift.times import HOUR

if TYPE_CHECKING:
    import pandas as pd

DECIMALS = {"lead_hours": 6, "lon": 6, "lat": 6, "radius50_km": 3, "radius90_km": 3}
"""What text formats keep: a decimetre of position and a metre of radius."""


def valid_times(forecast: Prediction) -> Times:
    """(n, leads)"""
    return forecast.issued[:, None] + np.round(forecast.lead_hours * HOUR * 1e3).astype("timedelta64[ms]")


def skipped_statuses(forecast: Prediction) -> dict[str, str]:
    return {name: f"unusable; {reason}" for name, reason in forecast.skipped.items()}


def to_frame(forecast: Prediction) -> "pd.DataFrame":
    import pandas as pd

    skipped = skipped_statuses(forecast)
    blank = np.full(len(skipped), np.nan)
    columns = {
        "id": (forecast.ids[:, None], np.array(list(skipped), object)),
        "time": (valid_times(forecast), np.full(len(skipped), "NaT", "datetime64[us]")),
        "lead_hours": (forecast.lead_hours, blank),
        "lon": (wrap_lon(forecast.lon), blank),
        "lat": (forecast.lat, blank),
        "radius50_km": (forecast.radius50_km, blank),
        "radius90_km": (forecast.radius90_km, blank),
        "status": (forecast.status, np.array(list(skipped.values()), object)),
    }
    return pd.DataFrame(
        {name: np.append(np.broadcast_to(rows, forecast.lon.shape), rest) for name, (rows, rest) in columns.items()}
    )


def write(forecast: Prediction, path: Path) -> None:
    from seadrift.io.tables import write_table

    frame = to_frame(forecast)
    record = {**forecast.provenance, "model": forecast.model, "hindcast": bool(forecast.hindcast)}
    write_table(frame.round(DECIMALS) if path.suffix.lower() == ".csv" else frame, path, record)
