"""DINOv2-small's weights: the only thing that handlens ever downloads."""

import errno
import hashlib
import logging
import os
import ssl
import urllib.request
from pathlib import Path

import safetensors.numpy

from handlens.support.errors import WeightsError
from handlens.support.faults import causes_of, computer_fault
from handlens.support.typed import Array

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_FILE = "model.safetensors"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_ADDRESS = f"https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{_FILE}"
_OTHER_WAYS = f"or give --weights a folder with its {_FILE}, or train with --no-pretrained"
_ALTERED = "a proxy or a network's sign-in page answered in place of the hub: try another network"


def load_weights() -> dict[str, Array]:
    """Read the pinned weights from the folder in HANDLENS_WEIGHTS, or else from the hub."""
    folder = os.environ.get("HANDLENS_WEIGHTS")
    return safetensors.numpy.load(_from_folder(Path(folder)) if folder else _from_hub())


def _from_folder(folder: Path) -> bytes:
    path = folder / _FILE
    if not path.is_file():
        raise WeightsError(
            f"the weights folder {folder} must hold {_FILE} of {REPOSITORY}: save {_ADDRESS} there"
        )
    if (content := _if_sound(path)) is None:
        raise WeightsError(
            f"{path} is damaged, or is not revision {REVISION[:8]} of {REPOSITORY}: replace it "
            f"with {_ADDRESS}, or leave out --weights and HANDLENS_WEIGHTS to have it downloaded"
        )
    return content


def _from_hub() -> bytes:
    import huggingface_hub as hub
    from huggingface_hub import constants

    # The hub's client overflows if its setting says to wait for more than 24 days.
    patience = constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86400)
    state = "is not on this computer"
    try:
        cached = hub.try_to_load_from_cache(REPOSITORY, _FILE, revision=REVISION)
        if isinstance(cached, str):
            if content := _if_sound(Path(cached)):
                return content
            state = "is damaged on this computer"
        logging.getLogger("handlens").info(
            "Downloading the pretrained network %s (88 MB), %s. No photo is sent.",
            REPOSITORY,
            "as its copy here is damaged" if isinstance(cached, str) else "on the first run only",
        )
        # Offline, this fails at once, where the download would retry for half a minute.
        address = hub.hf_hub_url(REPOSITORY, _FILE, revision=REVISION)
        hub.get_hf_file_metadata(address, token=False, timeout=patience)
        # Unless it is forced, the hub only links to the stored copy again, even a damaged one.
        path = hub.hf_hub_download(
            REPOSITORY, _FILE, revision=REVISION, token=False, force_download=True
        )
        if content := _if_sound(Path(path)):
            return content
        failure, cause = None, _ALTERED
    except Exception as error:  # the HTTP client, the hub and the disk each have their own kinds
        failure, cause = error, _cause_of(error)
    raise WeightsError(
        f"the pretrained network {REPOSITORY} {state} and could not be downloaded, because "
        f"{cause}; {_OTHER_WAYS}"
    ) from failure


def _if_sound(path: Path) -> bytes | None:
    content = path.read_bytes()
    return content if hashlib.sha256(content).hexdigest() == _SHA256 else None


def _cause_of(failure: Exception) -> str:
    """Say why a download failed, and what to do about it."""
    from huggingface_hub import constants, errors

    causes = list(causes_of(failure))
    # The hub has changed its HTTP client before, and its Xet client gives only text.
    names = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    text = " ".join(map(str, causes)).lower()
    codes = {cause.errno for cause in causes if isinstance(cause, OSError) and not _is_tls(cause)}
    statuses = (getattr(getattr(cause, "response", None), "status_code", 0) for cause in causes)
    on_network = "TransportError" in names
    if any(isinstance(cause, errors.OfflineModeIsEnabled) for cause in causes):
        name = "HF_HUB_OFFLINE" if os.environ.get("HF_HUB_OFFLINE") else "TRANSFORMERS_OFFLINE"
        return f"{name} forbids downloads: unset it for one run"
    if codes & {errno.ENOSPC, errno.EDQUOT} or "no space left" in text:
        return f"the disk of {constants.HF_HUB_CACHE} is full: free 200 MB there"
    if not on_network and codes & {errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR}:
        return (
            f"the folder {constants.HF_HUB_CACHE} cannot be used: set HF_HUB_CACHE to a folder "
            "that you may write to"
        )
    if "certificate" in text:
        return (
            "the hub's certificate is not trusted, as happens behind a company's proxy: check the "
            "computer's date, and set SSL_CERT_FILE to your organisation's certificate"
        )
    status = next(filter(None, statuses), 0)
    # A proxy's address that the client cannot use is refused before any request.
    blames_proxy = _has_proxy() and (on_network or (not status and "proxy" in text))
    if "ProxyError" in names or status == 407 or blames_proxy:
        return "the proxy did not connect to the hub: check HTTPS_PROXY, or the system's proxy"
    if status == 429:
        return "the hub has had too many requests from this network (429): try again later"
    if status >= 500:
        return f"the hub is out of order ({status}): try again later"
    if status:
        return (
            f"{constants.ENDPOINT} refused it ({status}): ask whether your network blocks that site"
        )
    if "FileMetadataError" in names or any(map(_is_tls, causes)):
        return _ALTERED
    if names & {"ReadTimeout", "ReadError", "RemoteProtocolError"} or "consistency check" in text:
        return "the connection broke off: try again"
    if on_network or names & {"ConnectionError", "TimeoutError", "gaierror"}:
        return f"{constants.ENDPOINT} cannot be reached: connect to the internet once"
    detail = " ".join(str(failure).split())[:200]
    return computer_fault(failure) or f"of {type(failure).__name__} ({detail}): try again"


def _is_tls(error: BaseException) -> bool:
    return isinstance(error, ssl.SSLError)


def _has_proxy() -> bool:
    return bool({"https", "all"} & urllib.request.getproxies().keys())
