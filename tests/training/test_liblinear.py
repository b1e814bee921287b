import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from support.commands import refusal

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.models.assembly import restore_model
from hatekeras.runs.run import Run
from hatekeras.training.liblinear import ngram_features


@pytest.mark.parametrize("flags", [[], ["--map=offensive=neither"]], ids=["three", "two"])
def test_the_export_gives_scikit_learns_probabilities(cli, tmp_path, flags):
    settings = ["--set=encoder.skip_bigrams=2", "--set=encoder.character_ngrams=[4,5]"]
    finished = cli("train", "--model=ngrams", "--data=sample", *settings, *flags)
    assert finished.returncode == 0, finished.stderr
    run, corpus = Run.open(tmp_path / "runs/ngrams-sample"), load_dataset("sample")
    corpus = corpus.relabel(run.manifest.task, {"offensive": "neither"} if flags else {})
    training, texts = corpus.split("train"), [*corpus.split("test").texts, "", "go away " * 999]
    model = restore_model(run)
    known, unseen = (
        ngram_features(model, some, model.preprocessor.tokenizer.size - 1)
        for some in (training.texts, texts)
    )
    c = run.manifest.findings.c
    learner = LogisticRegression(C=c, solver="liblinear", dual=True, random_state=0)
    oracle = OneVsRestClassifier(learner).fit(known, training.labels)
    results = hatekeras.load(run.folder).predict(texts)
    scores = [list(result.scores.values()) for result in results]
    np.testing.assert_allclose(scores, oracle.predict_proba(unseen), atol=1e-5)

    weights = np.abs([each.coef_[0] for each in oracle.estimators_]).max(axis=0)
    first = run.manifest.findings.influential[0]
    assert first.influence == pytest.approx((known.toarray().std(axis=0) * weights).max())
    assert repr(first.feature) in finished.stdout


def test_liblinear_refuses_another_encoder(cli):
    message = refusal(cli("train", "--model=ngrams", "--data=sample", "--encoder=words"))
    assert "training.solver=adamw" in message
