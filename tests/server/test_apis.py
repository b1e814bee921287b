"""Real clients, against one real server."""

import base64
import json

import openai
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from hypothesis import given
from hypothesis import strategies as st
from support.servers import serving

from hatekeras.data.catalog import load_dataset
from hatekeras.data.labelled_files import read_labelled_file
from hatekeras.files.tables.table import DataOptions

KEY = "a-s3cret-key"
SAMPLE = load_dataset("sample").split("train")
HATEFUL, HARMLESS = SAMPLE.texts[SAMPLE.is_hateful][0], SAMPLE.texts[SAMPLE.labels == 2][0]
TEXTS = [HATEFUL, HARMLESS, "ÉL dijo &amp; @ana #NoMás 😡", "a\x00b\nc", "the bus is late. " * 99]
MODEL = "/v1/models/bert_cnn-sample"
PREDICT, ANALYZE, SUGGEST = (
    f"{MODEL}:predict",
    "/v1alpha1/comments:analyze",
    "/v1alpha1/comments:suggestscore",
)
MODERATIONS, CLASSIFY = "/v1/moderations", "/v1/classify"
ROUTES = [PREDICT, ANALYZE, SUGGEST, MODERATIONS, CLASSIFY]
ATTACK = {"IDENTITY_ATTACK": {}}


@pytest.fixture(scope="module")
def server(trained, tmp_path_factory):
    feedback = tmp_path_factory.mktemp("feedback") / "feedback.jsonl"
    flags = (
        "--feedback",
        feedback,
        "--map",
        "INSULT=offensive,hateful",
        *("--map", "harassment=offensive", "--map", "TOXICITY"),
    )
    with serving(trained.export.parent, *flags, env={"HATEKERAS_API_KEY": KEY}) as server:
        server.headers, server.feedback = {"Authorization": f"Bearer {KEY}"}, feedback
        yield server


@pytest.fixture(scope="module")
def perspective(server):
    address = f"{server.url}/$discovery/rest?version=v1alpha1"
    options = {"developerKey": KEY, "discoveryServiceUrl": address, "static_discovery": False}
    with discovery.build("commentanalyzer", "v1alpha1", **options) as client:
        yield client.comments()


@pytest.fixture(scope="module")
def moderations(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=KEY, max_retries=0).moderations


def analyze(perspective, text, attributes=ATTACK, **more):
    body = {"comment": {"text": text}, "requestedAttributes": attributes, **more}
    return perspective.analyze(body=body).execute()


def message_of(answer, path):
    """Checks that an error has its API's shape."""
    error = answer.json()["error"]
    if path in (ANALYZE, SUGGEST):
        assert (error["code"], set(error)) == (answer.status_code, {"code", "message", "status"})
    elif path == MODERATIONS:
        assert set(error) == {"message", "type", "param", "code"}
    else:
        return error + ""
    return error["message"]


def test_every_client_gets_the_command_lines_scores(server, perspective, moderations, cli, trained):
    lines = cli("predict", trained.export, "--format", "jsonl", "--", *TEXTS).stdout.splitlines()
    rows = [json.loads(line) for line in lines]
    expected = pytest.approx([row["hate_score"] for row in rows], abs=1e-5)

    results = moderations.create(input=TEXTS).results
    assert [result.category_scores.hate for result in results] == expected
    assert [result.categories.hate for result in results[:2]] == [True, False]
    answers = [analyze(perspective, text)["attributeScores"] for text in TEXTS]
    assert [each["IDENTITY_ATTACK"]["summaryScore"]["value"] for each in answers] == expected
    own = server.post(CLASSIFY, {"texts": TEXTS}).json()
    assert (own["model"], own["version"]) == ("bert_cnn-sample", 1)
    assert [result["hate_score"] for result in own["results"]] == expected

    named = [{"text": {"b64": base64.b64encode(text.encode()).decode()}} for text in TEXTS]
    for instances in (TEXTS, named):
        # With no JSON content type, as `curl -d` sends it.
        answer = server.post(PREDICT, data=json.dumps({"instances": instances})).json()
        assert [row["hate_score"] for row in answer["predictions"]] == expected
    for inputs in (TEXTS, {"text": TEXTS}):
        outputs = server.post(f"{MODEL}/versions/1:predict", {"inputs": inputs}).json()["outputs"]
        assert (outputs["hate_score"], outputs["label"]) == (expected, [r["label"] for r in rows])


