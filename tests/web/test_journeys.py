"""Each journey through the app, in Chromium. With SCREENSHOTS set, pictures are saved there."""

import csv
import io
import os
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pydicom
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import handlens
from tests.face.drawing import portrait, write_people
from tests.grain.drawing import drawn_tray, kernel
from tests.helpers import encoded
from tests.leaf.drawing import draw_leaf, photograph
from tests.ortho.drawing import cast, document, save_shot
from tests.splits.shooting import write_both_sides
from tests.web.browsing import answer, choose, downloaded, drop, opened_by, press, ready, settled
from tests.web.serving import serving, zip_of

MARKUP = "<img src=x onerror=alert(1)>"
#: For journeys that show no page beyond those that others show on a phone.
at_a_desk = pytest.mark.parametrize("visit", [1200], indirect=True)


def test_a_newcomer_trains_tries_corrects_and_downloads(visit, address, seeds, new_seeds):
    page = visit(address, "Classifier")
    page.get_by_label("Name of a new class").fill(MARKUP)
    page.keyboard.press("Enter")
    card = page.get_by_role("article", name=MARKUP)
    expect(card).to_be_visible()
    expect(page.get_by_label("Name of a new class")).to_be_focused()
    plain, wrong = sorted((seeds / "plain").iterdir()), new_seeds / "ridged/ridged-02.jpg"
    on_phone = page.viewport_size["width"] < 500
    choose(page, card, "Take a photo" if on_phone else "Choose photos", wrong)
    expect(card).to_contain_text("1 photo")
    assert page.get_by_label("Project").bounding_box()["width"] > 120  # beside the Undo button
    drop(page, card, {path.name: path.read_bytes() for path in plain})
    expect(card).to_contain_text("13 photos")
    choose(page, page, "Choose a zip", {"ridged.zip": zip_of(seeds / "ridged")})
    expect(page.get_by_role("article", name="ridged")).to_contain_text("12 photos")
    if on_phone:
        choose(page, page, "Choose a zip", {"speckled.zip": zip_of(seeds / "speckled")})
    else:
        choose(page, page, "Choose a folder", seeds / "speckled")
    expect(page.get_by_role("article", name="speckled")).to_contain_text("12 photos")
    page.get_by_text("More options").press("Enter")
    page.get_by_label("Use the pretrained network").uncheck()
    ready(page, "Train")
    expect(page.locator(".big")).to_be_visible()
    expect(page.locator("#progress")).not_to_be_empty()  # it showed a stage meanwhile
    settled(page)
    page.get_by_label("Class of ridged-02.jpg").select_option("ridged")
    expect(page.get_by_text("have changed since")).to_be_visible()
    ready(page, "Train again")
    expect(page.get_by_text("have changed since")).to_be_hidden()
    expect(opened_by(page, "Read the report").get_by_text("The worst mistakes")).to_be_visible()
    trying = page.locator("section", has_text="Try new photos")
    choose(
        page,
        trying,
        "Choose photos",
        [new_seeds / "speckled/speckled-01.jpg", new_seeds / "ridged/ridged-01.jpg"],
    )
    expect(trying.locator("h3").first).to_contain_text("ridged")
    expect(opened_by(page, "Why?").get_by_text("Where the evidence lies")).to_be_visible()
    assert "ridged-01.jpg,ridged" in downloaded(page, "Download the answers").read_text()
    page.get_by_label("True class of ridged-01.jpg").select_option("ridged")
    expect(page.get_by_role("article", name="ridged")).to_contain_text("14 photos")
    assert handlens.load(downloaded(page, "Download the model")).classes == [
        MARKUP,
        "ridged",
        "speckled",
    ]
    assert len(downloaded(page, "Download CSV").read_text().splitlines()) == 38
    page.reload()
    expect(trying.locator("h3")).to_contain_text("speckled")


