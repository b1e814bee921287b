import pytest

from hatekeras import HatekerasError
from hatekeras.recipes.loading import load_recipe, parse_overrides, recipe_names


@pytest.mark.parametrize("name", ["bert", "bert_mlp", "bert_cnn", "bert_lstm"])
def test_practical_and_paper_settings(name):
    assert name in recipe_names()
    recipe, paper = load_recipe(name), load_recipe(name, paper=True).training
    assert (recipe.name, recipe.encoder.default_sources) == (name, ("bert-small", "minilm"))
    assert recipe.training.monitor == "macro_f1"
    assert (paper.epochs, paper.batch_size, paper.learning_rate) == (50, 32, 2e-5)
    assert (paper.monitor, paper.class_weight_power) == ("accuracy", 1.0)


def test_overrides_win_over_the_paper():
    overrides = parse_overrides(["training.learning_rate=3e-5", "text.lowercase=false"])
    recipe = load_recipe("bert", overrides, paper=True)
    assert (recipe.training.learning_rate, recipe.training.epochs) == (3e-5, 50)
    assert not recipe.text.lowercase


@pytest.mark.parametrize("name", recipe_names())
def test_any_recipe_takes_a_setting_of_its_head(name):
    assert load_recipe(name, {"head.dropout": 0.25}).head.dropout == 0.25


def test_a_new_head_type_drops_the_old_heads_settings():
    head = load_recipe("bert_cnn", parse_overrides(["head.units=[8]", "head.type=lstm"])).head
    assert (head.type, head.units) == ("lstm", (8,))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_extends_a_bundled_recipe(tmp_path, encoding):
    path = tmp_path / "wide.yaml"
    path.write_text("extends: bert_cnn\r\nhead:\r\n  filters: [128]\r\n", encoding)
    recipe = load_recipe(str(path))
    assert (recipe.name, recipe.head.filters, recipe.head.kernel_size) == ("wide", (128,), 2)
    assert recipe.text.split_hashtags


def test_a_file_extends_a_file_that_extends_a_bundled_recipe(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: bert\nname: base\ntraining: {epochs: 7}")
    (tmp_path / "child.yaml").write_text("extends: base.yaml\ntraining: {seed: 2}")
    recipe = load_recipe(str(tmp_path / "child.yaml"))
    assert (recipe.name, recipe.training.epochs, recipe.training.seed) == ("child", 7, 2)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("training.epoch=2", "Did you mean 'training.epochs'"),
        ("trainig.epochs=2", "Did you mean 'training.epochs'"),
        ("epochs=2", "Did you mean 'training.epochs'"),
        ("training.lr=0.1", "learning_rate"),
        ("head.filter=[2]", "Did you mean 'head.filters'"),
        ("head.dropuot=0", "Did you mean 'head.dropout'"),
        ("head.type=lsmt", "Did you mean 'lstm'"),
        ("training.monitor=macro-f1", "Did you mean 'macro_f1'"),
        ("training.epochs=0", "training.epochs is 0, but it should be greater than 0"),
        ("training.epochs=many", "training.epochs is 'many'"),
        ("training.learning_rate=.nan", "finite"),
        ("head.filters=32", r"takes a list, such as \[32\]"),
        ("training=3", "is a section"),
        ("training.epochs", "NAME=VALUE"),
        ("head.filters=[1", "not valid YAML"),
        ("format_version=2", "Upgrade"),
    ],
)
def test_a_wrong_setting_is_explained(assignment, message):
    with pytest.raises(HatekerasError, match=message):
        load_recipe("bert_cnn", parse_overrides([assignment]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no settings"),
        (b"extend: bert", "Did you mean 'extends'"),
        (b"extends: bret", "Did you mean 'bert'"),
        (b"extends: mine.yaml", "extends itself"),
        (b"head: {type: cnn}", "encoder is missing"),
        (b"extends: bert\nhead:\n\ttype: cnn", "line 3: indent with spaces"),
        (b"extends: bert\ntraining: {epochs: 1}\ntraining: {seed: 2}", "line 3: .* appears twice"),
        (b"extends: bert\nencoder: minilm", "Set encoder.source"),
        (b"\x80\x81\x00", "Save it as UTF-8"),
        pytest.param(b"#" * 200_000, "too large", id="huge"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_bytes(content)
    with pytest.raises(HatekerasError, match=message):
        load_recipe(str(tmp_path / "mine.yaml"))


def test_a_file_named_without_its_suffix_is_suggested(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").touch()
    with pytest.raises(HatekerasError, match=r"Did you mean 'mine\.yaml'"):
        load_recipe("mine")
