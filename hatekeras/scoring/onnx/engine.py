"""Scores raw texts with ONNX Runtime, and gives the outputs of the SavedModel's signature."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from tokenizers import Tokenizer

from hatekeras.cleaning.displaying import as_displayed
from hatekeras.cleaning.expansion import is_padded
from hatekeras.cleaning.sanitising import drop_invisible
from hatekeras.cleaning.scripts import in_other_script
from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.runs.assets import Assets
from hatekeras.runs.exports import ONNX_GRAPH, ONNX_TOKENIZER, Export
from hatekeras.scoring.engines import Outputs
from hatekeras.scoring.extra_readings import with_hate_of
from hatekeras.scoring.language_shifts import shift_scores
from hatekeras.scoring.onnx.languages import PlainDetector
from hatekeras.scoring.onnx.reading import WindowReader
from hatekeras.scoring.onnx.sessions import Sessions
from hatekeras.scoring.onnx.strings import PlainStrings
from hatekeras.scoring.postprocessor import Postprocessor

_STRINGS = PlainStrings()


class OnnxEngine:
    """Scores texts with an ONNX export.

    Every file is read when the engine is created, so the folder may then be deleted or replaced.
    """

    def __init__(self, export: Export) -> None:
        folder, manifest = export.folder, export.manifest
        assets = Assets(folder / "assets")
        settings, tokenizer = assets.text_settings, (folder / ONNX_TOKENIZER).read_text("utf-8")
        # An export is always cleaned by the version of the rules that it was built with.
        self._version = assets.reading_version
        self.windows = WindowReader(Tokenizer.from_str(tokenizer), assets, settings, self._version)
        self._scripts, self._detector = manifest.scripts, None
        if settings.detect_language:
            self._detector = PlainDetector(assets.profiles, manifest.languages, self._version)
        self.sessions = Sessions((folder / ONNX_GRAPH).read_bytes())
        self._shifts = manifest.language_shifts
        self._postprocessor = Postprocessor(manifest.task, manifest.threshold, manifest.calibration)
        self._names = {
            key: np.array(names, object) for key, names in self._postprocessor.names.items()
        }

    def score(self, texts: Sequence[bytes], *, whole_network: bool = False) -> Outputs:
        counts: list[tuple[int, int]] = []
        detected: list[tuple[bool, str | None]] = []

        # This is a generator, so that the first windows are scored while later texts are cleaned.
        def windows() -> Iterator[list[int]]:
            for text in texts:
                of_text = self.windows(text)
                counts.append((len(of_text.ids), of_text.cleaned))
                detected.append(self._detect_language(text))
                yield from of_text.ids

        scored = iter(self.sessions.run(windows(), whole_network=whole_network))
        scores = np.concatenate(
            [self._worst(list(islice(scored, count)), cleaned) for count, cleaned in counts]
        )
        truncated = np.array([_is_truncated(text) for text in texts])
        unreadable, languages = zip(*detected, strict=True)
        if self._shifts:
            task = self._postprocessor.task
            scores = shift_scores(np, scores, np.array(languages, object), task, self._shifts)
        outputs = self._postprocessor.outputs(np, scores, np.array(unreadable), truncated)
        if self._detector:
            outputs["language"] = np.array(languages, object)
        return {
            name: self._names[name][value] if name in self._names else value
            for name, value in outputs.items()
        }

    def _worst(self, windows: list[list[np.ndarray]], cleaned: int) -> np.ndarray:
        """Reduces the outputs of one text's windows to a single row of scores.

        The classes come from the most hateful window, as far as `with_hate_of` allows. Each
        attribute is its maximum over all.

        Args:
            cleaned: How many of the windows, at the start, cover the cleaned text.
        """
        if len(windows) == 1:
            return np.concatenate(windows[0], axis=1)
        classes, *attributes = map(np.concatenate, zip(*windows, strict=True))
        task = self._postprocessor.task
        hate = classes[:, task.hateful_indices].sum(axis=1)
        worst = with_hate_of(np, classes[[hate[:cleaned].argmax()]], classes[[hate.argmax()]], task)
        return np.concatenate([worst[0], *(each.max(axis=0) for each in attributes)])[None]

    def _detect_language(self, data: bytes) -> tuple[bool, str | None]:
        """Returns whether a text is unreadable and, if there is a detector, its language."""
        text = _STRINGS.decode(data)
        text = drop_invisible(_STRINGS, as_displayed(_STRINGS, text) if self._version > 1 else text)
        # Most texts are ASCII, and can skip the slower check of their script.
        skips_check = not self._scripts or (text.isascii() and "Latin" in self._scripts)
        is_other = not skips_check and in_other_script(_STRINGS, text, self._scripts)
        return self._detector.read(text, is_other) if self._detector else (is_other, None)


def _is_truncated(data: bytes) -> bool:
    return len(data) > MAX_TEXT_BYTES or is_padded(_STRINGS, _STRINGS.decode(data))