def test_leaves_are_measured(visit, address, weights):
    page = visit(address, "Leaves")
    leaves = [photograph([draw_leaf(share, "spots", 1)], "spots", "white", 1) for share in (0.1, 0)]
    choose(
        page,
        page,
        "Choose photos",
        {f"{at}.png": encoded(leaf) for at, leaf in enumerate(leaves)} | {"notes.txt": b"x"},
    )
    expect(page.get_by_role("alert")).to_contain_text("Skipped notes.txt")
    expect(page.get_by_text("2 photos", exact=True)).to_be_visible()
    page.get_by_label("Grade as").select_option("Brown spot")
    ready(page, "Measure")
    expect(page.locator(".card").last).to_contain_text("no lesions")
    expect(page.locator(".card").first).to_contain_text("% affected")
    assert "brown-spot" in downloaded(page, "Download the leaves").read_text()


def paint(page, brush, *lines):
    """Paint lines, given in the pixels of a drawn leaf, with the mouse or a finger."""
    dialog = page.locator(".painter")
    expect(dialog).not_to_have_attribute("aria-busy", "true")
    dialog.get_by_label(brush, exact=True).check()
    page.locator("canvas").scroll_into_view_if_needed()
    box, session = page.locator("canvas").bounding_box(), page.context.new_cdp_session(page)
    for line in lines:
        start, end = (
            {"x": box["x"] + box["width"] * x / 1200, "y": box["y"] + box["height"] * y / 400}
            for x, y in line
        )
        if page.viewport_size["width"] < 500:
            for kind, points in (("Start", [start]), ("Move", [end]), ("End", [])):
                session.send(
                    "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
                )
        else:
            page.mouse.move(**start)
            page.mouse.down()
            page.mouse.move(**end, steps=4)
            page.mouse.up()
    expect(dialog).not_to_have_attribute("aria-busy", "true")


def test_outlines_are_taught_repaired_and_rejected(visit, address, weights, request):
    page, photos = visit(address, "Leaves"), {}
    for seed in range(3):  # purple leaves, a green band of which is the damage
        leaf = draw_leaf(0, seed=seed)[0]
        picture = photograph([(leaf, leaf & False)], seed=seed)
        picture[leaf & (abs(np.arange(1200) - 600) > 80)] = 110 + 9 * seed, 50, 90
        photos[f"{seed}.png"] = encoded(picture)
    page.get_by_label("Plot of the next").fill(MARKUP)
    choose(page, page, "Choose photos", photos)
    expect(page.get_by_role("article", name=f"Plot {MARKUP}")).to_contain_text("3 photos")
    ready(page, "Teach the outlines")
    dialog = page.locator(".painter")
    expect(dialog.get_by_role("status")).to_contain_text("Paint a few strokes")
    for count in ("1 photo", "2 photos"):
        paint(
            page,
            "background",
            [(50, 40), (1150, 60)],
            [(100, 350), (1100, 340)],
            [(400, 275), (800, 275)],
        )
        paint(page, "damaged", [(200, 200), (400, 200)])  # a slip
        press(dialog, "Undo")
        paint(page, "sound leaf", [(170, 200), (480, 185)], [(720, 215), (1030, 200)])
        paint(page, "damaged", [(550, 175), (650, 225)])
        expect(dialog.get_by_role("status")).to_contain_text(f"{count} painted")
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{request.node.name}-painting.png"))
        name = dialog.locator("small").inner_text()
        press(dialog, "Next: the least sure photo")
        expect(dialog.locator("small")).not_to_have_text(name)
    press(dialog, "Apply to all photos")
    expect(page.get_by_text("With each of 2 painted photos left out")).to_be_visible()
    cells, card = page.locator("tbody td"), page.locator(".card").first
    assert float(cells.nth(3).inner_text()) == pytest.approx(19.5, abs=2.5)
    assert handlens.load_outliner(downloaded(page, "Download the outlines")).score.photos == 2
    press(card, "Reject")
    expect(cells.nth(2)).to_have_text("2")
    settled(page)
    press(card, "Undo")
    expect(cells.nth(2)).to_have_text("3")
    settled(page)
    press(card, "Repair")
    expect(dialog.get_by_role("status")).to_contain_text("Each stroke")
    dialog.get_by_label("Brush").fill("40")
    paint(page, "damaged", [(250, 200), (450, 200)])
    press(dialog, "Keep")
    expect(card).to_contain_text(re.compile(r"3\d\.\d% affected.*outline accepted"))
    card.get_by_label("Diagnosis of").select_option("Blast")
    expect(card.locator("h3")).to_contain_text("Blast (confirmed)")


