"""ONNX Runtime's int8 BiLSTM. Usage: onnx_bilstm.py INPUT HIDDEN.

Only the encoder's calls are timed: not start-up, and no tokenising, embedding, padding, tagging or output.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx_session import NAME, call, open_session, operators_run, random_input
from onnxruntime.quantization import QuantType, quantize_dynamic
from peer import serve

DIRECTIONS, GATES = 2, 4
# STEPS is about the tokens of a sentence.
STEPS, BATCHES = 30, (2, 4, 8, 16, 32, 64, 128)
INT8_OPERATOR = "DynamicQuantizeLSTM"


def float_model(width: int, hidden: int) -> onnx.ModelProto:
    """Return one bidirectional LSTM layer with random weights."""
    shapes = {
        "W": (DIRECTIONS, GATES * hidden, width),
        "R": (DIRECTIONS, GATES * hidden, hidden),
        "B": (DIRECTIONS, 2 * GATES * hidden),
    }
    random, bound = np.random.default_rng(1), hidden**-0.5
    graph = helper.make_graph(
        [
            helper.make_node(
                "LSTM", ["X", *shapes], ["Y"], name="encoder", hidden_size=hidden, direction="bidirectional"
            )
        ],
        "bilstm",
        [helper.make_tensor_value_info("X", onnx.TensorProto.FLOAT, (STEPS, "batch", width))],
        [helper.make_tensor_value_info("Y", onnx.TensorProto.FLOAT, (STEPS, DIRECTIONS, "batch", hidden))],
        [
            numpy_helper.from_array(random.uniform(-bound, bound, shape).astype(np.float32), name)
            for name, shape in shapes.items()
        ],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def main() -> None:
    width, hidden = map(int, sys.argv[1:])
    # The quantiser advises pre-processing, which has nothing to do in a graph of one node.
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        quantize_dynamic(float_model(width, hidden), path, weight_type=QuantType.QInt8)
        model = path.read_bytes()
    if (operators := operators_run(model, random_input(STEPS, 1, width))) != {INT8_OPERATOR}:
        raise SystemExit(f"the peer must run {INT8_OPERATOR} alone, but ran {sorted(operators)}")
    session = open_session(model)
    serve(
        f"{NAME}; four gates, input {width}, hidden {hidden}",
        {f"batches of {n} x {STEPS}": call(session, random_input(STEPS, n, width), n * STEPS) for n in BATCHES},
    )


if __name__ == "__main__":
    main()