def test_tf_servings_status_and_metadata(server):
    fine = {"error_code": "OK", "error_message": ""}
    assert server.get(MODEL).json() == {
        "model_version_status": [{"version": "1", "state": "AVAILABLE", "status": fine}]
    }
    signatures = server.get(f"{MODEL}/metadata").json()["metadata"]["signature_def"]
    assert signatures["signature_def"]["serving_default"]["inputs"]["text"]["dtype"] == "DT_STRING"
    for path in ("/v1/models/other", f"{MODEL}/versions/2", f"{MODEL}/versions/x/metadata"):
        assert server.get(path).status_code == 404


def test_what_is_not_scored_is_named(server, perspective, moderations):
    (result,) = moderations.create(input=HATEFUL).results
    assert result.category_applied_input_types.self_harm == []
    assert "self-harm" in result.not_scored

    counter = 'hatekeras_refused_attributes_total{attribute="THREAT"}'
    with pytest.raises(HttpError, match="does not score 'THREAT'"):
        analyze(perspective, "hello", ATTACK | {"THREAT": {}})
    answer = analyze(perspective, "hello", ATTACK | {"THREAT": {}}, dropUnsupportedAttributes=True)
    assert (list(answer["attributeScores"]), answer["notScored"]) == (
        ["IDENTITY_ATTACK"],
        ["THREAT"],
    )
    assert server.metric(counter) == 2
    unchecked = 'hatekeras_unchecked_comments_total{reason="attribute"}'
    before = server.metric(unchecked)
    analyze(perspective, "hello", {"PROFANITY": {}}, dropUnsupportedAttributes=True)
    assert server.metric(unchecked) == before + 1
    assert server.log().count("A client asked for THREAT") == 1
    assert "Not scored for Perspective clients: SEVERE_TOXICITY, PROFANITY" in server.log()


def test_mapped_attributes_add_up_classes(perspective, moderations, classifier):
    scores = classifier.predict([HARMLESS])[0].scores
    insult = analyze(perspective, HARMLESS, {"INSULT": {}})["attributeScores"]["INSULT"]
    assert insult["summaryScore"]["value"] == pytest.approx(1 - scores["neither"], abs=1e-5)
    (result,) = moderations.create(input=[{"type": "text", "text": HARMLESS}]).results
    assert result.category_scores.harassment == pytest.approx(scores["offensive"], abs=1e-5)


def test_other_scripts_are_not_passed_as_safe(perspective, moderations):
    assert analyze(perspective, "hi", languages=["en-GB"], clientToken="7")["clientToken"] == "7"
    unread = f"{HARMLESS} {'雨' * 20}"
    with pytest.raises(HttpError, match="cannot read this text"):
        analyze(perspective, unread)
    (result,) = moderations.create(input=unread).results
    assert (result.flagged, result.unreadable) == (True, True)
    assert result.category_scores.hate < 0.5
    hidden = analyze(perspective, f"{HATEFUL} {'雨' * 20}")["attributeScores"]["IDENTITY_ATTACK"]
    assert hidden["summaryScore"]["value"] > 0.5


def test_spans_count_utf_16_units_and_a_threshold_leaves_scores_out(perspective, classifier):
    parts = ["Good 😀 morning. ", "Go away!"]
    answer = analyze(perspective, "".join(parts), span_annotations=True)
    spans = answer["attributeScores"]["IDENTITY_ATTACK"]["spanScores"]
    assert [(span["begin"], span["end"]) for span in spans] == [(0, 17), (17, 25)]
    expected = [result.hate_score for result in classifier.predict(parts)]
    assert [span["score"]["value"] for span in spans] == pytest.approx(expected, abs=1e-5)
    whole = analyze(perspective, "".join(parts))["attributeScores"]["IDENTITY_ATTACK"]
    assert whole["spanScores"] == [{"begin": 0, "end": 25, "score": whole["summaryScore"]}]
    high = {"IDENTITY_ATTACK": {"scoreThreshold": 0.9}}
    assert analyze(perspective, HARMLESS, high)["attributeScores"] == {}


def test_corrections_are_read_by_train_and_never_kept_against_do_not_store(server, perspective):
    def suggest(text, value, attribute="IDENTITY_ATTACK", **more):
        scores = {attribute: {"summaryScore": {"value": value}}}
        body = {"comment": {"text": text}, "attributeScores": scores, **more}
        return perspective.suggestscore(body=body).execute()["stored"]

    analyze(perspective, "private one", doNotStore=True)
    assert not suggest("private one ", 1)
    assert not suggest("private two", 1, doNotStore=True)
    with pytest.raises(HttpError, match="does not score 'THREAT'"):
        suggest("rude", 1, "THREAT")
    assert suggest("rude", 1, "TOXICITY")
    assert json.loads(server.feedback.read_text())["label"] is None, "rude is not hateful"
    texts = ['=1+1, "NA"\n\u2028😡', "null"]
    assert [suggest(texts[0], 1), suggest(texts[1], 0)] == [True, True]
    corpus = read_labelled_file(str(server.feedback), "feedback", DataOptions())
    assert (corpus.texts.tolist(), corpus.is_hateful.tolist()) == (texts, [True, False])
    assert server.feedback.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("path", ROUTES)
