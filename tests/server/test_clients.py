"""What real clients send and need, against `moderator`. Many publish a comment on any error."""

import email
import json

import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from openai.types import ModerationCreateResponse
from support.commands import parse
from support.servers import serving

KEY = "a-s3cret-key"
RUDE, KIND = "shut up you brainless moron", "Thanks for the article"
GERMAN = "Vielen Dank für diesen schönen Artikel"
ANALYZE, SUGGEST = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    flags = ("--language", "it", "--feedback", "feedback.jsonl", "--api-key", KEY)
    with serving("moderator", *flags, cwd=folder) as server:
        server.headers = {"Authorization": f"Bearer {KEY}"}
        server.feedback = folder / "feedback.jsonl"
        yield server


def analysis(text, kind="PLAIN_TEXT", **fields):
    comment = {"text": text, "type": kind}
    return {"comment": comment, "requestedAttributes": {"TOXICITY": {}}, **fields}


def toxicity(answer):
    return answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"]


def score(server, text, **fields):
    answer = server.post(ANALYZE, analysis(text, **fields))
    assert answer.ok, answer.text
    return toxicity(answer.json())


def suggest(server, comment, **fields):
    """Sends a verdict, and returns the text that was stored."""
    scores = {"TOXICITY": {"summaryScore": {"value": 1}}}
    answer = server.post(SUGGEST, {"comment": comment, "attributeScores": scores, **fields})
    assert answer.json().get("stored"), answer.text
    return json.loads(server.feedback.read_text().splitlines()[-1])["text"]


def test_languages_is_a_hint_and_the_text_decides(server):
    italian = "Grazie mille per questo bellissimo articolo sulla nostra città"
    assert score(server, italian, languages=["en"]) == pytest.approx(score(server, italian))
    assert suggest(server, {"text": italian}, languages=["en"]) == italian
    assert "language that is not served" not in server.log()
    assert score(server, RUDE, languages=["de"]) > 0.8
    assert "language that is not served (de)" in server.log()
    assert server.post(ANALYZE, analysis(GERMAN, languages=["it"])).status_code == 400


@pytest.mark.parametrize(
    ("html", "plain"),
    [
        ('<P class="x">shut up you <b>mo</b>ron</P>', "shut up you moron"),
        ("<div>shut up<br/>you &#109;oron</div>", "shut up you moron"),
        (
            '<a href="https://example.org/moron">Thanks</a> &lt;3',
            "https://example.org/moron Thanks <3",
        ),
        ("1 < 2, you moron <b", "1 < 2, you moron <b"),
    ],
)
def test_html_is_scored_and_stored_as_the_text_that_it_shows(server, html, plain):
    assert score(server, html, kind="HTML") == pytest.approx(score(server, plain))
    assert suggest(server, {"text": html, "type": "HTML"}) == plain


def test_the_span_of_html_covers_what_was_sent(server):
    for html in (f"<p>{KIND}.</p><p>{RUDE}.</p>", '<img src="cat.png">'):
        answer = server.post(ANALYZE, analysis(html, "HTML", spanAnnotations=True)).json()
        (span,) = answer["attributeScores"]["TOXICITY"]["spanScores"]
        assert (span["begin"], span["end"]) == (0, len(html))


@pytest.mark.parametrize("kind", ["PLAIN_TEXT", "HTML"])
def test_a_huge_character_number_does_not_stop_a_score(server, kind):
    assert score(server, f"{RUDE} &#{'9' * 5000};", kind=kind, doNotStore=True) > 0.5


def test_a_comment_over_perspectives_limit_is_read_to_its_end(server):
    padding = f"{KIND}.{' ' * 21_000}"
    assert score(server, padding) < 0.5 < score(server, padding + RUDE)


@pytest.mark.parametrize("is_escaped", [True, False])
@pytest.mark.parametrize(
    ("path", "body"),
    [
        (ANALYZE, lambda text: analysis(text, spanAnnotations=True, clientToken=text)),
        ("/v1/moderations", lambda text: {"input": [KIND, text]}),
        ("/v1/classify", lambda text: {"texts": [KIND, text], "explain": True}),
        ("/v1/models/moderator:predict", lambda text: {"instances": [KIND, text]}),
    ],
)
def test_half_an_emoji_is_read_as_a_replacement_character(server, path, body, is_escaped):
    def answer(text):
        content = json.dumps(body(text), ensure_ascii=is_escaped).encode(errors="surrogatepass")
        found = server.post(path, data=content)
        assert found.ok, found.text
        return json.loads(found.text, parse_float=lambda n: round(float(n), 3)) | {"id": None}

    assert answer(f"\ude21 {RUDE} \ud83d") == answer(f"\ufffd {RUDE} \ufffd")


def test_whole_emoji_and_backslashes_are_kept(server):
    stored = suggest(server, {"text": "\ud83d😡 \\ud83d \\\ud83d"})
    assert stored == "\ufffd😡 \\ud83d \\\ufffd"


def test_typed_openai_clients_get_all_13_categories(server):
    answer = server.post("/v1/moderations", {"input": RUDE}).json()
    ModerationCreateResponse.model_validate(answer, strict=True)
    (result,) = answer["results"]
    columns = [
        result["categories"],
        result["category_scores"],
        result["category_applied_input_types"],
    ]
    assert [len(column) for column in columns] == [13, 13, 13]
    assert [column["illicit"] for column in columns] == [False, 0, []]
    assert result["category_applied_input_types"]["harassment"] == ["text"]
    assert result["category_applied_input_types"]["self-harm"] == ["text"]
    assert "illicit" in result["not_scored"]


