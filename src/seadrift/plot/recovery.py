"""A map of damaged tracks, with the fixes that parity brought back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from seadrift.errors import no_positions
from seadrift.packing.restored import Restored
from seadrift.plot.chart import Chart
from seadrift.plot.colours import BLUE, FAINT, ORANGE
from seadrift.plot.page import page

_MOST_PANELS = 6
_MOST_LOSSES = 8
_LONGEST_NAME = 32
_LABEL = {"fc": "white", "ec": "none", "alpha": 0.8, "pad": 2}


def write(restored: Restored, path: Path, provenance: Mapping[str, Any]) -> None:
    """A panel for each of the drifters that needed most repair."""
    tracks, located = restored.rows, restored.rows.located
    if not located.any():
        raise no_positions()
    fixes, mended = (np.bincount(tracks.track_of_row, rows) for rows in (located, located & restored.recovered))
    chosen = np.lexsort((-fixes, -mended))[: min(np.count_nonzero(mended) or np.count_nonzero(fixes), _MOST_PANELS)]
    state = "past repair" if restored.lost else "repaired" if restored.damage else "intact"
    with page(path, f"{Path(restored.name).name}: {state}", restored.damage or "No damage", provenance) as sheet:
        legend: dict[str, Any] = {}
        for axes, track in zip(sheet.panels(len(chosen)), chosen, strict=True):
            rows = np.arange(*tracks.offsets[track : track + 2])
            rows = rows[located[rows]]
            lon, lat, back = tracks.lon[rows], tracks.lat[rows], restored.recovered[rows]
            chart, size = Chart(axes, lon, lat), float(np.clip(40 / np.sqrt(len(rows)), 1.5, 7))
            symbols = {
                "Track": chart.lines([(lon, lat)], color=FAINT, linewidth=0.6),
                "Arrived whole": chart.points(lon[~back], lat[~back], marker="o", color=BLUE, ms=size),
                "Recovered exactly": chart.points(lon[back], lat[back], marker="D", color=ORANGE, ms=size),
            }
            legend |= {name: symbol for name, symbol in symbols.items() if symbol}
            chart.add_graticule_and_scale()
            name = tracks.ids[track][:_LONGEST_NAME]
            title = f"{name}: {back.sum():,} of {len(rows):,} fixes recovered"
            axes.annotate(title, (0, 1), (5, -5), "axes fraction", "offset points", va="top", zorder=9, bbox=_LABEL)
        sheet.legend(legend)
        sheet.note(
            "In all",
            f"{int(fixes.sum()):,} fixes read, {int(mended.sum()):,} through parity",
            f"Drifters that needed it: {np.count_nonzero(mended):,} of {len(tracks):,}",
        )
        if restored.lost:
            losses = [loss.partition(" between ")[0].partition(" (")[0][:42] for loss in restored.lost]
            more = [f"and {extra:,} more"] if (extra := len(losses) - _MOST_LOSSES) > 0 else []
            sheet.note("Lost", *losses[:_MOST_LOSSES], *more)
