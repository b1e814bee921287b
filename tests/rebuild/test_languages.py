import numpy as np
import pytest

from hatekeras.rebuild.languages import Evidence, LanguageFigures, language_sections

IS_HATEFUL = np.arange(400) % 4 == 0


def right_on(count):
    """Flags the hate among the first `count` rows, and every other one of the rest."""
    return np.where(np.arange(400) < count, IS_HATEFUL, np.arange(400) // 4 % 2 == 0)


@pytest.mark.parametrize(
    ("scores", "roc_auc", "is_clear"),
    [
        (right_on(200), 0.75, True),
        (right_on(200) / 10, 0.75, True),
        (right_on(32), 0.54, False),
        (np.zeros(400), 0.5, False),
    ],
)
def test_a_language_is_claimed_only_if_the_model_clearly_beats_a_guess(scores, roc_auc, is_clear):
    evidence = Evidence.of("some", IS_HATEFUL, scores, scores >= 0.5)
    assert evidence.roc_auc == pytest.approx(roc_auc)
    assert evidence.is_clear == is_clear


def test_a_row_shows_what_was_measured_and_a_dash_for_the_rest():
    evidence = Evidence.of("some", IS_HATEFUL, IS_HATEFUL, IS_HATEFUL)
    row = LanguageFigures(
        code="es", evidence=evidence, cases=None, false_alarms=None, toxicity_auc=0.8
    )
    table, _ = language_sections([row])
    cells = dict(zip(table.header, table.rows[0], strict=True))
    assert (cells["Claimed"], cells["Its ROC-AUC"]) == ("yes", "1.000 (1.000 to 1.000)")
    assert (cells["HateCheck's macro-F1"], cells["Toxicity ROC-AUC"]) == ("-", "0.800")
    assert not list(language_sections([]))
