"""Outline the main leaf in Sethy's field photos with SAM 2.1, as lessons for the shipped outliner.

python -m scripts.label_field_leaves DATA FOLDER

DATA holds rice-leaf-sources. FOLDER gets a mask for each photo that has a clear leaf. This needs
the `peer` extra.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks.tray_peers import sam_model, sam_pixels

#: Places among `field_photos` where SAM cuts off a lesion, or takes one leaf of several.
_WRONG = {0, 3, 4, 7, 18, 29, 36, 39, 58, 73, 75, 84, 114}
_PROMPTS = [[512, 512], [400, 400], [624, 400], [400, 624], [624, 624]]


def field_photos(data):
    source = Path(data, "rice-leaf-sources/sethy")
    diseases = ("bacterial-blight", "blast", "brown-spot")
    return [photo for disease in diseases for photo in sorted((source / disease).iterdir())[::2]]


def proposals(photos):
    """Yield each photo's candidate masks, as 256 x 256 log odds, and SAM's scores for them."""
    import torch

    model = sam_model()
    points = torch.tensor(_PROMPTS, dtype=torch.float32)[None, :, None]
    for photo in photos:
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
            found = model(
                pixel_values=sam_pixels(np.array(Image.open(photo).convert("RGB"))),
                input_points=points,
                input_labels=torch.ones(points.shape[:3], dtype=torch.long),
                multimask_output=True,
            )
        masks, scores = found.pred_masks.float().numpy(), found.iou_scores.float().numpy()
        yield masks.reshape(-1, 256, 256), scores.ravel()


def main_leaf(picture, masks, scores):
    """Return the surest large mask that is plant-coloured and in the middle, if there is one."""
    hue, saturation, _ = cv2.split(cv2.cvtColor(cv2.resize(picture, (256, 256)), cv2.COLOR_RGB2HSV))
    plant = (hue > 15) & (hue < 90) & (saturation > 40)
    merits = {
        place: score + 0.15 * mask.mean() ** 0.5
        for place, (mask, score) in enumerate(zip(masks > 0, scores, strict=True))
        if score > 0.8
        and mask.mean() > 0.04
        and plant[mask].mean() > 0.5
        and mask[100:156, 100:156].mean() > 0.4
    }
    if not merits:
        return None
    best = masks[max(merits, key=merits.get)].astype(np.float32)
    return ndimage.binary_fill_holes(cv2.resize(best, picture.shape[1::-1]) > 0)


def label(photos, proposed, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for place, (photo, (masks, scores)) in enumerate(zip(photos, proposed, strict=True)):
        leaf = main_leaf(np.array(Image.open(photo).convert("RGB")), masks, scores)
        if leaf is not None and place not in _WRONG:
            Image.fromarray(leaf).save(folder / f"{photo.name}.png")


if __name__ == "__main__":
    listed = field_photos(sys.argv[1])
    label(listed, proposals(listed), Path(sys.argv[2]))
