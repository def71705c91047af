"""What a practised user would write: DINOv2-small in PyTorch, batched, and logistic regression.

python -m benchmarks.peer DATA [--bf16] [--groups REGEX]
"""

import argparse
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from transformers import AutoModel

BATCH = 16
MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def load(path):
    """The whole frame, with the same reduced JPEG decoding that handlens uses."""
    image = Image.open(path)
    image.draft(None, (448, 448))
    image = ImageOps.exif_transpose(image).convert("RGB").resize((224, 224))
    return ((np.asarray(image, np.float32) / 255 - MEAN) / STD).transpose(2, 0, 1)


def embed(paths, dtype=torch.float32):
    """Return each photo's class token and mean patch token, joined."""
    network = AutoModel.from_pretrained("facebook/dinov2-small").to(dtype).eval()
    rows = []
    with ThreadPoolExecutor() as pool, torch.inference_mode():
        for start in range(0, len(paths), BATCH):
            batch = np.stack(list(pool.map(load, paths[start : start + BATCH])))
            tokens = network(torch.from_numpy(batch).to(dtype)).last_hidden_state.float()
            rows.append(torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1).numpy())
    return np.concatenate(rows)


def classifier():
    return make_pipeline(
        StandardScaler(), LogisticRegression(max_iter=2000, class_weight="balanced")
    )


def tuned(values, labels, groups):
    """Choose the penalty on grouped inner folds, as handlens does."""
    grid = {"logisticregression__C": [0.01, 0.1, 1, 10]}
    search = GridSearchCV(
        classifier(), grid, scoring="neg_log_loss", cv=StratifiedGroupKFold(4), n_jobs=-1
    )
    return search.fit(values, labels, groups=groups)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--bf16", action="store_true")
    parser.add_argument("--groups", default=".*")
    given = parser.parse_args()
    paths = sorted(given.data.glob("*/*"))
    labels = [path.parent.name for path in paths]
    groups = [re.search(given.groups, path.name)[0] for path in paths]
    values = embed(paths, torch.bfloat16 if given.bf16 else torch.float32)
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    scores = cross_val_score(classifier(), values, labels, groups=groups, cv=folds)
    classifier().fit(values, labels)
    print(json.dumps({"accuracy": scores.mean()}))


if __name__ == "__main__":
    main()
