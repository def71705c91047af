"""Redraw the manual's pictures: handlens's real outputs, for drawn inputs.

python -m scripts.draw_manual_pictures
"""

import io
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright

import handlens
from handlens.photos.drawn import draw_set
from tests.grain.drawing import broken, kernel, tray
from tests.helpers import ROOT, encoded, write
from tests.leaf.drawing import draw_leaf, photograph
from tests.ortho.drawing import face, mouth
from tests.web.browsing import choose, ready, settled
from tests.web.serving import serving


def app(folder):
    draw_set(folder / "seeds", each=30, seed=1)
    with serving("--folder", folder / "home") as (link, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1140, "height": 800})
        page.goto(link)
        choose(page, page, "Choose a folder", folder / "seeds")
        ready(page, "Train")
        page.locator(".big").wait_for(timeout=600_000)
        settled(page)
        page.evaluate("scrollTo(0, 0)")
        score = page.locator(".big").bounding_box()
        shown = {"x": 0, "y": 0, "width": 1140, "height": score["y"] + score["height"] + 50}
        return Image.open(io.BytesIO(page.screenshot(full_page=True, clip=shown)))


def why(folder):
    draw_set(folder / "seeds", each=30, seed=1)
    draw_set(folder / "new", each=2, seed=2)
    explanation = handlens.explain(
        handlens.train(folder / "seeds"), folder / "new/speckled/speckled-01.jpg"
    )
    return Image.fromarray(np.hstack(explanation.pictures)).resize((600, 300))


def leaf(folder):
    leaves = [draw_leaf(0.06, "spots", 3, (600, 110), 500), draw_leaf(0.22, "spots", 5, (600, 290))]
    return Image.open(handlens.survey_leaves(photograph(leaves), overlays=folder)[0].overlay)


def grain(folder):
    random = np.random.default_rng(0)
    grains = [kernel(random) for _ in range(34)] + [
        broken(random, kernel(random)) for _ in range(6)
    ]
    photo = tray(grains, 3, uneven=False, size=(380, 900))
    return Image.open(handlens.survey_grains(photo, overlays=folder)[0].overlay)


def ortho(folder):
    views = {
        "face-profile-right": face(35),
        "face-front": face(),
        "face-front-smile": face(smile=True),
    }
    views |= {
        f"intraoral-{side}": mouth(side) for side in ("upper", "lower", "right", "front", "left")
    }
    for view, picture in views.items():
        enlarged = cv2.GaussianBlur(cv2.resize(picture, None, fx=2.5, fy=2.5), (0, 0), 2)
        write(folder / f"1042/2027-01-02/{view}.png", encoded(enlarged))
    (folder / ".handlens").mkdir()
    handlens.sort_records([], folder)
    return Image.open(folder / "1042/2027-01-02/sheet.jpg").reduce(4)


def faces(folder):
    row, portrait = (
        Image.new("L", (770, 270), 255),
        Image.fromarray(face(smile=True)[55:325, 92:308]),
    )
    for place, size in enumerate([(64, 80), (15, 21), (8, 10), (4, 5)]):
        row.paste(
            portrait.resize(size).resize((180, 225), Image.Resampling.NEAREST),
            (10 + 190 * place, 8),
        )
        caption = "{} x {} pixels".format(*size)
        ImageDraw.Draw(row).text(
            (100 + 190 * place, 250), caption, 0, ImageFont.load_default(17), "mm"
        )
    return row


if __name__ == "__main__":
    for draw in (app, why, leaf, grain, ortho, faces):
        with tempfile.TemporaryDirectory() as scratch:
            draw(Path(scratch)).save(ROOT / f"docs/pictures/{draw.__name__}.webp", quality=82)
