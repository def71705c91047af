"""The gallery file; docs/model-file.md describes it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import handlens
from handlens.face.embedding import EMBEDDING_WIDTH, PATCHES
from handlens.face.gallery import Gallery
from handlens.face.head import FaceHead
from handlens.face.pixels import FULL
from handlens.face.spaces import floats, narrowed
from handlens.learning.stored import Stored, flattened
from handlens.model.archive import read_archive, write_archive
from handlens.photos.outputs import check_output
from handlens.photos.view import LATEST_DECODING
from handlens.support.errors import HandlensError, NewerFileError
from handlens.support.files import atomic_write
from handlens.support.public import public
from handlens.support.typed import Array, PathLike

FORMAT, FORMAT_VERSION = "handlens-gallery", 3
_FIELDS = ("notice", "people", "decoding")


def save_gallery(gallery: Gallery, path: Path) -> None:
    """Call this only while holding the gallery's lock."""
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": handlens.__version__,
        "notice": "Biometric data: this file holds grey pictures of the faces of these people.",
        "people": gallery.names,
        "decoding": gallery.decoding,
    }
    arrays = flattened(
        {
            "crops": gallery.crops,
            "owners": gallery.owners.astype("i8"),
            "digests": gallery.digests,
            "embeddings": None if gallery.embeddings is None else narrowed(gallery.embeddings),
            "questioned": gallery.questioned,
            "head": gallery.head.saved() if gallery.head else None,
        }
    )
    check_output(path)
    with atomic_write(path, private=True) as stream:
        write_archive(stream, manifest, arrays)


@public
def load_gallery(path: PathLike) -> Gallery:
    """Open a gallery file. No code from the file is run.

    Parameters
    ----------
    path : path
        A file that `enroll` wrote, in this or an earlier version.

    Returns
    -------
    Gallery

    Examples
    --------
    >>> gallery = handlens.enroll("staff.gallery", "people")
    >>> handlens.load_gallery("staff.gallery").names
    ['p00', 'p01', 'p02']
    """
    if not Path(path).is_file():
        raise HandlensError(f"there is no gallery {path}: `handlens face enroll` makes one")
    return read_archive(Path(path), FORMAT, FORMAT_VERSION, _gallery, _FIELDS)


def _gallery(manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> Gallery:
    names, stored, count = list(manifest["people"]), Stored(arrays), len(arrays["owners"])
    owners = stored.array("owners", "i8", count)
    if len({name for name in names if isinstance(name, str)}) != len(names) or set(
        owners.tolist()
    ) != set(range(len(names))):
        raise ValueError("people")
    decoding = manifest["decoding"] if manifest["format_version"] > 1 else 1
    if decoding not in range(1, LATEST_DECODING + 1):
        raise NewerFileError(f"decoding {decoding!r}")
    head = FaceHead.load(stored / "head", 0, len(names)) if names else None
    return Gallery(
        names,
        stored.array("crops", "u1", count, *FULL),
        owners,
        stored.array("digests", "u1", count, 32),
        head,
        decoding=decoding if names else LATEST_DECODING,
        embeddings=floats(stored, "embeddings", count, len(PATCHES), EMBEDDING_WIDTH)
        if "embeddings" in stored
        else None,
        questioned=stored.array("questioned", "b1", count) if "questioned" in stored else None,
    )
