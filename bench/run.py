#!/usr/bin/env python3
"""Times every feature through the command line, the studio's API and the library, on a small and a large input.

    cargo build --release --workspace --bins --examples
    run.py DATA [--only WORD]

The command line starts anew each time, and its peak memory is given. The API and the library are warm.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
import soundfile

TARGET = Path(__file__).parent.parent.resolve() / "target/release"
Json = dict[str, Any]


@dataclass
class Job:
    name: str
    command: list[str]
    api: tuple[str, Json | bytes] | None = None
    library: Json | None = None


def composing(name: str, flags: str, route: str = "compose", **settings: object) -> Job:
    recipe = {"topics": [{"name": "regret"}, {"name": "harbour"}], "seed": 5, **settings}
    command = f"{route} --topic regret --topic harbour --seed 5 {flags}".split()
    return Job(name, command, (route, {"recipe": recipe}), {route: recipe})


def text_jobs(data: Path) -> list[Job]:
    with gzip.open(data / "verse/en.jsonl.gz", "rt", encoding="utf-8") as file:
        poems = [json.loads(line)["text"] for line in file]
    lines = [line for poem in poems[500:1500] for line in poem.splitlines() if line.strip()]
    texts = {f"{count:,} lines": "\n".join(lines[:count]) for count in (14, 1_000, 10_000)}
    texts |= {f"one line of {count:,} characters": " ".join(lines)[:count] for count in (10_000, 100_000)}
    jobs = []
    for number, (name, text) in enumerate(texts.items()):
        Path(path := f"text{number}.txt").write_text(text, encoding="utf-8")
        jobs.append(Job(f"analyze, {name}", ["analyze", path], ("analyze", {"text": text}), {"analyze": [path, None]}))
        both = {"source": {"text": text}, "translations": [[{"text": text}, None]]}
        jobs += [Job(f"compare, {name}", ["compare", path, path], ("compare", both), {"compare": [path, path]})] * (
            number < 3
        )
    Path("verse").mkdir()
    for number in range(24_000):
        Path(f"verse/{number}.txt").write_text(f"{poems[number % 2_400]}\nAnd so on, {number} times.", encoding="utf-8")
    for count in (60, 600, 2_400, 24_000):
        Path(path := f"{count}.csv").write_text(
            "id,text,style\n" + "".join(f"{count}-{n},verse/{n}.txt,{n % 9 + 1}\n" for n in range(count))
        )
        if count < 1_000:
            jobs.append(
                Job(
                    f"train, {count} poems",
                    ["train", path, "-o", "net", "--folds", "0"],
                    None,
                    {"train": [path, "net"]},
                )
            )
        else:
            jobs.append(
                Job(
                    f"corpus, {count:,} poems",
                    ["analyze", "--corpus", path, "--out", f"out{count}"],
                    None,
                    {"corpus": [path, f"again{count}"]},
                )
            )
    return jobs


def sound_jobs(data: Path) -> list[Job]:
    (samples, rate), text = soundfile.read(data / "audio/sonnet2.mp3"), (data / "audio/sonnet2.txt").read_text("utf-8")
    jobs = []
    for copies in (1, 29):
        poem, sound, length = f"read{copies}.txt", f"read{copies}.flac", f"{copies * len(samples) / rate / 60:.0f} min"
        Path(poem).write_text(text * copies, encoding="utf-8")
        with soundfile.SoundFile(sound, "w", rate, samples.ndim) as file:
            for _ in range(copies):
                file.write(np.asarray(samples))
        Path("whole.txt").write_text("0\t1\t\n")
        Path("one.txt").write_text("one line")
        decode = ["analyze", "one.txt", "--audio", sound, "--timings", "whole.txt"]
        jobs.append(Job(f"decode sound, {length}", decode, ("recordings", Path(sound).read_bytes()), {"decode": sound}))
        api = ("analyze", {"text": text, "recording": None}) if copies == 1 else None
        jobs.append(Job(f"align, {length}", ["align", poem, sound], api, {"analyze": [poem, sound]} if api else None))
    return jobs


def all_jobs(data: Path) -> list[Job]:
    bans = [f"word{number}" for number in range(10_000)]
    more_topics = " ".join(f"--topic {name}" for name in ("chess", "frost", "bread", "horses"))
    Path("bans.txt").write_text("\n".join(bans))
    topics = {"topics": [{"name": "regret"}, {"name": "harbour"}]}
    return [
        Job("topic", ["topic", "regret", "harbour"], ("topics", {"recipe": topics}), {"topics": topics}),
        composing("compose, quatrain", ""),
        Job("compose, 40 lines", composing("", "--lines 40").command),
        Job("compose, sonnet", composing("", "--form sonnet").command),
        composing("compose, effort 1", "--effort 1", effort=1),
        composing("compose, 10,000 bans", "--ban-list bans.txt", ban=bans),
        Job("compose, six topics and 10,000 bans", composing("", f"--ban-list bans.txt {more_topics}").command),
        Job("compose, unsteered", ["compose", "--topic", "regret:0", "--seed", "5"]),
        composing("compose, wope", "--method wope", method="wope"),
        *(
            composing(f"compose, form {form}", f"--form {form}", form=form)
            for form in ("haiku", "quatrain", "limerick")
        ),
        composing("suggest five lines", "", "suggest"),
        Job("metaphors", ["metaphors", "regret", "harbour"], ("metaphors", {"recipe": topics}), {"metaphors": topics}),
        *text_jobs(data),
        *sound_jobs(data),
    ]


def by_command(command: list[str]) -> str:
    start = time.perf_counter()
    timed = ["time", "-f", "%M", str(TARGET / "versewave"), *command, "--json"]
    kilobytes = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr.split()[-1]
    return f"{time.perf_counter() - start:.2f} | {int(kilobytes) // 1000}"


class Warm:
    """A studio and a program on the library, both of which keep their models loaded."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self.studio = subprocess.Popen(
            [TARGET / "versewave", "studio", "--port", "0", "--no-open"], stdout=pipe, text=True
        )
        self.program = subprocess.Popen([TARGET / "examples/timing"], stdin=pipe, stdout=pipe, text=True, bufsize=1)
        assert self.studio.stdout
        self.address, self.recording = self.studio.stdout.readline().strip(), ""

    def by_api(self, route: str, body: Json | bytes) -> str:
        if isinstance(body, dict):
            body = json.dumps({**body, "recording": self.recording} if "recording" in body else body).encode()
        start = time.perf_counter()
        events = urlopen(Request(f"{self.address}api/{route}", body, {"Content-Type": "application/json"})).readlines()
        seconds, result = time.perf_counter() - start, json.loads(events[-1])["result"]
        self.recording = result if route == "recordings" else self.recording
        return f"{seconds:.3f}"

    def by_library(self, request: Json) -> str:
        assert self.program.stdin and self.program.stdout
        print(json.dumps(request), file=self.program.stdin)
        return f"{float(self.program.stdout.readline()):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="", help="only the jobs with this in their name")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        os.environ["VERSEWAVE_HOME"] = work
        print("| Job | Command, s | Peak MB | API, s | Library, s |\n| --- | --- | --- | --- | --- |")
        print(f"| first quatrain, with conversion | {by_command(composing('', '').command)} | | |")
        by_command(["models", "fetch"])
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                print(f"| quatrain beside a busy core | {by_command(composing('', '').command)} | | |")
            finally:
                busy.kill()
        warm = Warm()
        try:
            for job in (composing("", "--effort 1", effort=1), composing("", "", method="wope", lines=1)):
                assert job.api and job.library and warm.by_api(*job.api) and warm.by_library(job.library)
            for job in (job for job in all_jobs(args.data) if args.only in job.name):
                command, api = by_command(job.command), warm.by_api(*job.api) if job.api else ""
                if job.command[1] == "--corpus":
                    by_command(["models", "clear-results"])
                print(
                    f"| {job.name} | {command} | {api} | {warm.by_library(job.library) if job.library else ''} |",
                    flush=True,
                )
        finally:
            warm.studio.kill()
            warm.program.kill()


if __name__ == "__main__":
    main()
