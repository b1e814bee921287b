"""`HateClassifier`, in scikit-learn's own tools and checks."""

import pickle
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator
from sklearn.utils.validation import check_is_fitted, validate_data

import hatekeras
from hatekeras import HatekerasError
from hatekeras.sklearn import HateClassifier

pytestmark = pytest.mark.usefixtures("plain_graphs")

START = Path(__file__).parent / "fixtures/format_2/runs/site"
WORDS = {"encoder.word_ngrams": [1], "encoder.character_ngrams": []}
KINDS = ["vile", "rude", "kind"]
PROBES = [f"a {kind} post" for kind in KINDS]
TEXTS = [f"a {kind} post n{number}" for number in range(30) for kind in KINDS]


def labels(*of_each_kind):
    return list(of_each_kind) * 30


@pytest.fixture(autouse=True)
def leaves_nothing_behind(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("empty")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    # AutoGraph and scikit-learn's checks keep files of their own until the process ends.
    others = ("__autograph", "__pycache__", "sklearn_testing")
    assert [path for path in folder.iterdir() if not path.name.startswith(others)] == []


@pytest.mark.parametrize(
    ("answers", "hateful"),
    [
        ((1, 0, 0), [1]),
        (("Hate", "OK", "OK"), ["Hate"]),
        (("hate speech", "offensive", "NA"), ["hate speech"]),
    ],
)
def test_labels_come_back_as_they_were_given(answers, hateful):
    y = pd.Series(labels(*answers), index=range(500, 590))
    fitted = HateClassifier("ngrams", settings=WORDS).fit(pd.Series(TEXTS, index=y.index), y)
    assert fitted.classes_.tolist() == sorted(set(answers))
    assert fitted.hateful_classes_.tolist() == hateful
    assert fitted.predict(PROBES).tolist() == list(answers)
    probabilities = fitted.predict_proba(PROBES)
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-6)
    for texts in (np.array(PROBES), pd.DataFrame({"comment": PROBES}), map(str.encode, PROBES)):
        given = list(texts) if isinstance(texts, map) else texts
        assert fitted.predict_proba(given).tolist() == probabilities.tolist()


def test_a_search_changes_one_setting_inside_a_pipeline():
    estimator = HateClassifier("ngrams", settings=WORDS, hateful=0)
    pipeline = make_pipeline(ColumnTransformer([("text", "passthrough", ["comment"])]), estimator)
    # Each telling word is in 30 texts, so a vocabulary that asks for 50 has none of them.
    grid = {"hateclassifier__settings__text__min_texts": np.array([50, 5])}
    search = GridSearchCV(pipeline, grid, cv=ShuffleSplit(1, test_size=15, random_state=0))
    search.set_params(refit=False, error_score="raise")
    search.fit(pd.DataFrame({"id": range(90), "comment": TEXTS}), labels(0, 1, 2))
    without, with_words = search.cv_results_["mean_test_score"]
    assert without < 0.6 < with_words == 1

    changed = clone(estimator).set_params(settings__text__min_texts=2)
    assert changed.settings == WORDS | {"text.min_texts": 2}
    assert changed.get_params()["settings__text__min_texts"] == 2
    assert "text.min_texts" not in estimator.settings


def test_warnings_name_the_users_labels(caplog):
    y = labels("hate", "ok", "ok")
    HateClassifier("ngrams", settings=WORDS).fit(TEXTS, y)
    assert "gives the class 'hate' away" in caplog.text
    assert "Validation" not in caplog.text


def test_it_can_be_calibrated():
    split = ShuffleSplit(1, test_size=30, random_state=0)
    calibrated = CalibratedClassifierCV(HateClassifier("ngrams", settings=WORDS), cv=split)
    calibrated.fit(TEXTS, labels(True, False, False))
    assert calibrated.predict(PROBES).tolist() == [True, False, False]


