"""A forecast as GeoJSON (RFC 7946)."""

from pathlib import Path

from seadrift.io.writers.forecast_rows import skipped_statuses
from seadrift.io.writers.forecast_shapes import features
from seadrift.io.writers.forecast_text import title
from seadrift.io.writers.geojson import write_features
from seadrift.prediction import Prediction


def write(forecast: Prediction, path: Path) -> None:
    found = [
        (shape, {"id": name, "kind": kind, **facts})
        for name, of_track in features(forecast)
        for kind, shape, facts in of_track
    ]
    skipped = [
        (None, {"id": name, "kind": "skipped", "status": why}) for name, why in skipped_statuses(forecast).items()
    ]
    # Most map programs show only a feature's own properties, so each carries the stamp.
    stamp = {"model": forecast.model, "hindcast": bool(forecast.hindcast)}
    stamped = ((shape, facts | stamp) for shape, facts in (*found, *skipped))
    write_features(stamped, path, title(forecast), forecast.provenance)
