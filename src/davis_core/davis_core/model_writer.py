"""Writes a model's folder: ONNX graphs that carry their description and a stored input with its output."""

import base64
import hashlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx

from davis_core import model_spec
from davis_core.model_spec import ModelSpec


def _serialise(graph: onnx.ModelProto, tensors: Mapping[str, Any], **notes: str) -> bytes:
    probe = io.BytesIO()
    np.savez_compressed(probe, **{end.name: tensors[end.name] for end in (*graph.graph.input, *graph.graph.output)})
    onnx.helper.set_model_props(graph, notes | {model_spec.PROBE_KEY: base64.b64encode(probe.getvalue()).decode()})
    return graph.SerializeToString()


def write_model(
    folder: Path, spec: ModelSpec, actor: onnx.ModelProto, encoder: onnx.ModelProto | None, probe: Mapping[str, Any]
) -> None:
    """Write the graphs. `probe` gives each input by name, and each output as the original network computed it."""
    folder.mkdir(parents=True, exist_ok=True)
    if encoder is not None:
        data = _serialise(encoder, probe)
        spec = msgspec.structs.replace(spec, encoder_sha256=hashlib.sha256(data).hexdigest())
        (folder / model_spec.ENCODER_FILE).write_bytes(data)
    description = {model_spec.SPEC_KEY: msgspec.json.encode(spec).decode()}
    (folder / model_spec.ACTOR_FILE).write_bytes(_serialise(actor, probe, **description))
