"""Runs a model in ONNX Runtime on one thread."""

import json
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from peer import Step

NAME = f"ONNX Runtime {onnxruntime.__version__}"


def open_session(model: bytes, profile: Path | None = None) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    if profile:
        options.enable_profiling, options.profile_file_prefix = True, str(profile)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def random_input(*shape: int) -> NDArray[np.float32]:
    return np.random.default_rng(1).normal(0, 0.4, shape).astype(np.float32)


def operators_run(model: bytes, x: NDArray[np.float32]) -> set[str]:
    """Return the operators that the runtime's own profiler sees in one call."""
    with tempfile.TemporaryDirectory() as folder:
        session = open_session(model, Path(folder) / "profile")
        session.run(None, {"X": x})
        profile = json.loads(Path(session.end_profiling()).read_text())
    return {event["args"]["op_name"] for event in profile if event["cat"] == "Node"}


def call(session: onnxruntime.InferenceSession, x: NDArray[np.float32], tokens: float) -> Step:
    """Return a step that runs the model on x."""

    def step() -> float:
        session.run(None, {"X": x})
        return tokens

    return step
