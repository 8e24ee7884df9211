#!/usr/bin/env bash
# Installs the committed tree in each way that users can, outside the checkout, and runs the README's example with each.
#
#     bindings/test-installs.sh [crates] [git] [wheel] [pip_git] [npm]       all of them by default
#
# It needs what bindings/test.sh does. PROFILE=dev and a CARGO_TARGET_DIR make it quicker.
source "$(dirname "$0")/test-setup.sh"
git clone -q "$root" "$scratch/clone"

# Runs the README's first commands with the `tephrite` in a folder, and translates a kernel.
try_command() {
  cp -r "$root/examples" .
  sed -n 's/^cargo run .* -- /tephrite /p' "$root/README.md" >readme.sh
  PATH=$1:$PATH bash -ex readme.sh
  spirv-val --target-env vulkan1.2 saxpy.spv
  [[ -s spheres.png ]]
  "$1/tephrite" translate saxpy.spv --to metal | grep 'kernel void saxpy'
}

try_python() {
  python3 -m venv python
  python/bin/pip install -q --config-settings profile="$profile" "$1"
  sed -n '/^```python/,/^```$/{/^```/!p}' "$root/docs/python.md" >manual.py
  python/bin/python manual.py
  try_command "$PWD/python/bin"
}

test_crates() {
  local unpublished patches=()
  mapfile -t unpublished < <(grep -l '^publish = false' ../clone/crates/*/Cargo.toml |
    xargs sed -sn '0,/^name = "\(.*\)"/s//--exclude=\1/p')
  cargo package --manifest-path ../clone/Cargo.toml --workspace "${unpublished[@]}"
  for package in "${CARGO_TARGET_DIR:-../clone/target}"/package/*.crate; do tar -xf "$package"; done
  # These stand in for the registry.
  for folder in tephrite*; do patches+=(--config "patch.crates-io.${folder%-*}.path='$PWD/$folder'"); done
  cargo install "${patches[@]}" --path tephrite-cli-* --profile "$profile" --root prefix
  try_command "$PWD/prefix/bin"
}

test_git() {
  cargo install --git "file://$scratch/clone" tephrite-cli --profile "$profile" --root prefix
  try_command "$PWD/prefix/bin"
}

test_wheel() {
  python3 -m venv builder
  builder/bin/pip wheel -q --no-deps --config-settings profile="$profile" ../clone/bindings/python
  try_python ./tephrite-*.whl
}

test_pip_git() {
  try_python "git+file://$scratch/clone#subdirectory=bindings/python"
}

test_npm() {
  ../clone/bindings/web/build.sh site
  npm init -y >/dev/null
  npm install --no-audit --no-fund "./$(npm pack --silent ./site/tephrite)"
  node --input-type=module <<END | spirv-val --target-env vulkan1.2
import { readFileSync } from "node:fs";
import { compile, init } from "tephrite";
await init();
process.stdout.write(new Uint8Array(compile(readFileSync("$root/examples/saxpy.cl", "utf8")).module.buffer));
END
}

(($#)) || set -- crates git wheel pip_git npm
for way; do
  mkdir "$scratch/$way"
  (
    cd "$scratch/$way"
    "test_$way"
  )
  echo "$way: installed and ran"
done
