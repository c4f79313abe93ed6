"""A sheet of charts: rows of three panels over one legend."""

import io
import json
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from seadrift.coast import CREDIT
from seadrift.plot.colours import BLUE, FAINT, GREEN, INK, ORANGE, RED

Rows = Sequence[Callable[[list[Axes]], None]]
"""Each draws on three panels side by side."""
Symbols = Sequence[tuple[str, dict[str, Any]]]
"""The legend's names, each with the look of its line."""

_COLOURS = ("#8a97a3", ORANGE, BLUE, GREEN, RED, "#8e5bb5", "#c9a400", "#1fa9c4", "#d667a8", "#7a5230", "#9bd13a")
_DASHES = ("-", "--", "-.", ":")
_STYLE = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": FAINT,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "grid.color": "#e6ebef",
}
_WIDTH, _ROW, _PANEL = 12.0, 3.7, 2.75  # inches


def write(rows: Rows, symbols: Symbols, path: Path, title: str, subtitle: str, provenance: Mapping[str, Any]) -> None:
    with _figure(rows, symbols, margin=0.8) as figure:
        top = 1 / figure.get_figheight()
        figure.text(0.055, 1 - 0.45 * top, title, size=16, weight="bold")
        figure.text(0.055, 1 - 0.72 * top, subtitle, size=10, color=FAINT)
        figure.text(0.977, 1 - 0.2 * top, CREDIT, size=7.5, color=FAINT, ha="right")
        figure.savefig(path, format="png", metadata={"Title": title, "Comment": json.dumps(dict(provenance))})


def to_png(rows: Rows, symbols: Symbols) -> bytes:
    """With no heading, for a page."""
    with _figure(rows, symbols, margin=0) as figure:
        figure.savefig(file := io.BytesIO(), format="png", metadata={"Software": None})
    return file.getvalue()


def line_of(labels: Sequence[str], label: str) -> dict[str, Any]:
    dashes, colour = divmod(labels.index(label) + (len(labels) == 1) * 2, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[dashes % len(_DASHES)], "linewidth": 1.6}


def finish(axes: Axes, heading: str, across: str) -> None:
    axes.set(title=heading, xlabel=across, xlim=(0, None), ylim=(0, None), axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid()


def finish_by_lead(axes: Axes, heading: str) -> None:
    finish(axes, heading, "lead, hours")
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 1.2, 2, 2.4, 3, 6, 10]))


def finish_coverage(axes: Axes, percent: int) -> None:
    axes.axhline(percent / 100, color=INK, linewidth=0.8, zorder=1.9)  # under the curves
    finish_by_lead(axes, f"Share inside the {percent}% circle")
    axes.set_ylim(0, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@contextmanager
def _figure(rows: Rows, symbols: Symbols, margin: float) -> Iterator[Figure]:
    """`margin` inches are left free at the top."""
    across = max(150 // (max((len(name) for name, _ in symbols), default=0) + 8), 1)
    foot = 0.15 + 0.21 * -(-len(symbols) // across)
    height = margin + _ROW * len(rows) + foot
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(_WIDTH, height), dpi=150)
        FigureCanvasAgg(figure)
        for k, row in enumerate(reversed(rows)):
            bottom = (foot + 0.55 + _ROW * k) / height
            row([figure.add_axes((0.055 + 0.325 * j, bottom, 0.272, _PANEL / height)) for j in range(3)])
        handles = [Line2D([], [], **look) for _, look in symbols]
        figure.legend(handles, [name for name, _ in symbols], loc="lower center", ncols=across, frameon=False)
        yield figure
