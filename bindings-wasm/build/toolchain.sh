#!/usr/bin/env bash
# Runs a command with a Rust that can build for wasm32 first on PATH, installing one if need be.
set -euo pipefail

target=wasm32-unknown-unknown
conda_rust=1.96
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/holdbook/rust-wasm-$conda_rust"

if [ -d "$(rustc --print target-libdir --target $target)" ]; then
  :
elif [ -e "$prefix/complete" ]; then
  PATH="$prefix/bin:$PATH"
elif rustup target add $target >&2; then
  :
elif command -v micromamba >/dev/null; then
  echo "Installing Rust $conda_rust for $target from conda-forge into $prefix" >&2
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" -c conda-forge "rust=$conda_rust" "rust-std-$target=$conda_rust" >&2
  touch "$prefix/complete"
  PATH="$prefix/bin:$PATH"
else
  echo "Rust cannot build for $target. Install rustup, then run: rustup target add $target" >&2
  exit 1
fi
exec "$@"
