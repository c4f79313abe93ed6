"""The sheet that maps sit on: heading, side column and credits."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text

from seadrift._version import __version__
from seadrift.coast import CREDIT
from seadrift.plot.colours import FAINT, INK, RED, SEA

_WIDTH, _HEIGHT = 12.0, 8.0  # inches, like every length on the page
_MAPS = (0.85, 0.75, 8.05, 6.15)
_SIDE, _SIDE_WIDTH = 9.15, 2.55
_STYLE = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # ids may hold dollar signs
    "axes.edgecolor": FAINT,
    "axes.facecolor": SEA,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.solid_capstyle": "round",
}
# For ids in Chinese, Japanese or Korean, which Matplotlib's own font lacks: those of Linux, macOS and Windows.
_OTHER_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Arial Unicode MS", "Hiragino Sans"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
)


class Page:
    """Maps on the left; on the right, a column that fills from the top."""

    def __init__(self, dpi: int) -> None:
        self.figure = Figure(figsize=(_WIDTH, _HEIGHT), dpi=dpi)
        FigureCanvasAgg(self.figure)
        self._free_from = _MAPS[1] + _MAPS[3]

    def panels(self, count: int) -> list[Axes]:
        columns = 1 if count == 1 else 2 if count <= 6 else 3
        rows = -(-count // columns)
        left, bottom, width, height = _MAPS
        across, up = (width + 0.7) / columns, (height + 0.4) / rows
        return [
            self._axes(left + k % columns * across, bottom + (rows - 1 - k // columns) * up, across - 0.7, up - 0.4)
            for k in range(count)
        ]

    def locator(self) -> Axes | None:
        """A small map at the foot of the column, as tall as there is room for."""
        height = min(self._free_from - _MAPS[1] - 0.2, 2.1)
        return self._axes(_SIDE, _MAPS[1], _SIDE_WIDTH, height) if height > 1.0 else None

    def legend(self, symbols: Mapping[str, Artist | None]) -> None:
        entries = {name: symbol for name, symbol in symbols.items() if symbol}
        legend = self.figure.legend(
            entries.values(),
            entries.keys(),
            loc="upper left",
            bbox_to_anchor=(_SIDE / _WIDTH, self._free_from / _HEIGHT),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            labelspacing=0.65,
        )
        self._free_from = legend.get_window_extent().y0 / self.figure.dpi - 0.05

    def note(self, heading: str, *lines: str) -> None:
        self._free_from -= 0.1
        for k, line in enumerate([heading, *lines]):
            self._free_from -= 0.17
            self.text(
                _SIDE, self._free_from, line, size=8.5, color=FAINT if k else INK, weight="normal" if k else "bold"
            )

    def row(self, cells: Sequence[str], ends: Sequence[float], height: float = 0.17, **font: Any) -> list[Text]:
        """A line of the column. A cell starts at its share of the width in `ends`, or ends there if negative."""
        self._free_from -= height
        return [
            self.text(_SIDE + abs(end) * _SIDE_WIDTH, self._free_from, cell, ha="right" if end < 0 else "left", **font)
            for cell, end in zip(cells, ends, strict=True)
        ]

    def inset(self, height: float) -> Axes:
        """A small plot in the column, with room for its labels."""
        self._free_from -= height + 0.45
        return self._axes(_SIDE + 0.4, self._free_from + 0.22, _SIDE_WIDTH - 0.45, height)

    def strip(self, height: float) -> Axes:
        """A bar across the column, with room for labels below."""
        self._free_from -= height + 0.28
        return self._axes(_SIDE + 0.05, self._free_from + 0.18, _SIDE_WIDTH - 0.2, height)

    def text(self, x: float, y: float, text: str, **font: Any) -> Text:
        return self.figure.text(x / _WIDTH, y / _HEIGHT, text, **font)

    def stamp(self, word: str, meaning: str) -> None:
        right, badge = _SIDE + _SIDE_WIDTH, {"boxstyle": "round,pad=0.35", "fc": RED, "ec": "none"}
        self.text(right - 0.05, 7.47, word.upper(), size=11, weight="bold", color="white", ha="right", bbox=badge)
        self.text(right, 7.14, meaning, size=8.5, color=RED, ha="right")

    def _axes(self, left: float, bottom: float, width: float, height: float) -> Axes:
        return self.figure.add_axes((left / _WIDTH, bottom / _HEIGHT, width / _WIDTH, height / _HEIGHT))


@contextmanager
def headed_page(title: str, subtitle: str, credit: str = CREDIT, dpi: int = 150) -> Iterator[Page]:
    """Yield a page to draw on. The user's Matplotlib settings neither apply nor change."""
    installed = set(fontManager.get_font_names())
    fonts = {"font.family": ["DejaVu Sans", *(name for name in _OTHER_FONTS if name in installed)]}
    with style.context(["default", _STYLE, fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an id in a script that no font here has
        sheet = Page(dpi)
        sheet.text(_MAPS[0], 7.43, title, size=17, weight="bold")
        sheet.text(_MAPS[0], 7.14, subtitle, size=10.5, color=FAINT)
        sheet.text(_MAPS[0], 0.22, f"{credit}. Not for navigation.", size=7.5, color=FAINT)
        sheet.text(_SIDE + _SIDE_WIDTH, 0.22, f"seadrift {__version__}", size=7.5, color=FAINT, ha="right")
        yield sheet


@contextmanager
def page(path: Path, title: str, subtitle: str, provenance: Mapping[str, Any], credit: str = CREDIT) -> Iterator[Page]:
    """Yield a `headed_page`, then write it as a PNG."""
    with headed_page(title, subtitle, credit) as sheet:
        yield sheet
        metadata = {"Title": title, "Description": subtitle, "Comment": json.dumps(dict(provenance))}
        sheet.figure.savefig(path, format="png", metadata=metadata)
