"""Finds the section of the site, such as `kids`, that each row of a table is from.

A policy may have different rules for each section.
"""

import logging
from collections import Counter
from collections.abc import Sequence

from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables.columns import cell
from hatekeras.files.tables.unlabelled import UnscoredRow
from hatekeras.policy.judge import section_name
from hatekeras.policy.loading import Policy

logger = logging.getLogger(__name__)


class RowSections:
    """Gives rows their sections, and counts the rows whose section the policy does not have.

    Args:
        name: The section of all rows, from `--section`.
        column: The column with each row's section, from `--section-column`.
        needs_policy: Whether it is an error to name a section without a policy.
    """

    def __init__(
        self,
        policy: Policy | None,
        name: str | None,
        column: str | None,
        *,
        needs_policy: bool = True,
    ) -> None:
        if name and column:
            raise HatekerasError("Give either --section or --section-column.")
        if (name or column) and needs_policy and not policy:
            raise HatekerasError("A section is a part of a policy. Name its file with --policy.")
        self._name = section_name(name)
        self._column = column
        self._is_column_found = False
        self._known = policy.settings.sections if policy else {}
        self._unknown = Counter[str]()

    def of(self, rows: Sequence[UnscoredRow]) -> list[str | None]:
        names = [self._name] * len(rows)
        if self._column:
            values = [cell(row.cells, self._column) for row in rows]
            self._is_column_found |= any(value is not None for value in values)
            if not self._is_column_found:
                raise HatekerasError(
                    f"--section-column {self._column} names no column with sections. The input's "
                    f"columns are {quoted(rows[0].cells)}."
                )
            names = list(map(section_name, values))
        self._unknown.update(name for name in names if name and name not in self._known)
        return names

    def warn_of_unknown(self) -> None:
        if self._unknown:
            logger.warning(
                "%d rows got the rules at the top of the policy, which lacks their sections: %s.",
                self._unknown.total(),
                quoted(name for name, _ in self._unknown.most_common()),
            )
