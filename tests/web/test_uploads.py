"""Zips and folders as they reach the app."""

import io
import shutil

from fastapi import UploadFile

from handlens.photos.copying import OutputFolder
from handlens.photos.source import PhotoFile
from handlens.web.projects import Projects
from handlens.web.uploads import unpacked
from tests.helpers import ROOT, write
from tests.photos.test_zips import field, zip_with


def received(home, content):
    project = Projects(home).create("Mine", "classifier")
    with unpacked(project, [UploadFile(io.BytesIO(content), filename="a.zip")]) as (found, _):
        return [(photo.path, label) for photo, label in found]


def with_outputs(folder):
    photo = PhotoFile(str(write(folder / "a/1.png")))
    OutputFolder(folder / "sorted").add_copy(photo, "b")
    OutputFolder(folder / "lot/overlays").add_drawing("1.jpg", b"drawn")
    write(folder / "lot/overlays/mine.png")
    return folder


def test_a_zip_from_windows_keeps_its_names(tmp_path):
    stored = "稻瘟病/photo.jpg".encode("gbk")
    content = zip_with({stored: field(stored, "稻瘟病/photo.jpg")})
    assert received(tmp_path, content) == [("稻瘟病/photo.jpg", "稻瘟病")]


def test_outputs_in_a_zip_are_left_out(tmp_path):
    shutil.make_archive(tmp_path / "z", "zip", with_outputs(tmp_path / "photos"))
    found = received(tmp_path / "home", (tmp_path / "z.zip").read_bytes())
    assert [name for name, _ in found] == ["a/1.png", "lot/overlays/mine.png"]


def test_outputs_in_a_chosen_folder_are_left_out(browser, tmp_path):
    folder, page = with_outputs(tmp_path / "photos"), browser.new_page()
    page.set_content("<input type=file webkitdirectory>")
    script = (ROOT / "src/handlens/web/static/outputs.js").read_text()
    page.add_script_tag(content=script.replace("export ", ""))

    def sent(chosen):
        page.set_input_files("input", chosen)
        names = page.evaluate(
            """withoutOutputs([...document.querySelector("input").files]
            .map((file) => ({ file, name: file.webkitRelativePath })))
            .then((files) => files.map(({ name }) => name))"""
        )
        return sorted(name for name in names if "/." not in name)

    assert sent(folder) == ["photos/a/1.png", "photos/lot/overlays/mine.png"]
    assert sent(folder / "sorted") == ["sorted/b/1.png"]
    (folder / "sorted").rename(folder / "train")
    assert "photos/train/b/1.png" in sent(folder)
