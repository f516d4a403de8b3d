"""A feed-forward network over concatenated embeddings, with its gradient written out.

The first layer is linear, so its value is a sum over slots of `embedding[id] @ weight[slot]`. A
batch holds few distinct (slot, id) pairs: each is multiplied once, and the products are summed.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import torch

from ..hardware import Hardware
from .rows import distinct, distinct_by_slot, spread_rows, sum_rows

Features = Mapping[str, np.ndarray]
"""By input name, the ids [examples, slots]."""

_ALIGNMENT = 16
_FEW_IDS = 64
"""Up to this many distinct ids, one batched product for all slots beats a product per slot."""


@dataclass(frozen=True)
class Input:
    name: str
    ids: int
    dim: int
    slots: int


@dataclass(frozen=True)
class NetworkShape:
    inputs: tuple[Input, ...]
    widths: tuple[int, ...]
    """Of the hidden layers, then of the output."""
    activation: Literal["relu", "tanh-cube"]
    initialisation: Literal["kaiming", "xavier"]

    def dense_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {
            f"weight.0.{part.name}": (part.slots, part.dim, self.widths[0]) for part in self.inputs
        }
        shapes |= {f"weight.{n}": shape for n, shape in enumerate(pairwise(self.widths), 1)}
        return shapes | {f"bias.{n}": (width,) for n, width in enumerate(self.widths)}

    def embedding_shapes(self) -> dict[str, tuple[int, ...]]:
        return {f"embedding.{part.name}": (part.ids, part.dim) for part in self.inputs}


@dataclass(frozen=True)
class _Products:
    """Which rows of the first layer's table one input filled, and from what."""

    part: Input
    items: np.ndarray
    vectors: torch.Tensor
    starts: list[int] | None
    """Where each slot's items begin; None if every slot has them all."""
    span: slice


@dataclass(frozen=True)
class Pass:
    """The scores of a batch, and what their gradient needs."""

    scores: torch.Tensor
    products: list[_Products]
    rows: np.ndarray
    hidden: list[torch.Tensor]
    slopes: list[torch.Tensor]


Gradients = dict[str, tuple[np.ndarray, torch.Tensor]]
"""By name of a tensor in `Network.storage`: the rows that have a gradient, and that gradient."""


