"""Fills the page templates. Every value is escaped unless a template says otherwise."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hatekeras.inert import printable
from hatekeras.storage import replacing_file

_TEMPLATES = Environment(
    loader=PackageLoader("hatekeras.reports", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"printable": printable, "count": "{:,}".format, "figure": "{:.3f}".format}


def write_page(path: Path, template: str, *, private: bool = False, **values: Any) -> Path:
    page = _TEMPLATES.get_template(template).render(values)
    with replacing_file(path, private=private) as file:
        file.write(page)
    return path
