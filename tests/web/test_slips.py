"""Nothing is lost, misfiled or hidden on the page, in Chromium."""

import math
import shutil

import pytest
from playwright.sync_api import expect

from tests.grain.drawing import drawn_tray
from tests.helpers import encoded, scene, write
from tests.web.browsing import answer, choose, drop, press, ready, settled
from tests.web.serving import STUCK, serving, zipped

pytestmark = pytest.mark.parametrize("visit", [1200], indirect=True)


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


def add_class(page, name):
    page.get_by_label("Name of a new class").fill(name)
    page.keyboard.press("Enter")


def refused(page, words):
    """The browser logs each refusal, and the page must say it in sight."""
    page.excused["Failed to load resource: the server responded with a status of 4"] += 1
    expect(page.locator("#message")).to_contain_text(words)
    expect(page.locator("#progress")).to_be_hidden()


def pretend_a_job(page):
    """Until the returned list is emptied, every project seems to be busy."""
    busy = [True]
    job = {"running": True, "stage": "Reading", "done": 1, "total": 9, "error": None, "notes": []}
    page.route("**/job", lambda route: route.fulfill(json=job) if busy else route.continue_())
    return busy


def test_classes_are_read_from_the_whole_tree_and_no_slip_loses_one(visit, address, tmp_path):
    for number in range(20):
        write(
            tmp_path / f"all/{('metal', 'wood')[number // 10]}/day {number % 2}/{number}.png",
            encoded(scene(number)),
        )
    write(tmp_path / "all/metal/notes.zip", zipped({"a.txt": b"a"}))
    page = visit(address, "Classifier")
    choose(page, page, "Choose a folder", tmp_path / "all")
    expect(page.locator("article.class small")).to_have_text(["10 photos"] * 2)
    refused(page, "notes.zip holds no photos")
    press(card(page, "wood"), "+3")
    add_class(page, "Metal")
    add_class(page, "glass")
    expect(page.locator("article.class h3").last).to_have_text("glass")
    expect(page.locator("article.class")).to_have_count(3)
    expect(card(page, "wood").locator("img")).to_have_count(10)
    expect(page.get_by_text("The model will not know “glass”")).to_be_visible()
    press(card(page, "wood"), "Remove")
    page.keyboard.press("Enter")
    for decision in ("Cancel", "Join them"):
        press(card(page, "wood"), "Rename")
        answer(page, "METAL")
        press(page.get_by_role("dialog", name="Join the two classes?"), decision)
    expect(card(page, "metal")).to_contain_text("20 photos")
    press(page, "Undo renaming a class")
    expect(card(page, "wood")).to_contain_text("10 photos")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(card(page, "wood")).to_have_count(0)
    press(page, "Undo deleting a project")
    expect(card(page, "wood")).to_contain_text("10 photos")
    press(page, "Undo adding a class")
    press(page, "Undo adding photos")
    expect(page.locator("article.class")).to_have_count(0)


def test_a_change_during_a_job_waits_and_a_refused_one_keeps_its_text(visit, address):
    page = visit(address, "Classifier")
    settled(page)
    busy = pretend_a_job(page)
    for name in ("one", "two"):
        add_class(page, name)
    expect(page.locator("#message")).to_contain_text("as soon as this has finished")
    expect(page.locator("article.class")).to_have_count(0)
    busy.clear()
    expect(page.locator("article.class h3")).to_have_text(["one", "two"])
    add_class(page, "  ")
    refused(page, "A name cannot be blank")
    expect(page.get_by_label("Name of a new class")).to_have_value("  ")