class Network:
    def __init__(self, design: NetworkShape, hardware: Hardware) -> None:
        self.design = design
        self.hardware = hardware
        dense, self.dense = self._packed()
        embeddings = {
            name: hardware.empty(*shape).zero_()
            for name, shape in design.embedding_shapes().items()
        }
        self.parameters = self.dense | embeddings
        self.storage = {"dense": dense} | embeddings
        """The parameters as the optimiser sees them: all dense ones are a single row."""
        self.later_layers = [
            (self.dense[f"weight.{n}"], self.dense[f"bias.{n}"])
            for n in range(1, len(design.widths))
        ]
        """Weight [in, out] and bias of each layer after the first."""
        self._gradient: tuple[torch.Tensor, dict[str, torch.Tensor]] | None = None

    def _packed(self) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        shapes = self.design.dense_shapes()
        sizes = [-(-math.prod(shape) // _ALIGNMENT) * _ALIGNMENT for shape in shapes.values()]
        row = self.hardware.empty(1, sum(sizes)).zero_()
        pieces = zip(shapes.items(), row[0].split(sizes), strict=True)
        return row, {name: piece[: math.prod(shape)].view(shape) for (name, shape), piece in pieces}

    def initialise(self, random: np.random.Generator) -> None:
        """Kaiming or Xavier uniform, with the fans that torch.nn.init would use; biases are 0."""
        inputs = sum(part.slots * part.dim for part in self.design.inputs)
        for name, tensor in self.parameters.items():
            if name.startswith("bias"):
                continue
            fan_in, fan_out = tensor.shape[-2:]
            if name.startswith("embedding"):
                fan_in, fan_out = fan_out, fan_in
            elif name.startswith("weight.0"):
                fan_in = inputs
            fans = fan_in if self.design.initialisation == "kaiming" else fan_in + fan_out
            values = (random.random(tensor.shape, np.float32) * 2 - 1) * math.sqrt(6 / fans)
            tensor.copy_(torch.from_numpy(values))

    def table(self, items: Mapping[str, np.ndarray]) -> tuple[torch.Tensor, dict[str, int]]:
        """The first-layer products of the given ids in every slot, and where each input begins.

        Item i of an input is at `begins[name] + slot * len(items[name]) + i`.
        """
        parts = [part for part in self.design.inputs if part.name in items]
        sizes = [part.slots * len(items[part.name]) for part in parts]
        table = self.hardware.empty(sum(sizes), self.design.widths[0])
        begins = {}
        for number, (part, piece) in enumerate(zip(parts, table.split(sizes), strict=True)):
            self._multiply(part, self._vectors(part, items[part.name]), None, piece)
            begins[part.name] = sum(sizes[:number])
        return table, begins

    def _vectors(self, part: Input, items: np.ndarray) -> torch.Tensor:
        return self.parameters[f"embedding.{part.name}"].index_select(0, self.hardware.put(items))

    def _multiply(
        self, part: Input, vectors: torch.Tensor, starts: list[int] | None, out: torch.Tensor
    ) -> None:
        weight = self.dense[f"weight.0.{part.name}"]
        if starts is None:
            every = vectors.expand(part.slots, -1, -1)
            torch.bmm(every, weight, out=out.view(part.slots, len(vectors), -1))
            return
        sizes = np.diff(starts).tolist()
        for given, slot, product in zip(
            vectors.split(sizes), weight, out.split(sizes), strict=True
        ):
            torch.mm(given, slot, out=product)

    def forward(self, features: Features, masks: torch.Tensor) -> Pass:
        """`masks` are the dropout factors [hidden layers, examples, width]."""
        products, columns, used = [], [], 0
        for part in self.design.inputs:
            items, rows = distinct(features[part.name], part.ids)
            starts = None
            if len(items) <= _FEW_IDS and part.dim <= _FEW_IDS:
                rows += np.arange(part.slots) * len(items)
                span = slice(used, used + part.slots * len(items))
            else:
                items, starts, rows = distinct_by_slot(features[part.name], part.ids)
                span = slice(used, used + len(items))
            products.append(_Products(part, items, self._vectors(part, items), starts, span))
            columns.append(rows + used)
            used = span.stop
        table = self.hardware.empty(used, self.design.widths[0])
        for product in products:
            self._multiply(product.part, product.vectors, product.starts, table[product.span])
        rows = np.concatenate(columns, axis=1)
        values = sum_rows(table, self.hardware.put(rows)).add_(self.dense["bias.0"])
        hidden, slopes = [], []
        for (weight, bias), mask in zip(self.later_layers, masks, strict=True):
            values, slope = self._activate(values)
            hidden.append(values.mul_(mask))
            slopes.append(slope.mul_(mask))
            values = torch.mm(values, weight).add_(bias)
        return Pass(values, products, rows, hidden, slopes)

    def _activate(self, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The activation and its derivative; `values` is used up."""
        if self.design.activation == "relu":
            return values.relu_(), values.sign()
        square = values * values
        result = values.addcmul_(square, values).tanh_()
        return result, square.mul_(3).add_(1).mul_(1 - result * result)

    def backward(self, forward: Pass, upstream: torch.Tensor) -> Gradients:
        """From the gradient of the scores. The dense row is overwritten by the next call."""
        self._gradient = self._gradient or self._packed()
        row, dense = self._gradient
        for number in range(len(forward.hidden), 0, -1):
            torch.sum(upstream, 0, out=dense[f"bias.{number}"])
            torch.mm(forward.hidden[number - 1].T, upstream, out=dense[f"weight.{number}"])
            weight = self.dense[f"weight.{number}"]
            upstream = torch.mm(upstream, weight.T).mul_(forward.slopes[number - 1])
        torch.sum(upstream, 0, out=dense["bias.0"])
        table = spread_rows(upstream, forward.rows, forward.products[-1].span.stop, self.hardware)
        gradients = {"dense": (np.zeros(1, np.int64), row)}
        for product in forward.products:
            name = product.part.name
            gradients[f"embedding.{name}"] = self._through_products(
                product, table[product.span], dense[f"weight.0.{name}"]
            )
        return gradients

    def _through_products(
        self, product: _Products, upstream: torch.Tensor, weight_gradient: torch.Tensor
    ) -> tuple[np.ndarray, torch.Tensor]:
        part, vectors = product.part, product.vectors
        turned = self.dense[f"weight.0.{part.name}"].transpose(1, 2)
        if product.starts is None:
            upstream = upstream.view(part.slots, len(vectors), -1)
            torch.bmm(vectors.T.expand(part.slots, -1, -1), upstream, out=weight_gradient)
            return product.items, torch.bmm(upstream, turned).sum(0)
        sizes = np.diff(product.starts).tolist()
        by_slot = torch.empty_like(vectors)
        pieces = vectors.T.split(sizes, 1), upstream.split(sizes), by_slot.split(sizes)
        for given, above, below, weight, out in zip(*pieces, turned, weight_gradient, strict=True):
            torch.mm(given, above, out=out)
            torch.mm(above, weight, out=below)
        items, rows = distinct(product.items[:, None], part.ids)
        return items, spread_rows(by_slot, rows, len(items), self.hardware)


def dropout_masks(shape: tuple[int, ...], rate: float, random: np.random.Generator) -> np.ndarray:
    """0 with probability `rate` (to within 2⁻¹⁶), else 1 / (1 - rate)."""
    size = math.prod(shape)
    draws = np.asarray(random.bit_generator.random_raw(-(-size // 4))).view(np.uint16)[:size]
    masks = (draws >= int(rate * 2**16)).astype(np.float32).reshape(shape)
    masks *= np.float32(1 / (1 - rate))
    return masks
