import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import seadrift as sd
from seadrift.evaluate.detectors.scores import block_bootstrap, curves, curves_at, detection_scores
from seadrift.learn.thresholds import best_threshold

TRUTH = np.array([1, 0, 1, 1, 0, 0, 0, 0], bool)
SCORES = np.array([8.0, 7, 6, 5, 4, 3, 2, 1])


def test_every_score_has_its_known_value():
    assert detection_scores(TRUTH, SCORES >= 7, SCORES) == pytest.approx(
        {"hits": 1, "false_alarms": 1, "misses": 2, "rejections": 4}
        | {"accuracy": 5 / 8, "precision": 1 / 2, "recall": 1 / 3, "f1": 2 / 5}
        | {"roc_auc": 13 / 15, "pr_auc": (1 + 2 / 3 + 3 / 4) / 3}
    )


def test_the_curves_have_their_known_points():
    false_rate, recall, precision = curves(TRUTH, SCORES)
    assert false_rate * 5 == pytest.approx([0, 0, 1, 1, 1, 2, 3, 4, 5])
    assert recall * 3 == pytest.approx([0, 1, 1, 2, 3, 3, 3, 3, 3])
    assert precision[:5] == pytest.approx([1, 1, 1 / 2, 2 / 3, 3 / 4])
    roc, pr = curves_at(TRUTH, SCORES, np.array([0.1, 0.5, 1]))
    assert roc == pytest.approx([1 / 3, 1, 1])
    assert pr == pytest.approx([1, 2 / 3, 3 / 4])


def test_flagging_everything_or_nothing_scores_as_chance():
    everything, nothing = (detection_scores(TRUTH, np.full(8, flagged), np.zeros(8)) for flagged in (True, False))
    assert [everything[name] for name in ("f1", "roc_auc", "pr_auc")] == pytest.approx([6 / 11, 1 / 2, 3 / 8])
    assert (nothing["precision"], nothing["f1"]) == (0, 0)
    calm = detection_scores(np.zeros(8, bool), np.zeros(8, bool), SCORES)
    assert np.isnan([calm[name] for name in ("recall", "f1", "roc_auc", "pr_auc")]).all()


def test_the_best_threshold_lies_between_two_scores():
    assert best_threshold(TRUTH, SCORES) == pytest.approx((4.5, 6 / 7))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), max_size=40))
def test_tied_scores_agree_with_scikit_learn(cases):
    truth, scores = map(np.array, zip(*cases, (True, 3), (False, 3), strict=True))
    scores = scores.astype(float)
    threshold, f1 = best_threshold(truth, scores)
    ours = detection_scores(truth, scores >= threshold, scores)
    assert ours["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert ours["pr_auc"] == pytest.approx(metrics.average_precision_score(truth, scores))
    assert ours["f1"] == pytest.approx(f1) == max(metrics.f1_score(truth, scores >= level) for level in set(scores))


def test_the_bootstrap_keeps_blocks_whole():
    assert set(block_bootstrap(np.array([1.0, -1, 5, -5, 2, -2]))) == {0}
    means, counts = np.unique(block_bootstrap(np.array([0.0, 0, 1, 1])), return_counts=True)
    assert means.tolist() == [0, 0.5, 1]
    assert counts / 10_000 == pytest.approx([0.25, 0.5, 0.25], abs=0.015)
    assert set(block_bootstrap(np.array([0.0, 0, 3]))) == {0, 1, 3}


def test_the_bootstrap_has_the_spread_of_its_blocks():
    values = np.arange(10.0)
    drawn = block_bootstrap(values)
    assert (drawn.mean(), drawn.std()) == pytest.approx((4.5, np.sqrt(8 / 5)), rel=0.02)
    assert (drawn == block_bootstrap(values)).all()


class Screened:
    """Two drifters of four fixes beside the dateline, two in each year, and one of two fixes far away."""

    time = pd.date_range("2023-12-31T12:00", periods=4, freq="6h").to_numpy()
    tracks = sd.Tracks.from_rows(
        np.repeat(["a", "b", "c"], [4, 4, 2]),
        np.concatenate([time, time, time[:2]]),
        np.repeat([179.0, -179, 0], [4, 4, 2]),
        np.zeros(10),
    )
    flag = np.array(["unusual", "bad_fix", "good", "unusual", *["good"] * 5, "duplicate"], object)
    score = np.array([1, 1, 0, 1, 0, 0, 0, np.nan, 0, 1])


@pytest.mark.parametrize("box", [(170, -170, -5, 5), (170, 190, -5, 5)])
def test_rates_by_region_and_year(box):
    rates = sd.anomaly_rates(Screened, {"dateline": box, "empty": (20, 30, 0, 5), "gulf": (-5, 5, -5, 5)})
    assert rates.drop(columns="rate_error").to_numpy().tolist() == [
        ["dateline", "2023", 2, 4, 2, 0.5],
        ["dateline", "2024", 2, 3, 1, 1 / 3],
        ["gulf", "2023", 1, 1, 0, 0],
    ]
    assert rates.rate_error.tolist() == pytest.approx([0.5, 2 / 9, np.nan], nan_ok=True)


def test_rates_of_chosen_flags_and_of_windows():
    assert sd.anomaly_rates(Screened, period=None, flags="bad_fix").rate.tolist() == [1 / 8]
    assert sd.anomaly_rates(Screened, period=None, window=2).rate.tolist() == [3 / 5]
    assert sd.anomaly_rates(Screened, period="month").period.tolist() == ["2023-12", "2024-01"]
    assert sd.anomaly_rates(Screened, window=50).empty


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"period": "years"}, "did you mean 'year'"),
        ({"flags": ["odd"]}, "no flag 'odd'"),
        ({"window": 0}, "from 1 up"),
        ({"regions": {"x": (0, 10, 50, 40)}}, "west, east, south, north"),
        ({"regions": {"x": (0, 10)}}, "west, east, south, north"),
    ],
)
def test_bad_options_for_rates_are_refused(options, words):
    with pytest.raises(sd.SeadriftError, match=words):
        sd.anomaly_rates(Screened, **options)
