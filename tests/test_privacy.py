"""Nothing that only a few texts hold may be read from what is shared."""

import re
from pathlib import Path

import pytest
from support import tiny_elmo, tiny_parts
from support.tables import write_csv

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.recipes.loading import load_recipe, recipe_names
from hatekeras.training.planning import make_plan
from hatekeras.training.starting import assets_of

pytestmark = pytest.mark.usefixtures("plain_graphs")

SAMPLE = load_dataset("sample")
# One comment posted six times, and a word that four different ones hold.
COPIES = [f"{start}qzxjv wkqpz lives at vvxqj" for start in ("", "", "RT ", "@a ", "@b ", "!")]
PLANTED = [*COPIES, *(f"{word} jjqxw jjqxw" for word in ("the", "you", "are", "not"))]
SECRET = re.compile(rb"qzxjv|wkqpz|vvxqj|jjqxw")
COMMON = [f"zzqvk {word}" for word in ("the", "you", "are", "not", "all")]


@pytest.fixture
def planted(tmp_path):
    labels = [SAMPLE.task.classes[label] for label in SAMPLE.labels]
    rows = [*zip(SAMPLE.texts, labels, SAMPLE.splits, strict=True)][::3]
    rows += [(text, "hateful", "train") for text in (*PLANTED, *COMMON)]
    return write_csv(tmp_path / "planted.csv", rows, ("text", "label", "split"))


def content_of(folder):
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize("name", recipe_names())
def test_no_recipes_word_lists_hold_a_secret(name, planted, encoder_folder, tmp_path):
    """An export is built from these lists and from weights alone."""
    for vectors in ("word2vec", "names"):
        tiny_parts.write_vectors(tmp_path / "pretrained" / vectors)
    tiny_elmo.write(tmp_path / "pretrained/elmo")
    tiny_parts.write_hashtags(tmp_path / "pretrained/hashtags")
    tiny_parts.write_deepmoji(tmp_path / "pretrained/emoji")
    source = load_recipe(name).encoder.default_sources[-1]
    source = str(encoder_folder) if re.search("bert|minilm", source) else source
    plan = make_plan(load_recipe(name, {"encoder.source": source}), [planted], None, tmp_path)
    with assets_of(plan) as assets:
        assert not SECRET.search(content_of(assets))


def test_an_export_and_its_student_hold_common_words_and_no_secret(cli, planted):
    mending = ("--set=text.mend_spelling=true", "--set=features.bigrams=9000")
    assert cli("train", "--model=ngrams", "--data", planted, "--name=teacher").returncode == 0
    student = ("--model=cnn0", "--name=student", "--epochs=1", "--variants=9", *mending)
    finished = cli("distill", "runs/teacher", *student)
    assert finished.returncode == 0, finished.stderr
    for name in ("teacher", "student"):
        content = content_of(f"saved_models/{name}")
        assert b"zzqvk" in content
        assert not SECRET.search(content)
    assert not SECRET.search(Path("runs/teacher/run.json").read_bytes())


def test_an_audit_of_ones_own_data_leaves_nothing_in_the_cache(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HATEKERAS_CACHE", str(tmp_path / "cache"))
    packed = Path(__file__).parent / "fixtures/format_2/packed/site"
    rows = [(f"post {n}", n % 2, "wkqpz") for n in range(8)]
    data = write_csv(tmp_path / "qzxjv.csv", rows, ("text", "hate", "jjqxw"))
    cases = [("slur_h", "vvxqj", gold, "wkqpz") for gold in ("hateful", "non-hateful")]
    header = ("functionality", "test_case", "label_gold", "target_ident")
    for flags in (
        ("--data", data, "--identity-column=jjqxw", "--cases=none"),
        ("--cases", write_csv(tmp_path / "cases.csv", cases, header)),
    ):
        finished = cli("audit", packed, *flags, "--json")
        assert SECRET.search(finished.stdout.encode())
        assert "is not stored" in finished.stderr
    assert (tmp_path / "cache/models").is_dir()
    assert not SECRET.search(content_of(tmp_path / "cache"))


def test_vectors_from_a_users_corpus_hold_no_secret(cli, planted):
    flags = ("--corpus", planted, "--min-count=1", "--width=4", "--epochs=1")
    assert cli("pretrain", "word2vec", *flags).returncode == 0
    assert not SECRET.search(content_of("pretrained"))
    assert Path("pretrained/word2vec").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("name", ["cnn0", "ngrams"])
def test_texts_that_share_nothing_leave_empty_lists_that_work(cli, tmp_path, name):
    rows = [("".join(chr(0x4E00 + 3 * n + i) for i in range(3)), n % 2) for n in range(60)]
    data = ("--data", write_csv(tmp_path / "unique.csv", rows), "--hateful=1")
    finished = cli("train", "--model", name, *data, "--epochs=1", "--set=text.mend_spelling=true")
    assert finished.returncode == 0, finished.stderr
    (result,) = hatekeras.load(f"saved_models/{name}-unique").predict(["anything"])
    assert 0 < result.hate_score < 1
