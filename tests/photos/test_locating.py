"""Tables that name photos as data sets do: by an id, without suffix or folder."""

from pathlib import Path

import openpyxl
import pytest

from handlens import HandlensError
from handlens.photos.copying import OutputFolder
from handlens.photos.dataset import read_dataset
from handlens.photos.source import PhotoFile
from tests.helpers import write


def located(root, text, files, table="labels.csv"):
    for name in files:
        write(root / name, name.encode())
    samples = read_dataset(write(root / table, text.encode())).samples
    return [Path(sample.photo.path).relative_to(root).as_posix() for sample in samples]


@pytest.mark.parametrize(
    ("cell", "right", "others"),
    [
        ("0012", "0012.jpg", ["12.jpg", "0012.xml", "._0012.jpg"]),
        ("12", "00012.JPG", ["120.jpg", "12/x.jpg"]),
        ("12.0", "12.png", []),
        ("1.2.840.10", "1.2.840.10.png", ["1.2.840.png", "1.2.840.1.png"]),
        ("img_1", "IMG_1.JPG", ["IMG_1.CR2"]),
        ("sub\\x", "Sub/x.tif", ["x.tif"]),
        ("x", "images/x.jpg", ["images/xx.jpg"]),
        ("x.jpg", "data/images/a/x.jpg", ["data/images/b/x.jpg"]),
        ("./a/x", "images/a/x.jpg", ["images/b/x.jpg"]),
    ],
)
def test_the_photo_is_found(tmp_path, cell, right, others):
    assert located(tmp_path, f"image_id,label\n{cell},a", [right, *others]) == [right]


@pytest.mark.parametrize(
    "files", [["1.jpg", "1.png"], ["01.jpg", "001.jpg"], ["images/1.jpg", "masks/1.png"]]
)
def test_a_name_that_fits_two_files_is_refused(tmp_path, files):
    with pytest.raises(HandlensError, match="row 2: '1' fits both") as refusal:
        located(tmp_path, "id,label\n1,a", files)
    assert all(str(tmp_path / name) in str(refusal.value) for name in files)


def test_a_split_keeps_to_its_folder_even_for_a_missing_photo(tmp_path):
    files = ["train_images/1.jpg", "test_images/1.jpg", "test_images/2.jpg"]
    text = "id_code,diagnosis\n1,0\n2,1"
    assert located(tmp_path, text, files, "train.csv") == [files[0], "2"]
    assert located(tmp_path, "id,label,split\n1,a,train\n1,b,test", []) == files[:2]


def test_a_few_missing_photos_are_not_replaced_by_namesakes(tmp_path):
    files = ["1.jpg", "2.jpg", "last year/3.jpg"]
    assert located(tmp_path, "path,label\n1,a\n2,a\n3,a", files) == [*files[:2], "3"]


def test_overlays_and_twins_leave_no_doubt(tmp_path):
    for name in ("part/x.jpg", "whole/x.jpg"):
        write(tmp_path / name)
    OutputFolder(tmp_path / "results").add_drawing("x.jpg", b"drawn")
    assert located(tmp_path, "image,label\nx,a", []) == ["part/x.jpg"]


def test_looser_headings_never_displace_the_usual_ones(tmp_path):
    text = "ID,Target\nid,image,target,label\n1,2,x,a"
    assert located(tmp_path, text, ["1.jpg", "2.jpg"]) == ["2.jpg"]


def test_numbers_in_a_workbook_are_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Image ID", "Label"], [7, "a"], [7, "b"], [8.0, "c"]):
        book.active.append(row)
    book.active["A3"].number_format = "000"
    book.save(tmp_path / "labels.xlsx")
    files = [write(tmp_path / name) for name in ("7.jpg", "007.jpg", "008.jpg")]
    samples = read_dataset(tmp_path / "labels.xlsx").samples
    assert [(sample.photo, sample.name) for sample in samples] == [
        (PhotoFile(str(file)), file.name) for file in files
    ]
