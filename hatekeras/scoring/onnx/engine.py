"""Scores raw texts with ONNX Runtime, and gives the outputs of the SavedModel's signature."""

from collections.abc import Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

from hatekeras.cleaning.displaying import as_displayed
from hatekeras.cleaning.expansion import is_padded, without_padding
from hatekeras.cleaning.readings import reader
from hatekeras.cleaning.sanitising import drop_invisible
from hatekeras.cleaning.scripts import in_other_script
from hatekeras.cleaning.steps import Steps, cleaner
from hatekeras.cleaning.windows import window_count, window_start
from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.runs.assets import Assets
from hatekeras.runs.exports import ONNX_GRAPH, ONNX_TOKENIZER, Export
from hatekeras.scoring.engines import Outputs
from hatekeras.scoring.onnx.languages import PlainDetector
from hatekeras.scoring.onnx.sessions import Sessions
from hatekeras.scoring.onnx.strings import PlainStrings
from hatekeras.scoring.onnx.tokenizer import TokenIds
from hatekeras.scoring.postprocessor import Postprocessor

_STRINGS = PlainStrings()


class OnnxEngine:
    """Reads all of an ONNX export at once, so that its folder may then go or change."""

    def __init__(self, export: Export) -> None:
        folder, manifest = export.folder, export.manifest
        assets = Assets(folder / "assets")
        settings, tokenizer = assets.text_settings, (folder / ONNX_TOKENIZER).read_text("utf-8")
        self._ids = TokenIds(Tokenizer.from_str(tokenizer), assets.config)
        # With no cleaning asked for, a published model sees the text as its authors' code does.
        is_raw = self._ids.reads_raw_text and settings.is_off
        self._version = assets.reading_version
        steps = Steps(_STRINGS, settings, assets.lexicon(settings), self._version)
        read = reader(steps) if self._version > 1 else cleaner(steps)
        self._readings = _uncleaned if is_raw else lambda data: read(data).split("\n")
        self._size = settings.max_length - len(self._ids.boundaries)
        self._scripts, self._detector = manifest.scripts, None
        if settings.detect_language:
            self._detector = PlainDetector(assets.profiles, manifest.languages, self._version)
        self._hateful = manifest.task.hateful_indices
        self.sessions = Sessions((folder / ONNX_GRAPH).read_bytes())
        self._postprocessor = Postprocessor(manifest.task, manifest.threshold, manifest.calibration)
        self._names = {
            key: np.array(names, object) for key, names in self._postprocessor.names.items()
        }

    def score(self, texts: Sequence[bytes]) -> Outputs:
        counts: list[int] = []
        readings: list[tuple[bool, str | None]] = []

        # The first windows are being scored while later texts are read.
        def windows() -> Iterator[list[int]]:
            for text in texts:
                counts.append(len(own := self.windows(text)))
                readings.append(self._reading(text))
                yield from own

        scored = iter(self.sessions.run(windows()))
        scores = np.concatenate([self._worst([next(scored) for _ in range(n)]) for n in counts])
        truncated = np.array([_is_truncated(text) for text in texts])
        unreadable, languages = zip(*readings, strict=True)
        outputs = self._postprocessor.outputs(np, scores, np.array(unreadable), truncated)
        if self._detector:
            outputs["language"] = np.array(languages, object)
        return {
            name: self._names[name][value] if name in self._names else value
            for name, value in outputs.items()
        }

    def windows(self, text: bytes) -> list[list[int]]:
        """Returns the ids that the graph is given for a raw text."""
        size, (first, last) = self._size, self._ids.boundaries
        windows = (
            (first, *ids[(start := window_start(n, len(ids), size)) : start + size], last)
            for ids in map(self._ids, self._readings(text))
            for n in range(window_count(len(ids), size))
        )
        return list(map(list, dict.fromkeys(windows)))

    def _worst(self, windows: list[list[np.ndarray]]) -> np.ndarray:
        """Gives a text the classes of its most hateful window, and each attribute's highest."""
        if len(windows) == 1:
            return np.concatenate(windows[0], axis=1)
        classes, *attributes = map(np.concatenate, zip(*windows, strict=True))
        worst = classes[classes[:, self._hateful].sum(axis=1).argmax()]
        return np.concatenate([worst, *(each.max(axis=0) for each in attributes)])[None]

    def _reading(self, data: bytes) -> tuple[bool, str | None]:
        """Returns whether a text is unreadable and, if there is a detector, its language."""
        text = _STRINGS.decode(data)
        text = drop_invisible(_STRINGS, as_displayed(_STRINGS, text) if self._version > 1 else text)
        is_plain = not self._scripts or (text.isascii() and "Latin" in self._scripts)
        is_other = not is_plain and in_other_script(_STRINGS, text, self._scripts)
        return self._detector.read(text, is_other) if self._detector else (is_other, None)


def _uncleaned(data: bytes) -> list[str]:
    return [without_padding(_STRINGS, _STRINGS.decode(data))]


def _is_truncated(data: bytes) -> bool:
    return len(data) > MAX_TEXT_BYTES or is_padded(_STRINGS, _STRINGS.decode(data))
