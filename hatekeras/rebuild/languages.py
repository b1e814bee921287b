"""Measures a ready model in each of its languages, and decides which of them it claims."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from hatekeras.evaluation.audit.probes import rate
from hatekeras.evaluation.audit.results import Accuracies, Rate
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.rebuild.held_out import EXAMPLES, HeldOut, is_held
from hatekeras.rebuild.readings import ORDINARY_SETS
from hatekeras.rebuild.schema import dataset_of, suite_of
from hatekeras.rebuild.shifts import MOST_TIMES_ENGLISH
from hatekeras.records import Record
from hatekeras.sections import Section

# A language is claimed if it reaches either figure on test rows. Change neither to fit a model.
LEAST_MACRO_F1, LEAST_ROC_AUC = 0.72, 0.80
# English is what the thresholds are set on. Sites already rely on the other two.
ALWAYS_CLAIMED = ("en", "ar", "hi")

_ENGLISH_SETS = ("cad", "ghc")
_HEADER = (
    "Language",
    "Claimed",
    "Its sets, with ROC-AUC",
    "HateCheck's macro-F1 (hateful and other cases right)",
    "Harm held",
    "Harmless held",
    "Threats held for threat",
    "Self-harm held for it",
    "Shifts",
)
_NOTE = (
    f"A language is claimed if it has a macro-F1 of {LEAST_MACRO_F1:.2f} on HateCheck, where a "
    f"constant answer gets 0.41, or a ROC-AUC of {LEAST_ROC_AUC:.2f} on a test set of real "
    "comments. Arabic and Hindi are claimed whatever their figures. A text in any other language "
    "is still scored, and is marked as unreadable: such a language's row shows what claiming it "
    "would give. Harm is a comment that its set marks as toxic or, where it has no such label, as "
    "hateful. That includes swearing, which the model allows. 'Written' means that only "
    "model-written texts were measured. The shifts are added to the log-odds of a language's "
    "scores, so that its false alarms on validation rows are near those of English, and at most "
    f"{MOST_TIMES_ENGLISH} times as many. A language with no real comments gets the median shift. "
    "Shifts cannot help a text that is unreadable or is taken for another language."
)


class Area(Record):
    """The ROC-AUC of one output, on `n` real comments."""

    data: str
    output: str
    n: int
    value: float

    @classmethod
    def of(cls, data: str, rows: pd.DataFrame) -> "Area":
        """Measures toxicity if both the rows and the model have it, or else hate."""
        has_toxicity = "toxicity" in rows and rows["true_toxicity"].notna().any()
        output = "toxicity" if has_toxicity else "hate"
        value = roc_auc_score(rows["is_harm"], rows[output])
        return cls(data=data, output=output, n=len(rows), value=value)

    def __str__(self) -> str:
        return f"{self.data}: {self.value:.3f} for {self.output} on {self.n:,}"


class Held(Record):
    """The share of some texts that are held, and whether those are real comments."""

    share: Rate
    is_real: bool

    @classmethod
    def of(
        cls,
        real: pd.DataFrame,
        written: pd.DataFrame,
        calibration: Calibration,
        cause: str | None = None,
    ) -> "Held | None":
        """Measures the real comments if there are any, or else the model-written texts."""
        rows = real if len(real) else written
        if not len(rows) or (cause and not calibration.of(cause)):
            return None
        return cls(share=rate(is_held(rows, calibration, cause)), is_real=bool(len(real)))

    def __str__(self) -> str:
        kind = "real" if self.is_real else "written"
        return f"{self.share.value:.1%} of {self.share.n:,} {kind}"


class LanguageFigures(Record):
    """One language's figures. `is_claimed` is None on validation rows, which decide nothing."""

    code: str
    is_claimed: bool | None
    areas: tuple[Area, ...]
    cases: Accuracies | None
    harm: Held | None
    harmless: Held | None
    threat: Held | None
    self_harm: Held | None
    shifts: dict[str, float]

    @property
    def cells(self) -> list[str]:
        shares = (self.harm, self.harmless, self.threat, self.self_harm)
        return [
            self.code,
            {True: "yes", False: "no", None: "-"}[self.is_claimed],
            "; ".join(map(str, self.areas)) or "none",
            "{3} ({1}, {2})".format(*self.cases.cells) if self.cases else "-",
            *(str(each) if each else "not measured" for each in shares),
            ", ".join(f"{name} {shift:+.1f}" for name, shift in self.shifts.items()) or "none",
        ]


