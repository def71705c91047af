import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from handlens.descriptors import dinov2_embedding, embedding
from handlens.descriptors.embedding_weights import REPOSITORY, REVISION, load_weights
from handlens.photos.drawn import draw_seed
from handlens.support.errors import WeightsError
from tests.helpers import blob, python, scene, write

PICTURE = scene(0, 224, 224)
COMMAND = "import sys; from handlens.cli import main; main(sys.argv[1:])"


def cosine(first, second):
    return np.dot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)


def test_the_graph_agrees_with_transformers(weights):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    network = transformers.AutoModel.from_pretrained(REPOSITORY, revision=REVISION)
    pixels = (PICTURE / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.inference_mode():
        batch = torch.tensor(pixels, dtype=torch.float32).permute(2, 0, 1)[None]
        output = network(batch, output_hidden_states=True)
        early = [network.layernorm(output.hidden_states[block]) for block in (4, 8)]
        expected = torch.cat([*early, output.last_hidden_state]).numpy()
    np.testing.assert_allclose(embedding.dinov2_tokens(PICTURE, "float32"), expected, atol=2e-3)


def test_int8_stays_close_to_float32(weights):
    for picture in (PICTURE, draw_seed("ridged", np.random.default_rng(0))):
        assert (
            cosine(dinov2_embedding(picture), dinov2_embedding(picture, precision="float32")) > 0.99
        )


def test_the_path_for_cpus_without_vnni_gives_the_same_values(weights, monkeypatch):
    expected = dinov2_embedding(PICTURE)
    monkeypatch.setattr(embedding, "_products_saturate", lambda: True)
    monkeypatch.setattr(embedding, "_session", embedding._session.__wrapped__)
    np.testing.assert_array_equal(dinov2_embedding(PICTURE), expected)


def test_neighbours_and_threads_change_nothing(weights):
    batch = [scene(seed) for seed in range(6)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(dinov2_embedding, batch))
    np.testing.assert_array_equal(together, [dinov2_embedding(picture) for picture in batch])


def test_the_whole_frame_counts(weights):
    edged = PICTURE.copy()
    edged[:, :10] = 0
    assert cosine(dinov2_embedding(edged), dinov2_embedding(PICTURE)) < 0.995


def test_a_mask_hides_the_background(weights):
    mask = blob(PICTURE.shape, 0)
    other = np.where(mask[:, :, None], PICTURE, 0).astype(np.uint8)
    features = dinov2_embedding(PICTURE, mask)
    np.testing.assert_array_equal(features, dinov2_embedding(other, mask))
    assert len(features.names) == len(features.values) == 2688
    assert not dinov2_embedding(PICTURE, mask & False).values.any()
    assert np.isfinite(dinov2_embedding([[3]]).values).all()


def test_a_damaged_graph_is_built_again(weights, empty_cache):
    path = write(empty_cache / "dinov2-small-int8-v1.onnx", b"damaged")
    embedding._session.__wrapped__("int8", embedding.GRID, 12)
    assert path.stat().st_size > 10**7


def test_a_weights_folder_is_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDLENS_WEIGHTS", str(tmp_path))
    with pytest.raises(WeightsError, match=r"must hold model\.safetensors"):
        load_weights()
    write(tmp_path / "model.safetensors", b"other weights")
    with pytest.raises(WeightsError, match="is not revision ed25f3a3"):
        load_weights()


def test_without_weights_or_network_training_says_so(seeds, tmp_path, empty_cache):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # bound but not listening: connections are refused
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        arguments = ("train", seeds, "-o", tmp_path / "m.lens")
        result = python(
            COMMAND, *arguments, HF_HUB_CACHE=tmp_path, HF_ENDPOINT=hub, HANDLENS_WEIGHTS=""
        )
    assert result.returncode == 1
    assert "--no-pretrained" in result.stderr.splitlines()[-1]
    assert len(result.stderr.splitlines()) <= 3
    assert not (tmp_path / "m.lens").exists()


def test_telemetry_is_off_before_the_import_and_cached_weights_need_no_network(
    weights, seeds, tmp_path, empty_cache
):
    watch = """
import os, sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network")
        raise OSError
    if event == "import" and arguments[0] in ("onnxruntime", "huggingface_hub"):
        names = "ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"
        print(arguments[0], *map(os.environ.get, names))
sys.addaudithook(watch)
"""
    arguments = ("train", seeds, "-o", tmp_path / "m.lens")
    result = python(
        watch + COMMAND, *arguments, ORT_DISABLE_TELEMETRY=0, HF_HUB_DISABLE_TELEMETRY=0
    )
    assert result.returncode == 0
    assert result.stdout.splitlines()[:2] == ["onnxruntime 1 1", "huggingface_hub 1 1"]
    assert "network" not in result.stdout


def test_zones_split_the_embeddings_mean(weights):
    from handlens.descriptors import dinov2_class, dinov2_embedding, dinov2_zones

    picture = scene()
    zones = dinov2_zones(picture, rows=[4, 12], columns=[16], blocks=[8])
    expected = dinov2_embedding(picture)["dinov2_block8_mean_5"]
    top, bottom = (zones[f"dinov2_block8_row{row}_column0_5"] for row in (0, 1))
    assert top != bottom
    assert dinov2_class(picture).as_dict().items() <= dinov2_embedding(picture).as_dict().items()
    assert (top + 3 * bottom) / 4 == pytest.approx(expected, abs=1e-4)
