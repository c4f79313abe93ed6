"""Charts that compare detectors over repeated runs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from seadrift.arrays import Floats
from seadrift.plot.colours import BLUE, FAINT, GREEN, INK, ORANGE

_COLOURS = (BLUE, ORANGE, GREEN)
_RATIOS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
}
_STYLE = {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}


def write(
    runs: pd.DataFrame, shares: pd.DataFrame, differences: Floats, path: Path, title: str, provenance: Mapping[str, Any]
) -> None:
    """`runs` has a row for each seed of three models: their scores, evenly spaced `roc` and `pr`, and any `losses`.

    `shares` is like it, with a training `share`. `differences` are the bootstrap's, first model minus second.
    """
    models = dict(list(runs.groupby("model", sort=False)))
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=(13, 11), dpi=130, layout="constrained")
        figure.suptitle(title, size=14, weight="bold", parse_math=False)
        (bars, roc, pr), matrices, (losses, by_share, bootstrap) = figure.subplots(3, 3)
        for k, (name, own) in enumerate(models.items()):
            look = {"color": _COLOURS[k], "label": name}
            _bars(bars, own, (k - 1) / 4, look)
            for axes, curve, area in (roc, "roc", "roc_auc"), (pr, "pr", "pr_auc"):
                _curve(axes, own[curve].tolist(), look | {"label": f"{name}, area {own[area].mean():.2f}"})
            _confusion(matrices[k], own, name)
            if len(own.losses.iloc[0]):
                _losses(losses, own.losses.tolist(), look)
                best = shares[shares.model == name].groupby("share").best_loss
                by_share.errorbar(best.mean().index, best.mean(), best.std(ddof=0), marker="o", capsize=3, **look)
        bars.set(title="Mean scores, and each seed's", ylim=(0, 1), xticks=range(6), xticklabels=_RATIOS.values())
        roc.axline((0, 0), slope=1, color=FAINT, linewidth=0.8)
        roc.set(title="ROC curve", xlabel="False-alarm rate", ylabel="Recall")
        pr.set(title="Precision–recall curve", xlabel="Recall", ylabel="Precision")
        losses.set(title="Training (dashed) and validation loss", xlabel="Epoch", ylabel="Focal loss")
        losses.xaxis.set_major_locator(MaxNLocator(integer=True))
        by_share.set(title="Best validation loss, ± 1 deviation", xlabel="Training share", ylabel="Focal loss")
        _bootstrap(bootstrap, differences, " − ".join(list(models)[:2]))
        bars.tick_params("x", labelsize=8)
        for axes in roc, pr, losses, by_share:
            axes.legend()
        figure.savefig(path, format="png", metadata={"Title": title, "Comment": json.dumps(dict(provenance))})


def _bars(axes: Axes, runs: pd.DataFrame, offset: float, look: dict[str, Any]) -> None:
    places, scores = np.arange(len(_RATIOS)) + offset, runs[list(_RATIOS)]
    axes.bar(places, scores.mean(), 0.23, **look)
    axes.plot(places, scores.T.to_numpy(), ".", color=INK, markersize=2.5)


def _curve(axes: Axes, runs: Sequence[Floats], look: dict[str, Any]) -> None:
    across = np.linspace(0, 1, len(runs[0]))
    axes.plot(across, np.mean(runs, axis=0), **look)
    axes.fill_between(across, np.min(runs, axis=0), np.max(runs, axis=0), color=look["color"], alpha=0.12, lw=0)
    axes.set(xlim=(0, 1), ylim=(0, 1))


def _confusion(axes: Axes, runs: pd.DataFrame, name: str) -> None:
    counts = runs[["hits", "misses", "false_alarms", "rejections"]].mean().to_numpy().reshape(2, 2)
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        text = f"{counts[row, column]:,.0f}\n{share:.0%}"
        axes.text(column, row, text, ha="center", va="center", size=12, color="white" if share > 0.55 else INK)
    axes.set(title=f"Mean confusion of {name}", xticks=[0, 1], xticklabels=["Flagged", "Passed"])
    axes.set_yticks([0, 1], ["Anomalous", "Normal"], rotation=90, va="center")


def _losses(axes: Axes, runs: Sequence[Floats], look: dict[str, Any]) -> None:
    """The first seed's are bold."""
    for k, run in enumerate(runs):
        training, validation = np.transpose(run)
        faint: dict[str, Any] = {"color": look["color"], "alpha": 0.25 if k else 1, "linewidth": 0.6 if k else 1.6}
        axes.plot(training, "--", **faint)
        axes.plot(validation, label=None if k else look["label"], **faint)


def _bootstrap(axes: Axes, differences: Floats, name: str) -> None:
    axes.hist(differences, 40, color=BLUE, alpha=0.7)
    axes.axvline(0, color=FAINT, linewidth=0.8)
    for end in np.quantile(differences, [0.025, 0.975]):
        axes.axvline(end, color=INK, linestyle="--")
    axes.set(title="Block bootstrap, and its 95% interval", xlabel=f"Mean F1, {name}", ylabel="Draws")
