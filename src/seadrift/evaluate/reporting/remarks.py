"""What a reader should know about a backtest's scores."""

from collections.abc import Mapping

CAVEATS = {
    "hindcast": "The model was given grids from after the issue time, which a real forecast has only as forecasts.",
    "along-track hindcast": "The model was given forcing measured along the path that the drifter went on to take.",
    "fed": "Every step starts from the observed track, so errors cannot grow as they do in a forecast.",
    "shared days": "The model was trained on other drifters during the days that it is scored on.",
    "per-drifter split": "Each drifter's own earlier track, and the same days of others, were trained on.",
    "whole tracks": "One run covers each track, so long and short runs are averaged together.",
}
"""What can flatter a score, by the label that it carries wherever it is shown."""


def caveat_notes(caveats: Mapping[str, str]) -> list[str]:
    return [f"{name.capitalize()}: {meaning}" for name, meaning in caveats.items()]


def left_out_notes(left_out: Mapping[str, int]) -> list[str]:
    return [f"Issue times left out for every model: {tally(left_out)}."] if left_out else []


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
