"""The charts of a backtest of currents: errors by lead, calibration, heat maps and clouds."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from seadrift.arrays import Floats
from seadrift.currents.site import Site
from seadrift.evaluate.currents import text
from seadrift.evaluate.currents.scores import scores_from
from seadrift.evaluate.reporting import sheet
from seadrift.geo import wrap_lon
from seadrift.plot.chart import Chart
from seadrift.plot.colours import INK, SEA
from seadrift.times import clock, from_seconds
from seadrift.wording import printable

if TYPE_CHECKING:
    from seadrift.evaluate.currents.result import CurrentBacktest

Row = Callable[["CurrentBacktest", list[Axes]], None]

_CLIPPED = 95  # the percentile at which colours stop, so that one bad point does not wash out the rest
_MOST_MAPPED = 3
_LEAST_BIN = 0.002  # of the values


def errors(result: "CurrentBacktest", panels: list[Axes]) -> None:
    for axes, score, heading in zip(
        panels, ("u_rmse", "v_rmse", "mae"), ("RMSE of u", "RMSE of v", "MAE"), strict=True
    ):
        for label, rows in result.scores().groupby("model"):
            axes.plot(rows.lead_hours, rows[score], marker="o" if len(rows) < 3 else None, **_line(result, label))
        sheet.finish_by_lead(axes, f"{heading}, m/s")


def calibration(result: "CurrentBacktest", panels: list[Axes]) -> None:
    for axes, percent in zip(panels, (50, 90), strict=False):
        for label, rows in result.scores().groupby("model"):
            axes.plot(rows.lead_hours, rows[f"coverage{percent}"], **_line(result, label))
        sheet.finish_coverage(axes, percent)
    for label, entry in result.entries.items():
        count, *sums = entry.errors.by_spread
        enough = count > _LEAST_BIN * count.sum()
        panels[2].plot(
            *(np.sqrt(each[enough] / count[enough]) for each in sums), marker="o", ms=3, **_line(result, label)
        )
    panels[2].axline((0, 0), slope=1, color=INK, linewidth=0.8)
    sheet.finish(panels[2], "RMSE against the spread claimed, m/s", "spread, m/s")


def heat_maps(label: str, result: "CurrentBacktest", panels: list[Axes]) -> None:
    """Every model's are on one scale."""
    sums, top = result.entries[label].errors.by_point, _top(result)
    scores = scores_from(sums.reshape(-1, sums.shape[-1]))
    for axes, part in zip(panels, "uv", strict=False):
        values = scores[f"{part}_mae"].to_numpy().reshape(sums.shape[:2])
        _heat(result, axes, values, f"{printable(label, 20)}: MAE of {part}, m/s", cmap="YlOrRd", vmin=0, vmax=top)
    panels[2].plot(result.observed_share.ravel(), scores.mae, "o", ms=3, alpha=0.5, mew=0, color=_colour(result, label))
    sheet.finish(panels[2], "Each point's MAE against its coverage, m/s", "share of times observed")
    panels[2].xaxis.set_major_formatter(PercentFormatter(1))


def coverage(result: "CurrentBacktest", panels: list[Axes]) -> None:
    counts = result.entries[result.reference].errors.by_point[..., 0]
    share = np.where(counts > 0, 100 * result.observed_share, np.nan)
    _heat(result, panels[0], share, "Times observed, %", cmap="YlGnBu", vmin=0, vmax=100)
    _heat(result, panels[1], np.where(counts > 0, counts, np.nan), "Values scored", cmap="YlGnBu", vmin=0)
    first = from_seconds(result.trials.issued[0])
    for label, rows in result.scores("issue").groupby("model"):
        look: dict[str, Any] = _line(result, label) | {"linewidth": 0.9, "marker": "o" if len(rows) < 3 else None}
        panels[2].plot((rows.issued - first) / np.timedelta64(1, "D"), rows.rmse, **look)
    sheet.finish(panels[2], "RMSE of each forecast, m/s", f"days from {clock(first)}")


