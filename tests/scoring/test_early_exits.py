"""Early exits on both engines, under policies, and in each stored form."""

import functools
import json
import shutil
from itertools import chain, product

import numpy as np
import onnxruntime
import pytest
import safetensors.numpy
import tensorflow as tf
from support import tiny_families, tiny_modernbert
from support.servers import FakeBackend

import hatekeras
from hatekeras.api.export import export, export_onnx, pack
from hatekeras.api.locating import find_model, import_into
from hatekeras.data.published_labels import HeadOptions
from hatekeras.evaluation.calibration.results import Calibration, Goal
from hatekeras.files.atomic import checksum
from hatekeras.models.exits import with_exits
from hatekeras.policy.loading import load_policy
from hatekeras.pretrained.families.keras_ops import Packing
from hatekeras.runs.exits import BLEND, EXITS, Probe
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.run import Run
from hatekeras.scoring.engines import all_probabilities
from hatekeras.scoring.onnx import exits as onnx_exits
from hatekeras.scoring.onnx.building import probe_inputs
from hatekeras.scoring.onnx.graph import GraphBuilder
from hatekeras.scoring.onnx.sessions import open_session
from hatekeras.server.errors import ApiError
from hatekeras.server.versions import BackendVersion, LocalVersion
from hatekeras.tasks import Task
from hatekeras.training.probes import estimate

pytestmark = pytest.mark.usefixtures("plain_graphs")

WORDS = ("the bus", "you", "late!", "go away", "they", "Zq")
TEXTS = ["", *map(" ".join, product(WORDS, repeat=2)), "they go away and the bus is late " * 30]
LOW = {"thresholds": {"hate": {"review": 0.05}}}


def random_probe(inputs, outputs, rng):
    """Returns a probe with very low estimates, which lets out about a third of `inputs`."""
    tokens = np.vstack(inputs)
    kernel = rng.normal(size=(tokens.shape[1], 8)).astype(np.float32)
    kernel /= (tokens @ kernel).std(axis=0)
    hidden = rng.normal(0, 0.3, (24, 8)).astype(np.float32), np.zeros(8, np.float32)
    last = rng.normal(0, 0.5, (8, outputs)).astype(np.float32)
    last_bias = np.array([0] + [-9] * (outputs - 1), np.float32)
    probe = Probe(kernel, -tokens.mean(axis=0) @ kernel, *hidden, last, last_bias, None)
    logits = estimate(probe, inputs)
    limits = np.full(outputs, np.inf, np.float32)
    limits[-1] = np.quantile(logits[:, -1], 0.3) + BLEND
    return probe._replace(limits=limits)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Returns a function that gives a family's run without exits, and the same run with some."""

    @functools.cache
    def of(family):
        workdir = tmp_path_factory.mktemp(family)
        if family == "modernbert":
            folder, depths = tiny_modernbert.write(workdir / family), [1, 2]
        else:
            labels = {"labels": tiny_families.JIGSAW, "problem_type": "multi_label_classification"}
            folder, depths = tiny_families.write(workdir / family, **labels), [1]
        plain = import_into(workdir, str(folder), folder, None, HeadOptions())
        windows = chain(*probe_inputs(plain, map(str.encode, TEXTS), depths))
        scores, states = zip(*windows, strict=True)
        rng = np.random.default_rng(0)
        probes = [random_probe(each, len(scores[0]), rng) for each in zip(*states, strict=True)]
        floors = dict.fromkeys(("hate", *plain.manifest.task.attributes), 0.3)
        changes = {"name": "quick", "run_id": "quick", "exit_floors": floors, "threshold": None}
        return plain, Run.write(
            workdir,
            plain.manifest.model_copy(update=changes),
            assets=plain.checked_assets(),
            weights=plain.read_weights(),
            exits=dict(zip(depths, probes, strict=True)),
            metrics={},
        )

    return of


@pytest.fixture(scope="module")
def exported(runs, tmp_path_factory):
    return export_onnx(runs("roberta")[1], tmp_path_factory.mktemp("exported"))


def scores(classifier, texts=TEXTS):
    return all_probabilities(classifier.outputs(texts))


