"""The word lists and settings in a run's `assets/`, from which both engines are built."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hatekeras.cleaning.steps import READING_VERSION, Lexicon
from hatekeras.data.ngram_profiles import NgramProfiles
from hatekeras.pretrained.config import TransformerConfig
from hatekeras.pretrained.families.registry import parse_config
from hatekeras.pretrained.subwords import Subwords
from hatekeras.recipes.schema import CleaningSettings, TextSettings
from hatekeras.tasks import Task

DICTIONARY, EMOJI, WORD_PAIRS = "dictionary.txt", "emoji.json", "word_pairs.txt"
LANGUAGES, LEARNT_TASK = "languages.json", "learnt_task.json"
# Only an ONNX export has these files, because it has no recipe to read the settings from.
TEXT_SETTINGS, _READING_VERSION = "text.json", "reading_version.txt"
_CONFIG, _SUBWORDS, _WORDPIECES = "bert.json", "subwords.json", "vocab.txt"


@dataclass(frozen=True)
class Assets:
    folder: Path

    def lexicon(self, steps: CleaningSettings) -> Lexicon:
        return Lexicon(
            words=read_list(self.folder / DICTIONARY) if steps.needs_dictionary else [],
            emoji=json.loads(self._read(EMOJI)) if steps.name_emoji else {},
            pairs=read_list(self.folder / WORD_PAIRS) if steps.mend_spelling else [],
        )

    @property
    def text_settings(self) -> TextSettings:
        return TextSettings.model_validate_json(self._read(TEXT_SETTINGS))

    @property
    def reading_version(self) -> int:
        """The version of an ONNX export's cleaning rules. An export that records none has 1."""
        is_recorded = (self.folder / _READING_VERSION).exists()
        return int(self._read(_READING_VERSION)) if is_recorded else 1

    def write_text_settings(self, settings: TextSettings) -> None:
        (self.folder / TEXT_SETTINGS).write_text(settings.model_dump_json(indent=2))
        (self.folder / _READING_VERSION).write_text(str(READING_VERSION))

    @property
    def profiles(self) -> NgramProfiles:
        return NgramProfiles.model_validate_json(self._read(LANGUAGES))

    @property
    def learnt_task(self) -> Task:
        """The classes that the network was trained on, which may be finer than those reported."""
        return Task.model_validate_json(self._read(LEARNT_TASK))

    @property
    def config(self) -> TransformerConfig:
        return parse_config(self._read(_CONFIG))

    @property
    def vocabulary(self) -> list[str] | Subwords:
        if (self.folder / _SUBWORDS).exists():
            return Subwords.model_validate_json(self._read(_SUBWORDS))
        return read_list(self.folder / _WORDPIECES)

    def write_transformer(
        self, config: TransformerConfig, vocabulary: Sequence[str] | Subwords
    ) -> None:
        (self.folder / _CONFIG).write_text(config.model_dump_json(indent=2))
        if isinstance(vocabulary, Subwords):
            (self.folder / _SUBWORDS).write_text(vocabulary.model_dump_json(), encoding="utf-8")
        else:
            write_list(self.folder / _WORDPIECES, vocabulary)

    def _read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()


def write_list(path: Path, items: Iterable[str]) -> None:
    path.write_bytes("\n".join(items).encode(errors="replace"))


def read_list(path: Path) -> list[str]:
    content = path.read_bytes().decode()
    return content.split("\n") if content else []
