"""Arrays as compact JSON, which `viewer/unpack.js` reads."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_DEGREE_DECIMALS = 5  # about a metre


def packed(values: ArrayLike, decimals: int = 0) -> dict[str, Any]:
    """Flat, and rounded: the steps between neighbours, zigzag-coded, in byte planes, deflated. NaN survives."""
    scaled = np.ravel(values) * 10.0**decimals
    known = np.isfinite(scaled)
    least = np.floor(scaled.min(where=known, initial=np.inf)) if known.any() else 0.0
    # Counting from 1 leaves 0 for a blank, so that gaps cost no more than the values beside them.
    steps = np.diff(np.where(known, np.rint(scaled) - (least - 1), 0), prepend=0).astype(np.int64)
    zigzag = ((steps << 1) ^ (steps >> 63)).astype("<u8")
    width = max(1, (int(zigzag.max(initial=0)).bit_length() + 7) // 8)
    planes = zigzag.view(np.uint8).reshape(-1, 8)[:, :width].T.tobytes()
    text = base64.b64encode(zlib.compress(planes, 1)).decode()
    return {"packed": text, "count": len(scaled), "least": float(least), "decimals": decimals}


def positions(lon: ArrayLike, lat: ArrayLike) -> dict[str, Any]:
    return {"lon": packed(lon, _DEGREE_DECIMALS), "lat": packed(lat, _DEGREE_DECIMALS)}


def ragged(lengths: ArrayLike) -> dict[str, Any]:
    """Where each of some runs starts, and where the last ends."""
    return packed(np.r_[0, np.cumsum(lengths)])
