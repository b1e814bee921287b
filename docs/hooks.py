"""Brings the README into the site, with each file outside docs/ that a page links to."""

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

_DOCS = Path(__file__).resolve().parent
_ROOT, _README = _DOCS.parent, _DOCS.parent / "README.md"
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#]+")


def _place(path: Path) -> Path:
    """Where a file of the repository is in the site."""
    if path.is_relative_to(_DOCS):
        return path.relative_to(_DOCS)
    return Path("index.md") if path == _README else "repository" / path.relative_to(_ROOT)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = [_README, *_DOCS.rglob("*.md")]
    linked = {
        (page.parent / link).resolve()
        for page in pages
        for link in _LINK.findall(page.read_text("utf-8"))
    }
    for path in sorted({_README, *linked}):
        if path.is_file() and not path.is_relative_to(_DOCS):
            files.append(File.generated(config, _place(path).as_posix(), abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    source = Path(str(page.file.abs_src_path))

    def moved(link: re.Match[str]) -> str:
        target = (source.parent / link[0]).resolve()
        is_file = target.is_file() and target.is_relative_to(_ROOT)
        return os.path.relpath(_place(target), _place(source).parent) if is_file else link[0]

    return _LINK.sub(moved, markdown)
