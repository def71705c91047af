import re
import shlex

import pytest

import handlens
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "code", [code for page in PAGES for code in blocks(page, "python")], ids=lambda _: "example"
)
def test_python_examples_run(examples_folder, few_trial_photos, code, request):
    if "my.onnx" in code:
        request.getfixturevalue("weights")
        handlens.train("photos").save("my.onnx")
    exec(code, {})


def commands_on(page):
    lines = [line for code in blocks(page, "sh") for line in code.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("handlens ")]


def outline(text):
    """Return the words of each line, without the figures, which differ a little between CPUs."""
    return [re.sub(r"[\d.]+%?", "", line).split() for line in text.splitlines()]


@pytest.mark.parametrize("page", [*filter(commands_on, PAGES)], ids=lambda page: page.name)
def test_command_examples_run_and_print_what_is_shown(
    page, examples_folder, weights, few_trial_photos, cli
):
    printed = []
    for arguments in commands_on(page):
        result = cli(*arguments)
        assert result.status == 0, arguments
        printed.append(outline(result.out))
    for shown in blocks(page, "text"):
        assert "%" not in shown or outline(shown) in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / name if name else page).read_text(errors="replace")  # or a picture
        headings = re.findall(r"(?m)^#+ (.*)", text)
        slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        assert anchor in ["", *slugs], f"{name}#{anchor}"


def test_ci_runs_the_readmes_test_command():
    assert blocks(PAGES[0], "sh")[1] in (ROOT / ".ci/run").read_text()