@pytest.mark.parametrize("family", ["roberta", "modernbert"])
def test_both_engines_give_the_same_scores_with_exits_and_without(runs, family, tmp_path):
    plain, run = runs(family)
    onnx = hatekeras.load(run.folder, "onnx")
    saved = hatekeras.load(export(run, tmp_path), "tensorflow")
    quick, whole = scores(onnx), scores(onnx.without_exits())
    np.testing.assert_allclose(whole, scores(hatekeras.load(plain.folder, "onnx")), atol=1e-6)
    has_left = quick[:, 1] < 0.01 * whole[:, 1]
    assert 5 < has_left.sum() < len(TEXTS) - 5
    assert (quick == whole).all(axis=1).sum() > 5

    assert np.abs(scores(saved.without_exits()) - whole).mean() < 0.01
    assert np.abs(scores(saved) - quick).mean() < 0.01 < np.abs(quick - whole).mean() / 4
    assert np.median(np.abs(np.log(scores(saved) / quick))[has_left]) < 0.05

    for classifier, tolerance in ((onnx, 0), (saved, 1e-4)):
        alone = np.vstack([scores(classifier, [text]) for text in TEXTS])
        np.testing.assert_allclose(alone, scores(classifier), atol=tolerance, rtol=0)


def test_scores_change_gradually_across_a_limit_on_both_engines():
    # The one state is the probe's estimate of the second class's logit, plus 5.
    arrays = ([[1]], [0], [[1], [0], [0]], [0], [[0, 1]], [0, -5], [np.inf, -3])
    probe = Probe(*(np.array(each, np.float32) for each in arrays))
    states, whole = np.linspace(1, 3, 201, dtype=np.float32), np.array([[0.1, 0.9]], np.float32)
    graph = GraphBuilder("states", np.dtype(np.float32), [1, 1, 1])
    output = onnx_exits.with_exits(
        graph,
        [lambda states: graph("Identity", states)] * 3,
        {1: probe},
        head=lambda states: graph("Identity", whole),
        to_scores=lambda logits: graph("Softmax", logits),
    )
    session = open_session(graph.serialised({"scores": output}), threads=1)
    onnx = np.vstack([session.run(None, {"states": [[[each]]]})[0] for each in states])[:, 1]
    blocks = [(tf.constant(states[:, None]), Packing.of(tf.ones((len(states), 1), bool)))]
    tensorflow = with_exits({1: probe}, blocks, whole, classes=2, are_open=True).numpy()[:, 1]

    np.testing.assert_allclose(onnx, tensorflow, atol=1e-5)
    assert onnx[0] == pytest.approx(1 / (1 + np.exp(4)))
    assert onnx[states >= 2] == pytest.approx(0.9)
    assert np.diff(onnx).max() < 0.01 / BLEND


@pytest.mark.parametrize(
    ("policy", "uses_exits"),
    [
        (None, True),
        ({"thresholds": {"hate": {"review": 0.3}, "insult": "off"}}, True),
        (LOW, False),
        ({"thresholds": {"insult": {"block": 0.29}}}, False),
        ({"sections": {"adults": {}, "kids": {"thresholds": {"threat": {"review": 0.1}}}}}, False),
    ],
)
def test_a_threshold_under_its_floor_closes_the_exits(exported, policy, uses_exits):
    usual, classifier = hatekeras.load(exported), hatekeras.load(exported, policy=policy)
    expected = usual if uses_exits else usual.without_exits()
    assert classifier.uses_exits == uses_exits
    found = [result.hate_score for result in classifier.predict(TEXTS)]
    assert found == expected.outputs(TEXTS)["hate_score"].tolist()
    rows = LocalVersion(find_model(exported)).under(load_policy(policy)).score(TEXTS)
    assert [row["hate_score"] for row in rows] == found


def test_a_backend_is_asked_for_the_whole_network_when_the_policy_needs_it(exported):
    with FakeBackend() as backend:
        version = BackendVersion(find_model(exported), backend.url)
        for policy, signature in ((None, None), (LOW, "whole_network"), ({}, None)):
            # The stand-in answers with another model's classes.
            with pytest.raises(ApiError, match="not this model's scores"):
                version.under(load_policy(policy)).score(["hello"])
            assert backend.signature == signature
        backend.shutdown()


def test_the_user_can_close_the_exits(exported, monkeypatch):
    whole = scores(hatekeras.load(exported).without_exits())
    monkeypatch.setenv("HATEKERAS_EARLY_EXITS", "off")
    assert scores(hatekeras.load(exported)).tolist() == whole.tolist()
    monkeypatch.setenv("HATEKERAS_EARLY_EXITS", "0")
    with pytest.raises(hatekeras.HatekerasError, match="Set it to on or off"):
        hatekeras.load(exported)


