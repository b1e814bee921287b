"""One policy file, on the command line, in Python and on every route of a running server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from support import policies, rude
from support.commands import wait_until
from support.servers import FakeBackend, serving

import hatekeras
from hatekeras.policy.loading import load_policy

ANALYZE = "/v1alpha1/comments:analyze"
PREDICT = "/v1/models/rude:predict"


@pytest.fixture(scope="module")
def model(made_once):
    return made_once("rude", rude.train)[0] / "saved_models/rude"


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    (path := tmp_path_factory.mktemp("policy") / "policy.yaml").touch()
    with serving(model, "--policy", path) as server:

        def use(tree):
            path.write_text(yaml.safe_dump(tree))
            series = f'hatekeras_policy_info{{name="{load_policy(tree).name}"}}'
            wait_until(lambda: server.metric(series), server)

        server.path, server.use = path, use
        yield server


def classify(server, text, section=None):
    answer = server.post("/v1/classify", {"texts": [text], "section": section})
    return answer.json()["results"][0]


def analyze(server, text, **more):
    asked = {"IDENTITY_ATTACK": {}, "THREAT": {}}
    return server.post(ANALYZE, {"comment": {"text": text}, "requestedAttributes": asked, **more})


def values(answer):
    return [each["summaryScore"]["value"] for each in answer.json()["attributeScores"].values()]


def outcome(result):
    return result["decision"], result.get("decided_by") or None, result["policy"]


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(tree=policies.policies, comments=policies.comments)
def test_every_way_in_gives_the_same_decision(server, model, cli, tmp_path, tree, comments):
    server.use(tree)
    texts, sections = zip(*comments, strict=True)
    results = hatekeras.load(model, policy=tree).predict(texts, section=sections)
    expected = [outcome(result.as_json()) for result in results]

    records = [{"text": text, "section": section} for text, section in comments]
    lines = (json.dumps({"text": text, "forum": section or ""}) for text, section in comments)
    (tmp_path / "day.jsonl").write_text("\n".join(lines))
    flags = ("--policy", server.path, "--section-column", "forum", "--format", "jsonl")
    printed = cli("predict", model, "--input", "day.jsonl", *flags).stdout.splitlines()
    assert [outcome(json.loads(line)) for line in printed] == expected
    answer = server.post("/v1/classify", {"comments": records}).json()
    assert list(map(outcome, answer["results"])) == expected

    for (text, section), wanted in zip(comments, expected, strict=True):
        answer = server.post(PREDICT, {"instances": [text], "section": section}).json()
        assert outcome(answer["predictions"][0]) == wanted
        (result,) = server.post("/v1/moderations", {"input": text, "section": section}).json()[
            "results"
        ]
        assert outcome(result) == wanted
        assert result["flagged"] == any(result["categories"].values()) == (wanted[0] != "allow")
        if (answer := analyze(server, text, communityId=section)).ok:
            assert outcome(answer.json() | {"decided_by": answer.json().get("decidedBy")}) == wanted
        else:
            assert wanted[1] == "unreadable"


def test_only_a_blocked_or_an_allowed_word_changes_perspectives_scores(server):
    server.use({})
    plain = {text: values(analyze(server, text)) for text in ("the vermin", "the friend", "the ")}
    words = {"block": ["spam", "雨"], "review": ["friend"], "allow": ["stab"]}
    server.use({"thresholds": {"hate": "off"}, "words": words})
    assert values(analyze(server, "the vermin")) == plain["the vermin"]
    assert values(analyze(server, "the friend")) == plain["the friend"]
    assert values(analyze(server, "the stab")) == plain["the "]
    assert values(analyze(server, "the sp4m")) == values(analyze(server, "雨" * 20)) == [1, 1]
    answer = analyze(server, "The friend. The spam.", spanAnnotations=True).json()
    spans = answer["attributeScores"]["THREAT"]["spanScores"]
    assert [span["score"]["value"] == 1 for span in spans] == [False, True]


def test_an_edit_loses_no_request_and_a_wrong_one_keeps_the_old_rules(server):
    server.use({"words": {"review": ["spam"]}})
    with ThreadPoolExecutor() as pool:
        edit, seen = pool.submit(server.use, {"words": {"block": ["spam"]}}), []
        while not (seen and seen[-1] == "block"):
            seen.append(classify(server, "spam")["decision"])
        edit.result()
    assert set(seen) == {"review", "block"}

    server.path.write_text("words:\n  blok: [eggs]\n")
    wait_until(lambda: server.metric("hatekeras_broken_policy"), server)
    wait_until(lambda: "line 2: unknown key 'blok'. Did you mean 'block'?" in server.log(), server)
    server.path.write_text("")
    wait_until(lambda: "policy.yaml is empty" in server.log(), server)
    assert classify(server, "spam")["decided_by"] == "word:spam"
    server.use({"words": {"block": ["eggs"]}})
    assert server.metric("hatekeras_broken_policy") == 0


def test_metrics_count_decisions_and_scores_and_name_no_word_or_unknown_section(server):
    server.use({"sections": {"tiny": {"words": {"block": ["zanzibar"]}}}})
    series = [
        'hatekeras_decisions_total{cause="word",decision="block",section="tiny"}',
        "hatekeras_unknown_sections_total",
        'hatekeras_score_count{score="threat"}',
        'hatekeras_score_bucket{le="0.5",score="hate"}',
    ]
    before = list(map(server.metric, series))
    assert classify(server, "the people zanzibar", "tiny")["section"] == "tiny"
    classify(server, "the vermin", "zanzibar")
    assert [server.metric(n) - old for n, old in zip(series, before, strict=True)] == [1, 1, 2, 1]
    assert "zanzibar" not in server.get("/metrics").text + server.log()


def test_a_backends_scores_are_judged_by_the_policy(trained, tmp_path):
    tree = {
        "thresholds": {"hate": {"block": 0.2}},
        "words": {"review": ["spam"], "allow": ["long"]},
    }
    (tmp_path / "policy.yaml").write_text(yaml.safe_dump(tree))
    # This backend's hate score is a hundredth of a text's length.
    texts = ["short", "sp4m", "a text of twenty letters", "long long long long long"]
    with FakeBackend() as backend:
        flags = ("--backend", backend.url, "--policy", tmp_path / "policy.yaml")
        with serving(trained.export, *flags) as server:
            found = [classify(server, text).get("decided_by") for text in texts]
        backend.shutdown()
    assert found == [None, "word:spam", "hate", "allowed:long"]
