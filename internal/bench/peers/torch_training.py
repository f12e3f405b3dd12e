"""Trains the five-gate BiLSTM in PyTorch, in float32. Usage: torch_training.py FILE, which the benchmark writes.

The network is stage 1 as far as the tags' loss. It leaves out the span embeddings, the assembler and the moving average
of the weights, which our side also computes. PyTorch's fused LSTM has four gates, so the cell is written out.
Both directions share each call, the inputs' products and the recurrent weights' gradient are taken out of the loop,
and batches hold sentences of like length and are made beforehand.
"""

import itertools
import json
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peer import Step, serve
from torch import Tensor, nn
from torch.nn import functional

GATES, DIRECTIONS = 5, 2

Cell = Callable[[Tensor, Tensor, Tensor, Tensor], tuple[Tensor, Tensor, Tensor]]
Linear = Callable[[Tensor, Tensor, Tensor], Tensor]


def onednn_linear(x: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
    """On some CPUs, oneDNN's product is faster than PyTorch's default."""
    return functional.linear(x.to_mkldnn(), weights, bias).to_dense()


def cell(word: Tensor, recurrent: Tensor, memory: Tensor, summary: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Equations 3 to 9 of the two-stage paper. Returns h, c and d."""
    hidden = memory.shape[-1]
    gates, candidate = (word + recurrent).split([4 * hidden, hidden], -1)
    admit, forget, output, reading = gates.sigmoid().chunk(4, -1)
    summary = reading * summary
    memory = admit * candidate.tanh() + forget * memory + summary.tanh()
    return output * memory.tanh(), memory, summary


@dataclass
class Batch:
    """Sentences, padded. Tensors are [step, sentence], or that flattened."""

    words: Tensor
    spelling: Tensor
    spelling_starts: Tensor
    tags: Tensor
    present: Tensor
    # backward reverses each sentence, and leaves its padding last.
    backward: Tensor
    tokens: int


def make_batch(sentences: list[list[dict[str, Any]]]) -> Batch:
    steps, size = max(map(len, sentences)), len(sentences)
    padding: dict[str, Any] = {"word": 0, "spelling": [], "tag": -100}
    tokens = [s[t] if t < len(s) else padding for t in range(steps) for s in sentences]
    mirrored = [(len(s) - 1 - t if t < len(s) else t) * size + i for t in range(steps) for i, s in enumerate(sentences)]
    tags = torch.tensor([token["tag"] for token in tokens])
    return Batch(
        words=torch.tensor([token["word"] for token in tokens]).view(steps, size),
        spelling=torch.tensor([row for token in tokens for row in token["spelling"]]),
        spelling_starts=torch.tensor([0, *itertools.accumulate(len(token["spelling"]) for token in tokens[:-1])]),
        tags=tags,
        present=(tags >= 0).view(steps, size, 1).float(),
        backward=torch.tensor(mirrored),
        tokens=sum(map(len, sentences)),
    )


class Network:
    def __init__(self, sizes: dict[str, Any], step: Cell, linear: Linear) -> None:
        width, hidden, spelling = sizes["width"], sizes["hidden"], sizes["spelling"]
        self.cell, self.linear, self.rate = step, linear, sizes["dropout"]
        self.fixed = torch.randn(sizes["words"], width) * 0.4
        self.shifts = nn.Embedding.from_pretrained(torch.zeros_like(self.fixed), freeze=False, sparse=True)
        self.spelling = nn.EmbeddingBag(sizes["buckets"], spelling, mode="sum", sparse=True)
        nn.init.uniform_(self.spelling.weight, -0.05, 0.05)
        self.inputs = [nn.Linear(2 * width + spelling, GATES * hidden) for _ in range(DIRECTIONS)]
        self.recurrent = nn.Parameter(torch.randn(DIRECTIONS, hidden, GATES * hidden) * 0.05)
        self.summary, self.attention = nn.Linear(width, hidden), nn.Linear(2 * hidden, 1, bias=False)
        self.tags, self.context = nn.Linear(2 * hidden, sizes["tags"]), nn.Linear(2 * hidden, sizes["tags"], bias=False)
        layers = nn.ModuleList([*self.inputs, self.summary, self.attention, self.tags, self.context])
        # PyTorch's Adadelta takes no sparse gradients, so the tables get plain descent, which costs less than ours.
        self.optimisers = [
            torch.optim.Adadelta([self.recurrent, *layers.parameters()], rho=0.95),
            torch.optim.SGD([self.shifts.weight, self.spelling.weight], lr=0.01),
        ]

    def dropout(self, x: Tensor) -> Tensor:
        """This draws its mask in half the time that PyTorch's own does."""
        return x * torch.rand_like(x).ge_(self.rate).mul_(1 / (1 - self.rate))

    def recur(self, words: Tensor, summary: Tensor) -> Tensor:
        """Return the states. words and the result are [direction, step, sentence, value]."""
        weights, memory = self.recurrent.detach(), torch.zeros_like(summary).requires_grad_()
        states = [torch.zeros_like(summary).requires_grad_()]
        for word in words.unbind(1):
            state, memory, summary = self.cell(word.contiguous(), torch.bmm(states[-1], weights), memory, summary)
            states.append(state)
        stacked = torch.stack(states, 1)
        before = stacked.detach()[:, :-1].flatten(1, 2)

        # The gates' gradient is that of the words' terms.
        def set_gradient(gates: Tensor) -> None:
            self.recurrent.grad = torch.bmm(before.mT, gates.flatten(1, 2))

        words.register_hook(set_gradient)
        return stacked[:, 1:]

    def loss(self, b: Batch) -> Tensor:
        steps, size = b.words.shape
        fixed, shifts = self.fixed[b.words], self.shifts(b.words)
        spelling = self.spelling(b.spelling, b.spelling_starts).view(steps, size, -1)
        x = self.dropout(torch.cat([fixed, fixed + shifts, spelling], -1)).flatten(0, 1)
        sides = zip([x, x.index_select(0, b.backward)], self.inputs, strict=True)
        words = torch.stack([self.linear(side, layer.weight, layer.bias) for side, layer in sides])
        summary = self.summary((shifts * b.present).sum(0) / b.present.sum(0)).repeat(DIRECTIONS, 1, 1)
        forward, backward = self.recur(words.view(DIRECTIONS, steps, size, -1), summary).flatten(1, 2).unbind()
        both = torch.cat([forward, backward.index_select(0, b.backward)], -1).view(steps, size, -1)
        alpha = self.attention(both.tanh()).masked_fill(b.present == 0, -1e9).softmax(0)
        logits = self.tags(self.dropout(both)) + self.context(self.dropout((alpha * both).sum(0).tanh()))
        return functional.cross_entropy(logits.flatten(0, 1), b.tags, reduction="sum") / size

    def learn(self, batches: list[Batch]) -> Step:
        """Return a step that learns the next batch. The first has been learned, so anything lazy has happened."""
        upcoming = itertools.cycle(batches)

        def step() -> float:
            batch = next(upcoming)
            self.loss(batch).backward()
            for optimiser in self.optimisers:
                optimiser.step()
                optimiser.zero_grad()
            return batch.tokens

        step()
        return step


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    task = json.loads(Path(sys.argv[1]).read_bytes())
    sentences, size = sorted(task["sentences"], key=len), task["batch"]
    # A last, smaller batch would make the compiler start again.
    batches = [make_batch(sentences[i : i + size]) for i in range(0, len(sentences) - size + 1, size)]
    random.Random(1).shuffle(batches)
    cells = {"eager": cell, "the cell fused by torch.compile": torch.compile(cell, dynamic=False)}
    linears = {"default products": functional.linear, "oneDNN for the inputs": onednn_linear}
    settings = {f"{a}, {b}": Network(task, cells[a], linears[b]).learn(batches) for a in cells for b in linears}
    serve(f"PyTorch {torch.__version__}", settings)


if __name__ == "__main__":
    main()
