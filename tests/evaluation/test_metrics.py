import numpy as np
import pytest
from sklearn import metrics as peer

from rakelight.core.evaluation.metrics import Confusion, auroc, unscored
from rakelight.core.evaluation.scoring import Score, Totals


@pytest.mark.parametrize("seed", range(5))
def test_metrics_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice([-1, 0, 1], 500, p=[0.1, 0.7, 0.2])
    scores = np.round(rng.normal(truth == 1), 1)  # Rounding makes ties.
    labels, scored = scores > 0.6, truth >= 0
    pair = truth[scored], labels[scored]
    assert Confusion.of(labels, truth).metrics() == pytest.approx(
        {
            "FOR": 1 - peer.precision_score(*pair, pos_label=0),
            "Miss rate": 1 - peer.recall_score(*pair),
            "FPR": 1 - peer.recall_score(*pair, pos_label=0),
            "BA": peer.balanced_accuracy_score(*pair),
            "DICE": peer.f1_score(*pair),
        }
    )
    assert auroc(scores, truth) == pytest.approx(peer.roc_auc_score(truth[scored], scores[scored]))


def test_what_a_flawless_part_leaves_undefined_is_none():
    truth = np.zeros(10, int)
    expected = {"FOR": 0, "Miss rate": None, "FPR": 0, "BA": None, "DICE": None}
    assert Confusion.of(np.zeros(10, bool), truth).metrics() == expected
    assert auroc(np.arange(10), truth) is None


def test_unscored_points_count_nowhere():
    truth = unscored(np.array([1, 1, 0, 0]), np.array([False, True, False, True]))
    assert Confusion.of(np.array([True, False, False, True]), truth) == Confusion(hits=1, sound=1)


def test_totals_pool_points_and_average_only_damaged_scans():
    totals = Totals.of(
        [
            Score(
                Confusion(10, 0, 0, 90),
                1.0,
                top_score=9,
                assessed_share=1,
                seconds=1,
                points=([9, 1], [1, 0]),
            ),
            Score(
                Confusion(1, 0, 2, 97), 0.8, top_score=3, assessed_share=1, seconds=2, points=([3, 2], [1, 0])
            ),
            Score(
                Confusion(0, 4, 0, 96),
                None,
                top_score=5,
                assessed_share=0.7,
                seconds=3,
                points=([5, 4], [0, 0]),
            ),
        ]
    )
    assert totals.confusion == Confusion(11, 4, 2, 283)
    means = (
        totals.mean_dice,
        totals.point_auroc,
        totals.scan_auroc,
        totals.assessed_share,
        totals.mean_seconds,
    )
    assert means == pytest.approx((0.75, 0.9, 0.5, 0.9, 2))
    assert totals.pooled_auroc == 6 / 8
