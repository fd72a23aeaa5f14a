#!/usr/bin/env python3
"""Learns the low-rank adapter (Hu et al. 2021) that teaches SmolLM2-360M the project's own poems.

tune.py crates/compose/data/poems crates/compose/data/adapter.safetensors
"""

import argparse
import random
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL, RANK, EPOCHS, BATCH, RATE, HELD_OUT, IGNORED = "HuggingFaceTB/SmolLM2-360M", 4, 2, 8, 1.5e-3, 32, -100
Example = tuple[list[int], list[int]]


class Adapted(nn.Module):
    """`W x + up down x`, where only the two thin matrices learn."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.down = nn.Parameter(torch.randn(RANK, linear.in_features) / linear.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, RANK))

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.linear(x) + x @ self.down.T.to(x.dtype) @ self.up.T.to(x.dtype)
        return y


def examples(folder: Path) -> list[Example]:
    """Each poem's heading and lines, in the tokens that composing uses. A second line end closes a poem."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    newline = tokenizer.encode("\n")
    poems = [poem for path in sorted(folder.glob("*.txt")) for poem in path.read_text().strip().split("\n\n")]
    lines = [[tokenizer.encode(line) + newline for line in poem.splitlines()] for poem in poems]
    return [(heading, [token for line in body for token in line] + newline) for heading, *body in lines]


def loss(model: nn.Module, batch: list[Example]) -> Tensor:
    tokens = nn.utils.rnn.pad_sequence([torch.tensor(heading + body) for heading, body in batch], batch_first=True)
    labels = [torch.tensor([IGNORED] * len(heading) + body) for heading, body in batch]
    value: Tensor = model(tokens, labels=nn.utils.rnn.pad_sequence(labels, True, IGNORED), use_cache=False).loss
    return value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("poems", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    torch.manual_seed(1)
    chance = random.Random(1)
    model: nn.Module = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
    model.requires_grad_(False)
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear) and ".layers." in name:
            model.set_submodule(name, Adapted(module))
    learned = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    poems = examples(args.poems)
    chance.shuffle(poems)
    held_out, poems = poems[:HELD_OUT], poems[HELD_OUT:]
    batches = []
    for _ in range(EPOCHS):
        poems.sort(key=lambda poem: len(poem[0] + poem[1]) + 4 * chance.random())
        epoch = [poems[start : start + BATCH] for start in range(0, len(poems), BATCH)]
        batches += chance.sample(epoch, len(epoch))
    optimiser = torch.optim.AdamW(learned.values(), RATE)
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 10, 1 - step / len(batches))
        torch.autograd.backward(loss(model, batch))
        nn.utils.clip_grad_norm_(learned.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step % 50 == 0 or step == len(batches) - 1:
            with torch.no_grad():
                print(f"step {step} of {len(batches)}: held-out loss {loss(model, held_out):.3f}", flush=True)
    save_file({name: weight.detach().half() for name, weight in learned.items()}, args.out)


if __name__ == "__main__":
    main()
