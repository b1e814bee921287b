import pytest
from support import tiny_families

import hatekeras
from hatekeras.api.locating import open_run
from hatekeras.data import catalog
from hatekeras.evaluation.calibration.results import Goal
from hatekeras.rebuild.job import rebuild
from hatekeras.rebuild.schema import LanguageData, read_rebuild_config
from hatekeras.rebuild.teachers import Teacher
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
    wider = real.stages[0].model_copy(
        update={"attribute_weights": {"self_harm": 1}, "averaged": True}
    )
    with pytest.raises(hatekeras.HatekerasError, match="Stage 2 of moderator has other outputs"):
        rebuild(real.model_copy(update={"stages": (real.stages[0], wider)}), tmp_path)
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
        "languages": {"de": LanguageData(validation="gahd", ordinary="germeval2018")},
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
    (german,) = figures.languages
    assert " | ".join(german.cells) in card
    assert german.cases.overall.n == 3645
    languages = hatekeras.load(tmp_path / "packed/moderator").manifest.languages
    assert languages == ("en", "de")[: 1 + german.evidence.is_clear]
