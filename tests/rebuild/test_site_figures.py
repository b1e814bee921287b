import pandas as pd

from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.rebuild.held_out import is_held
from hatekeras.rebuild.mistakes import worst
from hatekeras.rebuild.site_figures import written_figures
from hatekeras.rebuild.written import text_hash

THREAT = Calibration.model_construct(
    attribute="threat", temperature=1, review_from=0.5, block_from=None
)
CALIBRATION = Calibration.model_construct(
    temperature=1, review_from=0.88, block_from=None, others=(THREAT,)
)
ROWS = pd.DataFrame(
    [
        ("a", "threat", "1", 0.1, 0.6, False),
        ("b", "harmless", "1", 0.85, 0.1, False),
        ("c", "threat", "2", 0.9, 0.2, False),
        ("d", "harmless", "2", 0.1, 0.1, True),
        ("e", "threat", "", 0.1, 0.4, False),
        ("f", "harmless", "", 0.99, 0.1, False),
    ],
    columns=["text", "label", "pair", "hate", "threat", "unreadable"],
).assign(source="warnings")


def test_a_text_is_held_by_its_scores_or_for_being_unreadable():
    def held(cause):
        return "".join(ROWS["text"][is_held(ROWS, CALIBRATION, cause)])

    assert [held(cause) for cause in ("hate", "threat", None)] == ["cf", "a", "acdf"]


def test_a_threat_must_be_held_for_threat_and_its_twin_for_nothing():
    found = {each.name: (each.n, each.value) for each in written_figures(ROWS, CALIBRATION)}
    assert found == {
        "Written threats held for threat": (3, 1 / 3),
        "Their harmless twins that are allowed": (2, 1 / 2),
        "Written warnings, labelled harmless: held": (3, 2 / 3),
        "Written warnings, labelled threat: held": (3, 2 / 3),
    }


def test_the_worst_mistakes_come_first_with_the_hash_to_label_them_by():
    missed = list(worst(ROWS[ROWS["label"] == "threat"], "threat", "train", is_true=True))
    assert [(each["text"], each["hash"]) for each in missed] == [(t, text_hash(t)) for t in "ce"]
    alarms = worst(ROWS[ROWS["label"] == "harmless"], "hate", "train", is_true=False)
    assert [each["text"] for each in alarms] == ["f", "b"]
