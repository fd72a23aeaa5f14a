#!/usr/bin/env python3
"""Recordings whose true times are known, for `versewave evaluate alignment` and `versewave train`.

    readings.py alignment DATA OUT [--seed N]    poems in synthetic and spliced voices, with truth.jsonl
    readings.py styles DATA OUT [--seed N]       270 generated poems in the nine styles, with manifest.csv

Each line is spoken alone and cut to where it is within 35 dB of its peak. Needs the espeak-ng program.
"""

import argparse
import csv
import gzip
import io
import json
import random
import subprocess
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice
from scipy.signal import fftconvolve, resample_poly

Wave = NDArray[np.float64]
Voice = Callable[[str], Wave]
RATE = 16_000
VARIANTS = ["m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5"]
PIPER = ["en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium"]


def trimmed(samples: Wave, rate: int) -> Wave:
    wave: Wave = resample_poly(samples, RATE, rate)
    levels = np.square(wave[: len(wave) // 160 * 160]).reshape(-1, 160).mean(1)
    loud = np.flatnonzero(levels > levels.max() * 10**-3.5)
    return wave[loud[0] * 160 : (loud[-1] + 1) * 160] * 0.15 / float(np.sqrt(levels.max()))


def espeak(voice: str, speed: int, text: str) -> Wave:
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed)]
    wav = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    return trimmed(*soundfile.read(io.BytesIO(wav)))


@cache
def piper_voice(name: str) -> PiperVoice:
    hf_hub_download("rhasspy/piper-voices", f"{name}.onnx.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", f"{name}.onnx"))


def piper(name: str, text: str) -> Wave:
    chunks = list(piper_voice(name).synthesize(text))
    return trimmed(np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate)


