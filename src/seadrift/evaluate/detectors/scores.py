"""The scores of a detector against labels. The anomalous class is the positive one."""

import numpy as np

from seadrift.arrays import Bools, Floats
from seadrift.learn.thresholds import sweep

COUNTS = ("hits", "false_alarms", "misses", "rejections")
RATIOS = ("accuracy", "precision", "recall", "f1", "roc_auc", "pr_auc")


def detection_scores(truth: Bools, flagged: Bools, scores: Floats) -> dict[str, float]:
    """The `COUNTS` and `RATIOS`. Precision is 0 if nothing is flagged; a ratio that needs an absent class is NaN.

    The area under the precision–recall curve is the average precision, as straight lines between points would flatter.
    """
    counts = [float(np.sum(case)) for case in (truth & flagged, ~truth & flagged, truth & ~flagged, ~truth & ~flagged)]
    hits, alarms, misses, rejections = counts
    false_rate, recall, precision = curves(truth, scores)
    ratios = [
        (hits + rejections) / len(truth),
        hits / max(hits + alarms, 1),
        hits / (hits + misses or np.nan),
        2 * hits / (2 * hits + alarms + misses or np.nan),
        float(np.trapezoid(recall, false_rate)),
        float(np.diff(recall) @ precision[1:]),
    ]
    return dict(zip(COUNTS + RATIOS, counts + ratios, strict=True))


def curves(truth: Bools, scores: Floats) -> tuple[Floats, Floats, Floats]:
    """The false-alarm rate, recall and precision, from flagging nothing to flagging everything."""
    _, hits, alarms = sweep(truth, scores)
    precision = hits / (hits + alarms)
    false_rate, recall = (np.append(0, count) / (count[-1] or np.nan) for count in (alarms, hits))
    return false_rate, recall, np.append(precision[0], precision)


def curves_at(truth: Bools, scores: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The recall at those false-alarm rates, and the precision at those recalls, so that runs can be averaged."""
    false_rate, recall, precision = curves(truth, scores)
    return np.interp(shares, false_rate, recall), precision[np.searchsorted(recall, shares)]


def block_bootstrap(values: Floats, block: int = 2, draws: int = 10_000, seed: int = 0) -> Floats:
    """The means of resamples that draw, with replacement, whole blocks of consecutive values."""
    starts = np.arange(0, len(values), block)
    sums, sizes = np.add.reduceat(values, starts), np.diff(starts, append=len(values))
    drawn = np.random.default_rng(seed).integers(len(starts), size=(draws, len(starts)))
    return sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)
