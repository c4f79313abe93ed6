"""A backtest of currents in words: its title, its tables and its notes."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from seadrift.evaluate.bootstrap import interval_note
from seadrift.evaluate.currents.drift import MOST_BRIDGED
from seadrift.evaluate.reporting.page import in_notebook
from seadrift.evaluate.reporting.remarks import CAVEATS, caveat_notes, left_out_notes
from seadrift.evaluate.reporting.text_table import Column, TextTable, number, words
from seadrift.times import clock, from_seconds
from seadrift.wording import counted, printable

if TYPE_CHECKING:
    from seadrift.evaluate.currents.result import CurrentBacktest

DRIFT_NOTE = (
    "True paths are drifted through the observed currents, and count only if they stay within them and spend at most "
    f"{MOST_BRIDGED:.0%} of the time bridging holes."
)

_MOST_PAIRED = 4


def title(result: "CurrentBacktest") -> str:
    points = int((next(iter(result.entries.values())).errors.by_point[..., 0] > 0).sum())
    models, forecasts = counted(len(result.entries), "model"), counted(len(result.trials.issues), "forecast")
    return f"Backtest of {models} on {forecasts} of currents at {counted(points, 'point')}"


def subtitle(result: "CurrentBacktest") -> str:
    span = " to ".join(dict.fromkeys(clock(time) for time in from_seconds(result.trials.issued[[0, -1]])))
    return f"{result.trials.lead_hours[-1]:.3g} h ahead, issued {span} UTC; {result.provenance['settings']['split']}"


def caveats(result: "CurrentBacktest") -> dict[str, str]:
    return {"hindcast": CAVEATS["hindcast"]} if any(entry.hindcast for entry in result.entries.values()) else {}


def ranked(result: "CurrentBacktest") -> list[str]:
    """The best first."""
    return list(result.scores("model").sort_values("rmse", kind="stable").model)


def summary(result: "CurrentBacktest") -> TextTable:
    table = result.scores("model").join(result.compare()[["ratio", "ratio_low", "ratio_high"]])
    columns = {
        "RMSE m/s": number("rmse", ".4f"),
        **_ratio(result, result.reference),
        **{f"{part} {name.upper()}": number(f"{part}_{name}", ".4f") for name in ("mae", "rmse") for part in "uv"},
    }
    if table.spread.notna().any():
        columns |= {"in 50%": number("coverage50", ".0%"), "in 90%": number("coverage90", ".0%")}
    return _by_model(result, table, columns)


def drift(result: "CurrentBacktest") -> TextTable:
    columns = {
        f"km from the true path at {result.trials.lead_hours[-1]:.3g} h": number("separation_km", ",.2f"),
        **_ratio(result, result.drift_reference),
        "paths": number("paths", ","),
        "left the forecast": number("stopped", ","),
    }
    return _by_model(result, result.separation(), columns)


def over_points(result: "CurrentBacktest") -> TextTable:
    columns = {
        "model": words("model"),
        "mean": number("mean", ".4f"),
        "standard deviation": number("std", ".4f"),
        "interquartile range": number("iqr", ".4f"),
        "mean of the middle half": number("middle_mean", ".4f"),
        "r with coverage": number("coverage_r", "+.2f"),
    }
    return TextTable.of(result.over_points(), {"score": lambda row: f"{row.score[0]} {row.score[2:].upper()}"}, columns)


def clouds(result: "CurrentBacktest") -> TextTable:
    """Each model's against the observed one, and the best few against each other."""
    best = ranked(result)[:_MOST_PAIRED]
    pairs = [(label, "observed") for label in result.entries] + [(a, b) for k, b in enumerate(best) for a in best[:k]]
    rows = []
    for a, b in pairs:
        known = result.clouds(a, b).dropna(subset="centroid_km")
        apart = known.centroid_km.agg(["size", "median", "std"]).add_suffix("_km").rename({"size_km": "clouds"})
        rows.append({"model": a, "against": b, **known.mean(numeric_only=True), **apart})
    columns = {
        "model": words("model"),
        "clouds": number("clouds", ",.0f"),
        "centroids km": number("centroid_km", ".2f"),
        "median": number("median_km", ".2f"),
        "std": number("std_km", ".2f"),
        "spread km": both("spread_km", ".2f"),
        "skew east": both("skew_east", "+.2f"),
        "skew north": both("skew_north", "+.2f"),
    }
    return TextTable.of(pd.DataFrame(rows), {"against": words("against")}, columns)


def notes(result: "CurrentBacktest") -> list[str]:
    totals, trials = result.scores("model"), result.trials
    remarks = [f"Every model is scored on the same {totals['values'][0]:,} observed currents."]
    for label, missing in zip(totals.model, totals.missing, strict=True):
        if missing:
            remarks.append(f"{printable(label, 32)} had no forecast for {missing:,}, scored as still water.")
    remarks += left_out_notes(trials.left_out)
    if len(result.entries) > 1:
        remarks.append(interval_note(trials.blocks[-1] + 1, f"blocks of {trials.block_days:.3g} days"))
    return remarks


def to_text(result: "CurrentBacktest") -> str:
    drifted = [drift(result).text(), "", DRIFT_NOTE] if result.true_clouds else []
    return "\n".join([title(result), subtitle(result), "", summary(result).text(), "", *drifted, *_remarks(result)])


def to_html(result: "CurrentBacktest") -> str:
    return in_notebook(title(result), subtitle(result), summary(result), _remarks(result))


def _remarks(result: "CurrentBacktest") -> list[str]:
    return [*caveat_notes(caveats(result)), *notes(result)]


def _by_model(result: "CurrentBacktest", table: pd.DataFrame, columns: dict[str, Column]) -> TextTable:
    flattered = {"protocol": words("protocol")} if caveats(result) else {}
    return TextTable.of(table, {}, {"model": words("model"), **columns, **flattered})


def _ratio(result: "CurrentBacktest", reference: str) -> dict[str, Column]:
    def cell(row: Any) -> str:
        if row.model == reference or pd.isna(row.ratio):
            return ""
        return f"{row.ratio:.3f}" + (f" ({row.ratio_low:.3f} to {row.ratio_high:.3f})" * pd.notna(row.ratio_low))

    return {f"÷ {printable(reference, 20)}": cell} if len(result.entries) > 1 else {}


def both(measure: str, style: str) -> Column:
    return lambda row: " / ".join(number(f"{measure}_{side}", style)(row) for side in "ab")