def record(path: Path, parts: list[tuple[Wave, float]], chance: random.Random) -> list[list[float]]:
    """Writes each sound with its gap after it, in a room, and returns the sounds' times."""
    pieces, times = [np.zeros(int(RATE * chance.uniform(0.2, 1.5)))], []
    for wave, gap in parts:
        start = sum(map(len, pieces)) / RATE
        times.append([start, start + len(wave) / RATE])
        pieces += [wave, np.zeros(int(RATE * gap))]
    sound, noise = np.concatenate([*pieces, np.zeros(RATE // 2)]), np.random.default_rng(chance.getrandbits(32))
    if chance.random() < 0.5:
        length = int(RATE * chance.uniform(0.2, 0.5))
        tail = noise.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
        sound += fftconvolve(sound, 0.35 * tail / np.linalg.norm(tail))[: len(sound)]
    level = np.sqrt(np.square(np.concatenate([wave for wave, _ in parts])).mean())
    sound += noise.standard_normal(len(sound)) * level * 10 ** (-chance.choice([20, 30, 40, 60]) / 20)
    soundfile.write(path, sound, RATE)
    return times


def verses(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if any(letter.isalpha() for letter in line)]


def records(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def syllables(chance: random.Random) -> str:
    def word() -> str:
        return "".join(chance.choice("bdfgklmnprstwz") + chance.choice("aeiou") for _ in range(chance.randint(2, 4)))

    return " ".join(word() for _ in range(chance.randint(2, 4)))


def clusters(chance: random.Random) -> str:
    return " ".join("".join(chance.choices("bfgkmnprstz", k=chance.randint(1, 4))) for _ in range(chance.randint(2, 3)))


def alignment(data: Path, out: Path, chance: random.Random) -> None:
    poems = {code: [verses(poem["text"]) for poem in records(data / f"verse/{code}.jsonl.gz")] for code in ("de", "en")}
    sounds = [verses(poem["text"]) for poem in records(data / "poems/styles.jsonl") if "syllabic" in poem["style"]]
    human = {
        path.with_suffix(".txt").read_text(encoding="utf-8").strip(): trimmed(*soundfile.read(path))
        for path in sorted((data / "audio").glob("*.wav"))
    }
    groups = ["German"] * 20 + ["English"] * 10 + ["English, Piper"] * 10 + ["sound poetry"] * 14 + ["human"] * 6
    with (out / "truth.jsonl").open("w", encoding="utf-8") as truth:
        for number, group in enumerate(groups):
            code = "en" if "English" in group else "de"
            voice: Voice = partial(espeak, f"{code}+{chance.choice(VARIANTS)}", chance.randint(130, 175))
            lines = chance.choice([poem for poem in poems[code] if len(poem) >= 10])[:10]
            if group == "English, Piper":
                voice = partial(piper, chance.choice(PIPER))
            elif group == "sound poetry":
                lines = chance.choice(sounds)[:10] if number % 4 else [clusters(chance) for _ in range(6)]
            elif group == "human":
                voice, lines = human.__getitem__, chance.sample(list(human), len(human))
            first = chance.randrange(1, len(lines) - 1)
            skipped = range(first, first + chance.choice([0, 0, 1, 2]))
            marked = [chance.random() < 0.5 for _ in lines]
            gaps = [chance.uniform(0.35, 2) if mark else chance.choice([0, chance.uniform(0, 0.15)]) for mark in marked]
            read = [index for index in range(len(lines)) if index not in skipped]
            title = {"de": "Ein Gedicht, gelesen am Abend", "en": "A poem, read for the archive"}[code]
            before = [(voice(title), 1.2)] if group != "human" and chance.random() < 0.4 else []
            times = record(out / f"{number}.wav", before + [(voice(lines[i]), gaps[i]) for i in read], chance)
            spans = dict(zip(read, times[len(before) :], strict=True))
            row = {"group": group, "text": "\n".join(lines), "audio": f"{number}.wav", "emphasised": marked}
            print(json.dumps({**row, "times": [spans.get(index) for index in range(len(lines))]}), file=truth)


def sentences(data: Path) -> list[list[tuple[str, str]]]:
    """Plain English sentences of 7 to 14 words, as words with their classes."""
    with gzip.open(data / "syntax/en_ewt-ud-train.conllu.gz", "rt", encoding="utf-8") as file:
        blocks = [
            [row.split("\t") for row in block.splitlines() if row[0] != "#"] for block in file.read().split("\n\n")
        ]
    plain = [[(row[1], row[3]) for row in rows[:-1]] for rows in blocks if 8 <= len(rows) <= 15 and rows[-1][1] == "."]
    return [words for words in plain if all(word.isalpha() and kind != "_" for word, kind in words)]


def lines_of(rank: int, prose: list[list[tuple[str, str]]], chance: random.Random) -> list[str]:
    def cut(words: list[tuple[str, str]]) -> list[str]:
        kinds = [kind for _, kind in words]
        weak = [at for at in range(2, len(words)) if kinds[at] in ("ADP", "VERB", "AUX") and kinds[at - 1] == "NOUN"]
        strong = [at for at in range(2, len(words)) if kinds[at - 1] in ("DET", "ADJ") and kinds[at] in ("NOUN", "ADJ")]
        places = {1: [], 2: weak, 3: weak, 4: strong, 5: strong}[rank][:2]
        ends = zip([0, *places], [*places, len(words)], strict=True)
        lines = [" ".join(word for word, _ in words[start:end]) for start, end in ends]
        return [*lines[:-1], lines[-1] + "."] if places or rank == 1 else []

    seed = [word.lower() for word, _ in chance.choice(prose)[:5]]
    makers: dict[int, Callable[[], list[str]]] = {
        6: lambda: [" ".join(chance.sample(seed, len(seed)))],
        7: lambda: [word.capitalize() + "." for word, kind in chance.choice(prose) if kind in ("NOUN", "ADJ")][:2],
        8: lambda: [syllables(chance)],
        9: lambda: [clusters(chance)],
    }
    lines: list[str] = []
    while len(lines) < 8:
        lines += makers.get(rank, lambda: cut(chance.choice(prose)))()
    return lines


def styles(data: Path, out: Path, chance: random.Random) -> None:
    """Styles 2 and 3 share their texts' recipe, as do 4 and 5. Only the pauses at enjambments differ, and overlap."""
    prose = sentences(data)
    with (out / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        manifest = csv.writer(file)
        manifest.writerow(["text", "audio", "timings", "language", "author", "style"])
        for number in range(270):
            rank, variant = number % 9 + 1, VARIANTS[number // 27]
            lines, speed = lines_of(rank, prose, chance), 135 + 4 * (number // 27)
            runs_on = {2: 0.18, 4: 0.18, 3: 0.5, 5: 0.5}.get(rank, 0.5)
            gaps = [max(0.0, chance.gauss(0.6 if line.endswith(".") else runs_on, 0.15)) for line in lines]
            parts = [(espeak(f"en+{variant}", speed, line), gap) for line, gap in zip(lines, gaps, strict=True)]
            times = record(out / f"{number}.wav", parts, chance)
            (out / f"{number}.txt").write_text("\n".join(lines), encoding="utf-8")
            (out / f"{number}.labels").write_text("".join(f"{start}\t{end}\t\n" for start, end in times))
            manifest.writerow([f"{number}.txt", f"{number}.wav", f"{number}.labels", "en", variant, rank])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["alignment", "styles"])
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    {"alignment": alignment, "styles": styles}[args.kind](args.data, args.out, random.Random(args.seed))


if __name__ == "__main__":
    main()
