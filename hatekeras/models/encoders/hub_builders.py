"""Builds encoders from TF Hub modules, of which a run keeps its own copy."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import keras
import tensorflow as tf
from google.protobuf.message import DecodeError

from hatekeras.errors import HatekerasError, first_line
from hatekeras.models.encoders import parts
from hatekeras.models.encoders.elmo_builder import mixed
from hatekeras.models.encoders.hub import HubBert, HubElmo, load_module
from hatekeras.pretrained.bert import is_uncased
from hatekeras.pretrained.hub import HubBertCheckpoint, HubElmoCheckpoint
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.storage import copy_folder
from hatekeras.text.hub_preprocessor import HubTokenizer
from hatekeras.text.wordpiece import WordPieceTokenizer
from hatekeras.text.words import WordSplitter

_USUAL_LENGTH = 128
_LOADING_ERRORS = (
    OSError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
    DecodeError,
    tf.errors.OpError,
)


def _write_assets(
    checkpoint: HubBertCheckpoint | HubElmoCheckpoint,
    settings: EncoderSettings,
    count: parts.CountTokens,
    assets: Path,
) -> None:
    for name in ("module", "preprocessor"):
        if folder := getattr(checkpoint, name, None):
            copy_folder(folder, assets / name)


def _build_bert(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    tokenizer: HubTokenizer | WordPieceTokenizer
    if (assets / "preprocessor").is_dir():
        with _explained(settings.preprocessor or "The preprocessor"):
            tokenizer = HubTokenizer(load_module(assets / "preprocessor"))
    else:
        vocabulary = parts.read_list(assets / "module" / "assets" / "vocab.txt")
        tokenizer = WordPieceTokenizer(vocabulary, lowercase=is_uncased(vocabulary))
    with _explained(settings.source):
        module = load_module(assets / "module")
        bert = HubBert(module, getattr(tokenizer, "length", _USUAL_LENGTH), name="hub")
    token_ids, mask = parts.ids_input(), parts.mask_input()
    sequence, pooled = bert(token_ids, mask)
    return parts.Encoder(
        tokenizer,
        {"token_ids": token_ids, "padding_mask": mask},
        parts.Encoded(sequence, mask, pooled),
        pretrained=[bert],
        resources=[module],
    )


def _build_elmo(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    with _explained(settings.source):
        module = load_module(assets / "module")
        elmo = HubElmo(module, name="hub")
    words, mask = keras.Input((None,), dtype="string", name="words"), parts.mask_input()
    return parts.Encoder(
        WordSplitter(),
        {"words": words, "padding_mask": mask},
        mixed(elmo(words, mask), mask, settings.dropout),
        resources=[module],
    )


@contextmanager
def _explained(source: str | None) -> Iterator[None]:
    try:
        yield
    except _LOADING_ERRORS as error:
        raise HatekerasError(
            f"{source} is cut off, or is not the TF Hub module that it seems to be "
            f"({first_line(error)}). Download it again, or choose another encoder."
        ) from error


def _max_tokens(settings: EncoderSettings, assets: Path, most: int) -> int:
    (bert,) = _build_bert(settings, assets).pretrained
    return int(bert.max_tokens(most))


HUB_BERT = parts.EncoderBuilder(_write_assets, _build_bert, max_tokens=_max_tokens)
HUB_ELMO = parts.EncoderBuilder(_write_assets, _build_elmo)
