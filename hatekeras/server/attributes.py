"""Maps Perspective and OpenAI attributes to the model's scores, and warns of unscored ones."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hatekeras.errors import HatekerasError, suggest
from hatekeras.policy.decisions import ALLOW, REVIEW
from hatekeras.policy.judge import Judge, Ruling
from hatekeras.policy.loading import Policy
from hatekeras.runs.manifests import Manifest
from hatekeras.scoring.result import Result
from hatekeras.scoring.unreadable import with_multilingual_hint
from hatekeras.server import monitoring
from hatekeras.server.monitoring import warn
from hatekeras.server.versions import Version
from hatekeras.tasks import Task

logger = logging.getLogger(__name__)


PERSPECTIVE = ("IDENTITY_ATTACK", "TOXICITY", "SEVERE_TOXICITY", "INSULT", "PROFANITY", "THREAT")
OPENAI = (
    "hate",
    "hate/threatening",
    "harassment",
    "harassment/threatening",
    "illicit",
    "illicit/violent",
    "self-harm",
    "self-harm/instructions",
    "self-harm/intent",
    "sexual",
    "sexual/minors",
    "violence",
    "violence/graphic",
)


# This maps the name of an OpenAI or Perspective attribute to the model outputs that give its score.
# None stands for the hate score. Where two are listed, a text must be both, so the lower score is
# used.
_OUTPUTS = {
    "hate": (None,),
    "hate/threatening": (None, "threat"),
    "harassment": ("insult",),
    "harassment/threatening": ("threat",),
    "violence": ("threat",),
    "self-harm": ("self_harm",),
    "self-harm/intent": ("self_harm",),
    "sexual": ("sexual_explicit",),
    "SEXUALLY_EXPLICIT": ("sexual_explicit",),
}


class Answer(NamedTuple):
    """How the score of one Perspective or OpenAI attribute is computed from a model's result.

    It is the sum of the probabilities of `classes`, if there are any. Otherwise it is the lowest
    score among `outputs`, where None stands for the hate score.
    """

    classes: tuple[str, ...] = ()
    outputs: tuple[str | None, ...] = (None,)

    @property
    def is_about_writer(self) -> bool:
        """Whether a high score says that the writer may need help, and broke no rule."""
        return "self_harm" in self.outputs

    def score(self, result: Result) -> float:
        if self.classes:
            return min(sum((result.scores or {})[name] for name in self.classes), 1.0)
        return min(1.0, *map(result.score, self.outputs))

    def is_reached(self, result: Result, ruling: Ruling) -> bool:
        """Whether the score is high enough to flag this attribute."""
        return self.score(result) >= 0.5 if self.classes else all(map(ruling.reaches, self.outputs))

    def __str__(self) -> str:
        return " + ".join(self.classes) or " with ".join(
            n or "the hate score" for n in self.outputs
        )


class AttributeMap:
    """The attribute settings of `hatekeras serve`. The arguments are that command's flags."""

    def __init__(
        self,
        maps: Sequence[str],
        languages: Sequence[str],
        pass_unreadable: bool,
        fill_unscored: bool,
    ) -> None:
        self._mapped: dict[str, tuple[str, ...]] = {}
        self._languages = [_base_language(code) for code in languages]
        self.pass_unreadable, self.fill_unscored = pass_unreadable, fill_unscored
        for rule in maps:
            name, _, classes = (part.strip() for part in rule.partition("="))
            # Any name in capitals is accepted, because Perspective also has experimental attributes
            # that `PERSPECTIVE` does not list.
            if name not in OPENAI and not re.fullmatch("[A-Z][A-Z_]+", name):
                hint = suggest(name, OPENAI, "Name one such as TOXICITY or harassment.")
                raise HatekerasError(f"--map {rule} names no attribute. {hint}")
            self._mapped[name] = tuple(dict.fromkeys(filter(None, classes.split(","))))

    def check(self, task: Task) -> None:
        for attribute, classes in self._mapped.items():
            is_attribute = len(classes) == 1 and classes[0] in task.attributes
            for name in () if is_attribute else set(classes) - set(task.classes):
                raise HatekerasError(
                    f"--map {attribute} names {name!r}, which is no class of the model. "
                    + suggest(name, task.classes)
                )

    def answers(self, task: Task) -> dict[str, Answer]:
        """Returns how to score each attribute that the model supports.

        Names in capitals are Perspective's, and the others are OpenAI's.
        """
        answers = {"IDENTITY_ATTACK": Answer()}
        answers |= {name.upper(): Answer(outputs=(name,)) for name in task.attributes}
        for name, outputs in _OUTPUTS.items():
            if set(outputs) <= {None, *task.attributes}:
                answers[name] = Answer(outputs=outputs)
        for name, mapped in self._mapped.items():
            answers[name] = (
                Answer(mapped) if set(mapped) <= set(task.classes) else Answer(outputs=mapped)
            )
        return answers

    def judge_of(self, version: Version, policy: Policy | None) -> Judge:
        """Returns the `Judge` that decides on a model version's scores under `policy`.

        If the policy sets `unreadable`, that overrides `--pass-unreadable`.
        """
        manifest = version.manifest
        rules = replace(manifest.rules, unreadable=ALLOW if self.pass_unreadable else REVIEW)
        # Texts in the languages given by `--language` are judged by their scores, even if the model
        # marks them unreadable. The model's own languages are exempt: such a text is unreadable
        # only if part of it is in another language, and that part still needs review.
        named = set(self._languages) - set(manifest.languages)
        return Judge(rules, policy, version.word_cleaner, read_anyway=named)

    def languages(self, manifest: Manifest) -> list[str]:
        # Exports from the first release (format 1) do not record their languages, so assume
        # English.
        return self._languages or list(manifest.languages) or ["en"]

    def note_languages(self, codes: Iterable[str], manifest: Manifest) -> None:
        # "en" never causes a warning, because the Coral comment platform sends it for every site,
        # whatever the site's language.
        for code in set(map(_base_language, codes)) - {"en", *self.languages(manifest)}:
            # Only a two-letter code is logged, since anything else could be a user's text.
            shown = f" ({code})" if re.fullmatch("[a-z]{2}", code) else ""
            message = (
                f"A client names a language that is not served{shown}. A text in it may be refused "
                "as unreadable, or score too low."
            )
            warn(with_multilingual_hint(message, manifest, [code]))

    def note_refused(self, attributes: Iterable[str]) -> None:
        for attribute in attributes:
            name = attribute if attribute in (*PERSPECTIVE, *self._mapped) else "other"
            monitoring.REFUSED.labels(name).inc()
            shown = "an unknown attribute" if name == "other" else name
            warn(
                f"A client asked for {shown}, which is not scored, and may publish that comment "
                "unchecked. Have it ask for IDENTITY_ATTACK, or serve with --map ATTRIBUTE."
            )

    def announce(self, manifest: Manifest) -> None:
        answers = self.answers(manifest.task)
        scored = (f"{name} (as {answer})" for name, answer in answers.items())
        logger.info(
            "Scored: %s. Languages: %s", ", ".join(scored), ", ".join(self.languages(manifest))
        )
        if lacking := ", ".join(name for name in PERSPECTIVE if name not in answers):
            outcome = "A request for one is refused, and Coral publishes the comment unchecked."
            logger.warning("Not scored for Perspective clients: %s. %s", lacking, outcome)
        if lacking := ", ".join(name for name in OPENAI if name not in answers):
            outcome = "read as false and 0 for any text" if self.fill_unscored else "are left out"
            logger.warning("Not scored for OpenAI clients: %s. They %s.", lacking, outcome)
        if self.pass_unreadable:
            message = "Text in a language that the model cannot read is passed as it scores."
            logger.warning("%s", with_multilingual_hint(message, manifest))
        else:
            message = (
                "Unless a policy allows it, text in a language that the model cannot read is "
                "flagged for OpenAI clients, and refused to Perspective clients."
            )
            logger.info("%s", with_multilingual_hint(message, manifest))


def _base_language(code: str) -> str:
    return re.split("[-_]", code.strip().lower())[0]
