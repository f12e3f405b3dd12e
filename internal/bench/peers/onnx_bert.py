"""BERT-base in ONNX Runtime, int8. Usage: onnx_bert.py SENTENCES, a JSON list of {"text": ..., "tokens": count}.

The graph has the fused operators that ONNX Runtime's transformer optimiser and dynamic quantiser make. Its weights are
random, which changes no timing. Only the twelve layers are timed: no tokenising, embedding, padding or task head.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx_session import NAME, call, open_session, random_input
from peer import serve
from tokenizers import BertWordPieceTokenizer

LAYERS, WIDTH, HEADS, INNER, VOCABULARY = 12, 768, 12, 3072, 30522
BATCHES = (1, 2, 4, 8, 16, 32)
FUSED = "com.microsoft"


class Graph:
    """Nodes and weights, named by their numbers."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(1)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def constant(self, values: NDArray[Any]) -> str:
        self.weights.append(numpy_helper.from_array(values, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def vector(self, width: int, mean: float = 0) -> str:
        return self.constant(self.random.normal(mean, 0.02, width).astype(np.float32))

    def matrix(self, rows: int, columns: int) -> tuple[str, str, str]:
        """Return int8 weights, their scale and their zero."""
        values = self.random.integers(-127, 128, (rows, columns), np.int8)
        return self.constant(values), self.constant(np.array(3e-4, np.float32)), self.constant(np.array(0, np.int8))

    def fused(self, operator: str, *inputs: str, **attributes: int) -> str:
        output = f"x{len(self.nodes)}"
        node = helper.make_node(operator, inputs, [output], domain=FUSED)
        node.attribute.extend(helper.make_attribute(name, value) for name, value in attributes.items())
        self.nodes.append(node)
        return output

    def dense(self, x: str, rows: int, columns: int) -> str:
        return self.fused("DynamicQuantizeMatMul", x, *self.matrix(rows, columns), self.vector(columns))

    def normalise(self, x: str, skipped: str) -> str:
        return self.fused("SkipLayerNormalization", x, skipped, self.vector(WIDTH, 1), self.vector(WIDTH))

    def layer(self, x: str) -> str:
        values, scale, zero = (f"{x}.{part}" for part in ("values", "scale", "zero"))
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [x], [values, scale, zero]))
        weights, weights_scale, weights_zero = self.matrix(WIDTH, 3 * WIDTH)
        inputs = values, weights, self.vector(3 * WIDTH), scale, weights_scale, "", zero, weights_zero
        x = self.normalise(self.dense(self.fused("QAttention", *inputs, num_heads=HEADS), WIDTH, WIDTH), x)
        return self.normalise(self.dense(self.fused("FastGelu", self.dense(x, WIDTH, INNER)), INNER, WIDTH), x)


def bert() -> bytes:
    graph, x = Graph(), "X"
    for _ in range(LAYERS):
        x = graph.layer(x)
    ends = [[helper.make_tensor_value_info(v, onnx.TensorProto.FLOAT, ("batch", "pieces", WIDTH))] for v in ("X", x)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", ends[0], ends[1], graph.weights),
        ir_version=8,
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
    )
    return bytes(model.SerializeToString())


def count_pieces(texts: list[str]) -> int:
    """Count word pieces, with each text's [CLS] and [SEP].

    The vocabulary is learned from these same texts, so it cuts them into fewer pieces than a published one would.
    """
    tokeniser = BertWordPieceTokenizer()
    tokeniser.train_from_iterator(texts, vocab_size=VOCABULARY, min_frequency=1, show_progress=False)
    return sum(len(encoding) + 2 for encoding in tokeniser.encode_batch(texts, add_special_tokens=False))


def main() -> None:
    sentences = json.loads(Path(sys.argv[1]).read_bytes())
    pieces = count_pieces([sentence["text"] for sentence in sentences])
    per_token, length = pieces / sum(sentence["tokens"] for sentence in sentences), round(pieces / len(sentences))
    session = open_session(bert())
    serve(
        f"{NAME}; {per_token:.2f} word pieces to a token",
        {
            f"batches of {n} x {length}": call(session, random_input(n, length, WIDTH), n * length / per_token)
            for n in BATCHES
        },
    )


if __name__ == "__main__":
    main()
