#!/usr/bin/env bash
# Builds target/versewave-VERSION-PLATFORM.tar.gz: the binary, its manual, and every licence that goes with it.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --release --locked
name="versewave-$(target/release/versewave --version | cut -d' ' -f2)-$(rustc -vV | sed -n 's/^host: //p')"
folder="target/archive/$name"
rm -rf "$folder"
mkdir -p "$folder/licences"
cp -R target/release/versewave README.md CHANGELOG.md NOTICE.md LICENSE-* docs "$folder"

cargo tree --locked -e normal --prefix none --format '{p} {l}' | sed 's/ ([^)]*)$//' | grep -v '^versewave' | sort -u >"$folder/licences/CRATES.txt"
if grep -E 'GPL|SSPL|BUSL|NC' "$folder/licences/CRATES.txt" | grep -v ' OR '; then
    echo "the licences above do not allow this archive" >&2
    exit 1
fi
while read -r crate version _; do
    for text in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${version#v}"/{LICEN[CS]E,COPYING,NOTICE}*; do
        if [ -f "$text" ]; then cp "$text" "$folder/licences/$crate-${version#v}-$(basename "$text")"; fi
    done
done <"$folder/licences/CRATES.txt"

tar -czf "target/$name.tar.gz" -C target/archive "$name"
echo "target/$name.tar.gz"
