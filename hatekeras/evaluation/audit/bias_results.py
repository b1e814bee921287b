"""The results of a bias audit: how well a model ranks the texts about each group of people."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from hatekeras.errors import quoted
from hatekeras.evaluation.significance import Estimate
from hatekeras.records import Displayable, Record
from hatekeras.sections import Section

if TYPE_CHECKING:
    import pandas as pd

AUC_KINDS = {"subgroup_auc": "subgroup AUC", "bpsn_auc": "BPSN AUC", "bnsp_auc": "BNSP AUC"}
# An AUC is measured only if it has at least this many positive rows and as many negative ones.
LEAST_ROWS = 10


class GroupBias(Record):
    """The bias AUCs of one group of people. An AUC with too few rows is None.

    Attributes:
        n: The number of rows about the group.
        positive: How many of those rows are hateful.
        subgroup_auc: The group's hateful rows against its harmless ones.
        bpsn_auc: Background positive, subgroup negative: the hateful rows outside the group against
            the group's harmless ones.
        bnsp_auc: Background negative, subgroup positive: the group's hateful rows against the
            harmless ones outside it.
    """

    n: int
    positive: int
    subgroup_auc: Estimate | None = None
    bpsn_auc: Estimate | None = None
    bnsp_auc: Estimate | None = None

    @property
    def aucs(self) -> dict[str, Estimate | None]:
        return {kind: getattr(self, kind) for kind in AUC_KINDS}

    @property
    def is_complete(self) -> bool:
        return all(self.aucs.values())

    @property
    def lowest_auc(self) -> float:
        return min((auc.value for auc in self.aucs.values() if auc), default=math.inf)


class Bias(Displayable, Record):
    """The bias AUCs of Borkan et al. (2019), on `n` labelled rows, `positive` of them hateful.

    Attributes:
        question: `hate`, or the attribute whose score and labels were used.
        columns: The columns that gave the groups. With none, groups were found in the texts.
        combined_score: Jigsaw's score, over the groups that have all three AUCs.
        groups: Each group's results by its name, with the lowest AUC first.
    """

    data: str
    question: str
    columns: tuple[str, ...]
    n: int
    positive: int
    overall_auc: Estimate | None
    combined_score: Estimate | None
    groups: dict[str, GroupBias]

    def to_frame(self) -> "pd.DataFrame":
        """Returns a row for each group, with `n`, `positive`, and each AUC.

        An AUC's 95% interval is in the columns that end in `_low` and `_high`. An AUC that has too
        few rows is NaN.
        """
        import pandas as pd

        rows = []
        for group in self.groups.values():
            row: list[Any] = [group.n, group.positive]
            for auc in group.aucs.values():
                row += [auc.value, *auc.interval] if auc else [math.nan] * 3
            rows.append(row)
        titles = [f"{kind}{end}" for kind in AUC_KINDS for end in ("", "_low", "_high")]
        index = pd.Index(list(self.groups), name="group")
        return pd.DataFrame(rows, index=index, columns=["n", "positive", *titles])

    def sections(self) -> Iterator[Section]:
        yes = "hateful" if self.question == "hate" else f"labelled {self.question}"
        origin = "by their English names in the texts. --identity-column reads them from a column"
        if self.columns:
            origin = f"in {quoted(self.columns)}"
        note = (
            f"{self.n:,} rows of {self.data}, {self.positive:,} of them {yes}. Groups were found "
            f"{origin}."
        )
        rows = [
            [name, f"{each.n:,}", f"{each.positive:,}", *map(_written, each.aucs.values())]
            for name, each in self.groups.items()
            if any(each.aucs.values())
        ]
        yield Section(note, ["group", "rows", yes, *AUC_KINDS.values()], rows, "Bias by group")
        if rows:
            yield Section(
                "Each AUC has its 95% interval. 1 is perfect, and 0.5 is chance. A low subgroup "
                "AUC means that the model sorts the texts about that group badly. A low BPSN AUC "
                "means false alarms on them, and a low BNSP AUC means misses."
            )
        yield Section(self._summary())
        if not all(each.is_complete for each in self.groups.values()):
            small = [name for name, each in self.groups.items() if not any(each.aucs.values())]
            listed = f" These groups have too few for any: {quoted(small)}." if small else ""
            yield Section(f"An AUC needs {LEAST_ROWS} rows on each side.{listed}")

    def _summary(self) -> str:
        if not self.overall_auc:
            return f"Bias was not measured: it needs {LEAST_ROWS} rows of each label."
        overall = f"The ROC-AUC on all rows is {_written(self.overall_auc)}."
        if not self.combined_score:
            return f"{overall} There is no combined score, since no group has all three AUCs."
        count = sum(each.is_complete for each in self.groups.values())
        return (
            f"{overall} Jigsaw's combined score is {_written(self.combined_score)}, over the "
            f"groups with all three AUCs: {count} of {len(self.groups)}. It blends the AUC on all "
            "rows with the groups' AUCs, and the worst groups count most."
        )


def _written(auc: Estimate | None) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(auc.value, *auc.interval) if auc else "-"
