import itertools
import os
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.web.browsing import answer, press
from tests.web.serving import app_client, bare, serving


@pytest.fixture
def client(tmp_path):
    return app_client(tmp_path / "home")


_PROJECTS = itertools.count(1)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving("--folder", tmp_path_factory.mktemp("home")) as (link, _):
        yield link


@pytest.fixture(params=[1200, 375], ids=["desk", "phone"])
def visit(browser, request):
    """Opens a page, and fails if it loads from elsewhere, logs an error or is too wide."""
    width, problems = request.param, []
    context = browser.new_context(
        viewport={"width": width, "height": 800}, has_touch=width < 500, is_mobile=width < 500
    )
    page = context.new_page()
    page.excused = Counter()  # how many errors a test may provoke, by how they start
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("weberror", lambda failure: problems.append(str(failure.error)))
    context.on("dialog", lambda dialog: problems.append(dialog.message))

    def go(address, tab=None):
        context.on(
            "request",
            lambda request: (
                request.url.startswith((bare(address), "blob:", "data:"))
                or problems.append(request.url)
            ),
        )
        page.goto(address)
        if tab:
            name = f"On a screen of {width}, {next(_PROJECTS)}"
            page.get_by_role("link", name=tab, exact=True).click()
            expect(page.get_by_role("link", name=tab, exact=True)).to_have_attribute(
                "aria-current", "page"
            )
            press(page, "New")
            answer(page, name)
            expect(page.get_by_label("Project").locator(":checked")).to_have_text(name)
        return page

    yield go
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{request.node.name}.png"), full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for start, most in page.excused.items():
        provoked = [one for one in problems if one.startswith(start)]
        assert len(provoked) <= most, provoked
    assert [one for one in problems if not one.startswith(tuple(page.excused))] == []
    context.close()
