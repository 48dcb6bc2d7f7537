"""Exports a pass to ONNX."""

from __future__ import annotations

import io
import warnings

import onnx
import torch

from srrt_core.runtime import Pass


def export(network_pass: Pass) -> onnx.ModelProto:
    examples = tuple(torch.tensor(array) for array in network_pass.examples)
    exported = io.BytesIO()
    with warnings.catch_warnings():
        # The tracer warns that shapes become constants, which is what a pass wants.
        warnings.simplefilter("ignore")
        # The tracing exporter needs no compiler stack, which a Jetson's torch may lack.
        torch.onnx.export(network_pass.module, examples, exported, opset_version=17, dynamo=False)  # type: ignore[arg-type]
    return onnx.load_from_string(exported.getvalue())