def test_teaching_by_key_waits_for_enter_and_old_answers_say_so(
    visit, address, seeds, new_seeds, tmp_path
):
    for number, name in enumerate(("plain", "ridged", "speckled"), 1):
        shutil.copytree(seeds / name, tmp_path / f"all/{number}")
    page = visit(address, "Classifier")
    choose(page, page, "Choose a folder", tmp_path / "all")
    expect(page.locator("article.class small")).to_have_text(["12 photos"] * 3)
    page.get_by_text("More options").click()
    page.get_by_label("Use the pretrained network").uncheck()
    ready(page, "Train")
    expect(page.locator(".big")).to_be_visible()
    trying = page.locator("section", has_text="Try new photos")
    choose(page, trying, "Choose photos", sorted(new_seeds.glob("plain/*"))[:2])
    expect(trying.locator(".card")).to_have_count(2)
    trying.locator(".thumb").first.click()
    expect(page.locator("dialog .large img")).to_have_js_property("naturalWidth", 160)
    page.keyboard.press("Escape")
    trying.locator("select").first.press("ArrowDown")
    expect(trying.get_by_role("button", name="Save")).to_be_visible()
    expect(card(page, "1")).to_contain_text("12 photos")
    page.keyboard.press("Enter")
    expect(card(page, "1")).to_contain_text("13 photos")
    expect(trying.locator(".badge.outdated")).to_be_visible()
    why = trying.get_by_role("link", name="Why?").evaluate("link => link.href")
    assert "Working out why" in page.request.get(why).text()
    mine = page.get_by_label("Project").locator(":checked").inner_text()
    press(page, "New")
    answer(page, "Untrained")
    expect(page.get_by_label("Project").locator(":checked")).to_have_text("Untrained")
    page.get_by_label("Project").select_option(label=mine)
    expect(page.locator(".big")).to_be_visible()
    page.get_by_role("link", name="Leaves").click()
    expect(page.get_by_label("Diagnose with").locator("option")).to_have_text(
        ["The built-in model", "The photos I confirmed", mine]
    )
    page.get_by_role("link", name="Grains").click()
    expect(page.get_by_label("Name varieties with").locator("option")).to_have_count(2)
    page.get_by_role("link", name="Classifier").click()
    expect(page.get_by_label("Project").locator(":checked")).to_have_text(mine)


def test_a_failed_measure_keeps_the_results_and_speaks_of_the_screen(visit, address):
    page = visit(address, "Grains")
    drop(page, page.locator(".zone"), {"tray.jpg": encoded(drawn_tray(30, 3), "JPEG", quality=90)})
    ready(page, "Measure")
    expect(page.locator(".big")).to_have_text("33")
    expect(
        page.get_by_text("For sizes in mm, fill in “Pixels per mm”, or use the marker sheet.")
    ).to_be_visible()
    for label, text, words in (
        ("Whole length in mm", "7", "fill in “Pixels per mm”, or “Whole length in pixels”"),
        ("Pixels per mm", "0", "“Pixels per mm” must be above 0"),
    ):
        page.get_by_label(label).fill(text)
        ready(page, "Measure")
        refused(page, words)
        expect(page.locator(".big")).to_have_text("33")
    page.reload()
    expect(page.locator(".card img")).not_to_have_js_property("naturalWidth", 0)


def test_a_message_is_not_covered_and_a_stopped_app_frees_the_button(visit, tmp_path, seeds):
    with serving("--folder", tmp_path, program=STUCK) as (address, process):
        page = visit(address, "Classifier")
        choose(page, page, "Choose a folder", seeds)
        expect(page.locator("article.class small")).to_have_text(["12 photos"] * 3)
        ready(page, "Train")
        expect(page.get_by_role("button", name="Train", exact=True)).to_be_disabled()
        add_class(page, "more")
        expect(page.locator("#message")).to_contain_text("as soon as this has finished")
        expect(page.locator("#progress")).to_be_visible()
        message, progress = (
            page.locator(name).bounding_box() for name in ("#message", "#progress")
        )
        assert message["y"] + message["height"] <= progress["y"]
        page.excused["Failed to load resource: net::ERR_"] = math.inf
        process.kill()
        expect(page.get_by_role("button", name="Train", exact=True)).to_be_enabled()
        expect(page.get_by_label("Name of a new class")).to_have_value("more")
        drop(page, card(page, "plain"), {"a.png": encoded(scene())})
        refused(page, "cannot be reached")


def test_one_served_model_shows_any_kind_of_photo(visit, model_file):
    with serving(model_file) as (address, _):
        page = visit(address)
        files = {
            "a.tif": encoded(scene(), "TIFF"),
            "b.zip": zipped({"b.pgm": encoded(scene()[..., 0], "PPM")}),
        }
        choose(page, page, "Choose photos", files)
        expect(page.locator(".card small")).to_have_text(["a.tif", "b.pgm"])
        for picture in page.locator(".card img").all():
            expect(picture).not_to_have_js_property("naturalWidth", 0)
