#!/usr/bin/env python3
"""Alignment and training beside the same models in PyTorch, in one run.

pytorch.py VERSEWAVE DATA
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import soundfile
import torch
from scipy.signal import resample_poly
from torch import Tensor, nn
from torch.nn.utils import rnn
from transformers import Wav2Vec2ForCTC

EPOCHS, BATCH = 2, 8


def seconds(*command: str | Path) -> float:
    """The quicker of two runs, start-up included."""

    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        return time.perf_counter() - start

    return min(once(), once())


def alignment(binary: str, data: Path) -> None:
    """PyTorch is timed on the model alone, in windows of ten seconds."""
    sound = data / "audio/abou-ben-adhem.mp3"
    samples, rate = soundfile.read(sound, dtype="float32", always_2d=True)
    windows = torch.split(torch.tensor(resample_poly(samples.mean(1), 16_000, rate)), 160_000)
    model, duration = Wav2Vec2ForCTC.from_pretrained("facebook/wav2vec2-base-960h"), len(samples) / rate
    with torch.inference_mode():
        model(windows[0][None])
        start = time.perf_counter()
        for window in windows:
            model(window[None])
    theirs, ours = time.perf_counter() - start, seconds(binary, "align", sound.with_suffix(".txt"), sound)
    print(f"alignment: {duration / ours:.1f}x real time against {duration / theirs:.1f}x, ratio {theirs / ours:.2f}")


class Encoder(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.gru = nn.GRU(inputs, 20, 2, batch_first=True, bidirectional=True)
        self.attention = nn.Sequential(nn.Linear(40, 20), nn.Tanh(), nn.Linear(20, 1))

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        states, _ = rnn.pad_packed_sequence(self.gru(rnn.pack_padded_sequence(x, lengths, True, False))[0], True)
        padding = torch.arange(states.shape[1]) >= lengths[:, None]
        pooled: Tensor = (self.attention(states).masked_fill(padding[..., None], -1e9).softmax(1) * states).sum(1)
        return pooled


def training(binary: str, data: Path) -> None:
    """Both stages on the text of the labelled poems, with all lines of a batch in one packed sequence."""
    poems = [json.loads(line) for line in (data / "poems/styles.jsonl").read_text(encoding="utf-8").splitlines()]
    labels = sorted({poem["style"] for poem in poems})
    texts = [
        [torch.tensor([ord(c) % 128 for c in line[-120:]]) for line in poem["text"].splitlines() if line.strip()]
        for poem in poems
    ]
    characters, text, whole = nn.Embedding(128, 16), Encoder(16), Encoder(40)
    decisions = nn.ModuleList([nn.Linear(40, len(labels)), nn.Linear(40, len(labels))])
    optimiser = torch.optim.Adam(nn.ModuleList([characters, text, whole, decisions]).parameters())
    start = time.perf_counter()
    for stage in [0] * EPOCHS + [1] * EPOCHS:
        for first in range(0, len(poems), BATCH):
            lines = [line for poem in texts[first : first + BATCH] for line in poem]
            counts = [len(poem) for poem in texts[first : first + BATCH]]
            wanted = torch.tensor([labels.index(poem["style"]) for poem in poems[first : first + BATCH]])
            vectors = text(characters(rnn.pad_sequence(lines, True)), torch.tensor([len(line) for line in lines]))
            if stage:
                vectors = whole(rnn.pad_sequence(list(vectors.split(counts)), True), torch.tensor(counts))
            wanted = wanted if stage else wanted.repeat_interleave(torch.tensor(counts))
            torch.autograd.backward(nn.functional.cross_entropy(decisions[stage](vectors), wanted))
            optimiser.step()
            optimiser.zero_grad()
    theirs = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for number, poem in enumerate(poems):
            (work / f"{number}.txt").write_text(poem["text"], encoding="utf-8")
        (work / "all.csv").write_text(
            "text,style\n" + "".join(f"{n}.txt,{poem['style']}\n" for n, poem in enumerate(poems))
        )
        ours = seconds(binary, "train", work / "all.csv", "-o", work / "net", "--folds", "0", "--epochs", str(EPOCHS))
    print(f"training: {ours:.2f} s against {theirs:.2f} s, ratio {theirs / ours:.2f}")


if __name__ == "__main__":
    alignment(sys.argv[1], Path(sys.argv[2]))
    training(sys.argv[1], Path(sys.argv[2]))
