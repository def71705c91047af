"""A model as one ONNX file, from pixels to status, in standard operators alone."""

import base64
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto

from handlens.descriptors.embedding import BLOCKS, GRID, PATCH, SIDE, WIDTH
from handlens.descriptors.embedding_graph import HEADS, FloatGraph, Graph, add_network
from handlens.descriptors.embedding_weights import load_weights
from handlens.learning.head import OK, STATUSES, UNFAMILIAR, UNSURE
from handlens.learning.judge import Judge
from handlens.learning.linear import LinearHead
from handlens.learning.scaling import LIMIT
from handlens.model.general import is_portable
from handlens.model.model import Model
from handlens.support.errors import UsageError
from handlens.support.files import explaining
from handlens.support.typed import Array

#: The key, in the metadata, of the model's own archive in Base64. It lets handlens open the file.
_ARCHIVE = "handlens"


class _StandardGraph(FloatGraph):
    """Uses only operators that every runtime has. Runtimes differ on int8 products."""

    opsets: ClassVar[Mapping[str, int]] = {"": 18}

    def attended(self, queries: str, keys: str, values: str) -> str:
        def by_head(tokens: str, *order: int) -> str:
            return self.transposed(tokens, (-1, HEADS, WIDTH // HEADS), order)

        scaled = self.add("Mul", by_head(queries, 1, 0, 2), _number(math.sqrt(HEADS / WIDTH)))
        shares = self.add("Softmax", self.add("MatMul", scaled, by_head(keys, 1, 2, 0)), axis=-1)
        mixed = self.add("MatMul", shares, by_head(values, 1, 0, 2))
        return self.add(
            "Reshape", self.add("Transpose", mixed, perm=[1, 0, 2]), _ints(1, -1, WIDTH)
        )

    def gelu(self, values: str) -> str:
        erf = self.add("Erf", self.add("Div", values, _number(math.sqrt(2))))
        return self.add(
            "Mul", self.add("Mul", values, self.add("Add", erf, _number(1))), _number(0.5)
        )

    def transposed(self, values: str, shape: tuple[int, ...], order: tuple[int, ...]) -> str:
        return self.add("Transpose", self.add("Reshape", values, _ints(*shape)), perm=order)

    def named(self, name: str, values: str) -> None:
        self.nodes.append(onnx.helper.make_node("Identity", [values], [name]))


def portable_file(model: Model, archive: bytes) -> bytes:
    """Return the ONNX file of a model that uses the embedding alone. It carries the `archive`."""
    head = model.judge.head
    if not is_portable(model.recipe) or not isinstance(head, LinearHead):
        raise UsageError(
            "a saved model cannot be turned into ONNX: train again, with an output named like "
            "model.onnx"
        )
    graph = _StandardGraph()
    tokens = add_network(graph, load_weights(), _patches(graph), GRID, BLOCKS, quantised=True)
    values = _embedding(graph, tokens)
    graph.named("probabilities", probabilities := _probabilities(graph, values, head))
    graph.named("status", _status(graph, values, probabilities, model.judge))
    return graph.serialised(
        {"image": (TensorProto.UINT8, ["rows", "columns", 3])},
        {
            "probabilities": (TensorProto.FLOAT, [len(model.classes)]),
            "status": (TensorProto.INT64, []),
        },
        classes=json.dumps(model.classes),
        statuses=json.dumps(STATUSES),
        **{_ARCHIVE: base64.b64encode(archive).decode()},
    )


def carried_archive(path: Path) -> bytes:
    """Return the archive in an ONNX file, or nothing if it is damaged or another program's."""
    with explaining("read", path):
        content = path.read_bytes()
    try:
        entries = onnx.load_model_from_string(content).metadata_props
        return base64.b64decode({entry.key: entry.value for entry in entries}.get(_ARCHIVE, ""))
    except DecodeError, ValueError:
        return b""


def _patches(graph: _StandardGraph) -> str:
    """Stretch the image to the network's square as Pillow's bicubic filter does, and cut it up."""
    planes = graph.add("Unsqueeze", graph.add("Transpose", "image", perm=[2, 0, 1]), _ints(0))
    levels = graph.add("Cast", planes, to=TensorProto.FLOAT)
    cubic = {"mode": "cubic", "antialias": 1, "cubic_coeff_a": -0.5, "exclude_outside": 1}
    # Pillow resizes across and then down, and rounds to whole levels after each.
    across = graph.add("Concat", graph.add("Shape", planes, end=3), _ints(SIDE), axis=0)
    for size in (across, graph.constant(_ints(1, 3, SIDE, SIDE))):
        resized = graph.add("Resize", levels, "", "", size, **cubic)
        levels = graph.add("Round", graph.add("Clip", resized, _number(0), _number(255)))
    apart = graph.transposed(levels, (3, GRID, PATCH, GRID, PATCH), (1, 3, 2, 4, 0))
    return graph.add("Reshape", apart, _ints(1, GRID * GRID, -1))


def _embedding(graph: Graph, tokens: str) -> str:
    """Pool the tokens as `dinov2_embedding` does."""
    classes, patches = graph.many(2, "Split", tokens, _ints(1, GRID * GRID), axis=1)
    mean = graph.add("ReduceMean", patches, _ints(1))
    away = graph.add("Sub", patches, mean)
    spread = graph.add("Sqrt", graph.add("ReduceMean", graph.add("Mul", away, away), _ints(1)))
    pooled = graph.add("Reshape", graph.add("Concat", classes, mean, spread, axis=0), _ints(-1))
    # Of the class tokens only the last block's is wanted.
    return graph.add("Slice", pooled, _ints(WIDTH * (len(BLOCKS) - 1)), _ints(2**31))


def _probabilities(graph: Graph, values: str, head: LinearHead) -> str:
    away = graph.add("Sub", values, _number(head.scaler.centre))
    scaled = graph.add("Mul", away, _number(head.scaler.inverse_spread))
    cut = graph.add("Clip", scaled, _number(-LIMIT), _number(LIMIT))
    weighted = graph.add("MatMul", cut, _number(head.coefficients))
    return graph.add("Softmax", graph.add("Add", weighted, _number(head.intercepts)), axis=-1)


def _status(graph: _StandardGraph, values: str, probabilities: str, judge: Judge) -> str:
    confidence = graph.add("ReduceMax", probabilities, keepdims=0)
    unsure = graph.add("Less", confidence, _number(judge.least_confidence))
    if catcher := judge.catcher:
        wanted = graph.add("Mul", probabilities, _number(catcher.wanted))
        suspicion = graph.add("ReduceSum", wanted, keepdims=0)
        suspect = graph.add(
            "And",
            graph.add("GreaterOrEqual", suspicion, _number(catcher.least_suspicion)),
            graph.add("Less", graph.add("ReduceMax", wanted, keepdims=0), confidence),
        )
        unsure = graph.add("Or", unsure, suspect)
    summary = graph.add("Gather", values, judge.novelty.columns)
    point = graph.add("Div", summary, graph.add("ReduceL2", summary))
    apart = graph.add("Sub", graph.widened(judge.novelty.references), point)
    nearest = graph.add("ReduceMin", graph.add("ReduceSumSquare", apart, _ints(1)), keepdims=0)
    unfamiliar = graph.add("Greater", nearest, _number(judge.novelty.reach))
    codes = {code: np.array(code, np.int64) for code in (OK, UNSURE, UNFAMILIAR)}
    familiar = graph.add("Where", unsure, codes[UNSURE], codes[OK])
    return graph.add("Where", unfamiliar, codes[UNFAMILIAR], familiar)


def _number(value: float | Array) -> Array:
    return np.asarray(value, np.float32)


def _ints(*values: int) -> Array:
    return np.array(values, np.int64)
