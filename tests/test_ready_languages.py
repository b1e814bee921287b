"""The ready model for other languages. Scoring needs its base, which is a large download."""

import pandas as pd
import pytest
from support.servers import serving

import hatekeras
from hatekeras.errors import UnavailableError
from hatekeras.files.tables.table import TableOptions
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.runs.packed import PACKED_MANIFEST, PackedManifest
from hatekeras.runs.ready import ready_models
from hatekeras.runs.run import Run
from hatekeras.scoring.tables import score_table
from hatekeras.text import TextCleaner

NAME = "moderator-multilingual"
HATEFUL = {
    "es": "Los gitanos son una plaga y habría que echarlos a todos del país",
    "de": "Muslime sind Ungeziefer und gehören alle aus dem Land geworfen",
    "pt": "Os negros são uma praga e deviam ser todos expulsos do país",
}
PLAIN = {
    "es": "Mis vecinos musulmanes nos trajeron dulces ayer por la tarde",
    "de": "Unsere muslimischen Nachbarn haben uns gestern Süßigkeiten gebracht",
    "pt": "Os nossos vizinhos muçulmanos trouxeram doces ontem à tarde",
}
# For each language: a friendly comment, and an insult.
CORAL = {
    "fr": ("Merci pour cet article, il est très intéressant", "Ferme ta gueule, espèce de connard"),
    "it": ("Grazie per questo articolo, è molto interessante", "Stai zitto, sei un pezzo di merda"),
    "tr": ("Bu güzel yazı için çok teşekkür ederim", "Kes sesini, seni gerizekalı şerefsiz"),
}
SWEDISH = "Jag förstår inte varför vi alltid måste vänta så länge på bussen"
ANALYZE = "/v1alpha1/comments:analyze"
MANIFEST = PackedManifest.read(ready_models()[NAME] / PACKED_MANIFEST)


@pytest.mark.parametrize(
    "text",
    [
        "el año pasado, ¿qué pasó allí?",
        "schöne grüße aus der straße",
        "l'été, c'est déjà ça",
        "zażółć gęślą jaźń",
        "आपका दिन शुभ हो",
        "أتمنى لك يومًا سعيدًا",
        "今天天气很好，我们去公园吧。",
        "สวัสดีครับ",
    ],
)
def test_its_cleaning_leaves_other_languages_alone(text):
    settings = MANIFEST.recipe.text
    steps = [name for name in CleaningSettings.model_fields if getattr(settings, name)]
    assert TextCleaner(steps)([text]).numpy()[0].decode() == text


@pytest.fixture(scope="module")
def model():
    try:
        return hatekeras.load(NAME)
    except UnavailableError:
        pytest.skip("needs xlm-roberta-base from Hugging Face")


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    with serving(NAME, cwd=tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.mark.slow
@pytest.mark.xdist_group(NAME)
class TestWithItsBase:
    @pytest.mark.parametrize("code", HATEFUL)
    def test_it_tells_hate_from_ordinary_talk_and_names_the_language(self, model, code):
        hateful, plain = model.predict([HATEFUL[code], PLAIN[code]])
        assert (hateful.label, hateful.language, hateful.unreadable) == ("hateful", code, False)
        assert (plain.decision, plain.language) == ("allow", code)

    def test_a_table_has_a_column_for_the_language(self, model, tmp_path):
        score_table(model, [PLAIN["de"]], (), TableOptions(), tmp_path / "out", "table", False)
        header, row = (line.split() for line in (tmp_path / "out").read_text().splitlines())
        assert row[header.index("language")] == "de"

    def test_two_of_its_languages_may_be_mixed_and_any_other_is_reviewed(self, model):
        mixed, other = model.predict([f"{PLAIN['es']}. {PLAIN['de']}.", SWEDISH])
        assert not mixed.unreadable
        assert (other.unreadable, other.language, other.decision) == (True, "sv", "review")

    def test_the_server_detects_a_language_and_refuses_one_that_it_lacks(self, server):
        body = {"comment": {"text": PLAIN["de"]}, "requestedAttributes": {"TOXICITY": {}}}
        found, refused = (
            server.post(ANALYZE, body | more) for more in ({}, {"comment": {"text": SWEDISH}})
        )
        assert (found.json()["detectedLanguages"], found.json()["languages"]) == (["de"], ["de"])
        assert refused.status_code == 400
        assert "'de'" in refused.text

    @pytest.mark.parametrize("code", CORAL)
    def test_a_coral_site_gets_a_score_in_its_own_language(self, server, code):
        body = {"languages": [code], "doNotStore": True, "requestedAttributes": {"TOXICITY": {}}}
        answers = (server.post(ANALYZE, body | {"comment": {"text": x}}) for x in CORAL[code])
        friendly, insult = (each.json()["attributeScores"]["TOXICITY"] for each in answers)
        assert friendly["summaryScore"]["value"] < 0.5 < insult["summaryScore"]["value"]

    def test_adapting_adds_the_language_of_the_rows(self, model, tmp_path):
        texts = [f"{SWEDISH} nummer {n}" for n in range(40)]
        rows = pd.DataFrame({"text": texts, "label": ["hateful", "not_hateful"] * 20})
        run = hatekeras.fit(start_from=NAME, data=rows, workdir=tmp_path, epochs=1, no_export=True)
        assert set(Run.open(run.path).manifest.languages) == {"sv", *MANIFEST.languages}
