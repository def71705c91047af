"""The ONNX file, in runtimes that know nothing of handlens."""

import json
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
import pytest
from PIL import Image

import handlens
from tests.helpers import ROOT, python, scene

#: `npm install --prefix tests/model` puts it there.
WEB_RUNTIME = ROOT / "tests/model/node_modules/onnxruntime-web/dist"
BARE = """
import json, sys, numpy, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1])
classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
answers = [session.run(None, {"image": one}) for one in numpy.load(sys.argv[2]).values()]
assert [output.name for output in session.get_outputs()] == ["probabilities", "status"]
assert "handlens" not in sys.modules
print(json.dumps([[dict(zip(classes, shares.tolist())), int(code)] for shares, code in answers]))
"""
IN_A_BROWSER = """async ([shape, pixels]) => {
    const ort = await import("./dist/ort.wasm.min.mjs");
    const session = await ort.InferenceSession.create("./model.onnx");
    const image = new ort.Tensor("uint8", Uint8Array.from(pixels), shape);
    const answer = await session.run({ image });
    return [[...answer.probabilities.data], Number(answer.status.data[0])];
}"""
STATUSES = ["ok", "unsure", "unfamiliar"]


@pytest.fixture(scope="module")
def portable(weights, seeds, tmp_path_factory):
    path = tmp_path_factory.mktemp("portable") / "model.onnx"
    handlens.train(seeds).save(path)
    return path


def pictures_of(new_seeds):
    sizes = [(160, 160), (900, 700), (301, 299)]
    files = sorted(new_seeds.glob("*/*"))[::6]
    seeds = (Image.open(file).resize(size) for file, size in zip(files, sizes, strict=True))
    return [*map(np.asarray, seeds), scene(), np.zeros((1, 1, 3), np.uint8)]


def agree(path, pictures, tmp_path):
    np.savez(tmp_path / "pictures.npz", *pictures)
    result = python(BARE, path, tmp_path / "pictures.npz")
    assert result.stderr == ""
    rows = handlens.load(path).predict(pictures)
    for row, (shares, status) in zip(rows, json.loads(result.stdout), strict=True):
        assert STATUSES[status] == row.status
        assert row.status == "unfamiliar" or shares == pytest.approx(row.probabilities, abs=0.03)
    return [row.status for row in rows]


def test_bare_onnx_runtime_gives_the_librarys_answers(portable, new_seeds, tmp_path):
    assert {"ok", "unfamiliar"} <= {*agree(portable, pictures_of(new_seeds), tmp_path)}
    graph = onnx.load(portable)
    onnx.checker.check_model(graph, full_check=True)
    assert {node.domain for node in graph.graph.node} == {""}
    assert portable.stat().st_size < 30e6


def test_the_command_prints_both_scores_and_the_file_catches_too(
    cli, weights, seeds, new_seeds, tmp_path
):
    path = tmp_path / "m.onnx"
    options = "--catch", "ridged", "--recall", "99.99999999"
    assert "The full model, which a .lens file holds, scored" in cli("train", seeds, "-o", path).out
    about = cli("train", seeds, "-o", path, *options, "--json").json
    assert (about["recipe"], about["full_model"].keys()) == ("embedding", {"accuracy", "interval"})
    assert "unsure" in agree(path, pictures_of(new_seeds)[:1], tmp_path)


def test_a_browser_gives_them_too(portable, new_seeds, browser):
    if not WEB_RUNTIME.is_dir() and not os.environ.get("CI"):
        pytest.skip("onnxruntime-web is not installed")
    (portable.parent / "dist").symlink_to(WEB_RUNTIME)

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=portable.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page, pictures = browser.new_page(), pictures_of(new_seeds)[2:4]
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        for picture, row in zip(pictures, handlens.load(portable).predict(pictures), strict=True):
            shares, status = page.evaluate(
                IN_A_BROWSER, [[*picture.shape], picture.ravel().tolist()]
            )
            assert STATUSES[status] == row.status
            assert status or shares == pytest.approx([*row.probabilities.values()], abs=0.03)
        server.shutdown()


def test_what_cannot_be_done_gets_one_line_and_loses_nothing(cli, seeds, model_file, tmp_path):
    (theirs := tmp_path / "theirs.onnx").write_bytes(b"another program's")
    assert "is not a handlens model" in cli("train", seeds, "-o", theirs).error
    assert "is not a handlens model" in cli("predict", theirs, seeds).error
    assert (
        "leave out --no-pretrained"
        in cli("train", seeds, "-o", tmp_path / "m.onnx", "--no-pretrained").error
    )
    with pytest.raises(handlens.UsageError, match="train again"):
        handlens.load(model_file).save(tmp_path / "m.onnx")
    assert [*tmp_path.iterdir()] == [theirs]
