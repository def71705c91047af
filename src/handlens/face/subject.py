"""The face as a subject. Saved models depend on these steps."""

from dataclasses import replace

import cv2
import numpy as np

from handlens.extraction.subject import Subject
from handlens.face.finding import find_faces, is_plainly_a_crop
from handlens.regions.cutout import Cutout, Region
from handlens.support.typed import Pixels


def largest_face(picture: Pixels) -> Cutout:
    """Cut the face out of an ordinary photo, in grey. A crop stays whole."""
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
    found = [] if is_plainly_a_crop(grey.shape) else find_faces(grey)
    return {
        "frame": Region(found[0].cut(grey) if found and not found[0].fills(grey.shape) else grey)
    }


def face_oval(picture: Pixels) -> Cutout:
    """Bring a face crop to 96 x 128 grey pixels, enlarging by cubic interpolation."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    method = cv2.INTER_AREA if grey.size > 96 * 128 else cv2.INTER_CUBIC
    rows, columns = np.ogrid[-1:1:128j, -1:1:96j]
    oval = np.hypot(rows, columns) < 1.1
    face = np.asarray(cv2.resize(grey, (96, 128), interpolation=method), np.uint8)
    return {"frame": Region(face), "oval": Region(face, oval)}


FACE = Subject(
    largest_face,
    preparation="Each face was cropped, turned grey",
    likeness=(lambda step, name: step.descriptor == "gabor_statistics",),
    private=True,
)
FACE_OVAL = replace(FACE, cut_out=face_oval, regions={"oval": "face"})
