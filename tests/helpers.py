import io
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from hypothesis import strategies as st
from PIL import Image

from handlens.photos.decode import decoded
from handlens.photos.view import View

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
SEEDS = st.integers(0, 2**32 - 1)


def scene(seed=0, rows=96, columns=128):
    """Smooth, colourful and without any symmetry, like a photo."""
    coarse = np.random.default_rng(seed).integers(20, 235, (9, 12, 3), np.uint8)
    return cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)


def encoded(picture, kind="PNG", **options):
    stream = io.BytesIO()
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image.save(stream, kind, **options)
    return stream.getvalue()


def decode(content, side=None):
    with decoded(io.BytesIO(content), View("square", side) if side else View()) as pixels:
        return pixels


def write(path, content=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(scene()) if content is None else content)
    return path


def part_of(data, rows):
    """Return these rows of each class's photos."""
    return [path for folder in sorted(data.iterdir()) for path in sorted(folder.iterdir())[rows]]


def copied(paths, folder):
    for path in paths:
        write(folder / path.parent.name / path.name, path.read_bytes())
    return folder


def gap(first, second):
    return np.abs(np.asarray(first, float) - second).mean()


def python(code, *arguments, **environment):
    """Run code in a new process, and return it finished."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    variables = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)


@st.composite
def pictures(draw, least=1, most=40, colour=False):
    """Noise over a wide or narrow range of levels, so that ties and flat pictures occur."""
    shape = [draw(st.integers(least, most)), draw(st.integers(least, most))] + [3] * colour
    spread = draw(st.sampled_from([256, 256, 40, 3, 1]))
    lowest = draw(st.integers(0, 256 - spread))
    return np.random.default_rng(draw(SEEDS)).integers(lowest, lowest + spread, shape, np.uint8)


def blob(shape, seed):
    """A mask of a few smooth patches, never empty."""
    field = cv2.GaussianBlur(np.random.default_rng(seed).random(shape[:2]), (0, 0), 3)
    return field >= np.quantile(field, 0.4)
