#!/usr/bin/env bash
# Runs all the tests, first installing the drivers and tools that they need. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")"
environment=$(tests/tools.sh)
eval "$environment"
cargo test --workspace --no-fail-fast "$@"
