"""A real, headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def browser_page(**options):
    """Yields a page, whose `requested` lists its requests and `problems` its errors and alerts."""
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not found:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=found).new_page(**options)
        page.requested, page.problems = [], []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", lambda error: page.problems.append(error))
        page.on("dialog", lambda dialog: (page.problems.append(dialog.message), dialog.dismiss()))
        yield page
