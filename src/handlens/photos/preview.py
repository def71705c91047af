"""Pictures for people to look at. They carry no metadata."""

import base64
import io

from PIL import Image

from handlens.support.typed import Pixels


def jpeg_of(pixels: Pixels, quality: int, *, small: bool = False) -> bytes:
    """`small` saves a tenth of the bytes, in twice the time."""
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG", quality=quality, optimize=small)
    return stream.getvalue()


def data_uri(pixels: Pixels, quality: int) -> str:
    return (
        f"data:image/jpeg;base64,{base64.b64encode(jpeg_of(pixels, quality, small=True)).decode()}"
    )
