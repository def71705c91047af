import json
import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import settings

import handlens
from handlens.cli import main
from handlens.descriptors.embedding_weights import load_weights
from handlens.photos.drawn import draw_set
from handlens.support.errors import WeightsError
from tests.face.drawing import write_people
from tests.grain.drawing import drawn_tray
from tests.helpers import SHARED, encoded, write
from tests.leaf.drawing import draw_leaf, photograph, write_marked
from tests.ortho.drawing import cast
from tests.splits.shooting import mottling

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """The workers fill the cores, so threads of BLAS and OpenMP would only wait for each other."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["HANDLENS_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDLENS_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def few_trial_photos(monkeypatch):
    """Train with 8 trial photos in place of 48, which take most of a tiny training's time."""
    monkeypatch.setattr("handlens.model.changed._FEWEST", 8)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real photos in ../shared/data are not here")
    return SHARED


@pytest.fixture(scope="session")
def weights():
    try:
        return load_weights()
    except WeightsError:
        if os.environ.get("CI"):
            raise
        pytest.skip("the pretrained network could not be downloaded")


@pytest.fixture(scope="session")
def seeds(tmp_path_factory):
    """Three drawn classes of twelve. Do not change it: take `own_seeds` for that."""
    folder = tmp_path_factory.mktemp("drawn") / "seeds"
    draw_set(folder, each=12, seed=1)
    return folder


@pytest.fixture(scope="session")
def new_seeds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn") / "new"
    draw_set(folder, each=6, seed=2)
    return folder


@pytest.fixture
def own_seeds(seeds, tmp_path):
    return shutil.copytree(seeds, tmp_path / "seeds")


@pytest.fixture(scope="session")
def model(seeds):
    return handlens.train(seeds, pretrained=False)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "seeds.lens"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def _examples(seeds, new_seeds, model_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for name, source in (("photos", seeds), ("new-photos", new_seeds), ("test-photos", new_seeds)):
        shutil.copytree(source, folder / name)
    shutil.copy(new_seeds / "plain/plain-01.jpg", folder / "new-photos/one.jpg")
    shutil.copy(model_file, folder / "my.lens")
    write(folder / "trays/one.png", encoded(drawn_tray(30, 3)))
    write_people(folder / "people", range(3), 3)
    for seed in range(6):
        kind, view = ("spots", "streak")[seed % 2], ("upper", "left")[seed % 2]
        leaf = photograph([draw_leaf(0.08, kind, seed)], kind, seed=seed)
        write(folder / f"leaves/{kind}/{seed}.jpg", encoded(leaf, "JPEG", quality=90))
        if kind == "spots":
            write_marked(folder / "marked", seed)
        model = cast(view, seed) * (0.9 + 0.06 * mottling(seed, 300, 400))[..., None]
        write(folder / f"views/cast-{view}/{seed}.png", encoded(model.clip(0, 255).astype("u1")))
    return folder


@pytest.fixture
def examples_folder(_examples, tmp_path, monkeypatch):
    """Work in a folder with the files that the manual's and the docstrings' examples name."""
    monkeypatch.chdir(shutil.copytree(_examples, tmp_path / "examples"))


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a failure."""
        (line,) = [line for line in self.err.splitlines() if line.startswith("Error: ")]
        return line


@pytest.fixture
def cli(capsys, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    if program is None and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        # An imitated GPU would spend most of a core on drawing the progress bar.
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def opened(browser):
    """Opens a page, and fails if it loads anything else or logs an error."""
    problems = []

    def open_page(path, width=1100):
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on(
            "request",
            lambda request: (
                request.url.startswith((path.as_uri(), "data:")) or problems.append(request.url)
            ),
        )
        page.on("console", lambda message: problems.append(message.text))
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page

    yield open_page
    assert problems == []
