"""The DINOv2-small embedding, run on ONNX Runtime."""

import contextlib
import logging
import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from handlens.descriptors.features import Features, numbered
from handlens.descriptors.inputs import one_of, positions, prepared
from handlens.support.errors import ComputerError, HandlensError
from handlens.support.faults import computer_fault, library
from handlens.support.files import atomic_write, cache_folder
from handlens.support.onnx_session import onnx_session
from handlens.support.typed import Array, Floats, Pixels

SIDE, PATCH, WIDTH = 224, 14, 384
GRID = SIDE // PATCH
#: The transformer blocks whose tokens are read. The earlier ones carry texture.
BLOCKS = (4, 8, 12)
PRECISIONS = ("int8", "int8-weights", "float32")
_UNITS = tuple(numbered("", WIDTH))
_GRAPH_VERSION = 1
#: The published weights have positions for a square of this many patches a side.
_LEARNT_GRID = 37
_LOADING = threading.Lock()


def dinov2_embedding(
    image: ArrayLike, mask: ArrayLike | None = None, *, precision: str = "int8", depth: int = 12
) -> Features:
    """The class token, and the mean and spread of the patch tokens of three blocks.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
        The whole frame is stretched to 224 x 224.
    mask : array of shape (rows, columns), optional
        Pixels outside are blanked to grey, and patches weigh by their share inside.
    precision : {"int8", "int8-weights", "float32"}
        "int8-weights" computes in float32, as an exported ONNX file does.
    depth : {12, 8, 4}
        How many of the network's blocks run. Fewer are quicker, and give the values of those
        blocks alone, without the class token.

    Returns
    -------
    Features
        At full depth 2,688 values, named like ``dinov2_class_0`` and ``dinov2_block4_mean_0``.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (200, 100, 0), np.uint8)
    >>> handlens.descriptors.dinov2_embedding(picture).values.shape
    (2688,)
    """
    pixels, inside = prepared(image, mask, "rgb")
    one_of("precision", precision, PRECISIONS)
    parts = _parts_at(depth)
    weights: Array = np.ones(GRID * GRID, np.float32)
    if inside.size:
        weights = cv2.resize(
            inside.astype("f4"), (GRID, GRID), interpolation=cv2.INTER_AREA
        ).ravel()
    if not weights.any():
        return Features(np.zeros(len(parts) * WIDTH, np.float32), (["dinov2"], parts, _UNITS))
    weights /= weights.sum()
    tokens = dinov2_tokens(_blanked(pixels, inside), precision, depth)
    # einsum, unlike a matrix product, gives the same digits whatever the BLAS threads.
    mean = np.einsum("p,bpw->bw", weights, tokens[:, 1:])
    away = tokens[:, 1:] - mean[:, None]
    spread = np.sqrt(np.einsum("p,bpw->bw", weights, np.square(away, out=away)))
    values = np.concatenate([tokens[-1, :1], mean, spread])[-len(parts) :].ravel()
    return Features(values, (["dinov2"], parts, _UNITS))


def _parts_at(depth: int) -> list[str]:
    """Name the runs of 384 values that the embedding has at this depth."""
    if depth not in BLOCKS:
        raise HandlensError(f"depth must be 4, 8 or 12, not {depth!r}")
    pools = [f"block{block}_{pool}" for pool in ("mean", "std") for block in _blocks_to(depth)]
    return ["class", *pools] if depth == BLOCKS[-1] else pools


def _blocks_to(depth: int) -> tuple[int, ...]:
    return tuple(block for block in BLOCKS if block <= depth)


def dinov2_class(
    image: ArrayLike, mask: ArrayLike | None = None, *, precision: str = "int8"
) -> Features:
    """The class token alone: the first 384 values of `dinov2_embedding`.

    Parameters
    ----------
    image, mask, precision
        As for `dinov2_embedding`.

    Returns
    -------
    Features
        384 values.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (200, 100, 0), np.uint8)
    >>> handlens.descriptors.dinov2_class(picture).values.shape
    (384,)
    """
    tokens = dinov2_tokens(_blanked(*prepared(image, mask, "rgb")), precision)
    return Features(tokens[-1, 0].copy(), (["dinov2_class"], _UNITS))


def dinov2_zones(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    rows: Sequence[int] = (GRID,),
    columns: Sequence[int] = (3, 10, 3),
    blocks: Sequence[int] = BLOCKS,
    precision: str = "int8",
) -> Features:
    """The mean patch token in each zone of a grid, which tells where things are.

    Parameters
    ----------
    image, mask, precision
        As for `dinov2_embedding`; the mask only blanks.
    rows, columns : list of int
        How many of the 16 patches each zone spans, from the top and from the left.
    blocks : list of int
        Any of 4, 8 and 12.

    Returns
    -------
    Features
        384 values a block and zone, named like ``dinov2_block4_row0_column2_0``.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (200, 100, 0), np.uint8)
    >>> len(handlens.descriptors.dinov2_zones(picture, rows=[8, 8], columns=[16], blocks=[8]))
    768
    """
    pixels, inside = prepared(image, mask, "rgb")
    if any(sum(spans) != GRID or min(spans) < 1 for spans in (rows, columns)):
        raise HandlensError(f"rows and columns must each add up to {GRID} patches")
    names = [f"block{block}" for block in blocks]
    chosen = positions("blocks", names, [f"block{block}" for block in BLOCKS])
    tokens = dinov2_tokens(_blanked(pixels, inside), precision)[chosen, 1:]
    sums = tokens.reshape(-1, GRID, GRID, WIDTH)
    for axis, spans in enumerate((rows, columns), 1):
        sums = np.add.reduceat(sums, np.cumsum(spans) - spans, axis)
    means = sums / np.outer(rows, columns).astype(np.float32)[..., None]
    zones = numbered("row", len(rows)), numbered("column", len(columns))
    return Features(means.ravel(), (["dinov2"], names, *zones, _UNITS))


