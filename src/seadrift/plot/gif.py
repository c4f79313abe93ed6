"""Animating a figure as a GIF with one palette, in which each frame holds only the pixels that changed."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image
from pykdtree.kdtree import KDTree

Pixels = NDArray[np.uint8]
"""RGBA on (row, column, 4)."""

_UNCHANGED = 0
_PAUSE = 2000  # milliseconds, on the last frame
_COMMONEST = 31  # colours that are kept exactly


def write_gif(
    figure: Figure,
    moving: Callable[[int], Iterable[Artist]],
    frames: int,
    typical: int,
    milliseconds: int,
    path: Path,
    provenance: Mapping[str, Any],
) -> None:
    """The figure is drawn once, and each frame adds the artists that `moving` has moved to it.

    The palette is chosen from the `typical` frame and the last.
    """
    canvas: Any = figure.canvas
    canvas.draw()
    background, renderer = canvas.copy_from_bbox(figure.bbox), canvas.get_renderer()

    def render(frame: int) -> Pixels:
        canvas.restore_region(background)
        for artist in moving(frame):
            artist.set_visible(True)
            artist.draw(renderer)
        return np.array(canvas.buffer_rgba())

    palette = _palette(np.concatenate([_packed(render(frame)).ravel()[::3] for frame in (typical, frames - 1)]))
    images = _changes(map(render, range(frames)), palette)
    next(images).save(
        path,
        "GIF",
        save_all=True,
        append_images=images,
        duration=[milliseconds] * (frames - 1) + [_PAUSE],
        loop=0,
        transparency=_UNCHANGED,
        disposal=1,
        optimize=False,
        comment=json.dumps(dict(provenance)),
    )


def _packed(frame: Pixels) -> NDArray[np.uint32]:
    return frame.view("<u4")[..., 0] & np.uint32(0xFFFFFF)


def _unpacked(colours: NDArray[np.uint32]) -> Pixels:
    return colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]


def _palette(pixels: NDArray[np.uint32]) -> Pixels:
    """255 colours: the commonest, and a median cut of all that occur."""
    colours, counts = np.unique(pixels, return_counts=True)
    cut = Image.fromarray(_unpacked(colours)[None].copy()).quantize(255 - _COMMONEST).getpalette() or []
    return np.vstack([_unpacked(colours[np.argsort(-counts)[:_COMMONEST]]), np.reshape(cut, (-1, 3))]).astype(np.uint8)


def _changes(frames: Iterable[Pixels], palette: Pixels) -> Iterator[Image.Image]:
    nearest, codes = KDTree(palette.astype(float)), np.zeros(1 << 24, np.uint8)
    before: NDArray[np.uint32] | int = 1 << 24
    for frame in map(_packed, frames):
        changed = np.flatnonzero(frame != before)
        colours = frame.ravel()[changed]
        new = np.unique(colours[codes[colours] == 0])
        codes[new] = 1 + nearest.query(_unpacked(new).astype(float))[1]
        coded, before = np.full(frame.shape, _UNCHANGED, np.uint8), frame
        coded.ravel()[changed] = codes[colours]
        image = Image.fromarray(coded)
        image.putpalette(bytes([255, 0, 255]) + palette.tobytes())
        yield image
