"""Other ways to outline the things on a tray. Each returns a picture of labels."""

import sys

import numpy as np

_SAM_BATCH = 32


def watershed(photo):
    """The usual recipe: even out the light, threshold, and split on the distance map."""
    from scipy import ndimage
    from skimage import color, filters, measure, morphology, segmentation

    grey = color.rgb2gray(photo[..., :3])
    grey = 1 - grey if np.median(grey) > 0.6 else grey
    grey = ndimage.white_tophat(grey, max(grey.shape) // 12)
    mask = ndimage.binary_opening(grey > filters.threshold_otsu(grey), iterations=2)
    depth = ndimage.distance_transform_edt(mask)
    widths = [own.axis_minor_length for own in measure.regionprops(measure.label(mask))]
    radius = np.median(widths or [10]) / 2
    peaks = morphology.h_maxima(filters.gaussian(depth, radius / 5), radius / 20)
    return segmentation.watershed(-depth, measure.label(peaks), mask=mask)


def sam_model():
    from transformers import Sam2Model

    return Sam2Model.from_pretrained("facebook/sam2.1-hiera-tiny").eval()


def sam_pixels(photo):
    import cv2
    import torch

    pixels = (cv2.resize(photo, (1024, 1024)) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(pixels, dtype=torch.float32).permute(2, 0, 1)[None]


def segment_anything(model, photo):
    """Prompt SAM 2.1 once in each part that the watershed finds, which spares a grid of prompts.

    The surest masks that are no larger than a fiftieth of the frame are kept, unless they overlap.
    """
    import cv2
    import torch
    from skimage import measure

    places = np.array([own.centroid[::-1] for own in measure.regionprops(watershed(photo))])
    points = torch.tensor(places[:400] * 1024 / photo.shape[1::-1], dtype=torch.float32)
    found = []
    with torch.inference_mode():
        embeddings = model.get_image_embeddings(sam_pixels(photo))
        for batch in points.split(_SAM_BATCH):
            answer = model(
                image_embeddings=embeddings,
                input_points=batch[None, :, None],
                input_labels=torch.ones((1, len(batch), 1), dtype=torch.long),
            )
            masks = answer.pred_masks.numpy().reshape(-1, 256, 256)
            found += zip(answer.iou_scores.flatten().tolist(), masks, strict=True)
    labels = np.zeros(photo.shape[:2], np.int32)
    for score, log_odds in sorted(found, key=lambda pair: -pair[0]):
        if score > 0.7 and 0 < (log_odds > 0).mean() < 0.02:
            mask = cv2.resize(log_odds, labels.shape[::-1]) > 0
            if mask.any() and (labels[mask] > 0).mean() < 0.3:
                labels[mask & (labels == 0)] = labels.max() + 1
    return labels


if __name__ == "__main__":
    from skimage import io, measure

    parts = measure.regionprops(watershed(io.imread(sys.argv[1])))
    print(len([(own.axis_major_length, own.axis_minor_length) for own in parts]))