def drift(result: "CurrentBacktest", panels: list[Axes]) -> None:
    for label, entry in result.entries.items():
        if paths := sum(each.paths for each in entry.drifts):
            km = sum(each.km for each in entry.drifts) / paths
            panels[0].plot(np.r_[0, result.trials.lead_hours], np.r_[0, km], **_line(result, label))
    sheet.finish_by_lead(panels[0], "Mean distance from the true path, km")
    known = [k for k, cloud in enumerate(result.true_clouds) if np.isfinite(cloud).any()]
    shown = known if len(known) > 1 else [*known, *(k for k in (0, len(result.true_clouds) - 1) if k not in known)][:2]
    for axes, k in zip(panels[1:], (shown[0], shown[-1]), strict=True):
        clouds(result, axes, k, list(dict.fromkeys([*text.ranked(result)[:_MOST_MAPPED], result.drift_reference])))
    panels[2].set_visible(shown[0] != shown[-1])


def clouds(result: "CurrentBacktest", axes: Axes, case: int, labels: Sequence[str]) -> None:
    """Where the cloud of one issue time starts, and where it ends in those models and in the observed currents."""
    paths = {label: result.cloud_paths(label)[case] for label in (*labels, "observed")}
    everywhere = np.concatenate(list(paths.values()), axis=1).reshape(2, -1)
    axes.set_facecolor(SEA)
    chart = Chart(axes, *everywhere[:, np.isfinite(everywhere[0])])
    lon, lat = paths[labels[0]]
    chart.points(lon[:, 0], lat[:, 0], marker="o", ms=3, color=INK, mfc="white", mew=0.5)
    for label, (lon, lat) in paths.items():
        if (known := np.isfinite(lon[:, -1])).any():
            colour = INK if label == "observed" else _colour(result, label)
            chart.lines(zip(lon[known][:5], lat[known][:5], strict=True), color=colour, linewidth=0.5, alpha=0.6)
            chart.points(lon[known, -1], lat[known, -1], marker="o", ms=3, mew=0, color=colour)
    chart.add_graticule_and_scale()
    axes.set_title(f"Clouds from {clock(from_seconds(result.trials.issued[case]))}")


def has_spread(result: "CurrentBacktest") -> bool:
    return any(entry.errors.by_spread.any() for entry in result.entries.values())


def write(result: "CurrentBacktest", path: Path) -> None:
    rows: list[Row] = [errors, partial(heat_maps, text.ranked(result)[0]), coverage]
    rows += [*[calibration] * has_spread(result), *[drift] * bool(result.true_clouds)]
    heads = text.title(result), text.subtitle(result), result.provenance
    sheet.write([partial(row, result) for row in rows], symbols(result, drift in rows), path, *heads)


def to_png(result: "CurrentBacktest", rows: Sequence[Row], legend: bool = True) -> bytes:
    shown = symbols(result, drift in rows) if legend else []
    return sheet.to_png([partial(row, result) for row in rows], shown)


def symbols(result: "CurrentBacktest", with_clouds: bool) -> sheet.Symbols:
    dot = {"color": INK, "linestyle": "none", "marker": "o", "ms": 4}
    return [
        *((printable(k, 32) + " (hindcast)" * entry.hindcast, _line(result, k)) for k, entry in result.entries.items()),
        *[("release", dot | {"mfc": "white"}), ("in observed currents", dot)] * with_clouds,
    ]


def _top(result: "CurrentBacktest") -> float:
    return max(float(np.percentile(result.scores("point")[["u_mae", "v_mae"]], _CLIPPED)), 1e-3)


def _heat(result: "CurrentBacktest", axes: Axes, values: Floats, heading: str, **scale: Any) -> None:
    site, known = Site.of(result.trials.series), np.isfinite(values)
    box = axes.get_position()
    axes.set_position((box.x0, box.y0, 0.8 * box.width, box.height))
    axes.set(facecolor=SEA, title=heading)
    chart = Chart(axes, site.lon[known], site.lat[known], least_height=20e3)
    at = chart.view.project(wrap_lon(site.lon, chart.view.lon), site.lat)
    if min(values.shape) == 1 or not np.isfinite(at).all():  # a mesh or a line has no cells
        shown: Any = axes.scatter(at.real[known], at.imag[known], 14, values[known], zorder=2, **scale)
    else:
        with warnings.catch_warnings(action="ignore"):  # that a turned grid's rows do not ascend
            shown = axes.pcolormesh(at.real, at.imag, values, shading="nearest", zorder=2, **scale)
    chart.add_graticule_and_scale()
    axes.figure.colorbar(shown, cax=axes.inset_axes((1.03, 0, 0.04, 1)))


def _line(result: "CurrentBacktest", label: Any) -> dict[str, Any]:
    return sheet.line_of(list(result.entries), label)


def _colour(result: "CurrentBacktest", label: str) -> str:
    return _line(result, label)["color"]
