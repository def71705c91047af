"""Pictures in the ways that cameras, scanners and editors save them."""

import io
import struct
import zlib

import cv2
import numpy as np
import tifffile

from handlens.photos.decode import decoded
from handlens.photos.view import View
from tests.helpers import scene

PICTURE = scene()
GREY = PICTURE[:, :, 1].copy()


def read(content, *size, **options):
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    with decoded(source, View(*size, **options)) as pixels:
        return pixels


def worst(first, second):
    return np.abs(np.asarray(first, float) - np.atleast_3d(second)).max()


def sensed(picture, bits):
    """As a sensor of this depth gives it, with noise in the lowest bits."""
    noise = np.random.default_rng(0).uniform(-0.37, 0.37, picture.shape)
    return np.rint((picture + noise).clip(0, 255) * ((2**bits - 1) / 255)).astype(np.uint16)


def by_opencv(samples, suffix, *options):
    stored = samples if samples.ndim == 2 else samples[:, :, [2, 1, 0, 3][: samples.shape[2]]]
    return cv2.imencode(suffix, stored, options)[1].tobytes()


def tiff(samples, **options):
    options.setdefault("photometric", "rgb" if samples.ndim == 3 else "minisblack")
    tifffile.imwrite(stream := io.BytesIO(), samples, **options)
    return stream.getvalue()


def tiff_pages(*pages, **options):
    with tifffile.TiffWriter(stream := io.BytesIO(), **options) as writer:
        for samples, tags in pages:
            writer.write(samples, photometric="rgb", metadata=None, **tags)
    return stream.getvalue()


def with_chunk(png, name, body):
    chunk = struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
    return png[:33] + chunk + png[33:]
