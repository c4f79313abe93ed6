"""The backtest as one web page, which needs no other file and no network."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from seadrift.evaluate.reporting import page
from seadrift.evaluate.reporting.text_table import TextTable, number, words
from seadrift.evaluate.tracks import charts, text
from seadrift.wording import printable

if TYPE_CHECKING:
    from seadrift.evaluate.tracks.result import Backtest

_PAPER_SCORES = {
    "median km": number("median_km", ",.2f"),
    "median unclipped skill": number("median_unclipped_skill", ",.2f"),
    "mean distance km": number("mean_distance_km", ",.2f"),
    "angle °": number("angle_deg", ".1f"),
    "MAE °": number("mae_deg", ".4f"),
    "velocity RMSE": number("velocity_rmse", ".3f"),
    "velocity MAE": number("velocity_mae", ".3f"),
    "velocity R²": number("velocity_r2", ".2f"),
    "norm. MSE": number("normalised_mse", ".3g"),
    "norm. MAE": number("normalised_mae", ".3g"),
}
_GROUPS = {
    "regime": (
        "By flow regime",
        "From the true path over the next three days. Smooth: it ends at least 80% of its length from its start. "
        "Eddying: otherwise, if three quarters of its turning is one way. Turbulent: the rest.",
    ),
    "drogue": ("By drogue state", "As last recorded by the issue time."),
    "type": ("By type of drifter", "From the table's type column."),
}


def write(result: "Backtest", path: Path, weight: str) -> None:
    heads = text.title(result), text.subtitle(result), text.caveats(result)
    path.write_text(page.whole(*heads, _sections(result, weight), result.provenance["seadrift"]), encoding="utf-8")


def _sections(result: "Backtest", weight: str) -> Iterator[str]:
    yield page.section(
        "Scores",
        "Error is the mean distance from the forecast to the drifter. Skill is Liu and Weisberg's, from 0 to a perfect "
        "1. The energy score judges the position and its region together, and lower is better. "
        f"Averages give each {weight.replace('rows', 'scored position')} the same weight.",
        page.table(text.summary(result, None, weight)) + page.notes(text.case_notes(result)),
    )
    yield page.section("Error by lead time", "Each case has the same weight.", _picture(result, charts.errors))
    if not result.contest.protocol.fed:
        yield page.section(
            "Calibration",
            "Honest regions lie on the black lines. Below them in the first two charts, or above in the third, the "
            "regions are too small.",
            _picture(result, charts.calibration),
        )
    yield page.section(
        "Best, median and worst tracks",
        f"For {printable(charts.leader(result), 32)}, which errs least at the last lead. The ring marks the start, and "
        "any shaded circle is that model's 90% region at the end.",
        _picture(result, charts.tracks),
    )
    for by, (heading, meaning) in _GROUPS.items():
        if result.cases[by].nunique() > 1:
            yield page.section(heading, meaning, page.table(text.summary(result, by, weight, leads=1)))
    yield page.section(
        "More scores",
        "All but the medians are means over the steps up to the lead. Velocities are in m/s, for each component.",
        page.table(text.tabulate(result, text.key_rows(result, result.scores(weight=weight)), _PAPER_SCORES)),
    )
    if len(seeds := text.key_rows(result, result.over_seeds(weight=weight))):
        columns = {
            "seeds": number("seeds", "d"),
            "error km": lambda row: f"{row.separation_km_mean:,.2f} ± {row.separation_km_std:,.2f}",
            "skill": lambda row: f"{row.skill_mean:.3f} ± {row.skill_std:.3f}",
            "MAE °": lambda row: f"{row.mae_deg_mean:.4f} ± {row.mae_deg_std:.4f}",
        }
        meaning = "The mean and standard deviation over a bagged model's members, each scored alone."
        yield page.section("Seeds", meaning, page.table(text.tabulate(result, seeds, columns)))
    if len(features := result.correlate()):
        columns = {
            "feature": words("feature"),
            "known": number("known_share", ".0%"),
            "r with east velocity": number("r_east", "+.2f"),
            "r with north velocity": number("r_north", "+.2f"),
        }
        meaning = "Pearson's r between each feature and the drifters' velocity, over all of the tracks."
        yield page.section("Features", meaning, page.table(TextTable.of(features, {}, columns)))
    reports = {label: e.models[0].training.get("report", ()) for label, e in result.entries.items() if e.models}
    body = page.models(result.entries, reports, result.provenance)
    yield page.section("Models", "Times are CPU seconds; that to fit is a mean over the folds.", body)


def _picture(result: "Backtest", row: charts.Row) -> str:
    return page.picture(row.__name__, charts.to_png(result, row))