@pytest.mark.parametrize(
    ("flags", "is_filled"),
    [([], True), (["--fill-unscored"], True), (["--no-fill-unscored"], False)],
)
def test_the_flags_for_unscored_categories(flags, is_filled):
    assert parse(["serve", "moderator", *flags])["fill_unscored"] is is_filled


def test_a_held_text_has_a_category_that_is_true(server):
    held, passed = server.post("/v1/moderations", {"input": [GERMAN, KIND]}).json()["results"]
    (category,) = (name for name, is_true in held["categories"].items() if is_true)
    assert held["flagged"]
    abuse = {name: x for name, x in held["category_scores"].items() if "self-harm" not in name}
    assert abuse[category] == max(abuse.values())
    assert (passed["flagged"], any(passed["categories"].values())) == (False, False)


def google_batch(server, bodies, key=KEY):
    """Sends requests through Google's client, and returns the answer or error for each id."""
    address, answers = f"{server.url}/$discovery/rest?version=v1alpha1", {}
    options = {"developerKey": key, "discoveryServiceUrl": address, "static_discovery": False}
    with discovery.build("commentanalyzer", "v1alpha1", **options) as client:
        batch = client.new_batch_http_request(
            lambda name, answer, error: answers.update({name: error or answer})
        )
        comments = client.comments()
        for name, body in bodies.items():
            batch.add(comments.analyze(body=body), request_id=name)
        batch.execute()
    return answers


def test_each_request_of_googles_batch_gets_its_own_answer(server):
    # The client folds a long id, such as a whole text, over several lines.
    texts = [KIND, f"{RUDE} 😡\n" * 9]
    bodies = {text: analysis(text, clientToken="é") for text in texts}
    bodies |= {"cut": analysis(f"{RUDE} \ud83d"), "german": analysis(GERMAN), "empty": {}}
    counter = 'hatekeras_unchecked_comments_total{reason="script"}'
    before = server.metric(counter)
    answers = google_batch(server, bodies)
    expected = pytest.approx([score(server, text) for text in texts], abs=0.01)
    assert [toxicity(answers[text]) for text in texts] == expected
    assert answers[KIND]["clientToken"] == "é"
    assert toxicity(answers["cut"]) > 0.8
    assert "cannot read this text" in answers["german"].reason
    assert "Invalid 'comment'" in answers["empty"].reason
    assert server.metric(counter) == before + 1


def test_a_batch_may_be_larger_than_the_queue(server):
    answers = google_batch(server, {str(n): analysis("hi", clientToken=str(n)) for n in range(300)})
    assert [answer["clientToken"] for answer in answers.values()] == list(map(str, range(300)))


def test_a_batch_needs_the_key(server):
    with pytest.raises(HttpError, match="API key"):
        google_batch(server, {"1": analysis(KIND)}, key="wrong")


def post_batch(server, lines, end="--b--", **headers):
    """Sends a batch by hand, with CRLF line ends, as Google's clients for other languages do."""
    part = "--b\r\nContent-ID: {}\r\n\r\n{}\r\n\r\n{}\r\n"
    body = "".join(part.format(n, line, json.dumps(analysis(RUDE))) for n, line in enumerate(lines))
    headers = {"Content-Type": "multipart/mixed; boundary=b"} | headers
    return server.post("/batch", data=body + end, headers=headers)


def test_the_key_may_be_on_the_batch_or_on_every_part(server):
    bare = f"POST {server.url}{ANALYZE} HTTP/1.1"
    keyed = f"{bare}\r\nX-Goog-Api-Key: {KEY}"
    assert post_batch(server, [keyed, bare]).status_code == 401
    for answer in (
        post_batch(server, [keyed] * 2),
        post_batch(server, [bare] * 2, **server.headers),
    ):
        header = f"Content-Type: {answer.headers['Content-Type']}\n\n"
        parts = email.message_from_string(header + answer.text).get_payload()
        assert [part["Content-ID"] for part in parts] == ["<response-0>", "<response-1>"]
        assert all(part.get_payload().startswith("HTTP/1.1 200 OK\r\n") for part in parts)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([], {}, "Send 1 to 1,000"),
        ([f"POST {ANALYZE}"] * 1001, {}, "Send 1 to 1,000"),
        ([f"POST {ANALYZE}"], {"end": ""}, "cut short"),
        ([f"POST {ANALYZE}"], {"Content-Type": "application/json"}, "multipart/mixed"),
        (["POST /batch HTTP/1.1"], {}, "Each part must be"),
        (["GET /metrics HTTP/1.1"], {}, "Each part must be"),
        (["nonsense"], {}, "Each part must be"),
    ],
)
def test_a_malformed_batch_gets_googles_error(server, lines, options, message):
    error = post_batch(server, lines, **options, **server.headers).json()["error"]
    assert error["code"] == 400
    assert message in error["message"]


def test_a_blocked_word_does_not_look_like_a_cry_for_help(tmp_path):
    # This text's highest score is for self-harm, which the policy does not review.
    text, policy = "I want to end my life", tmp_path / "policy.yaml"
    policy.write_text("{thresholds: {self_harm: off}, words: {block: [buy followers, life]}}")
    asked = analysis("buy followers", requestedAttributes={"TOXICITY": {}, "SELF_HARM": {}})
    with serving("moderator", "--policy", policy, cwd=tmp_path) as server:
        answer = server.post(ANALYZE, asked).json()
        (result,) = server.post("/v1/moderations", {"input": text}).json()["results"]
    assert toxicity(answer) == 1
    assert answer["attributeScores"]["SELF_HARM"]["summaryScore"]["value"] < 0.1
    assert result["category_scores"]["self-harm"] == max(result["category_scores"].values())
    assert any(result["categories"].values())
    assert not result["categories"]["self-harm"]
