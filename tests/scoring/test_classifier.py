import json
import shutil

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from support.commands import run_python

import hatekeras
from hatekeras import HatekerasError
from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.models.assembly import restore_model
from hatekeras.runs.run import Run


def hate_scores(classifier, texts):
    return [result.hate_score for result in classifier.predict(texts)]


def test_a_result_is_consistent(classifier):
    (result,) = classifier.predict(["they should all be thrown out"])
    assert tuple(result.scores) == classifier.classes == ("hateful", "offensive", "neither")
    assert result.label == max(result.scores, key=result.scores.get)
    assert (result.hate_score, result.error) == (result.scores["hateful"], None)


def test_blank_and_broken_texts_get_finite_scores(classifier):
    texts = ["", " \t", "\u200b", b"\xff\xfe\xc3", "\ud800", "hello"]
    scores = hate_scores(classifier, texts)
    assert np.isfinite(scores).all()
    assert scores[:5] == pytest.approx([scores[0]] * 5, abs=1e-6)
    assert scores[5] != pytest.approx(scores[0], abs=1e-6)
    assert classifier.predict([]) == []


def test_nothing_after_a_nul_is_lost(classifier):
    texts = ["nice day \x00 they are all rats", "nice day they are all rats", "nice day"]
    with_nul, without, cut = hate_scores(classifier, texts)
    assert with_nul == pytest.approx(without, abs=1e-6)
    assert with_nul != pytest.approx(cut, abs=1e-6)


def test_many_texts_keep_their_order(classifier):
    texts = ["you " * (number % 7) + "are all" for number in range(600)]
    expected = hate_scores(classifier, texts[:7])
    assert hate_scores(classifier, iter(texts)) == pytest.approx((expected * 86)[:600], abs=1e-5)


def test_a_long_text_gets_the_scores_of_its_most_hateful_window(trained, classifier):
    model = restore_model(Run.open(trained.run))
    words = (trained.run / "assets/vocab.txt").read_text().split()[-300:]
    text = np.random.default_rng(0).choice(words, 4000).tolist()
    starts = model.preprocessor(tf.constant([" ".join(text)])).starts.numpy()
    assert (starts[-1] + 126, len(starts)) == (4000, 42)

    windows = classifier.predict(" ".join(text[start : start + 126]) for start in starts)
    worst = max(windows, key=lambda window: window.hate_score)
    assert worst is not windows[0]
    assert classifier.predict([" ".join(text)])[0].scores == pytest.approx(worst.scores, abs=1e-6)


def test_the_size_limit_counts_bytes(trained, classifier):
    at_limit, over = "é" * (MAX_TEXT_BYTES // 2), "a" + "é" * (MAX_TEXT_BYTES // 2)
    results = classifier.predict([at_limit, over, None, "hello"])
    assert [result.label is None for result in results] == [False, True, True, False]
    assert "100,001 bytes" in results[1].error
    assert "NoneType" in results[2].error

    loaded = tf.saved_model.load(trained.export)
    outputs = loaded.signatures["serving_default"](text=tf.constant([at_limit, over]))
    assert outputs["truncated"].numpy().tolist() == [False, True]
    assert np.isfinite(outputs["probabilities"]).all()


@pytest.mark.parametrize("container", [tuple, np.array, pd.Series, tf.constant])
def test_the_usual_containers_work(classifier, container):
    assert classifier.predict(container(["hi", "you"])) == classifier.predict(["hi", "you"])


@pytest.mark.parametrize("texts", ["hello", {"text": "hello"}, pd.DataFrame({"text": ["hello"]})])
def test_letters_keys_and_column_names_are_not_taken_for_texts(classifier, texts):
    with pytest.raises(TypeError, match=r"predict\(\[text\]\)"):
        classifier.predict(texts)


def test_a_run_that_was_moved_alone_still_scores(trained, classifier, tmp_path):
    moved = shutil.copytree(trained.run, tmp_path / "moved")
    assert hate_scores(hatekeras.load(moved), ["hi"]) == hate_scores(classifier, ["hi"])
    assert list(tmp_path.iterdir()) == [moved]


@pytest.mark.parametrize(
    "name",
    [
        "saved_model.pb",
        "variables/variables.index",
        "variables/variables.data-00000-of-00001",
        "assets.extra/hatekeras.json",
    ],
)
def test_a_cut_off_export_is_explained(trained, tmp_path, name):
    copy = shutil.copytree(trained.export, tmp_path / "copy")
    content = (copy / name).read_bytes()
    (copy / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(HatekerasError, match="missing or damaged"):
        hatekeras.load(copy)


def test_a_newer_format_asks_for_an_upgrade(trained, tmp_path):
    copy = shutil.copytree(trained.export, tmp_path / "copy")
    (copy / "assets.extra" / "hatekeras.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(HatekerasError, match=r"format version 99.*Upgrade"):
        hatekeras.load(copy)


FORKING = """
import multiprocessing, sys, hatekeras

def score(classifier=None):
    try:
        return (classifier or shared).predict(["go away"])[0].hate_score
    except hatekeras.HatekerasError as error:
        return error

shared = hatekeras.load(sys.argv[1])
assert "tensorflow" not in sys.modules
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(score).get(120))
    print(score())
    print(pool.apply_async(score, [shared]).get(120))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(score).get(120))
"""


def test_a_classifier_can_be_forked_and_pickled_and_never_hangs(trained, classifier, tmp_path):
    finished = run_python("-c", FORKING, trained.export, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    *scores, too_late = finished.stdout.splitlines()
    assert list(map(float, scores)) == pytest.approx(hate_scores(classifier, ["go away"]) * 3)
    assert "forked after TensorFlow had run" in too_late
