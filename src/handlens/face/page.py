"""A page of a gallery's crops."""

from pathlib import Path

import numpy as np

from handlens.face.gallery import Gallery
from handlens.photos.outputs import check_output
from handlens.photos.preview import data_uri
from handlens.report.pages import rendered
from handlens.support.files import atomic_write
from handlens.support.public import public, require
from handlens.support.typed import PathLike


def crop_uris(gallery: Gallery) -> list[str]:
    """Return each crop as a small JPEG, in the order of `Gallery.photos`."""
    return [data_uri(np.dstack([crop] * 3), 90) for crop in gallery.crops]


@public
def write_gallery_page(enrolled: Gallery, path: PathLike) -> None:
    """Write a page that shows every enrolled photo's crop, with its id.

    Parameters
    ----------
    enrolled : Gallery
    path : path
        The HTML file. It holds pictures of faces, so only its owner may read it.

    Returns
    -------
    None

    Examples
    --------
    >>> handlens.write_gallery_page(handlens.enroll("staff.gallery", "people"), "staff.html")
    """
    require(enrolled, Gallery, "a gallery")
    check_output(Path(path))
    photos = [*zip(enrolled.photos, crop_uris(enrolled), strict=True)]
    page = rendered(
        "gallery.html",
        "handlens.face",
        title=Path(path).stem,
        names=sorted(enrolled.names),
        photos=photos,
    )
    with atomic_write(Path(path), private=True) as stream:
        stream.write(page.encode(errors="replace"))
