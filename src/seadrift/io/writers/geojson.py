"""Writing GeoJSON (RFC 7946), a feature a line."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import shapely

Feature = tuple[shapely.Geometry | None, Mapping[str, Any]]
"""A shape and its properties."""


def write_features(features: Iterable[Feature], path: Path, name: str, provenance: Mapping[str, Any]) -> None:
    body = ",\n".join(
        f'{{"type":"Feature","geometry":{shapely.to_geojson(shape) or "null"},"properties":{_json(dict(facts))}}}'
        for shape, facts in features
    )
    about = f'"name":{_json(name)},"provenance":{_json(dict(provenance))}'
    path.write_text(f'{{"type":"FeatureCollection",{about},"features":[\n{body}\n]}}\n', encoding="utf-8")


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
