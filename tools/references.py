#!/usr/bin/env python3
"""Sets Versewave's numbers beside those of the reference implementations, and fails where they differ.

    references.py VERSEWAVE [--verse en.jsonl.gz]

Perplexity is measured on the project's own poems, or on 30 poems of the given file.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import python_speech_features
import soundfile
import torch
from huggingface_hub import hf_hub_download
from praatio import textgrid
from safetensors.torch import load_file
from scipy.signal import resample_poly
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer, Wav2Vec2Config, Wav2Vec2ForCTC

ROOT = Path(__file__).parent.parent
ALIGNER = "facebook/wav2vec2-base-960h"


class Checks:
    def __init__(self, binary: str, work: Path) -> None:
        self.binary, self.work, self.passed = binary, work, True

    def run(self, *arguments: str | Path) -> dict[str, Any]:
        output = subprocess.run([self.binary, *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout
        result: dict[str, Any] = json.loads(output)
        return result

    def outputs(self, *arguments: str | Path) -> Tensor:
        return torch.tensor(self.run("evaluate", "outputs", *arguments)["rows"])

    def expect(self, name: str, value: float, most: float) -> None:
        self.passed &= value <= most
        print(f"{name:64} {value:.6f}  {'within' if value <= most else 'BEYOND'} {most}", flush=True)

    def perplexity(self, name: str, poems: list[str]) -> None:
        model, tokenizer = (
            AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32),
            AutoTokenizer.from_pretrained(name),
        )
        paths, loss, count = [self.work / f"poem{number}.txt" for number in range(len(poems))], 0.0, 0
        for path, poem in zip(paths, poems, strict=True):
            path.write_text(poem, encoding="utf-8")
            tokens = tokenizer(poem, return_tensors="pt").input_ids[:, :512]
            loss += float(model(tokens, labels=tokens).loss) * (tokens.shape[1] - 1)
            count += tokens.shape[1] - 1
        ours, theirs = self.run("evaluate", "perplexity", name, *paths)["value"], float(np.exp(loss / count))
        self.expect(f"{name}: perplexity {ours:.2f} against {theirs:.2f}", abs(ours / theirs - 1), 0.01)

    def embeddings(self, poems: list[str]) -> None:
        name, texts = "sentence-transformers/all-MiniLM-L6-v2", ["grief", "late capitalism", *poems[0].splitlines()[:4]]
        model, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
        (self.work / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
        theirs = torch.cat([model(**tokenizer(text, return_tensors="pt")).last_hidden_state.mean(1) for text in texts])
        cosines = torch.cosine_similarity(self.outputs("embedding", self.work / "texts.txt"), theirs)
        self.expect("MiniLM: 1 - the least cosine", 1 - float(cosines.min()), 0.001)

    def hearing(self) -> None:
        poem, wav = ROOT / "docs/examples/poem.txt", self.work / "speech.wav"
        subprocess.run(["espeak-ng", "-f", poem, "-w", wav], check=True)
        soundfile.write(wav, resample_poly(soundfile.read(wav)[0], 320, 441) * 0.8, 16_000, "FLOAT")
        samples = soundfile.read(wav)[0]
        samples += np.random.default_rng(1).standard_normal(len(samples)) * 0.002
        soundfile.write(wav, samples, 16_000, "FLOAT")
        cepstra = torch.tensor(python_speech_features.mfcc(samples))[:-1]
        self.expect(
            "MFCC: largest difference", float((self.outputs("mfcc", wav)[: len(cepstra)] - cepstra).abs().max()), 0.01
        )
        torch.manual_seed(1)
        sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "conv_dim": [32] * 7}
        layout = {
            "feat_extract_norm": "layer",
            "do_stable_layer_norm": True,
            "conv_bias": True,
            "initializer_range": 0.1,
        }
        Wav2Vec2ForCTC(Wav2Vec2Config(intermediate_size=128, **sizes, **layout)).save_pretrained(self.work / "stable")
        (self.work / "stable/vocab.json").write_bytes(Path(hf_hub_download(ALIGNER, "vocab.json")).read_bytes())
        normalised = torch.tensor((samples - samples.mean()) / samples.std(), dtype=torch.float32)[None]
        for label, name in [("base", ALIGNER), ("generated, second layout", str(self.work / "stable"))]:
            theirs = Wav2Vec2ForCTC.from_pretrained(name)(normalised).logits[0].softmax(1)
            distance = (self.outputs("letters", wav, "--aligner", name).exp() - theirs).abs().sum(1).mean() / 2
            self.expect(f"wav2vec2, {label}: mean total variation", float(distance), 0.03)
        lines = self.run("align", poem, wav, "-o", self.work / "poem.TextGrid")["lines"]
        read = textgrid.openTextgrid(str(self.work / "poem.TextGrid"), False, "error").getTier("line").entries
        differing = sum(tuple(a) != (b["start"], b["end"], b["text"]) for a, b in zip(read, lines, strict=True))
        self.expect("TextGrid: lines that praatio reads otherwise", differing, 0)

    def network(self) -> None:
        path, poem = self.work / "network.safetensors", ROOT / "docs/examples/poem.txt"
        self.run("train", ROOT / "docs/examples/manifest.csv", "-o", path, "--folds", "0", "--epochs", "2")
        weights, report = load_file(path), self.run("analyze", poem, "--network", path)

        def dense(name: str, x: Tensor) -> Tensor:
            return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"][0]

        def encode(name: str, x: Tensor) -> tuple[Tensor, Tensor]:
            gru = nn.GRU(x.shape[1], 20, 2, bidirectional=True)
            for key, value in gru.named_parameters():
                kind, source, layer, *reverse = key.split("_")
                way, part = "backward" if reverse else "forward", "input" if source == "ih" else "hidden"
                value.copy_(weights[f"{name}.gru.{layer[1]}.{way}.{part}.{kind}"].reshape(value.shape))
            states = gru(x)[0]
            attention = dense(f"{name}.attention.query", dense(f"{name}.attention.key", states).tanh())[:, 0].softmax(0)
            return attention @ states, attention

        ends = ["\n\n" if line["gap"] else "\n" for line in report["lines"][1:]] + ["\n\n"]
        texts = [(line["text"] + end).encode("ascii") for line, end in zip(report["lines"], ends, strict=True)]
        lines = torch.stack([encode("text", weights["text.characters.weight"][list(text)])[0] for text in texts])
        whole, attention = encode("poem", nn.functional.pad(lines, (0, 90)))
        ours = torch.tensor([line["line"] for line in report["network"]["attention"]])
        self.expect("network: largest difference in attention", float((ours - attention).abs().max()), 0.0005)
        ours = torch.tensor([share for _, share in report["network"]["probabilities"]])
        self.expect(
            "network: probabilities, which are given to two places",
            float((ours - dense("decision", whole).softmax(0)).abs().max()),
            0.006,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("versewave")
    parser.add_argument("--verse", type=Path)
    args = parser.parse_args()
    poems = (ROOT / "crates/compose/data/poems/longer.txt").read_text(encoding="utf-8").split("\n\n")[::3]
    if args.verse:
        with gzip.open(args.verse, "rt", encoding="utf-8") as file:
            poems = [json.loads(line)["text"] for line in file][::240]
    with tempfile.TemporaryDirectory() as work, torch.no_grad():
        checks = Checks(args.versewave, Path(work))
        for name in ("openai-community/gpt2", "HuggingFaceTB/SmolLM2-360M"):
            checks.perplexity(name, poems)
        checks.embeddings(poems)
        checks.hearing()
        checks.network()
    sys.exit(not checks.passed)


if __name__ == "__main__":
    main()
