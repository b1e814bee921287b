"""Measures a ready model in languages other than English, and decides which it supports."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from hatekeras.evaluation.audit.probes import rate
from hatekeras.evaluation.audit.results import Accuracies, Rate
from hatekeras.evaluation.significance import confusion_of, interval_of, scores_of
from hatekeras.rebuild.held_out import HeldOut, resamples
from hatekeras.rebuild.schema import LanguageData
from hatekeras.records import Interval, Record
from hatekeras.sections import Section

_HEADER = (
    "Language",
    "Claimed",
    "Validation set",
    "Its ROC-AUC",
    "Its macro-F1",
    "HateCheck's macro-F1",
    "Hateful cases right",
    "Other cases right",
    "Harmless tweets flagged",
    "Toxicity ROC-AUC",
)


class Evidence(Record):
    """One language's validation metrics. `interval` is the 95% interval of `roc_auc`."""

    data: str
    macro_f1: float
    roc_auc: float
    interval: Interval

    @classmethod
    def of(
        cls, data: str, is_hateful: np.ndarray, scores: np.ndarray, flags: np.ndarray
    ) -> "Evidence":
        confusion = confusion_of(is_hateful, flags)
        draws = [roc_auc_score(is_hateful[rows], scores[rows]) for rows in resamples(is_hateful)]
        return cls(
            data=data,
            macro_f1=float(scores_of(confusion)["macro_f1"]),
            roc_auc=roc_auc_score(is_hateful, scores),
            interval=interval_of(np.array(draws)),
        )

    @property
    def is_clear(self) -> bool:
        """Whether the ROC-AUC is significantly above chance, so that the language is supported.

        ROC-AUC is used because it needs no threshold, and datasets differ on where hate begins.
        """
        return self.interval[0] > 0.5


class LanguageFigures(Record):
    code: str
    evidence: Evidence
    cases: Accuracies | None
    false_alarms: Rate | None
    toxicity_auc: float | None

    @property
    def cells(self) -> list[str]:
        found, alarms = self.evidence, self.false_alarms
        _, hateful, others, macro_f1 = self.cases.cells if self.cases else ["-"] * 4
        return [
            self.code,
            "yes" if found.is_clear else "no",
            found.data,
            "{:.3f} ({:.3f} to {:.3f})".format(found.roc_auc, *found.interval),
            f"{found.macro_f1:.3f}",
            macro_f1,
            hateful,
            others,
            f"{alarms.value:.1%} of {alarms.n:,}" if alarms else "-",
            "-" if self.toxicity_auc is None else f"{self.toxicity_auc:.3f}",
        ]


def evidence_of(validation: HeldOut, languages: Mapping[str, LanguageData]) -> dict[str, Evidence]:
    tables = {code: validation.table(data.validation) for code, data in languages.items()}
    return {
        code: Evidence.of(
            languages[code].validation,
            table["true_hate"].to_numpy(),
            table["hate"].to_numpy(),
            validation.are_flagged(table["hate"]),
        )
        for code, table in tables.items()
    }


def measure_language(
    rows: HeldOut, code: str, data: LanguageData, evidence: Evidence
) -> LanguageFigures:
    false_alarms = toxicity_auc = None
    if data.ordinary:
        table = rows.table(data.ordinary)
        false_alarms = rate(rows.are_flagged(rows.civil(data.ordinary)["hate"]))
        if "toxicity" in table:
            toxicity_auc = roc_auc_score(table["true_toxicity"] >= 0.5, table["toxicity"])
    return LanguageFigures(
        code=code,
        evidence=evidence,
        cases=rows.cases(f"hatecheck-{code}"),
        false_alarms=false_alarms,
        toxicity_auc=toxicity_auc,
    )


def language_sections(figures: Sequence[LanguageFigures]) -> Iterator[Section]:
    if figures:
        yield Section("", _HEADER, [each.cells for each in figures])
        yield Section(
            "A language is claimed if the 95% interval of its validation ROC-AUC lies above the "
            "0.5 of a constant answer. A text in any other is still scored, and is marked as "
            "unreadable. On HateCheck, a constant answer gets a macro-F1 of 0.41."
        )
