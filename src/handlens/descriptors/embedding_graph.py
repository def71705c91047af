"""DINOv2-small as an ONNX graph, assembled from its published weights.

Saved models depend on this arithmetic: a change to it needs a new precision name.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from handlens.support.typed import Array

HEADS = 6
_EPSILON = 1e-6
_PIXEL_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_PIXEL_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255
_CONTRIB = "com.microsoft"
#: The element type and the shape of each input, or each output, of a graph.
_Ports = dict[str, tuple[int, Sequence[int | str | None] | None]]
_FLOATS = (TensorProto.FLOAT, None)


class Graph:
    """Collects nodes for ONNX Runtime. An input is a node's output name, or a constant array."""

    opsets: ClassVar[Mapping[str, int]] = {"": 20, _CONTRIB: 1}

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def many(self, count: int, kind: str, *inputs: str | Array, **attributes: Any) -> list[str]:
        names = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        outputs = [f"value{len(self.nodes)}_{index}" for index in range(count)]
        self.nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def add(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        return self.many(1, kind, *inputs, **attributes)[0]

    def linear(self, tokens: str, weight: Array, bias: Array, quantised: bool) -> str:
        if not quantised:
            return self.add("Add", self.add("MatMul", tokens, weight.T), bias)
        (steps, scales), zeros = _in_steps(weight), np.zeros(len(bias), np.int8)
        return self.add(
            "DynamicQuantizeMatMul", tokens, steps, scales, zeros, bias, domain=_CONTRIB
        )

    def attended(self, queries: str, keys: str, values: str) -> str:
        return self.add(
            "MultiHeadAttention", queries, keys, values, num_heads=HEADS, domain=_CONTRIB
        )

    def gelu(self, values: str) -> str:
        return self.add("Gelu", values)

    def serialised(self, inputs: _Ports, outputs: _Ports, **metadata: str) -> bytes:
        ports = (
            [helper.make_tensor_value_info(name, *form) for name, form in forms.items()]
            for forms in (inputs, outputs)
        )
        body = helper.make_graph(self.nodes, "handlens", next(ports), next(ports), self.constants)
        opsets = [helper.make_opsetid(*opset) for opset in self.opsets.items()]
        model = helper.make_model(body, opset_imports=opsets, ir_version=8)
        helper.set_model_props(model, metadata)
        return bytes(model.SerializeToString())

    def constant(self, array: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(array, order="C"), name))
        return name


class FloatGraph(Graph):
    """Keeps the weights in int8 and computes in float32, so no rounding depends on the pixels."""

    def widened(self, array: Array) -> str:
        return self.add("Cast", array, to=TensorProto.FLOAT)

    def linear(self, tokens: str, weight: Array, bias: Array, quantised: bool) -> str:
        steps, scales = _in_steps(weight)
        if not quantised:
            steps = (weight.T / scales).astype(np.float16)
        matrix = self.add("Mul", self.widened(steps), scales)
        return self.add("Add", self.add("MatMul", tokens, matrix), bias)


def _in_steps(weight: Array) -> tuple[Array, Array]:
    """Return a weight matrix transposed and in int8, with the size of a step in each column."""
    scales = np.maximum(np.abs(weight).max(axis=1) / 127, np.float32(1e-20))
    return np.rint(weight.T / scales).astype(np.int8), scales


def assemble(
    weights: Mapping[str, Array], grid: int | None, blocks: Sequence[int], precision: str
) -> bytes:
    """Return a graph from uint8 `patches` to the normalised tokens after each of `blocks`.

    `patches` has shape (1, patches, 14 * 14 * 3); the output, (blocks, 1 + patches, 384). The
    patches lie in a square of side `grid`. If that is None, the graph takes any grid, and also the
    matrices `down` and `across` that resize the 37 rows and columns of learnt positions to it.
    """
    graph = FloatGraph() if precision == "int8-weights" else Graph()
    output = add_network(graph, weights, "patches", grid, blocks, quantised=precision != "float32")
    inputs: _Ports = {"patches": (TensorProto.UINT8, [1, grid and grid * grid, 588])}
    if grid is None:
        inputs |= {name: (TensorProto.FLOAT, [None, None]) for name in ("down", "across")}
    return graph.serialised(inputs, {output: _FLOATS})