def is_claimed(code: str, macro_f1: float | None, roc_aucs: Sequence[float]) -> bool:
    passes = (macro_f1 or 0) >= LEAST_MACRO_F1 or max(roc_aucs, default=0) >= LEAST_ROC_AUC
    return passes or code in ALWAYS_CLAIMED


def measure_languages(
    rows: HeldOut, calibration: Calibration, languages: Mapping[str, Sequence[str]]
) -> list[LanguageFigures]:
    """Measures English and `languages`, and decides which of them are claimed.

    Dropping a language changes which one some texts are taken for, so the rest are measured again.
    """
    sets = {"en": _ENGLISH_SETS, **languages}
    found: dict[str, LanguageFigures] = {}
    while rows.languages:
        codes = list(rows.languages.scripts)
        found |= {code: _measured(rows, calibration, code, sets[code]) for code in codes}
        if not (failed := unclaimed([found[code] for code in codes])):
            break
        rows = rows.without(failed)
    return list(found.values())


def unclaimed(figures: Sequence[LanguageFigures]) -> list[str]:
    return [each.code for each in figures if each.is_claimed is False]


def _measured(
    rows: HeldOut, calibration: Calibration, code: str, names: Sequence[str]
) -> LanguageFigures:
    assert rows.languages is not None
    tables = {name: rows.comments(name) for name in names}
    areas = tuple(Area.of(name, table) for name, table in tables.items())
    cases = rows.cases(suite) if (suite := suite_of(code)) else None
    claimed = is_claimed(code, cases.macro_f1 if cases else None, [each.value for each in areas])
    written, none = rows.written_in(code), pd.DataFrame()
    harm = pd.concat(table[table["is_harm"]] for table in tables.values()) if tables else none
    harmless = rows.civil(*ORDINARY_SETS) if code == "en" else rows.harmless(names)
    is_harmless = written["label"] == "harmless"

    def held_for(attribute: str) -> Held | None:
        # Only English datasets label threats and self-harm.
        real = [rows.examples(attribute, name) for name in EXAMPLES[attribute] if code == "en"]
        own = written[written["label"] == attribute]
        return Held.of(pd.concat(real) if real else none, own, calibration, attribute)

    return LanguageFigures(
        code=code,
        is_claimed=claimed if rows.split == "test" else None,
        areas=areas,
        cases=cases,
        harm=Held.of(harm, written[~is_harmless & (written["label"] != "profanity")], calibration),
        harmless=Held.of(harmless, written[is_harmless], calibration),
        threat=held_for("threat"),
        self_harm=held_for("self_harm"),
        shifts=rows.languages.shifts.get(code, {}),
    )


def pooled_areas(rows: HeldOut, languages: Mapping[str, Sequence[str]]) -> Iterator[Area]:
    """Yields the ROC-AUC of each dataset that has several languages, on all of them together."""
    parts = pd.Series([name for names in languages.values() for name in names], dtype=object)
    for dataset, names in parts.groupby(parts.map(dataset_of)):
        if len(names) > 1:
            yield Area.of(str(dataset), pd.concat(map(rows.comments, names)))


def language_sections(
    figures: Sequence[LanguageFigures], pooled: Sequence[Area]
) -> Iterator[Section]:
    if not figures:
        return
    yield Section("", _HEADER, [each.cells for each in figures])
    yield Section(_NOTE)
    others = [each.cases for each in figures if each.code != "en" and each.cases]
    if scores := [each.macro_f1 for each in others if each.macro_f1 is not None]:
        yield Section(
            f"On Multilingual HateCheck, the mean macro-F1 of {len(scores)} languages is "
            f"{np.mean(scores):.3f}, and the lowest is {min(scores):.3f}."
        )
    for area in pooled:
        yield Section(
            f"On {area.n:,} comments of {area.data}, in its languages together, the ROC-AUC of "
            f"{area.output} is {area.value:.3f}."
        )
