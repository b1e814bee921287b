"""A ready model's evaluation results, and the table in which they are printed."""

from collections.abc import Iterator

from hatekeras.evaluation.audit.results import Rate
from hatekeras.rebuild.languages import Area, LanguageFigures, language_sections
from hatekeras.records import Displayable, Record
from hatekeras.sections import Section


class Figure(Record):
    name: str
    n: int
    value: float
    interval: tuple[float, float] | None = None
    is_share: bool = True

    @classmethod
    def of(cls, name: str, found: Rate) -> "Figure":
        return cls(name=name, **vars(found))

    @property
    def cells(self) -> list[str]:
        form = "{:.1%}" if self.is_share else "{:.3f}"
        interval = " to ".join(map(form.format, self.interval or ()))
        return [self.name, f"{self.n:,}", form.format(self.value), interval]


class Figures(Displayable, Record):
    """A model's figures on one split. `sampled` is as in `RebuildConfig`."""

    split: str
    rows: tuple[Figure, ...]
    languages: tuple[LanguageFigures, ...]
    pooled: tuple[Area, ...] = ()
    sampled: dict[str, int] = {}

    def sections(self) -> Iterator[Section]:
        title = f"On English {self.split} rows" if self.languages else f"On {self.split} rows"
        header = [title, "texts", "value", "95% interval"]
        yield Section("", header, [row.cells for row in self.rows])
        yield from language_sections(self.languages, self.pooled)
        if self.sampled:
            sizes = ", ".join(f"{most:,} of {name}" for name, most in self.sampled.items())
            yield Section(
                "To save time, the thresholds and figures are of fixed samples, which a hash of "
                f"each text chooses. In each split and language, these have at most: {sizes}. "
                "HateCheck and the other sets are whole."
            )
