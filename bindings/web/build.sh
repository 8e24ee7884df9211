#!/usr/bin/env bash
# Builds the playground in DIRECTORY, with the npm package in DIRECTORY/tephrite.
# Needs Rust's standard library for WebAssembly: rustup target add wasm32-unknown-unknown
set -euo pipefail
out=$(realpath -m "${1:?usage: build.sh DIRECTORY}")
cd "$(dirname "$0")"
# Even when it optimizes for size, LLVM inlines large functions that are marked `inline`.
cargo build --lib --profile web --target wasm32-unknown-unknown \
  --config 'target.wasm32-unknown-unknown.rustflags=["-Cllvm-args=-inlinehint-threshold=50"]'
mkdir -p "$out/tephrite"
cargo run --features bind -- "${CARGO_TARGET_DIR:-../target}/wasm32-unknown-unknown/web/tephrite_web.wasm" "$out/tephrite"
cp package/* ../../LICENSE "$out/tephrite"
cp playground/* "$out"
