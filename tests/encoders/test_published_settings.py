"""A publisher's settings are honoured as transformers honours them, or refused."""

import json
from pathlib import Path

import pytest
from support import tiny_families
from support.commands import refusal
from support.pinned import (
    assert_onnx_matches,
    assert_tensorflow_matches,
    assert_transformers_matches,
)
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from hatekeras.api.locating import import_into
from hatekeras.data.published_labels import HeadOptions
from hatekeras.encoders.transformer.pretrained import open_transformer
from hatekeras.pretrained.tokenizer_settings import as_published
from hatekeras.runs.exports import Export
from hatekeras.scoring.onnx.building import write_onnx
from hatekeras.scoring.onnx.engine import OnnxEngine

pytestmark = pytest.mark.usefixtures("plain_graphs")

PINNED = Path(__file__).parents[1] / "fixtures/published_settings.json"
TEXTS = [
    "",
    "the bus is late",
    "@USER go away, @user",
    "you SNOWFLAKES and snowman",
    " the  <url>  bus<url>late 😡",
    "go away\x85bus",
    "公共汽车 the公共bus",
    "ж" * 60,
    "a" * 101,
]
ADDED = [
    {"content": "@USER", "normalized": False, "special": True},
    {"content": "snow", "normalized": True},
    {"content": "SnowFlake", "normalized": True},
    {"content": "<url>", "normalized": False, "lstrip": True, "rstrip": True},
    {"content": "go away", "normalized": True},
    {"content": "😡", "normalized": True},
]


def tokenizer_config(**keys):
    return {"files": {"tokenizer_config.json": keys}}


CASES = {
    "bert": {"added": ADDED, **tokenizer_config(tokenize_chinese_chars=False)},
    # Its padding has the id of the start token.
    "roberta": {"added": ADDED, "pad_token_id": 0, **tokenizer_config(add_prefix_space=True)},
    # Its padding has the id of the unknown token.
    "xlm-roberta": {"added": ADDED, "pad_token_id": 3, **tokenizer_config(add_prefix_space=False)},
}


def write(folder, family):
    tiny_families.write(folder, family, **CASES[family])
    if family == "bert":
        vocabulary = (folder / "vocab.txt").read_text()
        for old, new in {"x": "公", "##x": "##共", "z": "ж", "##z": "##ж", "##q": "##公"}.items():
            vocabulary = vocabulary.replace(f"\n{old}\n", f"\n{new}\n")
        (folder / "vocab.txt").write_text(vocabulary, encoding="utf-8")
    return tiny_families.shard(folder)


@pytest.mark.parametrize("family", CASES)
def test_both_engines_give_the_ids_and_probabilities_of_transformers(family, tmp_path):
    expected, folder = json.loads(PINNED.read_text())[family], write(tmp_path / family, family)
    run = import_into(tmp_path, str(folder), folder, None, HeadOptions())
    assert_tensorflow_matches(run, TEXTS, expected)

    export = Export(tmp_path / "onnx", run.manifest.for_export(None))
    export.folder.mkdir()
    write_onnx(run, export.manifest, export.folder)
    assert_onnx_matches(OnnxEngine(export), TEXTS, expected)


@pytest.mark.parity
def test_the_pinned_numbers_are_those_of_transformers(tmp_path):
    for family in CASES:
        write(tmp_path / family, family)
    assert_transformers_matches(tmp_path, CASES, TEXTS, PINNED)


def config_of(folder):
    encoder = open_transformer(folder)
    return as_published(encoder.config, folder, encoder.subwords or encoder.vocabulary)


def with_tokenizer_json(folder, change):
    """Writes a BERT whose class has no steps of its own, after `change` to its tokenizer."""
    tiny_families.write(folder, "bert", **tokenizer_config(tokenizer_class="TokenizersBackend"))
    tokenizer = Tokenizer(models.WordPiece.from_file(str(folder / "vocab.txt")))
    tokenizer.normalizer = normalizers.BertNormalizer(handle_chinese_chars=False, lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    change(tokenizer)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def test_a_class_with_no_steps_of_its_own_follows_tokenizer_json(tmp_path):
    config = config_of(with_tokenizer_json(tmp_path, lambda t: t.add_tokens(["bus", "[SEP]"])))
    assert (config.lowercase, config.tokenizer.tokenize_chinese_chars) == (False, False)
    assert [token.content for token in config.tokenizer.added_tokens] == ["bus"]


def test_the_older_files_of_added_tokens_are_read(tmp_path):
    folder = tiny_families.write(tmp_path, "bert", added=ADDED[:2])
    size = len(open_transformer(folder).vocabulary)
    (folder / "tokenizer_config.json").unlink()
    tiny_families.update(folder / "added_tokens.json", {"snow": size + 1, "@USER": size})
    special = {"additional_special_tokens": ["@USER"]}
    tiny_families.update(folder / "special_tokens_map.json", special)
    found = [(t.id, t.content, t.normalized) for t in config_of(folder).tokenizer.added_tokens]
    assert found == [(size, "@USER", False), (size + 1, "snow", True)]


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("normalizer", normalizers.NFKC(), "NFKC"),
        ("normalizer", normalizers.BertNormalizer(clean_text=False), "clean_text"),
        ("pre_tokenizer", None, "has the steps"),
        ("post_processor", processors.ByteLevel(), "post_processor"),
        ("model", models.WordPiece({"[UNK]": 0}), "does not number"),
    ],
)
def test_other_steps_in_tokenizer_json_are_refused(tmp_path, part, value, message):
    folder = with_tokenizer_json(tmp_path, lambda tokenizer: setattr(tokenizer, part, value))
    with pytest.raises(ValueError, match=message):
        config_of(folder)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"is_decoder": True}, "its is_decoder is True"),
        ({"auto_map": {"AutoModel": "own.Model"}}, "auto_map"),
        (tokenizer_config(tokenizer_class="BertJapaneseTokenizer"), "BertJapaneseTokenizer"),
        (tokenizer_config(do_basic_tokenize=False), "do_basic_tokenize"),
        (tokenizer_config(cls_token="[MASK]"), "its cls_token is '[MASK]'"),
        (tokenizer_config(additional_special_tokens=["<url>"]), "no embedding for"),
        (tokenizer_config(added_tokens_decoder=[1]), "would not give the scores"),
        ({"added": [{"content": "snow", "single_word": True}]}, "single_word"),
        ({"added": [{"content": " snow"}]}, "starts or ends with a space"),
    ],
)
def test_a_setting_that_we_do_not_honour_is_refused(cli, tmp_path, changes, message):
    folder = tiny_families.write(tmp_path / "published", "bert", **changes)
    assert message in refusal(cli("import", folder))
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("shards", [{"a": "../model.safetensors"}, {"a": "absent.safetensors"}, []])
def test_a_broken_index_of_shards_is_refused(cli, tmp_path, shards):
    folder = tiny_families.shard(tiny_families.write(tmp_path / "published"))
    tiny_families.update(folder / "model.safetensors.index.json", {"weight_map": shards})
    assert "Download it again" in refusal(cli("import", folder))
