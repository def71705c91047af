"""Stand-ins for what a clinic photographs: casts, mouths and faces, radiographs and documents."""

from datetime import datetime, timedelta

import cv2
import numpy as np
from PIL import ExifTags, Image

SKIN, GUM, TOOTH = (215, 160, 130), (200, 120, 110), (240, 240, 240)


def save_shot(path, picture, seconds=None, **options):
    """Save as a camera does, this long after nine o'clock on 2 January 2027."""
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "CameraMaker"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    if seconds is not None:
        taken = datetime(2027, 1, 2, 9) + timedelta(seconds=seconds)
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = (
            f"{taken:%Y:%m:%d %H:%M:%S}"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, "JPEG", exif=exif, **options)
    return path


def cast(view, seed=0, plaster=(225, 225, 228)):
    """A plaster cast on black, framed as the paper's rules expect."""
    random, height = np.random.default_rng(seed), np.zeros((300, 400), "f4")
    if view in ("upper", "lower"):
        cv2.fillPoly(
            height, [np.array([[200, 70], [330, 150], [350, 290], [50, 290], [70, 150]])], 0.5
        )
        for angle in np.linspace(0.1, np.pi - 0.1, 14):
            place = round(200 + 110 * np.cos(angle)), round(265 - 160 * np.sin(angle))
            cv2.circle(height, place, 14, 1, -1)
    else:
        left, right = (70, 330) if view == "front" else (150, 400)
        top, bottom = (60, 240) if view == "front" else (0, 300)
        height[top:bottom, left:right] = 0.5
        if view != "front":
            height[:40] = height[-40:] = 0.5  # the bases reach across the frame
        for column in range(left + 20, right - 10, 28):
            for row in (128, 172):
                cv2.ellipse(height, (column, row), (13, 20), 0, 0, 360, 1, -1)
    relief = cv2.GaussianBlur(height, (0, 0), 4)
    light = 0.55 + 0.35 * relief + 2.5 * np.gradient(relief)[0] + np.linspace(0.08, -0.08, 400)
    picture = np.where((height > 0)[..., None], light[..., None] * plaster, 12)
    picture = np.clip(picture + random.normal(0, 2, (300, 400, 1)), 0, 255).astype(np.uint8)
    return np.ascontiguousarray(
        picture[:: -1 if view == "lower" else 1, :: -1 if view == "right" else 1]
    )


def rendered_cast(path, tilt, turn, plaster=(225, 225, 228)):
    """Draw a binary PLY scan's triangles from back to front, lit from the camera."""
    head, body = path.read_bytes().split(b"end_header\n", 1)
    count = int(head.split(b"element vertex ")[1].split()[0])
    points = np.frombuffer(body, "<f4", 3 * count).reshape(-1, 3)
    faces = np.frombuffer(body, [("n", "u1"), ("at", "<i4", 3)], offset=12 * count)["at"]
    points = points - points.mean(axis=0)
    for axis in ([0, 0, turn], [tilt, 0, 0]):
        points = points @ cv2.Rodrigues(np.radians(axis))[0].T
    corners = points[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    light = 0.3 + 0.7 * np.abs(normals[:, 2]) / (np.linalg.norm(normals, axis=1) + 1e-9)
    flat = np.rint(corners[..., :2] * 220 / np.abs(points[:, :2]).max() + [320, 240]).astype(
        np.int32
    )
    picture = np.full((480, 640, 3), 12, np.uint8)
    for at in np.argsort(corners[..., 2].mean(axis=1)):
        cv2.fillConvexPoly(picture, flat[at], (light[at] * np.array(plaster)).tolist())
    return picture


def mouth(view):
    picture = np.full((300, 400, 3), GUM, np.uint8)
    if view in ("upper", "lower"):
        cv2.ellipse(picture, (200, 280), (150, 240), 0, 180, 360, TOOTH, 34)
    else:
        picture[110:190, 60:340] = TOOTH
    if view in ("left", "right"):
        picture[:, -50:] = (90, 110, 200)  # a retractor
    return np.ascontiguousarray(
        picture[:: -1 if view == "lower" else 1, :: -1 if view == "right" else 1]
    )


def face(turn=0, smile=False, shift=0):
    """`turn` moves the eyes and mouth across the face; `shift` moves the head."""
    picture, middle = np.full((400, 400, 3), 235, np.uint8), 200 + shift
    cv2.ellipse(picture, (middle, 190), (90, 120), 0, 0, 360, SKIN, -1)
    for side in (-32, 32):
        cv2.ellipse(picture, (middle + turn + side, 165), (14, 7), 0, 0, 360, TOOTH, -1)
        cv2.circle(picture, (middle + turn + side, 165), 6, (20, 20, 30), -1)
    cv2.ellipse(picture, (middle + turn, 250), (30, 14), 0, 0, 360, (200, 105, 105), -1)
    if smile:
        cv2.ellipse(picture, (middle + turn, 250), (22, 5), 0, 0, 360, TOOTH, -1)
    return picture


def radiograph(seed=0):
    random, (rows, columns) = np.random.default_rng(seed), np.mgrid[:300, :600]
    bone = cv2.resize(random.uniform(20, 140, (6, 10)), (600, 300), interpolation=cv2.INTER_CUBIC)
    for column in range(90, 520, 28):
        for row in (-42, 42):
            bend = 170 - (column - 300) ** 2 / 900
            bone += 90 * (((columns - column) / 12) ** 2 + ((rows - bend - row) / 40) ** 2 < 1)
    grey = cv2.GaussianBlur(bone + random.normal(0, 12, bone.shape), (0, 0), 1.5)
    return np.clip(grey, 0, 255).astype(np.uint8)[..., None].repeat(3, axis=2)


def document(seed=0, table=245):
    random, page = np.random.default_rng(seed), np.full((700, 500, 3), 245, np.uint8)
    for row in range(60, 660, 22):
        text = "".join(random.choice([*"etaoin shrdlu "], 48))
        cv2.putText(
            page, text, (40, row), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (30, 30, 30), 1, cv2.LINE_AA
        )
    return np.pad(page, ((60, 60), (60, 60), (0, 0)), constant_values=table)
