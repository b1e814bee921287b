"""A made-up ModernBERT classifier, as transformers would have saved it."""

import json

import numpy as np
import safetensors.numpy
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers, processors

from support import tiny_families

WIDTH, INTERMEDIATE, LAYERS = 16, 24, 3


def _write_tokenizer(folder):
    """Has the steps and the kinds of token that the real one has. Returns its size."""
    tiny_families.write_bpe(folder)
    # RoBERTa's special tokens come first and last.
    pieces = list(json.loads((folder / "vocab.json").read_text()))[4:-1]
    spaces = [" " * count for count in (4, 3, 2)]
    ids = {piece: index for index, piece in enumerate([*pieces, *spaces])}
    merges = [tuple(line.split()) for line in (folder / "merges.txt").read_text().split("\n")[1:]]
    (folder / "vocab.json").unlink()
    (folder / "merges.txt").unlink()

    tokenizer = Tokenizer(models.BPE(ids, merges))
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.add_tokens(spaces)
    names = {f"{name}_token": f"[{name.upper()}]" for name in ("unk", "cls", "sep", "pad")}
    tokenizer.add_special_tokens([*names.values(), AddedToken("[MASK]", lstrip=True)])
    tokenizer.add_tokens(["[unused0]"])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]",
        special_tokens=[(token, tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]")],
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    names["tokenizer_class"] = "PreTrainedTokenizerFast"
    tiny_families.update(folder / "tokenizer_config.json", names)
    return tokenizer.get_vocab_size()


def _random_weights(vocabulary_size, classifier_bias):
    shapes = {
        "model.embeddings.tok_embeddings.weight": (vocabulary_size, WIDTH),
        "model.embeddings.norm.weight": (WIDTH,),
        "model.final_norm.weight": (WIDTH,),
        "head.dense.weight": (WIDTH, WIDTH),
        "head.norm.weight": (WIDTH,),
        "classifier.weight": (2, WIDTH),
        "classifier.bias": (2,),
    }
    for index in range(LAYERS):
        block = {
            "attn_norm": (WIDTH,),
            "attn.Wqkv": (3 * WIDTH, WIDTH),
            "attn.Wo": (WIDTH, WIDTH),
            "mlp_norm": (WIDTH,),
            "mlp.Wi": (2 * INTERMEDIATE, WIDTH),
            "mlp.Wo": (WIDTH, INTERMEDIATE),
        }
        shapes |= {f"model.layers.{index}.{name}.weight": shape for name, shape in block.items()}
    del shapes["model.layers.0.attn_norm.weight"]
    if classifier_bias:
        shapes["head.dense.bias"] = (WIDTH,)
    rng = np.random.default_rng(0)
    return {
        name: rng.normal(float("norm" in name), 0.2, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def write(folder, **settings):
    """Writes a classifier, and returns its folder. `settings` are added to config.json."""
    folder.mkdir(parents=True, exist_ok=True)
    size = _write_tokenizer(folder)
    weights = _random_weights(size, settings.get("classifier_bias"))
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    config = {
        "model_type": "modernbert",
        "architectures": ["ModernBertForSequenceClassification"],
        "id2label": {0: "not hate", 1: "hate"},
        "vocab_size": size,
        "hidden_size": WIDTH,
        "intermediate_size": INTERMEDIATE,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 2,
        "max_position_embeddings": 128,
        "local_attention": 8,
        "pad_token_id": size - 3,
        "position_embedding_type": "absolute",
    }
    (folder / "config.json").write_text(json.dumps(config | settings))
    return folder
