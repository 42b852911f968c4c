#!/usr/bin/env bash
# Builds a crate for wasm32, and writes glue.js and glue_bg.wasm to a folder.
# Usage, from the root: module.sh CRATE PROFILE FOLDER [FLAGS FOR CARGO]
set -euo pipefail
crate=$1 profile=$2 folder=$3
shift 3

target=wasm32-unknown-unknown
# This build may need another Rust than the rest, so it has a target folder of its own.
# Few tests run these modules, so optimising their debug builds of the core would not pay.
"$(dirname "$0")/toolchain.sh" cargo rustc -q -p "$crate" --lib --profile "$profile" "$@" \
  --config "target.$target.rustflags=['--remap-path-prefix=$HOME=~']" \
  --config profile.dev.package.holdbook.opt-level=0 \
  --target $target --target-dir target/wasm -- -C link-arg=--export=__stack_pointer
cargo run -q --example glue -- \
  "target/wasm/$target/${profile/#dev/debug}/${crate//-/_}.wasm" "$folder"
if [ "$profile" != dev ]; then
  # Functions with like names have like code, and gzip saves 5% when they lie side by side.
  node_modules/.bin/wasm-opt "$folder/glue_bg.wasm" -o "$folder/glue_bg.wasm" \
    --reorder-functions-by-name --strip-debug
fi
