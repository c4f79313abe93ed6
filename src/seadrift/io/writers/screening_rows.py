"""Screened rows, and events, as tables, CF trajectories and GeoJSON points."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seadrift.io.tables import TABLE_FORMATS, write_table


def write(rows: pd.DataFrame, path: Path, title: str, provenance: Mapping[str, Any]) -> None:
    """Each row has a `lon` and a `lat`, which may be blank."""
    if path.suffix.lower() in TABLE_FORMATS:
        write_table(rows.astype(dict.fromkeys(rows.select_dtypes("category"), "string[pyarrow]")), path, provenance)
    elif path.suffix.lower() == ".nc":
        from seadrift.io.writers.trajectories import write_indexed

        write_indexed(rows, path, provenance)
    else:
        _write_points(rows, path, title, provenance)


def _write_points(rows: pd.DataFrame, path: Path, title: str, provenance: Mapping[str, Any]) -> None:
    import json

    import shapely

    from seadrift.io.writers.geojson import write_features

    points = np.where(rows["lon"].notna(), shapely.points(rows["lon"], rows["lat"]), None)
    times = {name: rows[name].dt.tz_localize("UTC") for name in rows.select_dtypes("datetime")}
    facts = rows.drop(columns=["lon", "lat"]).assign(**times).to_json(orient="records", date_format="iso")
    write_features(zip(points, json.loads(facts), strict=True), path, title, provenance)
