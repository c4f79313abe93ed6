"""A network's loss curves."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from seadrift.plot.colours import BLUE, INK, ORANGE


def write(curves: pd.DataFrame, path: Path, name: str, provenance: Mapping[str, Any]) -> None:
    """One pair of lines for each seed."""
    title = f"Training of {name}"
    with style.context("default"):
        figure = Figure(figsize=(8, 5), dpi=150, layout="constrained")
        axes = figure.add_subplot(title=title, xlabel="Epoch", ylabel="Loss", yscale="log")
        for _, run in curves.groupby("seed"):
            kept = run[run.kept]
            lines = [
                *axes.plot(run.epoch, run.training_loss, ".-", color=BLUE),
                *axes.plot(run.epoch, run.validation_loss, ".-", color=ORANGE),
                *axes.plot(kept.epoch, kept.validation_loss, "o", color=INK, fillstyle="none", markersize=10),
            ]
        axes.legend(lines, ["Training", "Validation", "Weights kept"], frameon=False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(which="both", alpha=0.25)
        figure.savefig(path, format="png", metadata={"Title": title, "Comment": json.dumps(dict(provenance))})
