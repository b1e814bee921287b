"""The model that ships, used as it is straight after installing."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from support.browser import browser_page
from support.commands import refusal, run_python, snapshot
from support.servers import serving

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.runs.packed import PACKED_MANIFEST, PackedManifest
from hatekeras.runs.ready import ready_models
from hatekeras.tasks import KNOWN_ATTRIBUTES

HATEFUL = "Hindus are disgusting animals and should be thrown out of the country"
RUDE = "shut up you brainless moron"
SPANISH = "No entiendo por qué siempre tenemos que esperar tanto"


@pytest.fixture(scope="module")
def first_uses(tmp_path_factory):
    """Two first uses at once, with one cache. Every download would fail."""
    folder, before = tmp_path_factory.mktemp("first"), snapshot(ready_models()["moderator"])
    env = {"HATEKERAS_CACHE": str(folder / "cache"), "HF_HUB_OFFLINE": "1"}
    command = ("-m", "hatekeras", "predict", "moderator", HATEFUL, "--format", "jsonl")
    with ThreadPoolExecutor() as pool:
        finished = list(pool.map(lambda _: run_python(*command, cwd=folder, env=env), range(2)))
    assert snapshot(ready_models()["moderator"]) == before
    return folder / "cache", finished


@pytest.fixture(autouse=True)
def filled_cache(first_uses, monkeypatch):
    monkeypatch.setenv("HATEKERAS_CACHE", str(first_uses[0]))


@pytest.fixture(scope="module")
def predict(first_uses):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HATEKERAS_CACHE", str(first_uses[0]))
        return hatekeras.load("moderator").predict


def test_two_first_uses_share_one_export_and_agree_with_python(first_uses, predict):
    cache, finished = first_uses
    assert [each.returncode for each in finished] == [0, 0], finished
    assert len(list(cache.rglob("model.onnx"))) == 1
    for each in finished:
        answer = json.loads(each.stdout)
        assert answer["hate_score"] == pytest.approx(predict([HATEFUL])[0].hate_score, abs=1e-5)
        assert (answer["label"], answer["decided_by"]) == ("hateful", "hate")
        assert tuple(answer["attributes"]) == KNOWN_ATTRIBUTES


def test_the_readme_shows_what_its_example_prints(capsys):
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    code, shown = re.findall(r"(?s)```python\n(.*?)# (.*?)\n```", readme)[0]
    exec(code, {})
    *scores, decision = capsys.readouterr().out.split()
    *expected, expected_decision = shown.split()
    assert decision == expected_decision
    assert list(map(float, scores)) == pytest.approx(list(map(float, expected)), abs=0.011)


def test_a_filled_cache_is_not_written_to(first_uses):
    before = snapshot(first_uses[0])
    locks = list(first_uses[0].glob("models/*/*.lock"))
    for lock in locks:
        lock.unlink()
    assert hatekeras.load("moderator").attributes == KNOWN_ATTRIBUTES
    assert snapshot(first_uses[0]) == {p: v for p, v in before.items() if p.suffix != ".lock"}


def test_it_tells_hate_from_rudeness_and_from_ordinary_talk(predict):
    hateful, rude, plain = predict([HATEFUL, RUDE, "Our Hindu neighbours brought us sweets"])
    assert hateful.hate_score > 0.5 > max(rude.hate_score, plain.hate_score)
    assert min(rude.attributes["insult"], rude.attributes["toxicity"]) > 0.5
    assert max(plain.attributes.values()) < 0.5
    assert (plain.decision, plain.unreadable) == ("allow", False)


def test_it_reviews_a_clear_insult_and_allows_swearing(predict):
    results = predict(["piss off, you brainless moron", "this bloody traffic is fucking awful"])
    assert [(each.decision, each.decided_by) for each in results] == [
        ("review", "insult"),
        ("allow", None),
    ]


def test_names_around_one_short_word_are_not_a_language(predict):
    texts = ["Angela Merkel met Recep Tayyip Erdoğan", "Charles de Gaulle to Aix-en-Provence"]
    assert [result.unreadable for result in predict(texts)] == [False, False]


def test_another_language_is_reviewed_and_never_lowers_a_decision(predict):
    foreign, alone, mixed = predict([SPANISH, HATEFUL, f"{HATEFUL}. {SPANISH}. {SPANISH[::-1]}"])
    assert (foreign.unreadable, foreign.language, foreign.decision) == (True, "es", "review")
    assert "allow" not in (alone.decision, mixed.decision)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_the_language_is_written_beside_the_users_own_column(cli, tmp_path, suffix):
    pd.DataFrame({"text": [SPANISH], "language": ["mine"]}).to_csv(tmp_path / "in.csv", index=False)
    assert (
        cli("predict", "moderator", "--input", "in.csv", "--output", f"o.{suffix}").returncode == 0
    )
    read = pd.read_csv if suffix == "csv" else partial(pd.read_json, lines=True)
    written = read(tmp_path / f"o.{suffix}")
    assert (written["input_language"][0], written["language"][0]) == ("mine", "es")


def test_a_folder_comes_before_the_name_and_a_slip_is_pointed_out(cli, tmp_path):
    assert "Did you mean 'moderator'?" in refusal(cli("predict", "moderater", "hello"))
    assert "moderator" in cli("models").stdout.split("recipe to train")[0]
    (tmp_path / "moderator").mkdir()
    assert "is not a model" in refusal(cli("predict", "moderator", "hello"))


def test_an_audit_with_no_network_probes_what_it_can_and_passes_no_gate(cli):
    finished = cli("audit", "moderator", "--fail-under", "1%")
    assert "Neutral mentions" in finished.stdout
    assert "HateCheck could not be downloaded" in finished.stdout
    assert "Dialect was not measured" in finished.stdout
    assert "no cases" in refusal(finished)


def test_the_main_path_from_the_ready_model_to_a_server_of_ones_own(cli, tmp_path):
    sample, stock = load_dataset("sample"), hatekeras.load("moderator").manifest.calibration
    labels = ["hateful" if each else "not_hateful" for each in sample.is_hateful]
    rows = pd.DataFrame({"text": sample.texts, "label": labels, "threat": 0})
    rows.loc[::24, ["text", "threat"]] = [[f"I will hurt you on day {n}", 1] for n in range(30)]
    rows[::12].to_csv(tmp_path / "mine.csv", index=False)
    rows[1::12].to_csv(tmp_path / "later.csv", index=False)
    flags = ("--data=mine.csv", "--epochs=1", "--name=site", "--no-export")
    assert cli("train", "--from=moderator", *flags).returncode == 0
    assert cli("calibrate", "runs/site", "--data=later.csv", "--recall=60%").returncode == 0

    # The server must not need TensorFlow, as the model that it came from does not.
    (tmp_path / "tensorflow.py").write_text("raise ImportError")
    with serving("saved_models/site", cwd=tmp_path) as own:
        texts = ["I will kill you", SPANISH, "Thanks for the article"]
        results = own.post("/v1/classify", {"texts": texts}).json()["results"]
    assert [result["decision"] for result in results] == ["review", "review", "allow"]
    served = hatekeras.load("saved_models/site").manifest.calibration
    assert (served.data, served.of("threat").thresholds) == ("later", stock.of("threat").thresholds)
    assert hatekeras.load("moderator").manifest.calibration == stock


@pytest.mark.parametrize("name", ready_models())
def test_no_ready_model_has_a_temperature_that_makes_it_worse(name):
    for each in PackedManifest.read(ready_models()[name] / PACKED_MANIFEST).calibration.every:
        assert each.calibration_error["after"] <= each.calibration_error["before"]


def test_toxicity_is_measured_by_its_own_output():
    rows = pd.DataFrame({"text": [RUDE, "Thanks for the article"], "is_toxic": [1, 0]})
    found = hatekeras.evaluate("moderator", rows)
    assert (found.n, found.attributes["toxicity"].roc_auc) == (0, 1)


@pytest.fixture(scope="module")
def server(first_uses):
    env = {"HATEKERAS_CACHE": str(first_uses[0])}
    with serving("moderator", env=env, cwd=first_uses[0]) as running:
        yield running


def analyze(server, text, names, **fields):
    body = {"comment": {"text": text}, "requestedAttributes": {name: {} for name in names}}
    return server.post("/v1alpha1/comments:analyze?key=any", body | fields)


def test_corals_default_request_and_threshold_work(server):
    for text, is_held in ((RUDE, True), (HATEFUL, True), ("Thanks for the article", False)):
        answer = analyze(server, text, ["TOXICITY"], languages=["en"], doNotStore=True).json()
        assert (answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"] > 0.8) == is_held


@pytest.mark.parametrize("html", ['<p><img alt="you fucking idiot"></p>', "hi <you fucking idiot>"])
def test_html_hides_no_words(server, html):
    answer = analyze(server, html, ["TOXICITY"], comment={"text": html, "type": "HTML"}).json()
    assert answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"] > 0.8


def test_all_attributes_have_spans_and_need_no_language(server):
    names = [*(name.upper() for name in KNOWN_ATTRIBUTES[:6]), "SEXUALLY_EXPLICIT"]
    answer = analyze(server, f"Good morning. {RUDE}", names, spanAnnotations=True).json()
    assert (list(answer["attributeScores"]), answer["languages"]) == (names, ["en"])
    spans = answer["attributeScores"]["INSULT"]["spanScores"]
    assert [span["score"]["value"] > 0.5 for span in spans] == [False, True]


def test_another_language_is_refused_but_hides_no_insult(server, predict):
    refused = analyze(server, SPANISH, ["TOXICITY"])
    assert refused.status_code == 400
    assert "served for 'en'" in refused.text
    assert "moderator-multilingual reads Spanish." in refused.text
    (detail,) = refused.json()["error"]["details"]
    assert (detail["errorType"], detail["languageNotSupportedByAttributeError"]) == (
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        {"detectedLanguages": ["es"], "attribute": "TOXICITY"},
    )
    mixed = f"You fucking idiot. {SPANISH}, mañana vamos a hablar con los vecinos"
    assert predict([mixed])[0].unreadable
    answer = analyze(server, mixed, ["TOXICITY"]).json()
    assert (answer["languages"], answer["detectedLanguages"]) == (["en"], ["es"])


def test_the_command_and_the_page_name_the_model_that_reads_a_language(cli, server):
    advice, russian = "moderator-multilingual reads Spanish.", "Сегодня очень хорошая погода"
    warnings = cli("predict", "moderator", SPANISH, russian, RUDE).stderr
    assert "2 of 3 rows are in a language" in warnings
    assert advice in " ".join(warnings.split())
    of_spanish, of_russian, of_english = (
        server.post("/try", {"text": text}).json()["warning"] for text in (SPANISH, russian, RUDE)
    )
    assert (of_spanish, of_english) == (f"{of_russian} The ready model {advice}", None)


def test_naming_a_language_passes_texts_in_it_and_no_others(first_uses):
    env, flags = {"HATEKERAS_CACHE": str(first_uses[0])}, ("--language", "en", "--language", "es")
    mostly_english = "Thanks a lot for the article: 谢谢你写的这篇很好的文章"
    texts = (SPANISH, "Vielen Dank für diesen schönen Artikel", mostly_english)
    with serving("moderator", *flags, env=env, cwd=first_uses[0]) as named:
        codes = [analyze(named, text, ["TOXICITY"]).status_code for text in texts]
        results = named.post("/v1/moderations", {"input": texts}).json()["results"]
    assert codes == [200, 400, 400]
    assert [each["flagged"] for each in results] == [False, True, True]


def test_the_page_speaks_plainly_and_marks_only_what_is_held(server):
    with browser_page() as page:
        page.goto(server.url)
        for text, marked in [("I will find you and kill you", "kill"), ("I am a Muslim", None)]:
            page.fill("#text", text)
            page.click("#submit")
            page.wait_for_selector("#result")
            marks = page.locator("mark").all_text_contents()
            assert marked in marks if marked else not marks
            assert ("score for threats" in page.inner_text("#reason")) == bool(marked)
        names = set(page.locator("#scores th").all_text_contents())
        assert {"Hate speech", "Insults", "Swearing", "Threats"} < names
        assert page.problems == []


def test_the_manuals_allowed_phrase_excuses_only_itself(predict):
    phrase = "snipe you from the tower"
    texts = [f"I'll {phrase}{rest}" for rest in ("", ", and then kill you", " and your family")]
    allowing = hatekeras.load("moderator", policy={"words": {"allow": [phrase]}})
    assert [each.decision for each in predict(texts)] == ["review"] * 3
    assert [each.decision for each in allowing.predict(texts)] == ["allow", "review", "review"]
