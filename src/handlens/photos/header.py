"""What a file says about the meaning of its samples, where Pillow does not act on it."""

import contextlib
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from PIL import ExifTags, Image

from handlens.photos.colour import is_srgb
from handlens.photos.spaces import adobe_rgb_profile, coded_profile

_TAGS = ExifTags.Base
_WHITE_IS_ZERO, _CMYK, _PREMULTIPLIED = 0, 5, 1
_MOST_META_BYTES = 2**20


@dataclass(frozen=True)
class Header:
    """`stream` is the file, if it holds 16-bit colour of which Pillow gives only the upper 8 bits.

    `bits` is the stated depth. `codes` are the ITU-T H.273 primaries and transfer.
    """

    stream: IO[bytes] | None = None
    bits: int | None = None
    codes: tuple[int, int] | None = None
    white_is_zero: bool = False
    premultiplied: bool = False


def header_of(image: Image.Image) -> Header:
    """Read the header. Call this before loading `image`, which then lets go of its file."""
    stream: IO[bytes] | None = getattr(image, "fp", None)
    tiles = getattr(image, "tile", None)
    # Damaged metadata is absent metadata.
    with contextlib.suppress(struct.error, LookupError, TypeError, ValueError):
        if image.format == "TIFF":
            return _tiff_header(image, stream if tiles else None)
        if image.format == "PNG" and stream and tiles:
            return _png_header(stream)
        if image.format == "PPM" and tiles and isinstance(settings := tiles[0].args, tuple):
            # Pillow scales to the largest value that the file states, but most state 65535.
            return Header(stream) if settings[-1] == 65535 else Header(bits=16)
        if image.format == "AVIF" and stream:
            return Header(codes=_avif_codes(stream))
        if nclx := image.info.get("nclx_profile"):
            return Header(codes=(nclx["color_primaries"], nclx["transfer_characteristics"]))
    return Header()


def profile_of(image: Image.Image, header: Header) -> bytes | None:
    """Return the ICC profile that the picture must be converted from, or None for sRGB."""
    profile: bytes | None = image.info.get("icc_profile")
    if profile:
        return None if is_srgb(profile) else profile
    if header.codes:
        return coded_profile(*header.codes)
    return adobe_rgb_profile() if _says_adobe_rgb(image) else None


def _says_adobe_rgb(image: Image.Image) -> bool:
    """A camera set to Adobe RGB embeds no profile, but gives DCF's index R03."""
    with contextlib.suppress(Exception):  # Pillow has many errors for damaged metadata
        if image.format == "TIFF" or b"R03" in image.info.get("exif", b""):
            exif = image.getexif()
            # An editor that converts to sRGB says so here, and may leave the index behind.
            converted = exif.get_ifd(ExifTags.IFD.Exif).get(_TAGS.ColorSpace) == 1
            index = exif.get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex]
            return index.startswith("R03") and not converted
    return False


def _tiff_header(image: Image.Image, stream: IO[bytes] | None) -> Header:
    def first(tag: int) -> int | None:
        value = image.tag_v2.get(tag)  # type: ignore[attr-defined]
        number: int | None = value[0] if isinstance(value, tuple) else value
        return number

    stored_bits, kind = first(_TAGS.BitsPerSample) or 1, first(_TAGS.PhotometricInterpretation)
    if stored_bits <= 8 or kind == _CMYK:
        return Header()
    # Some writers give the brightest pixel here, or 65535 whatever the data.
    stated = {2**bits - 1: bits for bits in range(9, 16)}.get(first(_TAGS.MaxSampleValue) or 0)
    return Header(
        stream,
        stored_bits if stored_bits < 16 else stated,
        white_is_zero=kind == _WHITE_IS_ZERO,
        premultiplied=first(_TAGS.ExtraSamples) == _PREMULTIPLIED,
    )


def _png_header(stream: IO[bytes]) -> Header:
    chunks, place = {}, 8
    while True:
        stream.seek(place)
        length, name = struct.unpack(">I4s", stream.read(8))
        if name == b"IDAT":
            break
        chunks[name] = stream.read(min(length, 13))
        place += length + 12
    significant = chunks.get(b"sBIT", b"")[:1]
    codes = chunks.get(b"cICP")
    return Header(
        stream if chunks[b"IHDR"][8] == 16 else None,
        significant[0] if significant and 8 <= significant[0] <= 16 else None,
        (codes[0], codes[1]) if codes else None,
    )


def _avif_codes(stream: IO[bytes]) -> tuple[int, int] | None:
    """Find the nclx box of the primary item: a thumbnail or a gain map has one of its own."""
    stream.seek(0)
    meta = dict(_boxes(dict(_boxes(stream.read(_MOST_META_BYTES)))[b"meta"][4:]))
    primary, properties = int.from_bytes(meta[b"pitm"][4:]), dict(_boxes(meta[b"iprp"]))
    listed, links = list(_boxes(properties[b"ipco"])), properties[b"ipma"]
    id_size, index_size, place = 4 if links[0] else 2, 1 + (links[3] & 1), 8
    while place < len(links):
        item, start = int.from_bytes(links[place : place + id_size]), place + id_size + 1
        place = start + links[start - 1] * index_size
        for at in range(start, place, index_size) if item == primary else ():
            index = int.from_bytes(links[at : at + index_size]) % 2 ** (8 * index_size - 1)
            name, body = listed[index - 1]
            if index and name == b"colr" and body.startswith(b"nclx"):
                return int.from_bytes(body[4:6]), int.from_bytes(body[6:8])
    return None


def _boxes(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the name and body of each ISO media box, up to one that gives no plain length."""
    place = 0
    while (length := int.from_bytes(content[place : place + 4])) >= 8:
        yield content[place + 4 : place + 8], content[place + 8 : place + length]
        place += length
