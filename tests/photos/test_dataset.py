import shutil
import unicodedata
import zipfile

import openpyxl
import pytest

from handlens import HandlensError
from handlens.photos.dataset import read_dataset
from handlens.photos.find import gather
from handlens.support.errors import UnreadablePhotoError
from tests.faults import close_folder, hold_open
from tests.helpers import write

PAIRS = [("a/1.jpg", "a"), ("b/2.jpg", "b")]


def make(root, *names):
    for name in names:
        write(root / name)
    return root


def pairs(data):
    return [(sample.name, sample.label) for sample in read_dataset(data).samples]


def test_litter_is_never_a_class_or_a_sample(tmp_path):
    litter = [
        ".DS_Store",
        "a/._1.jpg",
        "a/Thumbs.db",
        "__MACOSX/a/1.jpg",
        ".ipynb_checkpoints/1.jpg",
    ]
    make(tmp_path / "data", "a/1.jpg", "b/2.jpg", "b/.ipynb_checkpoints/2.jpg", *litter)
    write(tmp_path / "data/a/notes.txt", b"BMI and P5 were noted")
    write(tmp_path / "data/a/plots.txt", b"P5 was flooded")
    for data in (tmp_path / "data", shutil.make_archive(tmp_path / "z", "zip", tmp_path, "data")):
        dataset = read_dataset(data)
        assert (pairs(data), dataset.classes, dataset.skipped) == (PAIRS, ["a", "b"], [])
    assert gather([tmp_path / "data/a/._1.jpg", tmp_path / "data/a/Thumbs.db"]) == []


def test_any_name_depth_and_script(tmp_path):
    names = ["稲/deep/er/x.JPEG", "稲/no extension", "рис/y.dat", "Đạo ôn/z.PnG"]
    make(tmp_path / "data", *(unicodedata.normalize("NFD", name) for name in names))
    for data in (tmp_path / "data", shutil.make_archive(tmp_path / "z", "zip", tmp_path / "data")):
        assert pairs(data) == sorted((name, name.split("/")[0]) for name in names)


def test_a_loose_photo_is_named(tmp_path):
    (skipped,) = read_dataset(make(tmp_path, "a/1.jpg", "b/2.jpg", "loose.jpg")).skipped
    assert (skipped.path, skipped.reason) == (str(tmp_path / "loose.jpg"), "not in a class folder")


def test_a_link_back_up_is_not_followed(tmp_path):
    make(tmp_path, "a/1.jpg", "b/2.jpg")
    (tmp_path / "a/up").symlink_to(tmp_path)
    assert pairs(tmp_path) == PAIRS


def test_splits(tmp_path):
    make(tmp_path, "Train/a/1.jpg", "valid/a/2.jpg", "test/b/3.jpg", "extra/a/4.jpg")
    dataset = read_dataset(tmp_path)
    found = [(sample.label, sample.split) for sample in dataset.samples]
    assert found == [("a", "train"), ("a", "val"), ("b", "test")]
    assert [item.reason for item in dataset.skipped] == ["not under train, val or test"]


@pytest.mark.parametrize("other", ["test", "unlabelled"])
def test_a_train_folder_beside_loose_photos_is_a_split(tmp_path, other):
    make(tmp_path, "train/a/1.jpg", "train/b/2.jpg", f"{other}/3.jpg")
    assert read_dataset(tmp_path).classes == ["a", "b"]


@pytest.mark.parametrize("inner", ["", "x/"])
def test_a_class_may_be_called_train(tmp_path, inner):
    assert read_dataset(make(tmp_path, f"train/{inner}1.jpg", f"bus/{inner}2.jpg")).classes == [
        "bus",
        "train",
    ]


def test_a_known_class_with_subfolders_is_no_wrapper(tmp_path):
    make(tmp_path, "a/plot1/1.jpg", "a/plot2/2.jpg")
    assert read_dataset(tmp_path, ["a", "b"]).classes == ["a"]


def test_zip_faults_are_named(tmp_path):
    path = tmp_path / "data.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a\\1.jpg", b"0123456789")
        archive.writestr("b/X.jpg", b"x")
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"0123", b"3210"))
    first = read_dataset(path).samples[0]
    assert first.name == "a/1.jpg"
    with pytest.raises(UnreadablePhotoError, match="zip is damaged"), first.photo.opened():
        pass
    for content, message in ((whole[:-30], "cut short"), (whole.replace(b"X.", b"\x82."), "unzip")):
        path.write_bytes(content)
        with pytest.raises(HandlensError, match=message):
            read_dataset(path)


