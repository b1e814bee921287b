import pytest
from support.commands import refusal

from hatekeras.recipes.loading import load_recipe
from hatekeras.training import trainer

pytestmark = pytest.mark.usefixtures("plain_graphs")

TUNE = ["tune", "--model=bert_mlp", "--encoder=words", "--data=sample", "--epochs=2"]
TUNE += ["--set=text.split_hashtags=false", "--limit=300"]
RATE = "--search=training.learning_rate=1e-6:1e-1:log"


def test_a_search_resumes_and_writes_its_best_recipe(cli, monkeypatch, tmp_path):
    tried, measure = [], trainer.validation_score

    def watched(plan, strategy):
        if len(tried) == 1:
            tried.append((-1, plan.recipe.training.learning_rate))
            raise KeyboardInterrupt
        tried.append((measure(plan, strategy), plan.recipe.training.learning_rate))
        return tried[-1][0]

    monkeypatch.setattr(trainer, "validation_score", watched)
    assert cli(*TUNE, RATE, "--trials=3").returncode == 130
    assert "Add --resume" in refusal(cli(*TUNE, RATE))
    assert "'search'" in refusal(cli(*TUNE, "--resume"))
    assert cli(*TUNE, RATE, "--trials=3", "--resume").returncode == 0
    # The interrupted trial is run again, and the first is not.
    assert len(tried) == 4
    assert tried[0][1] != tried[1][1] == tried[2][1] != tried[3][1]
    best = load_recipe(str(tmp_path / "tuning/bert_mlp-sample/best.yaml"))
    assert best.training.learning_rate == max(tried, key=lambda trial: trial[0])[1]
    assert best.training.limit is None
    assert not list(tmp_path.glob("runs/*"))


@pytest.mark.parametrize(
    ("search", "message"),
    [
        ("head.dropout=0.5", "Write it as"),
        ("head.dropout=0.0:2.0", "less than 1"),
        ("head.droput=0.0:0.5", "Did you mean 'head.dropout'"),
        ("data.protocol=zhou|standard", "cannot be compared"),
    ],
)
def test_a_bad_search_is_refused_before_any_trial(cli, search, message):
    assert message in refusal(cli(*TUNE, "--search", search))
