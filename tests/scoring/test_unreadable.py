import pytest

from hatekeras.runs.manifests import Manifest
from hatekeras.runs.packed import PACKED_MANIFEST, PackedManifest
from hatekeras.runs.ready import ready_models
from hatekeras.scoring import unreadable
from hatekeras.scoring.unreadable import with_multilingual_hint
from hatekeras.tasks import HATEFUL_OR_NOT


def reading(*languages):
    return Manifest(run_id="1", name="site", task=HATEFUL_OR_NOT, languages=languages)


@pytest.mark.parametrize(
    ("own", "met", "named"),
    [
        (["en"], ["ko"], "Korean"),
        (["en"], ["ru", "ko", "es", "es"], "Spanish and Korean"),
        (["en"], ["sw"], "'sw'"),
        (["en"], [None], "Spanish, Korean and 'sw'"),
        ([], ["und"], "Spanish, Korean and 'sw'"),
        (["es"], ["en"], "English"),
        (["en"], ["ru"], None),
        # A text that is mostly English may be unreadable for its part in an unknown language.
        (["en"], ["en"], None),
        (["en", "es", "ko", "sw"], [None], None),
    ],
)
def test_only_languages_that_the_other_model_adds_are_named(monkeypatch, own, met, named):
    monkeypatch.setattr(unreadable, "_multilingual_languages", lambda: ("en", "es", "ko", "sw"))
    advice = f" The ready model moderator-multilingual reads {named}." if named else ""
    assert with_multilingual_hint("Unreadable.", reading(*own), met) == f"Unreadable.{advice}"


def test_the_languages_are_those_of_the_ready_models_manifest():
    manifest = PackedManifest.read(ready_models()["moderator-multilingual"] / PACKED_MANIFEST)
    codes = {*manifest.languages, "fr", "zh", "ko", "ru"}
    named = {code for code in codes if with_multilingual_hint("", reading("en"), [code])}
    assert named == set(manifest.languages) - {"en"}
