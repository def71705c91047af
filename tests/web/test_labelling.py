"""From unsorted photos to an ONNX file, in Chromium."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import handlens
from handlens.photos.drawn import draw_set
from tests.helpers import encoded, scene
from tests.web.browsing import answer, choose, downloaded, press, ready, settled

CLASSES = ["plain", "ridged", "speckled"]


@pytest.mark.parametrize("visit", [375], indirect=True)
def test_unsorted_photos_are_clustered_labelled_by_key_and_exported(
    visit, address, weights, tmp_path
):
    draw_set(tmp_path, each=16, seed=3)
    files = {file.name: file.read_bytes() for file in sorted(tmp_path.glob("*/*"))}
    files |= {
        "plain-copy.png": encoded(np.asarray(Image.open(min(tmp_path.glob("plain/*"))))),
        "stray.png": encoded(scene()),
    }
    page = visit(address, "Classifier")
    choose(page, page, "Choose unsorted photos", files)
    expect(
        page.get_by_role("article", name="Odd ones").get_by_alt_text("stray.png")
    ).to_be_visible()
    expect(page.locator(".ticks .badge")).to_have_text("copy")
    settled(page)
    cluster = page.get_by_role("article", name="Cluster 1", exact=True)
    names = [picture.get_attribute("alt").split("-")[0] for picture in cluster.locator("img").all()]
    cluster.locator("[data-id]").last.click()
    cluster.get_by_placeholder("Their class").fill(names[0])
    page.keyboard.press("Enter")
    expect(page.get_by_role("article", name=names[0], exact=True)).to_contain_text(
        f"{len(names) - 1} photos"
    )
    press(page, "Undo labelling")
    expect(page.get_by_text("50 photos of 50 still to label")).to_be_visible()
    known = []
    for done in (12, 24, 36):
        settled(page)
        page.locator(".suggested").first.focus()
        for card in page.locator(".suggested").all():
            expect(card).to_be_focused()
            name = card.get_attribute("aria-label").split("-")[0]
            if name not in CLASSES:
                page.keyboard.press("s")
            elif name not in known:
                page.keyboard.press("n")
                answer(page, name)
                known.append(name)
            elif card.locator(".guess").inner_text().startswith(f"{name}?"):
                page.keyboard.press("Enter")
            else:
                page.keyboard.press(card.locator("option", has_text=f": {name}").inner_text()[0])
        expect(
            page.get_by_text(f"{done} photos labelled so far").or_(
                page.get_by_text(f"{done - 1} photos labelled so far")
            )
        ).to_be_visible()
    expect(page.get_by_text("check photos, drawn at random")).to_be_visible()
    page.get_by_text("The guesses, surest first").click()
    press(page, "Accept these")
    ready(page, "Train")
    expect(page.get_by_text("Only the check photos count")).to_be_visible()
    ready(page, "Make an ONNX file, for other programs")
    expect(page.get_by_text("It uses the pretrained network alone, and scored")).to_be_visible()
    file = downloaded(page, "Download the ONNX file").rename(tmp_path / "m.onnx")
    assert handlens.load(file).classes == CLASSES
