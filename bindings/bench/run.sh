#!/usr/bin/env bash
# Builds every binding for release in FOLDER, and times a compile through each beside the Rust call.
#
#     bindings/bench/run.sh FOLDER [FILE...]       three of the examples by default
#
# It needs what bindings/test.sh does. Files must compile without flags or includes.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
root=$(realpath "$here/../..")
out=$(realpath -m "${1:?usage: run.sh FOLDER [FILE...]}")
shift
(($#)) || set -- "$root"/examples/{saxpy.cl,julia.frag,raytracer.cl}

(cd "$root" && cargo xtask install-c "$out")
cc -O2 "$here/timer.c" -I"$out/include" -L"$out/lib" -Wl,-rpath,"$out/lib" -ltephrite_c -o "$out/timer"
python3 -m venv "$out/python"
"$out/python/bin/pip" install -q maturin
(cd "$root/bindings/python" && VIRTUAL_ENV=$out/python "$out/python/bin/maturin" build --release --out "$out/wheels")
"$out/python/bin/pip" install -q --force-reinstall "$out"/wheels/*.whl
"$root/bindings/web/build.sh" "$out/site"

export here out
# shellcheck disable=SC2016 # The timers' own shell expands these.
cargo run --release --manifest-path "$here/Cargo.toml" -- 'C="$out/timer"' \
  'Python="$out/python/bin/python" "$here/timer.py"' 'WebAssembly=node "$here/timer.mjs" "$out/site/tephrite"' -- "$@"
