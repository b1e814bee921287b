"""The base classes of the results that hatekeras stores as JSON and prints."""

from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from hatekeras.sections import Section, as_csv, as_html, as_latex, as_markdown, as_text

Value = TypeVar("Value")
# `Omitted[T]` is an optional field that is left out of the JSON when it is None.
Omitted = Annotated[Value | None, Field(exclude_if=lambda value: value is None)]
Interval = tuple[float, float]


class Record(BaseModel):
    """An immutable record. `model_dump` and `model_dump_json` give its stored form."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Displayable:
    """A mixin that renders a result's `sections` for `print`, for a notebook and for a paper."""

    def sections(self) -> Iterable[Section]:
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self.sections())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return "".join(map(as_html, self.sections()))

    def to_markdown(self) -> str:
        return as_markdown(self.sections())

    def to_csv(self) -> str:
        return as_csv(self.sections())

    def to_latex(self) -> str:
        return as_latex(self.sections())
