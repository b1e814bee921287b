import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from support import rude

import hatekeras
from hatekeras.data.langid_ngrams import ngram_profiles
from hatekeras.ensembles.model import EnsembleModel, restore_scorer
from hatekeras.layers import MeanFusion
from hatekeras.models.scorer import probabilities_of
from hatekeras.rebuild.detecting import Languages
from hatekeras.rebuild.teachers import Teacher
from hatekeras.runs.run import Run
from hatekeras.scoring.engines import all_probabilities
from hatekeras.scoring.language_shifts import shift_scores
from hatekeras.tasks import Task

pytestmark = pytest.mark.usefixtures("plain_graphs")

TEXTS = {
    "en": "The bus was late again this morning",
    "es": "El autobús llegó tarde otra vez esta mañana",
    "de": "Der Bus kam heute Morgen schon wieder zu spät",
    "pt": "O ônibus atrasou de novo hoje de manhã",
    "it": "Stamattina l'autobus era di nuovo in ritardo",
    "fr": "Le bus était encore en retard ce matin",
    "nl": "De bus was vanochtend alweer te laat",
    "pl": "Autobus znowu się dzisiaj rano spóźnił",
    "tr": "Otobüs bu sabah yine geç geldi",
    "zh": "今天早上公交车又晚点了",
    "ko": "오늘 아침에도 버스가 늦게 왔어요",
    "ar": "تأخرت الحافلة مرة أخرى هذا الصباح",
    "hi": "आज सुबह बस फिर से देर से आई",
}
FOREIGN = ["Автобус сегодня снова опоздал", "今朝もバスがおくれてきました"]
SHIFTS = {"ko": {"hate": -2.0}, "fr": {"hate": -0.5, "insult": -1.0}}


def test_a_shift_moves_the_log_odds_of_one_output_in_one_language():
    task = Task(classes=("a", "b", "c"), hateful=("a", "c"), attributes=("insult", "threat"))
    scores = np.tile(np.float32([0.3, 0.5, 0.2, 0.5, 1]), (2, 1))
    french, english = shift_scores(np, scores, np.array(["fr", "en"], object), task, SHIFTS)
    hate = expit(-0.5)
    assert french == pytest.approx([0.6 * hate, 1 - hate, 0.4 * hate, expit(-1), 1])
    assert (english.tolist(), english.dtype) == (scores[1].tolist(), np.float32)


@pytest.fixture(scope="module")
def runs(tmp_path_factory, encoder_folder):
    """A small model, and a copy of it that has thirteen languages and `SHIFTS`."""
    workdir = tmp_path_factory.mktemp("shifts")
    settings = {"text.detect_language": True, "encoder.source": str(encoder_folder)}
    options = {"workdir": workdir, "epochs": 1, "settings": settings, "no_export": True}
    path = hatekeras.fit("bert", rude.rows("label", "insult"), **options).path
    plain = Run.open(path)
    copy = plain.copied_to(workdir, "shifted")
    scripts = ("Latin", "Han", "Hangul", "Arabic", "Devanagari")
    changes = {"languages": tuple(TEXTS), "scripts": scripts, "language_shifts": SHIFTS}
    copy.manifest.model_copy(update=changes).write(copy.manifest_path)
    return plain, Run.open(copy.folder)


@pytest.mark.xdist_group("language_shifts")
class TestAModelWithShifts:
    def test_a_model_without_shifts_stores_no_key_for_them(self, runs):
        assert "language_shifts" not in runs[0].manifest_path.read_text()

    @pytest.mark.parametrize("engine", ["onnx", "tensorflow"])
    def test_each_engine_reads_the_languages_and_shifts_their_scores(self, runs, engine):
        texts = [*TEXTS.values(), *FOREIGN]
        plain = hatekeras.load(runs[0].folder, "onnx")
        shifted = hatekeras.load(runs[1].folder, engine)
        before, after = plain.outputs(texts), shifted.outputs(texts)
        assert after["language"].tolist()[: len(TEXTS)] == list(TEXTS)
        assert after["unreadable"].tolist() == [text in FOREIGN for text in texts]
        for name, attribute in (("hate", None), ("insult", "insult")):
            moved = logit(shifted.column(after, attribute)) - logit(plain.column(before, attribute))
            expected = [SHIFTS.get(code, {}).get(name, 0) for code in after["language"]]
            assert moved == pytest.approx(expected, abs=0.05)

    def test_calibrating_and_a_policy_see_the_shifted_scores(self, runs, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        english, korean = hatekeras.load(runs[1].folder, "onnx").predict([TEXTS["en"], TEXTS["ko"]])
        between = (english.hate_score + korean.hate_score) / 2
        traffic = pd.DataFrame({"text": [f"{TEXTS['ko']} {n}" for n in range(100)]})
        found = hatekeras.calibrate(
            runs[1].folder, traffic, review_budget=0.9, engine="onnx", dry_run=True
        )
        assert found.review_from < between
        policy = {"thresholds": {"hate": {"review": between}}}
        model = hatekeras.load(runs[1].folder, "onnx", policy=policy)
        decisions = [each.decision for each in model.predict([TEXTS["en"], TEXTS["ko"]])]
        assert decisions == ["review", "allow"]

    def test_an_ensemble_fuses_the_shifted_scores(self, runs):
        texts, member = list(TEXTS.values()), restore_scorer(runs[1])
        ensemble = EnsembleModel(member.task, [member, member], MeanFusion())
        expected = all_probabilities(hatekeras.load(runs[1].folder, "onnx").outputs(texts))
        assert probabilities_of(ensemble.score, texts) == pytest.approx(expected, abs=0.01)

    def test_rebuilding_undoes_them_and_applies_them_as_an_engine_does(self, runs, tmp_path):
        texts = [*TEXTS.values(), *FOREIGN]
        plain, shifted = (hatekeras.load(run.folder, "onnx").outputs(texts) for run in runs)
        scores = Teacher(str(runs[1].folder), tmp_path).scores(texts)
        assert scores["hate"].to_numpy() == pytest.approx(plain["hate_score"], abs=0.01)
        scripts = dict.fromkeys(TEXTS, runs[1].manifest.scripts)
        found = Languages(ngram_profiles(), scripts, SHIFTS).applied(pd.Series(texts), scores)
        assert found["hate"].to_numpy() == pytest.approx(shifted["hate_score"], abs=0.01)
        assert all((found[name] == shifted[name]).all() for name in ("language", "unreadable"))
