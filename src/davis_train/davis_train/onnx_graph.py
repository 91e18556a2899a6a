"""Turns a JAX function into an ONNX graph, so that the exported network is the trainer's own code."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import jax
import numpy as np
import onnx
from jax.extend.core import ClosedJaxpr, Literal
from onnx import helper, numpy_helper

OPSET, IR_VERSION = 17, 8  # old enough for the ONNX Runtime builds of a Jetson
_DIRECT = {
    "add": "Add",
    "sub": "Sub",
    "mul": "Mul",
    "div": "Div",
    "max": "Max",
    "min": "Min",
    "gt": "Greater",
    "lt": "Less",
    "neg": "Neg",
    "floor": "Floor",
    "sin": "Sin",
    "cos": "Cos",
    "atan": "Atan",
    "tanh": "Tanh",
    "sqrt": "Sqrt",
    "logistic": "Sigmoid",
    "stop_gradient": "Identity",
}


def convert(
    function: Callable[..., Sequence[Any]], inputs: Mapping[str, np.ndarray], outputs: Sequence[str]
) -> onnx.ModelProto:
    """Trace `function` on example inputs, whose shapes become fixed."""
    traced, graph = jax.make_jaxpr(function)(*inputs.values()), _Graph()
    for name, result in zip(outputs, graph.inline(traced, list(inputs)), strict=True):
        graph.nodes.append(helper.make_node("Identity", [result], [name]))

    def declare(names: Sequence[str], values: Sequence[Any]) -> list[onnx.ValueInfoProto]:
        pairs = zip(names, values, strict=True)
        return [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, value.shape) for name, value in pairs]

    ends = declare(list(inputs), traced.in_avals), declare(outputs, traced.out_avals)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "davis", *ends, graph.constants),
        producer_name="davis",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    onnx.checker.check_model(model, full_check=True)
    return model


class _Graph:
    """Collects nodes. Values are passed round as tensor names."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def inline(self, traced: ClosedJaxpr, arguments: Sequence[str]) -> list[str]:
        names = dict(zip(traced.jaxpr.invars, arguments, strict=True))
        names |= zip(traced.jaxpr.constvars, map(self._constant, traced.consts), strict=True)

        def name(atom: Any) -> str:
            return self._constant(atom.val, atom.aval.dtype) if isinstance(atom, Literal) else names[atom]

        for equation in traced.jaxpr.eqns:
            operands, options = [name(atom) for atom in equation.invars], equation.params
            if equation.primitive.name == "unstack":
                axis = options["axis"]
                rows = (self._indices(row) for row in range(len(equation.outvars)))
                results = [self._node("Gather", operands[0], row, axis=axis) for row in rows]
            elif equation.primitive.name == "split":
                edges, axis = np.cumsum([0, *options["sizes"]])[:, None], [options["axis"]]
                results = [
                    self._node("Slice", operands[0], *map(self._indices, (*ends, axis))) for ends in pairwise(edges)
                ]
            elif options.get("name") == "elu":
                results = [self._node("Elu", operands[0])]
            elif "jaxpr" in options:
                results = self.inline(options["jaxpr"], operands)
            else:
                results = [self._primitive(equation.primitive.name, operands, options, equation)]
            names |= zip(equation.outvars, results, strict=True)
        return [name(atom) for atom in traced.jaxpr.outvars]

    def _primitive(self, kind: str, operands: list[str], options: Mapping[str, Any], equation: Any) -> str:
        first, source, result = operands[0], equation.invars[0].aval, equation.outvars[0].aval
        match kind:
            case "reshape" | "squeeze":
                return self._node("Reshape", first, self._indices(result.shape))
            case "broadcast_in_dim":
                shape = np.ones(result.ndim, int)
                shape[list(options["broadcast_dimensions"])] = source.shape
                return self._node(
                    "Expand", self._node("Reshape", first, self._indices(shape)), self._indices(result.shape)
                )
            case "transpose":
                return self._node("Transpose", first, perm=options["permutation"])
            case "concatenate":
                return self._node("Concat", *operands, axis=options["dimension"])
            case "stack":
                axis = self._indices([options["axis"]])
                return self._node(
                    "Concat", *(self._node("Unsqueeze", part, axis) for part in operands), axis=options["axis"]
                )
            case "slice" if set(options["strides"] or ()) <= {1}:
                return self._node(
                    "Slice", first, *map(self._indices, (options["start_indices"], options["limit_indices"]))
                )
            case "reduce_sum":
                return self._node("ReduceSum", first, self._indices(options["axes"]), keepdims=0)
            case "convert_element_type":
                return self._node("Cast", first, to=helper.np_dtype_to_tensor_dtype(result.dtype))
            case "dot_general" if options["dimension_numbers"] == (((source.ndim - 1,), (0,)), ((), ())):
                return self._node("MatMul", *operands)
            case "conv_general_dilated":
                image, kernel, output = options["dimension_numbers"]
                operands = [
                    self._node("Transpose", first, perm=image),
                    self._node("Transpose", operands[1], perm=kernel),
                ]
                pads = np.array(options["padding"]).T.ravel().tolist()
                convolved = self._node("Conv", *operands, strides=options["window_strides"], pads=pads)
                return self._node("Transpose", convolved, perm=np.argsort(output).tolist())
            case _ if kind in _DIRECT:
                return self._node(_DIRECT[kind], *operands)
        raise NotImplementedError(f"a network uses JAX's {kind}, which {__name__} cannot translate yet")

    def _node(self, operator: str, *operands: str, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, operands, [name], **attributes))
        return name

    def _constant(self, value: Any, kind: Any = None) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, kind), name))
        return name

    def _indices(self, values: Any) -> str:
        return self._constant(values, np.int64)