@at_a_desk
def test_a_page_that_is_out_of_date_loses_no_class_of_another(visit, address, seeds):
    page = visit(address, "Classifier")
    settled(page)
    other = page.context.new_page()
    other.goto(page.url)
    choose(other, other, "Choose a zip", {"ridged.zip": zip_of(seeds / "ridged")})
    expect(other.get_by_role("article", name="ridged")).to_contain_text("12 photos")
    page.get_by_label("Name of a new class").fill("spare")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article", name="ridged")).to_contain_text("12 photos")
    settled(page)
    press(page.get_by_role("article", name="spare"), "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_role("article", name="ridged")).to_contain_text("12 photos")


def test_a_lot_of_grains_is_judged_corrected_and_certified(visit, address):
    page, random = visit(address, "Grains"), np.random.default_rng(0)
    husks = [kernel(random, colour=(200, 170, 95)) for _ in range(5)]
    for count, picture in enumerate(
        (drawn_tray(85, 10, others=husks), drawn_tray(95, 0, 1, husks)), 1
    ):
        choose(page, page, "Choose photos", {"image.png": encoded(picture)})
        expect(page.get_by_text(f"{count} photo{'s' * (count > 1)}", exact=True)).to_be_visible()
    page.get_by_label("Pixels per mm").fill("1O")
    ready(page, "Measure")
    expect(page.locator("#message")).to_contain_text("is not a number")
    page.get_by_label("Pixels per mm").fill("10,5")
    page.get_by_text("the buyer's limits").click()
    page.get_by_label("Broken, at most").fill("20")
    ready(page, "Measure")
    card = page.locator(".card").first
    expect(card).to_contain_text("100 grains, 10.0% broken")
    expect(card).to_contain_text("0 foreign · 10.5 pixels per mm (given)")
    verdict = page.locator(".paired .badge").bounding_box()
    assert verdict["x"] + verdict["width"] < page.viewport_size["width"]
    assert opened_by(page, "Read the report").locator(".big").text_content() == "Pass"
    grains = [*csv.DictReader(downloaded(page, "Download the grains").open(encoding="utf-8-sig"))]
    assert len({(grain["path"], grain["number"]) for grain in grains}) == 200
    photos = downloaded(page, "Download the photos' table").read_text()
    assert ",overlays/image.jpg," in photos

    husk = next(grain for grain in grains if grain["discoloured"] == "True")
    card.get_by_role("button", name="Correct", exact=True).click()
    overlay = page.get_by_role("dialog").get_by_role("img")
    zoom = overlay.bounding_box()["width"] / drawn_tray(85, 10, others=husks).shape[1]
    overlay.click(position={"x": 30, "y": 30})
    page.get_by_role("button", name="Take back foreign").click()
    overlay.click(position={"x": zoom * int(husk["column"]), "y": zoom * int(husk["row"])})
    press(page, "Keep, and measure again")
    expect(page.locator(".card p").first).to_contain_text("5 foreign")
    expect(page.locator(".card").last).to_contain_text("5 foreign")
    expect(page.get_by_text("1 thing by hand and 9 things by likeness")).to_be_visible()

    page.get_by_label("Standard").select_option("own")
    page.get_by_label("The specification").fill("max_foreign = 1")
    page.get_by_text("Names on the certificate").click()
    page.get_by_label("Laboratory").fill(MARKUP)
    ready(page, "Measure")
    expect(page.get_by_text("Against the buyer's specification: fail.")).to_be_visible()
    link = page.get_by_role("link", name="Open the certificate").evaluate("link => link.href")
    certificate = PdfReader(io.BytesIO(page.request.get(link).body())).pages[0].extract_text()
    assert "Verdict: fail" in certificate
    assert MARKUP in certificate


def test_records_are_sorted_named_and_corrected(visit, address, weights, tmp_path):
    page = visit(address, "Records")
    shots = [
        save_shot(tmp_path / f"{at}.jpg", picture, at)
        for at, picture in enumerate((cast("upper"), document()))
    ]
    choose(page, page, "Choose photos", shots)
    ready(page, "Sort")
    ready(page, "Name the patient")
    answer(page, "a slip")
    ready(page, "Change the patient")
    answer(page, MARKUP)
    expect(page.locator(".middle b")).to_contain_text("img src=x")
    settled(page)
    review = page.locator("[data-view=review] .tile")
    review.first.press("Enter")
    expect(page.get_by_role("dialog").get_by_label("View")).to_have_value("cast-upper")
    press(page, "Save")
    expect(page.locator("[data-view=cast-upper] .tile")).to_be_visible()
    first = downloaded(page, "As JPEG").read_bytes()
    if page.viewport_size["width"] > 500:
        review.drag_to(page.locator("[data-view=intraoral-front]"))
    else:
        review.tap()
        page.get_by_role("dialog").get_by_label("View").select_option("intraoral-front")
        press(page, "Save")
    expect(page.locator("[data-view=intraoral-front] .tile")).to_be_visible()
    assert downloaded(page, "As JPEG").read_bytes() != first
    assert downloaded(page, "Download the sheet").read_bytes().startswith(b"%PDF")
    expect(opened_by(page, "Progress").locator(".view")).to_have_count(2)


def test_records_are_split_joined_framed_exported_and_deleted(visit, address, weights, tmp_path):
    page = visit(address, "Records")
    dialog, titles = page.get_by_role("dialog"), page.locator(".visit summary")

    def correct(tile, action):
        settled(page)
        tile.press("Enter")
        press(dialog, action)

    for at, folder in enumerate(("Lee Jr/2027-01-02", "Lee Jr/2027-01-02", "DCIM")):
        save_shot(tmp_path / f"card/{folder}/{at}.jpg", cast("upper", at), 60 * at * at)
    choose(page, page, "Choose a zip", {"card.zip": zip_of(tmp_path / "card")})
    ready(page, "Sort")
    expect(titles).to_have_text(["Lee Jr, 2027-01-02", re.compile("unnamed")])
    choose(page, page, "Choose a table", {"day.csv": b"time,patient,id\n9:00,Ng,007"})
    ready(page, "It is Ng 007")
    expect(titles).to_have_text(["Lee Jr, 2027-01-02", "Ng, 2027-01-02"])
    correct(page.locator(".tile").nth(1), "Split the sitting here")
    ready(page, "Name the patient")
    answer(page, "ng")
    press(dialog, "Join them")
    expect(titles).to_have_count(2)
    ready(page, "Undo")
    expect(titles).to_have_count(3)
    page.get_by_label("Search").fill("007")
    expect(titles).to_have_text(["Ng, 2027-01-02"])
    correct(page.locator(".tile"), "Save")
    correct(page.locator("[data-view=cast-upper] .tile"), "Level and crop")
    press(dialog, "Turn left")
    dialog.locator("canvas").press("-")
    press(dialog, "Save")
    expect(page.locator(".tile img")).to_have_js_property("naturalHeight", 368)
    with zipfile.ZipFile(downloaded(page, "As DICOM")) as exported:
        image = pydicom.dcmread(exported.open("Ng/2027-01-02/cast-upper.dcm"))
    assert (image.PatientID, image.Rows) == ("007", round(0.98 * cast("upper").shape[1]))
    plain = downloaded(page, "As JPEG").read_bytes()
    choose(page, page, "Choose a logo for the sheets", {"logo.png": encoded(document())})
    expect(page.get_by_role("button", name="Remove the logo")).to_be_visible()
    assert downloaded(page, "As JPEG").read_bytes() != plain
    ready(page, "Patient's details")
    press(dialog, "Delete the patient")
    press(dialog, "Delete")
    expect(titles).to_have_count(0)
    ready(page, "Undo")
    expect(page.locator("[data-view=cast-upper] .tile")).to_be_visible()


def test_faces_are_enrolled_questioned_identified_and_removed(visit, address, weights, tmp_path):
    page = visit(address, "Faces")
    people = {"people.zip": zip_of(write_people(tmp_path / "people", range(4), 3))}
    page.get_by_label("Use the pretrained network").set_checked(page.viewport_size["width"] > 500)
    page.get_by_label("Name").fill("All of them")
    choose(page, page, "Choose a zip", people)
    expect(page.locator("#message")).to_contain_text("If each is a person, leave the name empty")
    page.excused["Failed to load resource: the server responded with a status of 400"] += 1
    page.get_by_label("Name").fill("")
    choose(page, page, "Choose a zip", people)
    expect(page.locator("article.class")).to_have_count(4)
    settled(page)
    page.get_by_label("Name").fill("p00")
    choose(page, page, "Choose photos", {"a.png": encoded(portrait(9, 0))})
    expect(questioned := page.get_by_alt_text("A questioned photo of p00")).to_be_visible()
    questioned.click()
    press(page.get_by_role("dialog"), "Remove this photo")
    expect(page.get_by_role("article", name="p00")).to_contain_text("3 photos")
    settled(page)
    probes = {f"{person}.pgm": encoded(portrait(person, 5), "PPM") for person in (2, 50)}
    choose(page, page.locator("section", has_text="Identify"), "Choose photos", probes)
    expect(page.locator(".card h3")).to_have_text(["p02 ok", "Not named unfamiliar"])
    expect(page.locator(".card").last).to_contain_text("Unconfirmed leads: p0")
    expect(page.locator(".card img").first).to_have_js_property("naturalWidth", 92)
    press(page.get_by_role("article", name="p01"), "Rename")
    answer(page, MARKUP)
    expect(page.locator(".card .badge.outdated")).to_have_count(2)
    settled(page)
    press(page.get_by_role("article", name=MARKUP), "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.locator("article.class")).to_have_count(3)
    ready(page, "Undo removing a person")
    expect(page.get_by_role("article", name=MARKUP)).to_contain_text("3 photos")


def test_one_served_model_has_a_page_too(visit, model_file, new_seeds):
    with serving(model_file) as (address, _):
        page = visit(address)
        choose(page, page, "Choose photos", new_seeds / "plain/plain-01.jpg")
        expect(page.locator(".card h3")).to_contain_text("plain")


@at_a_desk
def test_suggested_groups_are_accepted_with_one_button(visit, address, tmp_path):
    data = write_both_sides(tmp_path / "data", lambda plant, side: f"plant{plant}_{side}.png")
    page = visit(address, "Classifier")
    choose(page, page, "Choose a zip", {"plants.zip": zip_of(data)})
    page.get_by_text("More options").click()
    page.get_by_label("Use the pretrained network").uncheck()
    ready(page, "Train")
    expect(page.get_by_text("trial photos were right")).to_be_visible()
    report = opened_by(page, "Read the report").locator("main")
    expect(report).to_contain_text("File names suggest groups")
    assert "--groups" not in report.text_content()
    ready(page, "Group them by name, and train again")
    expect(page.get_by_text("Many photos seem to come from one source")).to_be_hidden()
    assert (
        handlens.load(shutil.copy(downloaded(page, "Download the model"), tmp_path)).score.groups
        == 24
    )