def add_network(
    graph: Graph,
    weights: Mapping[str, Array],
    patches: str,
    grid: int | None,
    blocks: Sequence[int],
    *,
    quantised: bool,
) -> str:
    """Add the nodes that `assemble` describes, and return the name of the tokens."""
    tokens = _embed(graph, weights, patches, grid)
    outputs = []
    for block in range(max(blocks)):
        prefix = f"encoder.layer.{block}."
        block_weights = {name.removeprefix(prefix): array for name, array in weights.items()}
        tokens = graph.add("Add", tokens, _attention(graph, block_weights, tokens, quantised))
        # The first block's perceptron causes half of all the int8 error, so it stays float.
        tokens = graph.add(
            "Add", tokens, _perceptron(graph, block_weights, tokens, quantised and block > 0)
        )
        if block + 1 in blocks:
            final = weights["layernorm.weight"], weights["layernorm.bias"]
            outputs.append(graph.add("LayerNormalization", tokens, *final, epsilon=_EPSILON))
    return graph.add("Concat", *outputs, axis=0)


def saturation_probe(width: int) -> bytes:
    """Return a graph that sums each row of `ones` through the largest possible int8 products."""
    graph = Graph()
    sums = graph.linear("ones", np.ones((16, width), "f4"), np.zeros(16, "f4"), quantised=True)
    return graph.serialised({"ones": (TensorProto.FLOAT, [None, width])}, {sums: _FLOATS})


def _embed(graph: Graph, weights: Mapping[str, Array], given: str, grid: int | None) -> str:
    projection = weights["embeddings.patch_embeddings.projection.weight"].transpose(0, 2, 3, 1)
    positions = weights["embeddings.position_embeddings"][0]
    bias = weights["embeddings.patch_embeddings.projection.bias"]
    pixels = graph.add("Cast", given, to=TensorProto.FLOAT)
    patches = graph.linear(
        graph.add("Sub", pixels, np.tile(_PIXEL_MEAN, projection[0].size // 3)),
        (projection / _PIXEL_STD).reshape(len(projection), -1),
        bias,
        quantised=False,
    )
    patches = graph.add("Add", patches, _positions(graph, positions[1:], grid))
    return graph.add("Concat", weights["embeddings.cls_token"] + positions[0], patches, axis=1)


def _positions(graph: Graph, learnt: Array, grid: int | None) -> str | Array:
    """Resize the learnt positions, which have a row for each patch of a square."""
    side, width = round(np.sqrt(len(learnt))), learnt.shape[1]
    if grid is not None:
        resized = [
            cv2.resize(plane.reshape(side, -1), (grid, grid), interpolation=cv2.INTER_CUBIC)
            for plane in learnt.T.copy()
        ]
        return np.reshape(resized, (width, -1)).T
    rows = graph.add("MatMul", "down", learnt.reshape(side, -1))
    both = graph.add(
        "MatMul", "across", graph.add("Reshape", rows, np.array([-1, side, width], np.int64))
    )
    return graph.add("Reshape", both, np.array([-1, width], np.int64))


def _normalised_linear(
    graph: Graph,
    weights: Mapping[str, Array],
    norm: str,
    tokens: str,
    names: list[str],
    quantised: bool,
) -> str:
    """Layer norm, then a linear layer. They split the norm's gain, to even out both's ranges."""
    weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    bias = np.concatenate([weights[f"{name}.bias"] for name in names])
    bias += (weight.astype(np.float64) @ weights[f"{norm}.bias"]).astype(np.float32)
    gain = weights[f"{norm}.weight"]
    moved = np.sqrt(np.maximum(np.abs(gain), np.float32(1e-3)))
    normalised = graph.add("LayerNormalization", tokens, gain / moved, epsilon=_EPSILON)
    return graph.linear(normalised, weight * moved, bias, quantised)


def _scaled_linear(
    graph: Graph, weights: Mapping[str, Array], scale: str, tokens: str, name: str, quantised: bool
) -> str:
    gain = weights[f"{scale}.lambda1"]
    weight, bias = weights[f"{name}.weight"] * gain[:, None], weights[f"{name}.bias"] * gain
    return graph.linear(tokens, weight, bias, quantised)


def _attention(graph: Graph, weights: Mapping[str, Array], tokens: str, quantised: bool) -> str:
    names = [f"attention.attention.{part}" for part in ("query", "key", "value")]
    joined = _normalised_linear(graph, weights, "norm1", tokens, names, quantised)
    parts = graph.many(3, "Split", joined, axis=2, num_outputs=3)
    mixed = graph.attended(*parts)
    return _scaled_linear(
        graph, weights, "layer_scale1", mixed, "attention.output.dense", quantised
    )


def _perceptron(graph: Graph, weights: Mapping[str, Array], tokens: str, quantised: bool) -> str:
    wide = graph.gelu(_normalised_linear(graph, weights, "norm2", tokens, ["mlp.fc1"], quantised))
    return _scaled_linear(graph, weights, "layer_scale2", wide, "mlp.fc2", quantised)
