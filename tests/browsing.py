"""Chromium, and what every page must pass in it. A test file takes the fixture with `browser = browsing.browser`."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 360, "height": 740}


@contextmanager
def launched(*arguments):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop, which other files' tests need
def browser():
    with launched() as chromium:
        yield chromium


@contextmanager
def opened(browser, html, viewport=DESKTOP):
    """A page that stands alone: it fails the test if it asks for anything else."""
    with browser.new_page(viewport=viewport) as page:
        urls = []
        page.on("request", lambda request: urls.append(request.url))
        page.set_content(html)
        yield page
        assert [url for url in urls if not url.startswith("data:")] == []


def serious_violations(page):
    """What axe finds in the page as it stands, light and dark."""
    found = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        found += [
            f"{scheme}: {violation['id']}: {violation['nodes'][0]['html'][:200]}"
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    return found


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
