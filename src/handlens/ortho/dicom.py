"""A finished photo as a DICOM VL Photographic Image."""

import io
import re
import uuid

from PIL import Image
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.uid import JPEGBaseline8Bit, VLPhotographicImageStorage

import handlens
from handlens.ortho.amendments import in_shot_order
from handlens.ortho.finishing import look_of
from handlens.ortho.ledger import Entry, Patient
from handlens.ortho.poses import pose_of
from handlens.ortho.sittings import clock
from handlens.ortho.views import LABEL_OF, finished_code, in_words
from handlens.ortho.visits import Visit

#: SNOMED CT codes, by their meanings.
_SNOMED = {
    "Mouth": "123851003",
    "Head and Neck": "774007",
    "Face": "89545001",
    "Oral cavity": "74262004",
    "Buccal space": "261063000",
    "Upper dental arch": "39481002",
    "Lower dental arch": "88176008",
    "Right": "24028007",
    "Left": "7771000",
    "frontal": "399033003",
    "right lateral": "399198007",
    "left lateral": "399173006",
    "Occlusal projection": "260499007",
    "45 degree projection": "260454004",
}
#: Each pose's structure and projection, and the patient's directions along rows and columns.
_POSES = {
    "face-front": ("Face", "frontal", "L", "F"),
    "face-profile-right": ("Face", "right lateral", "A", "F"),
    "face-profile-left": ("Face", "left lateral", "P", "F"),
    "face-three-quarter-right": ("Face", "45 degree projection", "AL", "F"),
    "face-three-quarter-left": ("Face", "45 degree projection", "PL", "F"),
    "intraoral-front": ("Oral cavity", "frontal", "L", "F"),
    "intraoral-right": ("Buccal space", "right lateral", "A", "F"),
    "intraoral-left": ("Buccal space", "left lateral", "P", "F"),
    "intraoral-upper": ("Upper dental arch", "Occlusal projection", "L", "P"),
    "intraoral-lower": ("Lower dental arch", "Occlusal projection", "L", "A"),
}
_LONGEST_TEXT = 64


def dicom_of(jpeg: bytes, entry: Entry, visit: Visit, patient: Patient) -> bytes:
    """A visit is one study, with a series each for its faces, mouths and casts."""
    view, first = str(entry.view), min(visit.entries, key=in_shot_order)
    kind = view.partition("-")[0]
    study = [patient.number or patient.name, visit.name, first.digest]
    image = Dataset()
    image.SpecificCharacterSet = "ISO_IR 192"
    image.SOPClassUID = VLPhotographicImageStorage
    image.SOPInstanceUID = _uid(study, patient, view, look_of(entry))
    image.StudyInstanceUID, image.SeriesInstanceUID = _uid(study), _uid(study, kind)
    image.PatientName = _text("^".join(patient.name.replace("^", " ").split(", ", 1)))
    image.PatientID = _text(patient.number or patient.name)
    image.PatientBirthDate = patient.born.replace("-", "")
    image.StudyDate = clock(first.taken, "%Y%m%d") or _day_in(visit.name)
    image.StudyTime = clock(first.taken, "%H%M%S")
    image.StudyID, image.StudyDescription = image.StudyDate, "Orthodontic photographs"
    image.Modality, image.SeriesDescription = "XC", kind.capitalize()
    image.SeriesNumber = ("face", "intraoral", "cast").index(kind) + 1
    image.InstanceNumber = list(LABEL_OF).index(view) + 1
    image.PatientSex = image.AccessionNumber = image.ReferringPhysicianName = ""
    image.Manufacturer, image.SoftwareVersions = "", f"handlens {handlens.__version__}"
    if entry.taken is not None:
        image.AcquisitionDateTime = clock(entry.taken, "%Y%m%d%H%M%S")
    _describe_view(image, view, entry.in_mirror)
    _add_pixels(image, jpeg)
    image.save_as(stream := io.BytesIO(), enforce_file_format=True)
    return stream.getvalue()


def _describe_view(image: Dataset, view: str, mirrored: bool) -> None:
    code, side = finished_code(view, mirrored), pose_of(view).rpartition("-")[2]
    image.ImageComments = f"{code} {in_words(view)}" if code else in_words(view)
    image.ImageLaterality, image.PatientOrientation = "U", []
    image.AcquisitionContextSequence = []
    region = "Head and Neck" if view.startswith("face") else "Mouth"
    image.AnatomicRegionSequence = [_coded(region)]
    if pose_of(view) in _POSES:
        structure, projection, *image.PatientOrientation = _POSES[pose_of(view)]
        image.PrimaryAnatomicStructureSequence = [part := _coded(structure)]
        if side in ("left", "right"):
            part.PrimaryAnatomicStructureModifierSequence = [_coded(side.capitalize())]
        image.ViewCodeSequence = [_coded(projection)]
    if code:
        image.PerformedProtocolCodeSequence = [_coded(in_words(view), code, "99ADA1100")]


def _add_pixels(image: Dataset, jpeg: bytes) -> None:
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = JPEGBaseline8Bit
    image.ImageType = ["DERIVED", "PRIMARY"]
    image.Columns, image.Rows = Image.open(io.BytesIO(jpeg)).size
    image.SamplesPerPixel, image.PhotometricInterpretation = 3, "YBR_FULL_422"
    image.BitsAllocated, image.BitsStored, image.HighBit = 8, 8, 7
    image.PixelRepresentation = image.PlanarConfiguration = 0
    image.LossyImageCompression, image.LossyImageCompressionMethod = "01", "ISO_10918_1"
    image.PixelData = encapsulate([jpeg])


def _coded(meaning: str, value: str | None = None, scheme: str = "SCT") -> Dataset:
    code = Dataset()
    code.CodeValue, code.CodingSchemeDesignator = value or _SNOMED[meaning], scheme
    code.CodeMeaning = meaning
    return code


def _uid(*facts: object) -> str:
    """The same facts give the same identifier, so that an archive knows a second export."""
    return f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, repr(facts)).int}"


def _text(text: str) -> str:
    """Leave out the marks that DICOM parts its values with, and cut to its limit."""
    plain = text.replace("\\", "/").replace("=", " ").encode(errors="replace")
    return plain[:_LONGEST_TEXT].decode(errors="ignore")


def _day_in(visit: str) -> str:
    found = re.match(r"(\d{4})-(\d\d)-(\d\d)", visit)
    return "".join(found.groups()) if found else ""