@pytest.mark.parametrize(
    ("body", "status"),
    [
        pytest.param(b"", 400, id="empty"),
        pytest.param(b'{"input": ', 400, id="cut"),
        pytest.param(b"[]", 400, id="list"),
        pytest.param(b"{}", 400, id="no keys"),
        pytest.param(b'{"input": "\xff"}', 400, id="not UTF-8"),
        pytest.param(b'{"input": "a", "x": ' + b"[" * 9999 + b"]" * 9999 + b"}", 400, id="deep"),
        pytest.param(b'{"input": ' + b"9" * 9999 + b"}", 400, id="huge number"),
        pytest.param(b'{"input": 1, "texts": [1], "inputs": [1], "comment": 1}', 400, id="types"),
        pytest.param(
            json.dumps(dict.fromkeys(["input", "texts", "inputs"], [""] * 1001)), 400, id="many"
        ),
        pytest.param(b" " * 1_000_001, 413, id="large"),
    ],
)
def test_bad_input_gets_the_apis_own_error(server, path, body, status):
    answer = server.post(path, data=body)
    assert answer.status_code == status
    assert 0 < len(message_of(answer, path)) < 300


def test_an_unknown_route_or_method_gets_the_apis_own_error(server):
    for answer, status in ((server.post(f"{ANALYZE}x", {}), 404), (server.get("/batch"), 405)):
        assert answer.status_code == status
        assert "/openapi.json lists the routes" in message_of(answer, ANALYZE)


def test_the_limits_of_a_text_and_of_a_body_in_chunks(server):
    long = {"comment": {"text": "é" * 50_001}, "requestedAttributes": ATTACK}
    counter = 'hatekeras_unchecked_comments_total{reason="too_long"}'
    before = server.metric(counter)
    assert "100,000" in message_of(server.post(ANALYZE, long), ANALYZE)
    assert server.metric(counter) == before + 1
    assert "got no score (too_long)" in server.log()
    assert "100,000" in message_of(server.post(CLASSIFY, {"texts": ["a" * 100_001]}), CLASSIFY)
    assert server.post(CLASSIFY, data=iter([b" " * 500_001] * 2)).status_code == 413


NAMES = "input texts explain instances inputs text b64 type comment requestedAttributes languages"
NAMES += " IDENTITY_ATTACK hate scoreThreshold spanAnnotations signature_name attributeScores"
KEYS = st.sampled_from(NAMES.split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(changes=st.dictionaries(KEYS, VALUES, max_size=3))
def test_no_json_gives_a_500(server, changes):
    fine = {"comment": {"text": "a"}, "requestedAttributes": ATTACK, "input": "a"}
    for path in (PREDICT, ANALYZE, MODERATIONS):
        assert server.post(path, fine | changes).status_code in (200, 400)
    assert server.post(CLASSIFY, {"texts": ["a"]} | changes).status_code in (200, 400)


def test_the_key_guards_all_but_the_probes_and_the_descriptions(server, perspective):
    for path in ROUTES:
        answer = server.post(f"{path}?key=wröng", {}, headers={})
        assert answer.status_code == 401
        assert "API key" in message_of(answer, path)
    assert server.get("/metrics", headers={}).status_code == 401
    request = perspective.analyze(body={})
    request.uri = request.uri.replace(KEY, "wrong")
    with pytest.raises(HttpError, match="API key"):
        request.execute()
    assert all(server.get(path, headers={}).ok for path in ("/healthz", "/readyz"))
    assert {ANALYZE, MODERATIONS, CLASSIFY} < set(server.get("/openapi.json").json()["paths"])


def test_neither_texts_nor_keys_are_logged(server, perspective):
    analyze(perspective, "Zanzibar")
    with pytest.raises(HttpError):
        analyze(perspective, "Zanzibar", {"Zanzibar": {}}, languages=["Zanzibar"])
    server.post(ANALYZE, {"comment": {"text": "a"}, "requestedAttributes": {"Zanzibar": {}}})
    told = server.log() + server.get("/metrics").text
    assert "Zanzibar" not in told
    assert KEY not in told
