"""Cuts pieces out of a user's ONNX graph and adds small adapters round them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


def declare(name: str, example: np.ndarray) -> onnx.ValueInfoProto:
    """Describe a tensor that is like this one."""
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(example.dtype), example.shape)


def downstream(model: onnx.ModelProto, tensors: Iterable[str]) -> set[str]:
    """Return these tensors and all that are computed from them. ONNX keeps its nodes in order."""
    reached = set(tensors)
    for node in model.graph.node:
        if reached.intersection(node.input):
            reached.update(filter(None, node.output))
    return reached


class Piece:
    """A new graph, made of adapters and of whichever nodes of a source its outputs need."""

    def __init__(self, source: onnx.ModelProto) -> None:
        self._source = source
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray, output: str = "", **attributes: Any) -> str:
        """Add a node, whose inputs are tensors' names or constants, and return its output's name."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = output or f"adapter/{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def reshape(self, tensor: str, shape: Sequence[int], output: str = "") -> str:
        """Give a tensor another shape."""
        return self.add("Reshape", tensor, np.array(shape, np.int64), output=output)

    def pick(self, tensor: str, places: np.ndarray) -> str:
        """Gather values from a flattened tensor."""
        return self.add("Gather", self.reshape(tensor, [-1]), places.astype(np.int64))

    def join(self, tensors: Iterable[str]) -> str:
        """Put tensors end to end, as floats."""
        flat = [self.reshape(self.add("Cast", tensor, to=onnx.TensorProto.FLOAT), [-1]) for tensor in tensors]
        return self.add("Concat", *flat, axis=0)

    def cut_out(self, inputs: Mapping[str, np.ndarray], outputs: Mapping[str, np.ndarray]) -> onnx.ModelProto:
        """Return the graph between these ends. A tensor that an adapter makes replaces the source's own."""
        source = self._source
        makers = {name: node for node in (*source.graph.node, *self._nodes) for name in node.output if name}
        nodes, known, pending = [], {"", *inputs}, list(outputs)
        while pending:
            if (name := pending[-1]) in known or name not in makers:
                known.add(pending.pop())
            elif waiting := [needed for needed in makers[name].input if needed not in known]:
                pending += waiting
            else:
                nodes.append(makers[name])
                known.update(makers[name].output)
        constants = [tensor for tensor in (*source.graph.initializer, *self._constants) if tensor.name in known]
        given, made = ([declare(*end) for end in side.items()] for side in (inputs, outputs))
        graph = helper.make_graph(nodes, source.graph.name or "policy", given, made, constants)
        version = max(source.ir_version, onnx.IR_VERSION_2019_1_22)  # before it, constants had to be inputs too
        return helper.make_model(
            graph, opset_imports=source.opset_import, ir_version=version, functions=source.functions
        )

    def _constant(self, value: np.ndarray) -> str:
        name = f"adapter/constant/{len(self._constants)}"
        self._constants.append(
            numpy_helper.from_array(value.astype(np.float32) if value.dtype == float else value, name)
        )
        return name
