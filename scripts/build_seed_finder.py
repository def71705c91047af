"""Rebuild the network that finds seeds on a cluttered or crowded tray.

python -m scripts.build_seed_finder DATA

DATA holds koklu-rice, whose kernels give the drawn rice its shapes and textures, and
rice-leaf-sources, whose photos by Sethy give some backgrounds their pattern. No photo of a tray is
learnt from. This needs the `cnn` extra.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.nn import functional

from handlens.grain.seed_finder import GAMMA, SEED_WIDTH, SHIPPED_FINDER, WAY_UNIT
from scripts.tray_scenes import SIDE, scene
from tests.grain.drawing import cut_out

SCENES, STEPS, BATCH, CROP = 11_000, 20_000, 12, 128
WIDTHS = (32, 48, 64, 96)


def real_kernels(data):
    """Return each kernel's outline from -1 to 1, and its brightness relative to its mean."""
    kernels = []
    for path in sorted(Path(data, "koklu-rice").glob("*/*"))[::4]:
        sprite = cut_out(np.array(Image.open(path).convert("RGB")))
        left, top, columns, rows = cv2.boundingRect(np.uint8(sprite[..., 3] > 0.5))
        sprite = np.float32(sprite[top : top + rows, left : left + columns])
        inside = np.uint8(sprite[..., 3] > 0.5)
        points = max(cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
        outline = (points[::3, 0] / [columns - 1, rows - 1] * 2 - 1) @ [1, 1j]
        core = cv2.erode(np.pad(inside, 1), np.ones((5, 5), np.uint8))[1:-1, 1:-1] > 0
        grey = np.where(core, sprite[..., 1] / sprite[core, 1].mean(), 1)
        kernels.append((outline, cv2.resize(grey, (48, 16), interpolation=cv2.INTER_AREA)))
    return kernels


def make_scenes(data, numbers):
    paths = sorted(Path(data, "rice-leaf-sources/sethy").glob("*/*"))[::4]
    photos = [np.array(Image.open(path).convert("L").resize((128, 128))) for path in paths]
    draw = partial(scene, width=SEED_WIDTH, kernels=real_kernels(data), photos=photos)
    with ProcessPoolExecutor(initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        return [*map(np.array, zip(*pool.map(draw, numbers, chunksize=100), strict=True))]


def layer(inputs, outputs, stride=1, size=3):
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Finder(nn.Module):
    """A small U-Net. At its narrowest it is told what the things in the whole picture are like.

    For each pixel it gives the log odds of a thing and of a foreign one, the log odds of depth, and
    the way to the thing's middle.
    """

    def __init__(self):
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(layer(inputs, width, 2), layer(width, width))
            for inputs, width in zip((3, *WIDTHS), WIDTHS, strict=False)
        )
        self.attention, self.lot = nn.Conv2d(WIDTHS[-1], 1, 1), nn.Conv2d(WIDTHS[-1], WIDTHS[-1], 1)
        self.middle = layer(WIDTHS[-1], WIDTHS[-1])
        self.narrow = nn.ModuleList(
            map(partial(nn.Conv2d, kernel_size=1), WIDTHS[1:], WIDTHS, strict=False)
        )
        self.up = nn.ModuleList(layer(width, width) for width in WIDTHS[:-1])
        self.answers = nn.Conv2d(WIDTHS[0], 5 * 4, 1)

    def forward(self, picture):
        levels = [picture]
        for block in self.down:
            levels.append(block(levels[-1]))
        values = levels.pop()
        weights = torch.sigmoid(self.attention(values))
        lot = (weights * values).mean((2, 3), True) / (weights.mean((2, 3), True) + 1e-4)
        values = self.middle(values + self.lot(lot))
        for narrow, block in zip(self.narrow[::-1], self.up[::-1], strict=True):
            values = block(levels.pop() + functional.interpolate(narrow(values), scale_factor=2))
        return functional.pixel_shuffle(self.answers(values), 2)


def batch_of(random, pictures, answers):
    """Return crops that are mirrored, turned and exposed afresh, with their answers."""
    crops, truths = [], []
    for index in random.integers(len(pictures), size=BATCH):
        top, left = random.integers(SIDE - CROP + 1, size=2)
        box = np.s_[index, top : top + CROP, left : left + CROP]
        crop, truth = pictures[box], answers[box].copy()
        for axis in (0, 1):
            if random.random() < 0.5:
                crop, truth = np.flip(crop, axis), np.flip(truth, axis)
                truth[..., 2 + axis] *= -1
        if random.random() < 0.5:
            crop, truth = crop.swapaxes(0, 1), truth.swapaxes(0, 1)[..., [0, 1, 3, 2]]
        white = (pictures[index, ::4, ::4].max() + 8.0) * np.exp(random.uniform(-0.15, 0.6))
        table = np.arange(256)[:, None] * random.normal(1, 0.04, 3) / white
        table = 2 * np.minimum(table, 1.2) ** (GAMMA * np.exp(random.normal(0, 0.12))) - 1
        crops.append(cv2.LUT(np.ascontiguousarray(crop), np.float32(table)[:, None]))
        truths.append(truth)
    return (torch.from_numpy(np.array(part)).permute(0, 3, 1, 2) for part in (crops, truths))


def losses(given, truth):
    """Edges between things, and the pixels of small things, weigh most."""
    given = given.float()
    kind, depth, way = truth[:, 0], truth[:, 1] / 100, truth[:, 2:] / (2 * WAY_UNIT)
    thing, foreign = (kind > 0).float(), (kind == 2).float()
    entropy = partial(functional.binary_cross_entropy_with_logits, reduction="none")
    near = thing / (0.6 + way.abs().sum(1))
    errors = functional.smooth_l1_loss(given[:, 3:], way, reduction="none", beta=0.03).sum(1)
    return torch.stack(
        [
            2 * entropy(given[:, 0], thing).mean(),
            0.7 * (entropy(given[:, 1], foreign) * near * (1 + foreign)).sum() / (near.sum() + 1),
            4 * entropy(given[:, 2], depth).mean(),
            3 * (errors * near * (1 - 0.7 * foreign)).sum() / (near.sum() + 1),
        ]
    )


def fit(finder, pictures, answers, steps, rate=4e-3, after=lambda step, loss: None):
    random, finder = np.random.default_rng(steps), finder.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(
        finder.parameters(), rate, (0.9, 0.98), weight_decay=0.03, fused=True
    )
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 150, 1, 1.6 * (1 - step / steps))
        crops, truth = batch_of(random, pictures, answers)
        with torch.autocast("cpu", torch.bfloat16):
            given = finder(crops)
        loss = losses(given, truth.contiguous())
        optimiser.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(finder.parameters(), 2)
        optimiser.step()
        after(step, loss.detach())
    return finder.eval()


def save(finder, path):
    sizes = {"picture": {2: "rows", 3: "columns"}}
    example = (torch.zeros(1, 3, CROP, CROP),)
    torch.onnx.export(
        finder.eval(),
        example,
        path,
        input_names=["picture"],
        dynamic_axes=sizes,
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    torch.manual_seed(0)
    save(fit(Finder(), *make_scenes(sys.argv[1], range(SCENES)), STEPS), SHIPPED_FINDER)