def test_another_program_gives_the_graph_only_token_ids(exported):
    session = onnxruntime.InferenceSession(exported / "model.onnx")
    (found,) = session.run(["probabilities"], {"token_ids": [[0, 2]]})
    assert found.tolist() == hatekeras.load(exported).outputs([""])["probabilities"].tolist()


def test_an_explanation_is_that_of_the_whole_network(exported):
    classifier = hatekeras.load(exported)
    quick, whole = (
        [result.explanation.words for result in each.predict(TEXTS[:12], explain=True)]
        for each in (classifier, classifier.without_exits())
    )
    assert quick == whole
    assert any(quick)


def calibration(review_from, temperature=1.0):
    figures = {"hate_share": 0.5, "n": 0, "n_hateful": 0, "calibration_error": {}, "expected": {}}
    thresholds = {"review_from": review_from, "block_from": None, "temperature": temperature}
    return Calibration(goal=Goal(), data="", **thresholds, **figures)


@pytest.mark.parametrize(
    ("hateful", "changes", "is_allowed"),
    [
        (1, {"calibration": calibration(0.3)}, True),
        (1, {"calibration": calibration(0.29)}, False),
        # A temperature of 2 turns 0.3 into 0.396, and one of 0.5 turns it into 0.155.
        (1, {"calibration": calibration(0.39, 2)}, False),
        (1, {"calibration": calibration(0.4, 2)}, True),
        (1, {"calibration": calibration(0.16, 0.5)}, True),
        # Two hateful classes of 0.15 each come to 0.481.
        (2, {"calibration": calibration(0.48, 2)}, False),
        (2, {"calibration": calibration(0.49, 2)}, True),
        (1, {"threshold": 0.2}, False),
    ],
)
def test_a_floor_is_compared_with_thresholds_after_calibration(hateful, changes, is_allowed):
    task = Task(classes=("a", "b", "c"), hateful=("a", "b")[:hateful])
    manifest = Manifest(run_id="", name="m", task=task, exit_floors={"hate": 0.3}, **changes)
    assert manifest.allows_exits(manifest.rules) == is_allowed


def test_an_export_whose_own_thresholds_are_too_low_has_no_exits(runs, exported, tmp_path):
    run = runs("roberta")[1].copied_to(tmp_path, "quick")
    run.add(calibration(0.1))
    folder = export_onnx(run, tmp_path)
    assert len(onnxruntime.InferenceSession(folder / "model.onnx").get_inputs()) == 1
    whole = scores(hatekeras.load(exported).without_exits())
    np.testing.assert_allclose(scores(hatekeras.load(folder)), whole, atol=1e-6)


def test_a_packed_run_keeps_its_exits_and_refuses_them_for_other_weights(
    runs, exported, tmp_path, hub, mirror
):
    folder = pack(runs("roberta")[1], tmp_path)
    mirror.add_repository("team/quick", folder)
    expected = scores(hatekeras.load(exported))
    assert np.abs(scores(hatekeras.load("hf://team/quick")) - expected).mean() < 0.01

    weights = safetensors.numpy.load_file(folder / "weights.safetensors")
    weights["classes/bias"] += 1
    safetensors.numpy.save_file(weights, folder / "weights.safetensors")
    content = json.loads((folder / "packed.json").read_text())
    content["checksums"]["weights.safetensors"] = checksum(folder / "weights.safetensors")
    (folder / "packed.json").write_text(json.dumps(content))
    with pytest.raises(hatekeras.HatekerasError, match="fitted to other weights"):
        hatekeras.load(folder)


def test_a_file_of_exits_that_the_manifest_does_not_list_is_not_used(runs, tmp_path):
    plain, run = runs("roberta")
    folder = pack(plain, tmp_path)
    shutil.copy(run.folder / EXITS, folder)
    assert not hatekeras.load(folder).uses_exits


def test_an_export_that_changes_between_loading_and_scoring_is_checked_again(exported, tmp_path):
    classifier = hatekeras.load(folder := shutil.copytree(exported, tmp_path / "copy"))
    (folder / "tokenizer.json").write_text("{}")
    with pytest.raises(hatekeras.HatekerasError, match="checksum"):
        classifier.predict(["hello"])
