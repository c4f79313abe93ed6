"""What sets radar apart from a model: its gaps are holes and not land, and a missing hour is an outage."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Times
from seadrift.fields import Field
from seadrift.io.files import check_size

if TYPE_CHECKING:
    import xarray as xr

_DESCRIBING = re.compile("title|source|summary|instrument|sensor|platform")
_RADAR = re.compile(r"(\bhf|high.frequency).?radar|\b(hfr|codar|seasonde|wera|lluv)\b")
_MOST_TIMES = 5_000_000
_SAMPLED_TIMES, _SAMPLED_LINES = 8, 200
_FLICKERING_SHARE = 0.2  # more than the tidal flats of a model that wets and dries


def says_radar(dataset: xr.Dataset) -> bool:
    """Whether its attributes say that HF radar measured it."""
    about = " ".join(str(text) for key, text in dataset.attrs.items() if _DESCRIBING.search(str(key).lower())).lower()
    return bool(_RADAR.search(about)) and "assimilat" not in about


def is_radar(field: Field) -> bool:
    """By what its file says or, if that is nothing and it skips some times, by gaps that come and go."""
    if field.patchy is not None:
        return field.patchy
    if field.time is None or not _missing_counts(field.time)[1].any():
        return False
    middle = [slice(max(size - _SAMPLED_LINES, 0) // 2, (size + _SAMPLED_LINES) // 2) for size in field.shape]
    steps = np.unique(np.linspace(0, len(field.time) - 1, _SAMPLED_TIMES).astype(int))
    known = np.concatenate([np.isfinite(field.read(slice(k, k + 1), *middle)[..., 0]) for k in steps])
    known = known[known.any(axis=(1, 2))]
    ever = known.any(axis=0)
    return bool(np.sum(ever & ~known.all(axis=0)) > _FLICKERING_SHARE * ever.sum())


def with_outages(field: Field) -> Field:
    """Patchy, and with an empty slice for each time that is missing, so that nothing interpolates across it."""
    if field.time is None:
        return replace(field, patchy=True)
    step, missing = _missing_counts(field.time)
    check_size(field.source or "The dataset", len(field.time) + int(missing.sum()), _MOST_TIMES, "times, with its gaps")
    before = np.repeat(np.arange(len(field.time)), np.append(missing, 0) + 1)
    later = np.arange(len(before)) - np.searchsorted(before, before)

    def read(times: slice, rows: slice, columns: slice) -> NDArray[np.float32]:
        present = later[times] == 0
        stored = before[times][present]
        first, stop = (stored.min(), stored.max() + 1) if len(stored) else (0, 0)
        found = field.read(slice(first, stop), rows, columns)
        if len(found) == len(present) and present.all():
            return found
        values = np.full((len(present), *found.shape[1:]), np.nan, np.float32)
        values[present] = found[stored - first]
        return values

    return replace(field, time=field.time[before] + later * step, read=read, patchy=True)


def _missing_counts(time: Times) -> tuple[np.timedelta64, NDArray[np.int64]]:
    """The usual step, and how many such are missing after each time but the last."""
    steps, counts = np.unique(np.diff(time), return_counts=True)
    step = steps[counts.argmax()]
    return step, np.maximum(np.rint(np.diff(time) / step).astype(np.int64) - 1, 0)
