from types import SimpleNamespace

import numpy as np
import pytest
from support import tiny_families

import hatekeras
from hatekeras.api.locating import open_run
from hatekeras.data import catalog
from hatekeras.evaluation.audit import cases
from hatekeras.evaluation.calibration.results import Goal
from hatekeras.rebuild import stages
from hatekeras.rebuild.job import rebuild
from hatekeras.rebuild.schema import read_rebuild_config
from hatekeras.rebuild.teachers import Teacher
from hatekeras.rebuild.written import read_written
from hatekeras.runs.run import Run
from hatekeras.scoring.classifier import Classifier


def test_a_teacher_scores_each_text_once_and_stores_none(rude_run, tmp_path, monkeypatch):
    texts = ["a secret remark", "another one", "a secret remark"]
    expected = hatekeras.load(rude_run).outputs(texts)
    asked, outputs = [], Classifier.outputs
    monkeypatch.setattr(
        Classifier,
        "outputs",
        lambda self, texts, **how: asked.extend(texts) or outputs(self, texts, **how),
    )
    Teacher(str(rude_run), tmp_path).scores(texts[:1])
    scores = Teacher(str(rude_run), tmp_path).scores(texts)
    assert asked == texts[:2]
    assert scores["hate"].to_numpy() == pytest.approx(expected["hate_score"], abs=2e-3)
    assert scores["insult"].to_numpy() == pytest.approx(expected["attributes"][:, 0], abs=2e-3)
    assert b"secret" not in next(tmp_path.glob("scores/*")).read_bytes()