@pytest.mark.parametrize(
    "text",
    [
        "path,label\na/1.jpg,a\nb/2.jpg,b\n",
        "\ufeffPath;Label\r\na/1.jpg;a\r\nb/2.jpg;b",
        '"path";"label"\n"a/1.jpg";"a"\n"b/2.jpg";"b"',
        "sep=;\nlabel;File name\nb;b/2.jpg\na;a/1.jpg\n",
        "Trial 7, June\n\npath\tlabel\t\na\\1.jpg\ta \t\n\t\t\nb\\2.jpg\t\u00a0b\t\n",
        ',"path", "label"\r1,"a/1.jpg", "a"\r2,b/2.jpg,b\r,path,label\r3,b/2.jpg,b',
    ],
)
def test_csv_as_people_save_it(tmp_path, text):
    assert pairs(write(tmp_path / "labels.csv", text.encode())) == PAIRS


def test_xlsx_with_a_title_merged_labels_and_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Trial"], ["Photo", "Class", "Group", "Plot"], ["1.jpg", 7.0, 3, "x"], ["2.jpg"]):
        sheet.append(row)
    sheet.merge_cells("B3:B4")
    book.save(tmp_path / "labels.xlsx")
    samples = read_dataset(tmp_path / "labels.xlsx").samples
    assert [(sample.label, sample.group, sample.notes) for sample in samples] == [
        ("7", "3", {"Plot": "x"}),
        ("7", "", {"Plot": ""}),
    ]


def test_table_paths_start_at_the_table_in_any_letter_case(tmp_path):
    photo = write(tmp_path / "Photos" / unicodedata.normalize("NFD", "é.JPG"))
    table = write(tmp_path / "labels.csv", "path,label\nphotos/é.jpg,a\nx.jpg,\n".encode())
    dataset = read_dataset(table)
    assert dataset.samples[0].photo.path == str(photo)
    assert [(item.path, item.reason) for item in dataset.skipped] == [
        ("x.jpg", "its row has no label")
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"a/1.jpg,a\n", "needs a header row with the columns 'path', 'label'"),
        ("t.csv", "path,label\n1.jpg,é".encode("cp1252"), 'save it as "CSV UTF-8"'),
        ("t.csv", b"path,label\n1.jpg,a\n1.jpg,b", "row 3: 1.jpg is listed above"),
        ("t.csv", b"path,label\n1.jpg,Smut\n2.jpg,smut", "row 3: 'smut' is spelled 'Smut'"),
        ("t.csv", "path,label\n1.jpg,rust\n2.jpg,ｒust.".encode(), "is spelled 'rust'"),
        ("t.csv", b"path,label\n1.jpg,spot, brown", "row 2, has more cells"),
        ("t.csv", b'path,label\n1.jpg,"a\n2.jpg,b\n3.jpg,b', "quote"),
        ("t.csv", b"path,label,label\n1.jpg,a,b", "two columns named 'label'"),
        ("t.csv", b"path,label,split\n1.jpg,a,dev", "must be train, val or test"),
        ("t.csv", b"path,label\n", "no labelled photos"),
        ("t.xlsx", b"path,label\n", "not an Excel workbook"),
        ("t.ods", b"", "not a folder of class folders"),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(HandlensError, match=message):
        read_dataset(write(tmp_path / name, content))


def test_where_labels_are_optional_an_empty_table_is_not_asked_for_them(tmp_path):
    with pytest.raises(HandlensError, match=r"t\.csv has no photos$"):
        read_dataset(write(tmp_path / "t.csv", b"path,plot\n"), need_labels=False)


def test_a_closed_folder_is_skipped_and_is_no_class(tmp_path, monkeypatch):
    make(tmp_path, "a/1.jpg", "b/2.jpg")
    closed = [close_folder(monkeypatch, tmp_path / name) for name in ("a/old", "lost+found")]
    dataset = read_dataset(tmp_path)
    assert (pairs(tmp_path), dataset.classes) == (PAIRS, ["a", "b"])
    assert [item.path for item in dataset.skipped] == [*map(str, closed)]


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx", "photos.zip"])
def test_a_file_that_another_program_holds_gets_the_remedy(tmp_path, monkeypatch, name):
    path = hold_open(monkeypatch, write(tmp_path / name, b""), even_to_read=True)
    with pytest.raises(HandlensError, match=f"cannot read .*{name}: .* such as Excel: close it"):
        read_dataset(path)
