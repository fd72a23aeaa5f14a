#!/usr/bin/env bash
# Writes the poems and the blind sheet behind the ratings in docs/figures.md: ratings.sh VERSEWAVE DATA OUT
set -euo pipefail
briefs="$(dirname "$0")/rating-briefs.tsv"
mkdir -p "$3"
"$1" compose --briefs "$briefs" --seed 4100 --json >"$3/verse.jsonl"
"$1" compose --briefs "$briefs" --seed 4100 --json --method wope >"$3/wope.jsonl"
"$1" compose --briefs "$briefs" --seed 4100 --json --form quatrain >"$3/rhymed.jsonl"
"$1" compose --briefs "$briefs" --seed 4100 --json --model HuggingFaceTB/SmolLM2-1.7B --effort 2 >"$3/larger.jsonl"
cp "$2/compose/quatrains.jsonl" "$3/human.jsonl"
"$1" evaluate sheet "$3"/{verse,wope,rhymed,larger,human}.jsonl --most 32 -o "$3/sheet"
