#!/usr/bin/env bash
# Builds each binding as its users get it, installs it outside the checkout, and tests it there.
#
#     bindings/test.sh [c] [rust] [python] [web]       all of them by default
#
# Besides the tools of tests/tools.sh: c needs pkg-config and Valgrind; python needs Python 3.11; web needs Node.js,
# Chromium and Rust's target wasm32-unknown-unknown. PROFILE=dev makes the native builds quicker.
source "$(dirname "$0")/test-setup.sh"

test_c() {
  (cd "$root" && cargo xtask install-c "$scratch/prefix" --profile "$profile")
  cmake -S "$root/crates/capi/example" -B example -DCMAKE_PREFIX_PATH="$scratch/prefix"
  cmake --build example
  for kind in shared static; do "example/example_$kind" | grep OpEntryPoint; done
  read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs tephrite)
  cc "$root/crates/capi/tests/calls.c" -o calls -pthread "${flags[@]}"
  LD_LIBRARY_PATH=prefix/lib valgrind -q --leak-check=full --errors-for-leak-kinds=definite,indirect --error-exitcode=1 ./calls
}

test_rust() {
  for example in ash wgpu; do cargo run --manifest-path "$root/bindings/launch/Cargo.toml" --example $example; done
  cargo test --manifest-path "$root/bindings/launch/Cargo.toml" --quiet
}

test_python() {
  python3 -m venv python
  python/bin/pip install -q --config-settings profile="$profile" "$root/bindings/python" mypy pytest ruff
  python/bin/pytest -q -p no:cacheprovider --import-mode=importlib "$root/bindings/python/tests"
  python/bin/python -m mypy.stubtest tephrite._native
  cd "$root/bindings/python"
  "$scratch/python/bin/ruff" check
  "$scratch/python/bin/ruff" format --check
  "$scratch/python/bin/mypy" .
}

test_web() {
  "$root/bindings/web/build.sh" site
  size=$(gzip -9 <site/tephrite/tephrite_bg.wasm | wc -c)
  echo "The WebAssembly has $size bytes after gzip."
  ((size < 1500000))
  cp -r "$root/bindings/web/tests" web
  cd web
  npm install --no-audit --no-fund "./$(npm pack --silent ../site/tephrite)"
  npx tsc --strict --module nodenext --target es2022 usage.ts
  node usage.js
  ROOT=$root SITE=$scratch/site node --test playground.test.js execute.test.js
}

(($#)) || set -- c rust python web
for binding; do
  (
    cd "$scratch"
    "test_$binding"
  )
done
