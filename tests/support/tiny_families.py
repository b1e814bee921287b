"""A made-up sequence classifier of each family, as transformers would have saved it."""

import json
import string
from collections import Counter
from itertools import pairwise

import numpy as np
import safetensors.numpy

from hatekeras.text.subwords import byte_letters
from support import tiny_bert
from support.tiny_bert import HEADS, INTERMEDIATE, LAYERS, POSITIONS, WIDTH

FAMILIES = {
    "bert": "Bert",
    "distilbert": "DistilBert",
    "roberta": "Roberta",
    "xlm-roberta": "XLMRoberta",
}
JIGSAW = ("toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate")
TEXTS = [
    "the bus is late",
    "",
    "Go away, you're LATE!!  And   they'll 2024",
    "ÉL dijo &amp; @ana #NoMás 😡…",
    " the\tbus\n\nis  late ",
    "ｔｈｅ 公共汽车 автобус",
]
# This program prints the ids and the hate scores that transformers gives.
PEER = """
import json, sys, torch, transformers
folders, texts = json.load(sys.stdin)
found = {}
for name in folders:
    ids = transformers.AutoTokenizer.from_pretrained(name)(texts).input_ids
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name).eval()
    scores = [model(torch.tensor([row])).logits.softmax(1)[0, 1].item() for row in ids]
    found[name] = {"ids": ids, "hate_scores": [round(score, 6) for score in scores]}
print(json.dumps(found))
"""
_WORDS = ("the", "bus", "late", "away", "you", "and", "they")
_SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
_DISTILBERT_NAMES = {
    "encoder.": "transformer.",
    "attention.self.query": "attention.q_lin",
    "attention.self.key": "attention.k_lin",
    "attention.self.value": "attention.v_lin",
    "attention.output.dense": "attention.out_lin",
    "attention.output.LayerNorm": "sa_layer_norm",
    "intermediate.dense": "ffn.lin1",
    "output.dense": "ffn.lin2",
    "output.LayerNorm": "output_layer_norm",
}


def _wordpiece(folder):
    letters = [*string.ascii_lowercase, *string.digits]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
    tokens += [*(f"##{letter}" for letter in letters), *_WORDS]
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n")
    return len(tokens)


def write_bpe(folder):
    words, merges = [list(start + word) for start in ("", "Ġ") for word in _WORDS], []
    while pairs := Counter(pair for word in words for pair in pairwise(word)):
        merges.append(best := max(pairs, key=pairs.get))
        spaced = (f" {' '.join(word)} " for word in words)
        words = [w.replace(f" {' '.join(best)} ", f" {''.join(best)} ").split() for w in spaced]
    tokens = [*_SPECIAL, *map(chr, byte_letters()), *map("".join, merges), "<mask>"]
    (folder / "vocab.json").write_text(json.dumps({t: n for n, t in enumerate(tokens)}))
    (folder / "merges.txt").write_text("#version: 0.2\n" + "\n".join(map(" ".join, merges)))
    return len(tokens)


def _unigram(folder):
    pieces = ["▁", *string.ascii_letters, *"!,'Éá", *_WORDS, *(f"▁{word}" for word in _WORDS)]
    scores = np.random.default_rng(0).uniform(-9, -3, len(pieces)).round(2).tolist()
    scored = [
        *((name, 0.0) for name in _SPECIAL),
        *zip(pieces, scores, strict=True),
        ("<mask>", 0.0),
    ]
    model = {"type": "Unigram", "unk_id": 3, "vocab": scored}
    tokenizer = {"version": "1.0", "added_tokens": [], "normalizer": None, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return len(scored)


def update(path, keys):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | keys))


def shard(folder):
    """Splits the weights into two files, with their index."""
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    places = {key: f"model-0000{1 + n % 2}-of-00002.safetensors" for n, key in enumerate(weights)}
    for name in set(places.values()):
        part = {key: value for key, value in weights.items() if places[key] == name}
        safetensors.numpy.save_file(part, folder / name)
    update(folder / "model.safetensors.index.json", {"metadata": {}, "weight_map": places})
    return folder


def _named(weights, kernel, bias, family):
    """Moves BERT's weights and a last layer to where `family` has them."""
    pooler, last = {
        "bert": ("bert.pooler.dense", "classifier"),
        "distilbert": ("pre_classifier", "classifier"),
    }.get(family, ("classifier.dense", "classifier.out_proj"))
    named = {f"{last}.weight": kernel, f"{last}.bias": bias}
    for name, value in weights.items():
        if name.startswith("pooler."):
            named[name.replace("pooler.dense", pooler)] = value
        elif family != "distilbert":
            named[f"{family.removeprefix('xlm-')}.{name}"] = value
        elif "token_type" not in name:
            for ours, theirs in _DISTILBERT_NAMES.items():
                name = name.replace(ours, theirs)
            named[f"distilbert.{name}"] = value
    return named


def write(folder, family="roberta", labels=("not hate", "hate"), added=(), files=None, **settings):
    """Writes a classifier, and returns its folder.

    Args:
        added: Tokens to list in tokenizer_config.json, after the vocabulary's.
        files: The keys to add to each JSON file. `settings` are added to config.json.
    """
    folder.mkdir(parents=True, exist_ok=True)
    size = {"roberta": write_bpe, "xlm-roberta": _unigram}.get(family, _wordpiece)(folder)
    if added:
        listed = dict(enumerate(added, start=size))
        update(folder / "tokenizer_config.json", {"added_tokens_decoder": listed})
    for name, keys in (files or {}).items():
        update(folder / name, keys)
    size += len(added)
    weights = tiny_bert.random_weights(size)
    unused, positions = 2 * ("roberta" in family), "embeddings.position_embeddings.weight"
    weights[positions] = np.pad(weights[positions], ((unused, 0), (0, 0)))
    rng = np.random.default_rng(1)
    kernel = rng.normal(0, 1, (len(labels), WIDTH)).astype(np.float32)
    bias = rng.normal(0, 0.1, len(labels)).astype(np.float32)
    safetensors.numpy.save_file(_named(weights, kernel, bias, family), folder / "model.safetensors")
    sizes = ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size")
    if family == "distilbert":
        sizes = ("dim", "n_layers", "n_heads", "hidden_dim")
    config = {
        "model_type": family,
        "architectures": [f"{FAMILIES[family]}ForSequenceClassification"],
        "id2label": dict(enumerate(labels)),
        "vocab_size": size,
        "max_position_embeddings": POSITIONS + unused,
        **dict(zip(sizes, (WIDTH, LAYERS, HEADS, INTERMEDIATE), strict=True)),
    }
    (folder / "config.json").write_text(json.dumps(config | settings))
    return folder
