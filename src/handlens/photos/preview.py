"""Pictures for pages. They carry no metadata."""

import base64
import io

from PIL import Image

from handlens.support.typed import Pixels


def data_uri(pixels: Pixels, quality: int = 80) -> str:
    """Return RGB pixels as an inline JPEG, or RGBA as an inline PNG."""
    stream, kind = io.BytesIO(), "png" if pixels.shape[2] == 4 else "jpeg"
    Image.fromarray(pixels).save(stream, kind, quality=quality, optimize=True)
    return f"data:image/{kind};base64,{base64.b64encode(stream.getvalue()).decode()}"