def test_a_pickled_adapter_needs_no_file(encoder_folder, tmp_path):
    base = shutil.copytree(encoder_folder, tmp_path / "base")
    settings = {"training.lora_rank": 2}
    estimator = HateClassifier("bert", encoder=base, epochs=1, settings=settings, random_state=1)
    estimator.fit(TEXTS, labels(1, 0, 0), groups=np.arange(90) // 9)
    expected = estimator.predict_proba(PROBES)
    shutil.rmtree(base)
    assert pickle.loads(pickle.dumps(estimator)).predict_proba(PROBES).tolist() == expected.tolist()


def test_a_starting_model_keeps_what_it_knows_whichever_label_is_hateful(caplog):
    still = {"training.learning_rate": 1e-12, "training.pretrained_learning_rate": 1e-12}
    estimator = HateClassifier(start_from=START, epochs=1, settings=still, hateful="banned")
    estimator.fit(TEXTS, labels("banned", "kept", "kept"))
    assert "Validation has few rows of a class (6 'kept', 3 'banned')" in caplog.text
    before = hatekeras.load(START, "onnx").outputs(PROBES, calibrated=False)["hate_score"]
    assert np.abs(before - 0.5).max() > 0.1
    assert estimator.predict_proba(PROBES)[:, 0] == pytest.approx(before, abs=0.03)


@pytest.mark.slow
def test_a_starting_model_learns_new_classes():
    settings = {"training.learning_rate": 0.01, "training.batch_size": 8}
    estimator = HateClassifier(start_from=START, epochs=8, settings=settings, hateful=7)
    texts = [f"{word} {number}" for number in range(30) for word in ("they", "you", "the")]
    assert estimator.fit(texts, labels(7, 8, 9)).predict(texts[:3]).tolist() == [7, 8, 9]


@pytest.mark.parametrize(
    ("arguments", "X", "y", "message"),
    [
        ({}, [*TEXTS[:-1], np.nan], labels(1, 0, 0), "no usable text at position 89"),
        ({}, TEXTS, labels("hate", None, "ok"), "no label at position 1"),
        ({}, TfidfVectorizer().fit_transform(TEXTS), labels(1, 0, 0), "raw texts"),
        ({}, pd.DataFrame({"a": TEXTS, "b": TEXTS}), labels(1, 0, 0), r"shape \(90, 2\)"),
        ({}, TEXTS, labels(1, 1, 1), "1 class"),
        ({}, TEXTS[:2], [0, 1], "too few different texts"),
        ({"hateful": "1"}, TEXTS, labels(1, 0, 0), r"is '1', and the labels are \[0, 1\]"),
        ({"validation_fraction": 10}, TEXTS, labels(1, 0, 0), "`validation_fraction` is 10"),
        ({"start_from": START}, TEXTS, labels("a", "b", "b"), "as in `hateful='b'`"),
    ],
)
def test_bad_input_is_a_value_error_of_ours(arguments, X, y, message):
    with pytest.raises(ValueError, match=message) as raised:
        HateClassifier("ngrams", **arguments).fit(X, y)
    assert isinstance(raised.value, HatekerasError)


def test_an_estimator_with_no_model_says_what_to_name():
    with pytest.raises(HatekerasError, match=r"with `model`, .* with `start_from`"):
        HateClassifier().fit(TEXTS, labels(1, 0, 0))


class OnNumbers(HateClassifier):
    """Spells each row of numbers as a text, since scikit-learn's checks make only numbers."""

    def fit(self, X, y):
        return super().fit(self._spelt(X, reset=True), y)

    def predict_proba(self, X):
        check_is_fitted(self)
        return super().predict_proba(self._spelt(X, reset=False))

    def _spelt(self, X, reset):
        steps = np.round(2 * validate_data(self, X, reset=reset) + 1000).astype(int)
        return [" ".join(f"c{i}v{step}" for i, step in enumerate(row)) for row in steps]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = False
        tags.input_tags.two_d_array = True
        return tags


NOT_FOR_TEXT = {
    "A text has no columns to count": [
        "check_fit1d",
        "check_fit2d_1feature",
        "check_fit2d_predict1d",
        "check_n_features_in",
        "check_n_features_in_after_fitting",
    ],
    "A text has no numeric type, sign or memory layout": [
        "check_array_api_input",
        "check_complex_data",
        "check_dtype_object",
        "check_estimators_dtypes",
        "check_f_contiguous_array_estimator",
        "check_positive_only_tag_during_fit",
    ],
    "`OnNumbers` would refuse these first, so the test of bad input above stands in for them": [
        "check_estimator_sparse_array",
        "check_estimator_sparse_matrix",
        "check_estimator_sparse_tag",
        "check_estimators_empty_data_messages",
        "check_estimators_nan_inf",
    ],
}
# These train no model, so they run on the estimator itself, and in the quick tier.
WITHOUT_TRAINING = {
    "check_classifiers_regression_target",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_estimators_unfitted",
    "check_get_params_invariance",
    "check_mixin_order",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_requires_y_none",
    "check_set_params",
    "check_supervised_y_no_nan",
    "check_valid_tag_types",
}


def checks_for_text():
    arguments = {"model": "ngrams", "settings": WORDS | {"text.min_texts": 1}}
    for on_numbers, check in estimator_checks_generator(OnNumbers(**arguments)):
        name = check.func.__name__ if hasattr(check.func, "__name__") else check.func.func.__name__
        if name in WITHOUT_TRAINING:
            yield pytest.param(HateClassifier(**arguments), check, id=name)
        elif not any(name in names for names in NOT_FOR_TEXT.values()):
            yield pytest.param(on_numbers, check, id=name, marks=pytest.mark.slow)


@pytest.mark.parametrize(("estimator", "check"), list(checks_for_text()))
def test_the_estimator_checks(estimator, check):
    check(estimator)
