"""Measures a ready model in each of its other languages, and decides which it may claim."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from hatekeras.evaluation.audit.probes import rate
from hatekeras.evaluation.audit.results import Accuracies, Rate
from hatekeras.evaluation.significance import confusion_of, interval_of, resampled, scores_of
from hatekeras.rebuild.held_out import FLAGGED_FROM, HeldOut
from hatekeras.rebuild.schema import LanguageData
from hatekeras.records import Interval, Record
from hatekeras.sections import Section

_HEADER = (
    *("Language", "Claimed", "Validation set", "Its macro-F1", "A constant answer's"),
    *("HateCheck's macro-F1", "Hateful cases right", "Other cases right"),
    *("Harmless tweets flagged", "Toxicity ROC-AUC"),
)


class Evidence(Record):
    """Macro-F1 on a dataset's validation rows, beside that of the best constant answer."""

    data: str
    macro_f1: float
    interval: Interval
    constant: float

    @classmethod
    def of(cls, data: str, is_hateful: np.ndarray, flagged: np.ndarray) -> "Evidence":
        confusion = confusion_of(is_hateful, flagged)
        commonest = np.full(len(flagged), is_hateful.mean() >= 0.5)
        return cls(
            data=data,
            macro_f1=float(scores_of(confusion)["macro_f1"]),
            interval=interval_of(scores_of(resampled(confusion))["macro_f1"]),
            constant=float(scores_of(confusion_of(is_hateful, commonest))["macro_f1"]),
        )

    @property
    def is_clear(self) -> bool:
        """Guessing in proportion gets 0.5, which is more than any constant answer does."""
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
            *(self.code, "yes" if found.is_clear else "no", found.data),
            "{:.3f} ({:.3f} to {:.3f})".format(found.macro_f1, *found.interval),
            *(f"{found.constant:.3f}", macro_f1, hateful, others),
            f"{alarms.value:.1%} of {alarms.n:,}" if alarms else "-",
            "-" if self.toxicity_auc is None else f"{self.toxicity_auc:.3f}",
        ]


def evidence_of(validation: HeldOut, languages: Mapping[str, LanguageData]) -> dict[str, Evidence]:
    tables = {code: validation.table(data.validation) for code, data in languages.items()}
    return {
        code: Evidence.of(
            languages[code].validation,
            table["true_hate"].to_numpy(),
            table["hate"].to_numpy() >= FLAGGED_FROM,
        )
        for code, table in tables.items()
    }


def measure_language(
    rows: HeldOut, code: str, data: LanguageData, evidence: Evidence
) -> LanguageFigures:
    false_alarms = toxicity_auc = None
    if data.ordinary:
        table = rows.table(data.ordinary)
        false_alarms = rate(rows.civil(data.ordinary)["hate"].to_numpy() >= FLAGGED_FROM)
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
            "A language is claimed if the 95% interval of its validation macro-F1 lies above 0.5, "
            "which no constant answer or guess exceeds. A text in any other is still scored, and "
            "is marked as unreadable."
        )
