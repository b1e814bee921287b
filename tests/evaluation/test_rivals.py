import numpy as np
import pytest

from hatekeras.evaluation.rivals import compare_decisions
from hatekeras.evaluation.significance import Share


def compared(live, candidate, level=1):
    """Each model is how many it holds of 100 harmful comments, and of 400 harmless ones."""

    def levels(caught, held, level):
        return level * np.concatenate([np.arange(100) < caught, np.arange(400) < held])

    models = {"old": levels(*live, 1), "new": levels(*candidate, level)}
    return compare_decisions(models, np.arange(500) < 100)


@pytest.mark.parametrize(
    ("candidate", "verdict"),
    [
        ((70, 40), "not shown to differ"),
        ((71, 41), "not shown to differ"),
        ((85, 40), "better"),
        ((70, 20), "better"),
        ((55, 60), "worse"),
        ((70, 60), "worse"),
        ((100, 400), "worse"),
        ((0, 0), "worse"),
        ((95, 50), "better"),
        ((80, 80), "not shown to differ"),
    ],
)
def test_the_verdict(candidate, verdict):
    assert compared((70, 40), candidate).verdict == verdict


def test_the_measures_are_paired_shares():
    found = compared((70, 40), (55, 60))
    shares = {name: (each.live, each.candidate) for name, each in found.measures.items()}
    assert shares == {
        "harm_caught": (0.7, 0.55),
        "harmless_held": (0.1, 0.15),
        "workload": (0.22, 0.23),
    }
    # Only the 15 comments that changed count, so the margin is 1.96 * sqrt(0.15 * 0.85 / 100).
    assert found.measures["harm_caught"].change.interval == pytest.approx((-0.22, -0.08), abs=0.01)
    assert found.summary == (
        "new is worse than old: it catches less harm and holds more harmless comments."
    )


def test_blocking_harmless_comments_that_were_reviewed_is_worse():
    assert compared((70, 40), (70, 40), level=2).verdict == "worse"


def test_a_share_has_wilsons_interval():
    assert Share.of(10, 100).interval == pytest.approx((0.0552, 0.1744), abs=1e-4)
    assert Share.of(0, 20).interval == pytest.approx((0, 0.1611), abs=1e-4)
