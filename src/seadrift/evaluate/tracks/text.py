"""A backtest in words: its title, its tables and its notes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from seadrift.evaluate.bootstrap import interval_note
from seadrift.evaluate.reporting.page import in_notebook
from seadrift.evaluate.reporting.remarks import CAVEATS, caveat_notes, left_out_notes
from seadrift.evaluate.reporting.text_table import Column, TextTable, number, words
from seadrift.times import HOUR, clock, from_seconds
from seadrift.wording import counted, printable

if TYPE_CHECKING:
    from seadrift.evaluate.tracks.result import Backtest

_MOST_GROUPS = 12
_SHORTFALLS = {
    "too few fixes for the model": "had too few fixes on {}, where fading persistence stood in for it",
    "no forcing": "ran out of the forcing that it was trained with on {}",
}


def title(result: "Backtest") -> str:
    trials = result.contest.trials
    models, cases = counted(len(result.entries), "model"), counted(len(trials), "case")
    return f"Backtest of {models} on {cases} from {counted(len(set(trials.track)), 'drifter')}"


def subtitle(result: "Backtest") -> str:
    contest = result.contest
    issued, protocol = from_seconds(contest.trials.issued), contest.protocol
    span = " to ".join(dict.fromkeys([clock(issued.min()), clock(issued.max())]))
    often = "once a track" if protocol.whole_tracks else f"every {protocol.every / HOUR:.3g} h"
    return f"Issued {often}, {span} UTC; {contest.split.description}"


def key_rows(result: "Backtest", table: pd.DataFrame, most: int = 3) -> pd.DataFrame:
    """Those of the last few leads."""
    if result.contest.protocol.whole_tracks:
        return table
    return table[table.lead_hours.isin(sorted(set(table.lead_hours))[-most:])]


def tabulate(
    result: "Backtest", table: pd.DataFrame, columns: Mapping[str, Column], by: str | None = None
) -> TextTable:
    """A block for each group and lead, with a row for each model."""
    whole = result.contest.protocol.whole_tracks
    keys = ({by: words(by)} if by else {}) | {"lead": lambda row: "end" if whole else f"{row.lead_hours:.3g} h"}
    table = table.sort_values([*([by] if by else []), *["lead_hours"] * (not whole)], kind="stable")
    if "failed" in table:  # staying put can beat persistence, which is no credit to a model that never ran
        scores = table.select_dtypes(float).columns.drop("lead_hours", errors="ignore")
        table.loc[table.failed == table.cases, scores] = float("nan")
    flattered = any(entry.caveats for entry in result.entries.values())
    caveats = {"protocol": words("protocol", None)} if flattered else {}
    return TextTable.of(table, keys, {"model": words("model"), **columns, **caveats})


def summary(result: "Backtest", by: str | None, weight: str, leads: int = 3) -> TextTable:
    table = result.scores(by, weight=weight)
    ratios = result.compare(by=by, weight=weight)[["ratio", "ratio_low", "ratio_high"]]
    table = key_rows(result, table.join(ratios), leads)
    if by:
        table = table[table[by].isin(table[by].unique()[:_MOST_GROUPS])]

    def against(row: Any) -> str:
        if row.model == result.reference or pd.isna(row.ratio):
            return ""
        interval = f" ({row.ratio_low - 1:+.0%} to {row.ratio_high - 1:+.0%})" if pd.notna(row.ratio_low) else ""
        return f"{row.ratio - 1:+.0%}{interval}"

    columns = {
        "cases": number("cases", ","),
        "failed": number("failed", ","),
        "error km": number("separation_km", ",.2f"),
        **({f"vs {printable(result.reference, 20)}": against} if len(result.entries) > 1 else {}),
        "skill": number("skill", ".2f"),
        "energy km": number("energy_km", ",.2f"),
        "in 50%": number("coverage50", ".0%"),
        "in 90%": number("coverage90", ".0%"),
    }
    return tabulate(result, table, columns, by)


def caveats(result: "Backtest") -> dict[str, str]:
    return {name: CAVEATS[name] for entry in result.entries.values() for name in entry.caveats}


def training_notes(result: "Backtest") -> list[str]:
    notes = []
    for label, entry in result.entries.items():
        if entry.models and entry.training != "nothing to learn":  # with no model, the failures say why
            spent = f" in {entry.fit_seconds:,.1f} CPU s" if entry.training in ("trained", "calibrated") else ""
            notes.append(f"{printable(label, 32)}: {printable(entry.training).removesuffix('.')}{spent}.")
    for row in key_rows(result, result.over_seeds(), 1).itertuples():
        notes.append(
            f"{printable(row.model, 32)}: the mean of {row.seeds} seeds, which alone err by "
            f"{row.separation_km_mean:,.2f} ± {row.separation_km_std:,.2f} km at the last lead."
        )
    return notes


def case_notes(result: "Backtest", by: str | None = None) -> list[str]:
    notes = []
    for label, entry in result.entries.items():
        if len(failed := entry.cases[entry.cases.failed].drop_duplicates("case")):
            notes.append(
                f"{printable(label, 32)} failed on {counted(len(failed), 'case')}, scored as staying put. "
                f"The commonest reason: {printable(failed.status.mode()[0][:400])}"
            )
        statuses = entry.cases[~entry.cases.failed].drop_duplicates("case").status
        for status, meaning in _SHORTFALLS.items():
            if count := statuses.str.contains(status).sum():
                notes.append(f"{printable(label, 32)} {meaning.format(counted(count, 'case'))}.")
    notes += left_out_notes(result.left_out)
    if by and (more := result.cases[by].nunique() - _MOST_GROUPS) > 0:
        notes.append(f"… and {more:,} more by {by}; save a .csv file to see them all.")
    if len(result.entries) > 1 and by != "id":
        notes.append(interval_note(result.cases.id.nunique(), "drifters"))
    return notes


def _notes(result: "Backtest", by: str | None) -> list[str]:
    return [*caveat_notes(caveats(result)), *training_notes(result), *case_notes(result, by)]


def to_text(result: "Backtest", by: str | None, weight: str) -> str:
    table = summary(result, by, weight).text()
    heading = subtitle(result) + ("" if weight == "case" else f"; weighted by {weight}")
    return "\n".join([title(result), heading, "", table, "", *_notes(result, by)]).rstrip()


def to_html(result: "Backtest") -> str:
    return in_notebook(title(result), subtitle(result), summary(result, None, "case"), _notes(result, None))
