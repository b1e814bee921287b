"""Reads the vocabulary of a transformer, from whichever of its tokenizer's files a folder has."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hatekeras.pretrained.subwords import ROBERTA_TOKENS, Subwords, sentencepiece_model

FILES = ("vocab.txt", "tokenizer.json", "vocab.json", "merges.txt", "sentencepiece.bpe.model")
SETTINGS_FILES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
_SPECIAL = ("<s>", "<pad>", "</s>", "<unk>", "<mask>")


def read_vocabulary(folder: Path) -> list[str] | Subwords:
    """Returns WordPiece's token list, or else `Subwords`. Raises ValueError for a bad file."""
    wordpiece, tokenizer_json, pieces, merges, sentencepiece = (folder / name for name in FILES)
    if tokenizer_json.exists() and not wordpiece.exists():
        return _from_tokenizers(read_json(tokenizer_json))
    if pieces.exists():
        lines = merges.read_text("utf-8").split("\n")
        return _bpe(read_json(pieces), (n for n in lines if n and not n.startswith("#version")))
    if sentencepiece.exists():
        model = sentencepiece_model(sentencepiece.read_bytes())
        # XLM-R has four special tokens in place of SentencePiece's three, and a fifth at the end.
        scored = [(name, 0.0) for name in _SPECIAL[:4]]
        scored += [(each.piece, each.score) for each in model.pieces[3:]]
        charsmap = base64.b64encode(model.normalizer_spec.precompiled_charsmap).decode()
        return _unigram([*scored, (_SPECIAL[4], 0.0)], charsmap)
    # `splitlines()` is avoided because it would treat some one-character tokens as line ends.
    return wordpiece.read_text("utf-8-sig").removesuffix("\n").split("\n")


def is_uncased(vocabulary: Iterable[str]) -> bool:
    """Whether a vocabulary has no capitalised word. Google's BERT configs do not record casing."""
    return not any(re.fullmatch("[A-Z][a-z]*", token) for token in vocabulary)


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path.name} is not a JSON object") from error


def _from_tokenizers(tokenizer: Mapping[str, Any]) -> list[str] | Subwords:
    model = tokenizer["model"]
    if isinstance(model["vocab"], list):
        normalizer = tokenizer["normalizer"] or {}
        steps = normalizer.get("normalizers", [normalizer])
        return _unigram(model["vocab"], "".join(s.get("precompiled_charsmap", "") for s in steps))
    if "merges" not in model:
        return sorted(model["vocab"], key=model["vocab"].get)
    if (tokenizer["pre_tokenizer"] or {}).get("type") != "ByteLevel":
        raise ValueError("its BPE does not split texts as RoBERTa's does")
    ids = model["vocab"]
    if ROBERTA_TOKENS.start not in ids:
        # ModernBERT lists its start and end tokens only among the added tokens.
        ids = ids | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
        if sorted(ids.values()) != list(range(len(ids))):
            raise ValueError("the ids in its tokenizer.json have a gap or a repeat")
    return _bpe(ids, model["merges"])


def _bpe(ids: Mapping[str, int], merges: Iterable[str | list[str]]) -> Subwords:
    made = ["".join(merge).replace(" ", "") for merge in merges]
    scores = {piece: -rank for rank, piece in reversed(list(enumerate(made, start=1)))}
    pieces = tuple(sorted(ids, key=ids.__getitem__))
    listed = tuple(0 if len(piece) == 1 else scores.get(piece) for piece in pieces)
    return Subwords.scored(listed, kind="bpe", pieces=pieces)


def _unigram(scored: Iterable[tuple[str, float]], charsmap: str) -> Subwords:
    pieces, scores = zip(*((p, None if p in _SPECIAL else s) for p, s in scored), strict=True)
    return Subwords.scored(scores, kind="unigram", pieces=pieces, charsmap=charsmap)
