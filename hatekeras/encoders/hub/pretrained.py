"""Builds encoders from TF Hub modules, of which a run keeps its own copy."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import keras

from hatekeras.encoders.base import (
    CountTokens,
    Encoded,
    Encoder,
    PretrainedEncoder,
    mask_input,
    token_encoder,
)
from hatekeras.encoders.elmo.pretrained import mixed
from hatekeras.encoders.hub.layers import HubBert, HubElmo, HubTokenizer, load_module
from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.atomic import copy_folder
from hatekeras.pretrained.vocabularies import is_uncased
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.runs.assets import read_list
from hatekeras.scoring.saved_model import LOADING_ERRORS
from hatekeras.text.tokenizers import WordPieceTokenizer
from hatekeras.text.words import WordSplitter

_USUAL_LENGTH = 128


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedHubBert(PretrainedEncoder):
    """A TF Hub BERT. Its tokenizer is `preprocessor`, or else WordPiece over its `vocabulary`."""

    type = "hub_bert"

    module: Path
    preprocessor: Path | None

    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        copy_folder(self.module, assets / "module")
        if self.preprocessor:
            copy_folder(self.preprocessor, assets / "preprocessor")

    @staticmethod
    def build(settings: EncoderSettings, assets: Path) -> Encoder:
        return _bert(settings, assets / "module", assets / "preprocessor")

    def max_tokens(self, settings: EncoderSettings, wanted: int) -> int:
        return int(_bert(settings, self.module, self.preprocessor).pretrained[0].max_tokens(wanted))


def _bert(settings: EncoderSettings, folder: Path, preprocessor: Path | None) -> Encoder:
    tokenizer: HubTokenizer | WordPieceTokenizer
    if preprocessor and preprocessor.is_dir():
        with _explain_loading_errors(settings.preprocessor or "The preprocessor"):
            tokenizer = HubTokenizer(load_module(preprocessor))
    else:
        vocabulary = read_list(folder / "assets" / "vocab.txt")
        tokenizer = WordPieceTokenizer(vocabulary, lowercase=is_uncased(vocabulary))
    with _explain_loading_errors(settings.source):
        module = load_module(folder)
        bert = HubBert(module, getattr(tokenizer, "length", _USUAL_LENGTH), name="hub")

    def encode(ids: keras.KerasTensor, mask: keras.KerasTensor) -> Encoded:
        sequence, pooled = bert(ids, mask)
        return Encoded(sequence, mask, pooled)

    return token_encoder(tokenizer, encode, [bert])._replace(resources=[module])


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedHubElmo(PretrainedEncoder):
    type = "hub_elmo"

    module: Path

    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        copy_folder(self.module, assets / "module")

    @staticmethod
    def build(settings: EncoderSettings, assets: Path) -> Encoder:
        with _explain_loading_errors(settings.source):
            module = load_module(assets / "module")
            elmo = HubElmo(module, name="hub")
        words, mask = keras.Input((None,), dtype="string", name="words"), mask_input()
        encoded = mixed(elmo(words, mask), mask, settings.dropout)
        return Encoder(
            WordSplitter(), {"words": words, "padding_mask": mask}, encoded, (), [module]
        )


@contextmanager
def _explain_loading_errors(source: str | None) -> Iterator[None]:
    try:
        yield
    except LOADING_ERRORS as error:
        raise HatekerasError(
            f"{source} is cut off, or is not the TF Hub module that it seems to be "
            f"({first_line(error)}). Download it again, or choose another encoder."
        ) from error
