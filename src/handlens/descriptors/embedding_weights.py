"""DINOv2-small's weights: the only thing that handlens ever downloads."""

import hashlib
import logging
import os
from pathlib import Path

import safetensors.numpy

from handlens.support.errors import WeightsError
from handlens.support.typed import Array

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_FILE = "model.safetensors"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"


def load_weights() -> dict[str, Array]:
    """Read the pinned weights from the folder in HANDLENS_WEIGHTS, or else from the hub."""
    folder = os.environ.get("HANDLENS_WEIGHTS")
    path = Path(folder, _FILE) if folder else _from_hub()
    if not path.is_file():
        raise WeightsError(f"the weights folder {folder} must hold {_FILE} of {REPOSITORY}")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != _SHA256:
        raise WeightsError(
            f"{path} is damaged, or is not revision {REVISION[:8]} of {REPOSITORY}: delete it and "
            "download it again"
        )
    return safetensors.numpy.load(content)


def _from_hub() -> Path:
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(REPOSITORY, _FILE, revision=REVISION)
    if isinstance(cached, str):
        return Path(cached)
    logging.getLogger("handlens").info(
        "Downloading the pretrained network %s (88 MB), on the first run only. No photo is sent.",
        REPOSITORY,
    )
    try:
        # Offline, this fails at once, where the download would retry for half a minute.
        address = huggingface_hub.hf_hub_url(REPOSITORY, _FILE, revision=REVISION)
        huggingface_hub.get_hf_file_metadata(address, token=False)
        return Path(
            huggingface_hub.hf_hub_download(REPOSITORY, _FILE, revision=REVISION, token=False)
        )
    except Exception as error:  # the HTTP client, the hub and the disk each have their own kinds
        raise WeightsError(
            f"the pretrained network {REPOSITORY} is not on this computer and could not be "
            f"downloaded: connect to the internet once, give --weights a folder with its {_FILE}, "
            "or train with --no-pretrained"
        ) from error
