"""Attributes, from two files that label different things to each place where a score goes."""

import csv
import json

import numpy as np
import openai
import pytest
from googleapiclient import discovery
from support import rude, tiny_families
from support.commands import refusal
from support.servers import serving

import hatekeras
from hatekeras.data.labelled_files import read_labelled_file
from hatekeras.files.tables.table import DataOptions

pytestmark = pytest.mark.usefixtures("plain_graphs")

TEXTS = ["the vermin friend meet", "the people fool meet", "the people friend stab"]


def scores(model, texts=TEXTS):
    results = model.predict(texts)
    return np.array([[r.score(name) for name in (None, "insult", "threat")] for r in results])


def test_each_is_learnt_measured_and_written(cli, rude_run):
    run = hatekeras.TrainedRun(rude_run)
    np.testing.assert_allclose(scores(run), np.eye(3), atol=0.2)
    metrics = run.metrics["test"]
    assert {name: (m.n, m.roc_auc) for name, m in metrics.attributes.items()} == {
        "insult": (40, 1),
        "threat": (40, 1),
    }
    assert (metrics.n, "ROC-AUC" in (rude_run / "report.html").read_text()) == (40, True)

    (row,) = csv.DictReader(cli("predict", rude_run, "--format=csv", TEXTS[1]).stdout.splitlines())
    assert float(row["attribute_insult"]) == pytest.approx(scores(run)[1, 1], abs=1e-4)
    line = json.loads(cli("predict", rude_run, "--format=jsonl", "--explain", TEXTS[2]).stdout)
    assert line["explanation"]["attributes"]["threat"]["words"][0]["text"] == "stab"


def test_in_a_long_text_each_takes_its_own_worst_window(rude_run):
    long = (" the people friend meet" * 60 + " ").join(TEXTS)
    assert scores(hatekeras.load(rude_run), [long]).min() > 0.5


def test_calibrations_add_up_and_the_cause_is_named(rude_run):
    rows, options = rude.rows("label", "threat", first=800), {"attribute_column": "threat"}
    hatekeras.calibrate(rude_run, rows, attribute="threat", precision=0.9, **options)
    hatekeras.calibrate(rude_run, rows, **options)
    texts = rows.text[[4, 2, 5]]
    assert [(r.decision, r.decided_by) for r in hatekeras.load(rude_run).predict(texts)] == [
        ("review", "hate"),
        ("allow", None),
        ("block", "threat"),
    ]
    with pytest.raises(hatekeras.HatekerasError, match="Did you mean 'threat'"):
        hatekeras.calibrate(rude_run, attribute="threats")


def test_a_student_learns_them(rude_run):
    options = {"model": "cnn0", "variants": 0, "epochs": 6, "settings": rude.SETTINGS}
    student = hatekeras.distill(rude_run, **options)
    assert [m.roc_auc for m in student.metrics["test"].attributes.values()] == [1, 1]


def test_an_ensemble_with_an_import_has_those_of_both(rude_run, tmp_path):
    folder = tiny_families.write(tmp_path / "toxic", "bert", tiny_families.JIGSAW)
    members = [hatekeras.TrainedRun(rude_run), hatekeras.import_model(folder, workdir=tmp_path)]
    both = hatekeras.ensemble(members, rule="mean", workdir=tmp_path)
    np.testing.assert_allclose(scores(both), sum(map(scores, members)) / 2, atol=1e-5)
    ours, theirs = (model.predict(TEXTS)[0].attributes for model in (both, members[1]))
    assert ours["profanity"] == pytest.approx(theirs["profanity"], abs=1e-5)


def test_one_with_no_positive_row_is_refused(cli, tmp_path):
    rude.rows("label").assign(threat=0).to_csv(tmp_path / "calm.csv", index=False)
    message = refusal(cli("train", "--model=cnn0", "--data=calm.csv", "--attribute-column=threat"))
    assert "'threat'" in message
    assert "data.without_attributes" in message


def test_clients_get_them_with_no_map_and_correct_them(rude_run, tmp_path):
    feedback, (expected,) = (
        tmp_path / "feedback.jsonl",
        hatekeras.load(rude_run).predict(TEXTS[1:2]),
    )
    policy = feedback.with_name("policy.yaml")
    policy.write_text("thresholds: {insult: {review: 0.5}, threat: {review: 0.5}}")
    with serving(rude_run, "--feedback", feedback, "--policy", policy) as server:
        address = f"{server.url}/$discovery/rest?version=v1alpha1"
        options = {"developerKey": "any", "discoveryServiceUrl": address, "static_discovery": False}
        with discovery.build("commentanalyzer", "v1alpha1", **options) as client:
            comment = {"comment": {"text": TEXTS[1]}}
            body = comment | {"requestedAttributes": {"INSULT": {}, "THREAT": {}}}
            answer = client.comments().analyze(body=body).execute()["attributeScores"]
            body = comment | {"attributeScores": {"INSULT": {"summaryScore": {"value": 0.25}}}}
            client.comments().suggestscore(body=body).execute()
        moderations = openai.OpenAI(base_url=f"{server.url}/v1", api_key="any").moderations
        found = moderations.create(input=TEXTS).results
    given = {name.lower(): each["summaryScore"]["value"] for name, each in answer.items()}
    assert given == pytest.approx(expected.attributes, abs=1e-5)
    flags = [[r.categories.hate, r.categories.harassment, r.categories.violence] for r in found]
    assert flags == np.eye(3, dtype=bool).tolist()
    corrected = read_labelled_file(str(feedback), "feedback", DataOptions())
    assert {name: shares.tolist() for name, shares in corrected.attributes.items()} == {
        "insult": [0.25]
    }
