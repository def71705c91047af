"""Training the grain paper's CNN, in PyTorch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from handlens.grain.cnn import POOLED_SIDE, SIDE, CnnHead, Layer
from handlens.grain.pixels import unpacked
from handlens.learning.calibration import calibrate, softmax
from handlens.splits.folds import assign_folds
from handlens.support.errors import HandlensError, missing_extra
from handlens.support.progress import tracked
from handlens.support.typed import Floats, Integers, Mask

_BATCH, _DROPOUT, _RATE = 32, 0.5, 1e-3


@dataclass(frozen=True, eq=False)
class Epoch:
    """The network after an epoch, its scores for the held-out rows, and its training figures.

    As in Keras, those are means over the epoch's batches, with dropout on.
    """

    head: CnnHead
    held_out: Floats
    accuracy: float
    loss: float


def require_torch() -> Any:
    try:
        import torch
    except ImportError:
        raise HandlensError(missing_extra("training a CNN", "cnn")) from None
    return torch


def epochs_of(
    values: Floats,
    labels: Integers,
    held_out: Mask,
    filters: Sequence[int],
    epochs: int,
    seed: int = 0,
) -> Iterator[Epoch]:
    """Train on the rows that are not `held_out`, on a GPU if there is one."""
    torch = require_torch()
    gpus = {"cuda": torch.cuda, "mps": torch.backends.mps}
    device = next((name for name, kind in gpus.items() if kind.is_available()), "cpu")
    pictures = torch.from_numpy(unpacked(values[:, : SIDE * SIDE]).copy()).permute(0, 3, 1, 2)
    targets, random = torch.from_numpy(labels.astype(np.int64)), np.random.default_rng(seed)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        network = _network(torch.nn, filters, int(labels.max()) + 1)
        network.to(device, memory_format=torch.channels_last)
        optimiser = torch.optim.Adam(network.parameters(), _RATE)

        def batches(rows: Integers) -> Iterator[tuple[Any, Any]]:
            for part in torch.from_numpy(rows).split(_BATCH):
                yield network(pictures[part].to(device) / 255), targets[part].to(device)

        for _ in range(epochs):
            network.train()
            sums = np.zeros(2)
            for scores, truth in batches(random.permutation(np.flatnonzero(~held_out))):
                loss = torch.nn.functional.cross_entropy(scores, truth)
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                sums += (scores.argmax(1) == truth).sum().item(), loss.item() * len(truth)
            network.eval()
            with torch.no_grad():
                answers = torch.cat([scores for scores, _ in batches(np.flatnonzero(held_out))])
            yield Epoch(
                _as_arrays(network),
                answers.cpu().numpy().astype(float),
                *sums / np.count_nonzero(~held_out),
            )


def fit_cnn(
    values: Floats, labels: Integers, groups: Integers, *, filters: Sequence[int], epochs: int
) -> tuple[CnnHead, Floats]:
    """Train on four fifths, as the paper does. The rest calibrate, and alone get probabilities."""
    held_out, classes = assign_folds(labels, groups, 5, 0) == 0, labels.max() + 1
    for last in tracked(
        epochs_of(values, labels, held_out, filters, epochs), "Epochs", epochs, show=True
    ):
        scores = last.held_out
    evidence = len(np.unique(groups[held_out]))
    inverse_temperature = calibrate(
        scores, labels[held_out], np.ones(classes), evidence
    ).inverse_temperature
    left_out = np.full((len(labels), classes), np.nan)
    left_out[held_out] = softmax(inverse_temperature * scores)
    return replace(last.head, inverse_temperature=inverse_temperature), left_out


def _network(nn: Any, filters: Sequence[int], classes: int) -> Any:
    layers = []
    for inputs, outputs in zip([3, *filters], filters, strict=False):
        # Pooling first gives the same values, from a quarter of the work for the ReLU.
        layers += [nn.Conv2d(inputs, outputs, 3), nn.MaxPool2d(2), nn.ReLU()]
    dense = nn.Linear(POOLED_SIDE**2 * filters[-1], classes)
    for layer in (*layers[::3], dense):  # Keras's defaults
        nn.init.xavier_uniform_(layer.weight)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(*layers, nn.Dropout(_DROPOUT), nn.Flatten(), dense)


def _as_arrays(network: Any) -> CnnHead:
    arrays = [parameter.detach().cpu().numpy() for parameter in network.parameters()]
    arrays[-2] = arrays[-2].reshape(len(arrays[-1]), -1, POOLED_SIDE, POOLED_SIDE)
    first, second, third, dense = (
        Layer(weights.transpose(2, 3, 1, 0).reshape(-1, len(biases)).copy(), biases.copy())
        for weights, biases in zip(arrays[::2], arrays[1::2], strict=True)
    )
    return CnnHead(first, second, third, dense)