def _blanked(pixels: Pixels, inside: Pixels) -> Pixels:
    return np.where(inside[:, :, None], pixels, np.uint8(128)) if inside.size else pixels


def dinov2_by_patch(pixels: Pixels, precision: str = "int8", depth: int = 12) -> Floats:
    """Return values of shape (16, 16, values) whose mean over the patches is the embedding."""
    tokens = dinov2_tokens(pixels, precision, depth)
    patches = tokens[:, 1:]
    squares = np.square(patches - patches.mean(axis=1, keepdims=True))
    spread = np.sqrt(squares.mean(axis=1, keepdims=True)) + 1e-12
    everywhere = np.broadcast_to(tokens[-1:, :1], patches[:1].shape)  # the class token has no place
    parts = np.concatenate([everywhere, patches, (squares / spread + spread) / 2])
    return parts[-len(_parts_at(depth)) :].swapaxes(0, 1).reshape(GRID, GRID, -1)


def dinov2_tokens(pixels: Pixels, precision: str, depth: int = 12) -> Floats:
    """Return the normalised tokens of an RGB picture: (blocks, class token + patches, width).

    One picture a call: int8 activations share a scale, so a batch would couple its photos.
    """
    one_of("precision", precision, PRECISIONS)
    if pixels.shape[:2] != (SIDE, SIDE):
        pixels = np.asarray(Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
    return _tokens(_patches(pixels).tobytes(), precision, depth)


def dinov2_grid(pixels: Pixels, patches: int) -> tuple[Floats, Floats]:
    """Return the int8 tokens of about this many patches, which keep the picture's proportions.

    Their shape is (rows, columns, 1152): the tokens of the three blocks lie side by side. The last
    block's class token comes second.
    """
    rows = min(max(1, round(np.sqrt(patches * pixels.shape[0] / pixels.shape[1]))), patches)
    columns = round(patches / rows)
    resized = Image.fromarray(pixels).resize(
        (columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC, reducing_gap=3
    )
    learnt = np.eye(_LEARNT_GRID, dtype=np.float32)
    inputs = {
        name: cv2.resize(learnt, (_LEARNT_GRID, count), interpolation=cv2.INTER_CUBIC)
        for name, count in (("down", rows), ("across", columns))
    }
    with _LOADING:
        session = _session("int8", None, BLOCKS[-1])
    tokens: Floats = session.run(None, inputs | {"patches": _patches(np.asarray(resized))})[0]
    return tokens[:, 1:].swapaxes(0, 1).reshape(rows, columns, -1), tokens[-1, 0].copy()


def _patches(pixels: Pixels) -> Pixels:
    """Return a row of pixels for each patch, in the shape that the network takes."""
    apart = pixels.reshape(len(pixels) // PATCH, PATCH, -1, 3 * PATCH).swapaxes(1, 2)
    return apart.reshape(1, -1, 3 * PATCH**2)


@lru_cache(maxsize=16)  # several steps may pool the tokens of one picture
def _tokens(patches: bytes, precision: str, depth: int) -> Floats:
    with _LOADING:
        session = _session(precision, GRID, depth)
    given = np.frombuffer(patches, np.uint8).reshape(1, GRID * GRID, -1)
    tokens: Floats = session.run(None, {"patches": given})[0]
    tokens.flags.writeable = False
    return tokens


@cache
def _session(precision: str, grid: int | None, depth: int) -> Any:
    def network() -> bytes:
        from handlens.descriptors.embedding_graph import assemble
        from handlens.descriptors.embedding_weights import load_weights

        weights = load_weights()
        logging.getLogger("handlens").info(
            "Preparing the pretrained network, on the first run only."
        )
        return assemble(weights, grid, _blocks_to(depth), precision)

    name = f"dinov2-small-{precision}{'' if grid else '-any-grid'}"
    name += f"-{depth}-blocks" if depth < BLOCKS[-1] else ""
    return _start(name, network, widen=_products_saturate())


def _products_saturate() -> bool:
    """Tell whether this CPU clips sums of uint8 x int8 products, as x86 without VNNI does."""

    def probe() -> bytes:
        from handlens.descriptors.embedding_graph import saturation_probe

        return saturation_probe(WIDTH)

    ones = np.ones((8, WIDTH), np.float32)
    sums = _start("saturation-probe", probe, widen=False).run(None, {"ones": ones})[0]
    return not np.allclose(sums, WIDTH, rtol=1e-4)


def _start(name: str, build: Callable[[], bytes], *, widen: bool) -> Any:
    """Start a session on a cached graph."""
    library("onnxruntime")  # if it cannot be loaded, no graph is at fault
    start = partial(onnx_session, widen=widen)
    path = cache_folder() / f"{name}-v{_GRAPH_VERSION}.onnx"
    with contextlib.suppress(Exception):  # missing or damaged: build it again
        return start(str(path))
    graph = build()
    with contextlib.suppress(HandlensError), atomic_write(path) as stream:  # a cache is optional
        stream.write(graph)
    try:
        return start(graph)
    except Exception as error:  # ONNX Runtime's errors share no narrower class
        cause = computer_fault(error) or "install onnxruntime again"
        raise ComputerError(f"the pretrained network cannot start: {cause}") from error