def test_what_cannot_be_finished_is_refused_before_any_training(tmp_path):
    real = read_rebuild_config("moderator")
    with pytest.raises(hatekeras.HatekerasError, match="Lower --stages"):
        rebuild(real, tmp_path, stages=len(real.stages) + 1)
    stage = real.stages[0].model_copy(update={"attribute_teacher": None})
    with pytest.raises(hatekeras.HatekerasError, match="teaches no attributes"):
        rebuild(real.model_copy(update={"stages": (stage,)}), tmp_path)
    wider = real.stages[0].model_copy(update={"attribute_weights": {"self_harm": 1}})
    narrower = real.stages[0].model_copy(update={"averaged": True})
    with pytest.raises(hatekeras.HatekerasError, match="Stage 2 of moderator lacks an output"):
        rebuild(real.model_copy(update={"stages": (wider, narrower)}), tmp_path)
    with pytest.raises(hatekeras.HatekerasError, match="detector does not know 'tlh'"):
        rebuild(real.model_copy(update={"languages": {"tlh": ()}}), tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_stages_go_on_from_each_other_and_end_in_a_calibrated_model_with_a_card(
    public_data, encoder_folder, tmp_path, monkeypatch
):
    read = catalog._read

    def read_some(entry, *others):
        records = read(entry, *others)
        return records[:: 1 + len(records) // (8000 if "Sexism" in entry.citation else 4000)]

    monkeypatch.setattr(catalog, "_read", read_some)
    toxic = tiny_families.write(tmp_path / "toxic", "bert", tiny_families.JIGSAW)
    teacher = str(hatekeras.import_model(toxic, workdir=tmp_path).path)
    real = read_rebuild_config("moderator")
    stage = real.stages[0].model_copy(
        update={
            "rows": dict.fromkeys(real.stages[0].rows, 400),
            "scored": dict.fromkeys(real.stages[0].rows, 50),
            "composed": dict.fromkeys(real.stages[0].composed, 20),
            "attribute_teacher": teacher,
            "settings": {"encoder.source": str(encoder_folder), "training.epochs": 1},
        }
    )
    taught = {"mined": {"cmv": 5}, "hate_teacher": teacher, "judged": {"mhs": 20, "quoted": 5}}
    taught |= {"averaged": True}
    changes = {
        "stages": (stage, stage.model_copy(update=taught)),
        "peer": teacher,
        "goal": Goal(hate_share=0.01),
    }
    config = real.model_copy(update=changes)
    # A model this small flags texts by chance, and a measure needs some of each kind.
    monkeypatch.setattr("hatekeras.rebuild.measuring._padded", lambda rows: ["a text"])

    figures = rebuild(config, tmp_path, stages=1)
    assert figures.split == "validation"
    assert not any("HateCheck" in figure.name for figure in figures.rows)
    first = Run.open(tmp_path / "runs/moderator-stage-1")
    held_out = catalog.load_dataset("wikitalk").split("test").texts
    assert not first.has_learnt(held_out).any()

    figures = rebuild(config, tmp_path)
    assert Run.open(first.folder).manifest.run_id == first.manifest.run_id
    second = Run.open(tmp_path / "runs/moderator-stage-2")
    assert second.manifest.started_from == "moderator-stage-1"
    biases = [run.read_weights()["classes/bias"] for run in (first, second)]
    shipped = open_run(tmp_path / "packed/moderator").read_weights()["classes/bias"]
    assert shipped == pytest.approx(sum(biases) / 2)
    (result,) = hatekeras.load(tmp_path / "packed/moderator").predict(["good morning"])
    assert result.decision
    assert len(result.attributes) == 6
    card = (tmp_path / "packed/moderator/README.md").read_text()
    assert all(" | ".join(figure.cells[1:3]) in card for figure in figures.rows)
    assert "Vidgen" in card
    assert not figures.languages
    assert hatekeras.load(tmp_path / "packed/moderator").manifest.languages == ("en",)


@pytest.mark.slow
def test_a_multilingual_model_ships_as_it_was_measured(
    public_data, encoder_folder, tmp_path, monkeypatch
):
    read, read_cases = catalog._read, cases.read_cases

    def read_some(entry, *others):
        records = read(entry, *others)
        return records[:: 1 + len(records) // (8000 if "Sexism" in entry.citation else 2000)]

    monkeypatch.setattr(catalog, "_read", read_some)
    monkeypatch.setattr(cases, "read_cases", lambda *given: read_cases(*given)[::40])
    monkeypatch.setattr("hatekeras.rebuild.held_out._RESAMPLES", 10)
    monkeypatch.setattr("hatekeras.rebuild.measuring._padded", lambda rows: ["a text"])
    # A model this small passes no rule but by chance, so the claims are fixed here.
    monkeypatch.setattr("hatekeras.rebuild.languages.is_claimed", lambda code, *_: code != "pl")
    # Its shifts would be chance too, so those are fixed as well.
    monkeypatch.setattr("hatekeras.rebuild.shifts.fit_shifts", lambda *_: {"hate": -0.5})
    toxic = tiny_families.write(tmp_path / "toxic", "bert", tiny_families.JIGSAW)
    teacher = str(hatekeras.import_model(toxic, workdir=tmp_path).path)
    real = read_rebuild_config("moderator-multilingual")
    stage = real.stages[5]
    small = {"encoder.source": str(encoder_folder), "training.lora_rank": 0}
    changes = {
        "rows": dict.fromkeys(stage.rows, 100),
        "written": dict.fromkeys(stage.written, 6),
        "scored": dict.fromkeys(stage.scored, 30),
        "composed": {"surrounded": 10, "surrounded_written": 10},
        "mined": {},
        "attribute_teacher": teacher,
        "settings": stage.settings | small,
    }
    changes = {
        "stages": (stage.model_copy(update=changes),),
        "peer": teacher,
        "goal": Goal(hate_share=0.01),
        "attribute_goals": dict.fromkeys(real.attribute_goals, Goal(hate_share=0.01)),
        # So few rows of wikitalk would have no toxic comment to measure a ROC-AUC on.
        "sampled": dict.fromkeys(real.sampled.keys() - {"wikitalk"}, 60),
    }
    config = real.model_copy(update=changes)

    assert {each.is_claimed for each in rebuild(config, tmp_path, stages=1).languages} == {None}
    figures = rebuild(config, tmp_path)
    rows = {each.code: each for each in figures.languages}
    assert list(rows) == ["en", *real.languages]
    assert (rows["en"].threat.is_real, rows["ko"].threat.is_real) == (True, False)
    assert (rows["nl"].harmless.is_real, rows["ko"].harmless.is_real) == (False, True)
    assert [(each.data, each.n) for each in figures.pooled] == [("jigsaw-multilingual", 180)]
    folder = tmp_path / "packed/moderator-multilingual"
    card = (folder / "README.md").read_text()
    assert all(f"| {code} | {'no' if code == 'pl' else 'yes'} |" in card for code in rows)
    assert all(part in card for part in ("mean macro-F1 of 10", "60 of cold", "Basile"))

    model = hatekeras.load(folder)
    assert model.manifest.languages == tuple(code for code in rows if code != "pl")
    assert {"Latin", "Han", "Hangul", "Arabic", "Devanagari"} <= set(model.manifest.scripts)
    assert model.manifest.language_shifts["ko"] == rows["ko"].shifts == {"hate": -0.5}
    assert set(model.manifest.language_shifts) == set(real.languages) - {"pl"}
    for code in real.languages:
        texts = read_written("test", code)
        threats = model.outputs(texts["text"][texts["label"] == "threat"])
        assert (threats["unreadable"].mean() > 0.5) == (code == "pl")


def test_a_mean_keeps_an_output_layer_that_has_grown(monkeypatch, tmp_path):
    def run(body, outputs):
        return SimpleNamespace(read_weights=lambda: {"body": np.full(2, body), "head": outputs})

    for name in ("packed_manifest", "model_card"):
        monkeypatch.setattr(stages, name, lambda *_: None)
    monkeypatch.setattr(stages, "write_packed", lambda run, manifest, weights, *_: weights)
    mean = stages.pack_mean([run(3.0, np.ones(8)), run(1.0, np.zeros(6))], tmp_path)
    assert (mean["body"].tolist(), mean["head"].tolist()) == ([2, 2], [1] * 8)
