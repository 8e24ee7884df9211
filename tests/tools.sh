#!/usr/bin/env bash
# Installs the drivers and the independent tools that the tests need, into a cache folder and without root, then
# prints the shell commands that make them visible:
#
#     eval "$(tests/tools.sh)"
#
# lavapipe, the Vulkan loader and validation layer, SPIRV-Tools and glslc come from conda-forge if micromamba, mamba or
# conda is installed, and otherwise from Debian and its backports. SwiftShader, clang, csmith and the build
# tools come from Debian.
set -euo pipefail
exec 3>&1 >&2

cache=${TEPHRITE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tephrite-tools}
debian=$cache/debian
libraries=$debian/usr/lib/$(uname -m)-linux-gnu
mkdir -p "$cache"/{bin,lib,layers,drivers}

backports=()
apt() {
  apt-get -qq "${backports[@]}" -o APT::Sandbox::User= -o Debug::NoLocking=1 -o Dir::State::Lists="$cache/apt/lists" \
    -o Dir::Cache="$cache/apt" -o Dir::Etc::SourceList="$cache/apt/sources.list" "$@"
}

# unpack FOLDER PACKAGE...
unpack() {
  local folder=$1 downloads
  shift
  downloads=$(mktemp -d -p "$cache")
  (cd "$downloads" && apt download "$@")
  for package in "$downloads"/*.deb; do dpkg-deb -x "$package" "$folder"; done
  rm -r "$downloads"
}

# Unpacks packages with those of their dependencies that the system lacks.
unpack_with_dependencies() {
  local missing
  mapfile -t missing < <(apt install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }')
  unpack "$debian" "$@" "${missing[@]}"
}

# Puts programs on the path, with the unpacked libraries visible to them alone.
wrap() {
  for program in "$@"; do
    printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$libraries:${program%/*}/../lib" "$program" \
      >"$cache/bin/${program##*/}"
    chmod +x "$cache/bin/${program##*/}"
  done
}

# relocate MANIFEST LIBRARY_FOLDER COPY: copies a Vulkan manifest, with the full path of its library.
relocate() {
  sed -E "s|(\"library_path\" *: *\")([^\"]*/)?|\1$2/|" "$1" >"$3"
}

install_lists() {
  mkdir -p "$cache/apt/lists/partial"
  cat /etc/apt/sources.list >"$cache/apt/sources.list" 2>/dev/null || true
  apt update
}

# The lavapipe of a stable release is too old for some of the tests. Apt's own settings stay as they are.
add_backports() {
  local release
  release=$(. /etc/os-release && echo "$VERSION_CODENAME")
  apt indextargets --format "deb \$(REPO_URI) $release-backports main" "Codename: $release" "Component: main" |
    sed -n 1p >>"$cache/apt/sources.list"
  apt update
  backports=(-t "$release-backports")
}

install_vulkan() {
  local conda prefix lib
  if conda=$(command -v micromamba || command -v mamba || command -v conda); then
    prefix=$cache/conda lib=$cache/conda/lib
    "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge \
      mesa-lavapipe libvulkan-loader vulkan-validation-layers spirv-tools shaderc
    ln -sf "$prefix"/bin/{spirv-*,glslc} "$cache/bin"
    ln -sf "$lib/libvulkan.so.1" "$cache/lib"
  else
    prefix=$debian/usr lib=$libraries
    add_backports
    unpack_with_dependencies mesa-vulkan-drivers libvulkan1 vulkan-validationlayers spirv-tools glslc
    backports=()
    wrap "$prefix"/bin/{spirv-*,glslc}
    ln -sf "$lib"/*.so* "$cache/lib"
  fi
  relocate "$prefix"/share/vulkan/icd.d/lvp_icd*.json "$lib" "$cache/drivers/lavapipe.json"
  relocate "$prefix"/share/vulkan/explicit_layer.d/*_validation.json "$lib" "$cache/layers/validation.json"
}

install_swiftshader() {
  unpack "$cache/chromium" chromium-common
  local folder=$cache/chromium/usr/lib/chromium
  relocate "$folder/vk_swiftshader_icd.json" "$folder" "$cache/drivers/swiftshader.json"
}

install_compilers() {
  local clang
  clang=$(apt-cache -o Dir::State::Lists="$cache/apt/lists" -o Dir::Cache="$cache/apt" depends clang |
    awk '$1 == "Depends:" && $2 ~ /^clang-[0-9]+$/ { print $2; exit }')
  unpack_with_dependencies "$clang" "libclang-common-${clang#clang-}-dev" csmith
  wrap "$debian/usr/lib/llvm-${clang#clang-}/bin/clang" "$debian/usr/bin/csmith"
}

install_builders() {
  unpack_with_dependencies cmake cmake-data ninja-build make
  wrap "$debian"/usr/bin/{cmake,ninja,make}
}

for part in lists vulkan swiftshader compilers builders; do
  if [[ ! -e $cache/.$part ]]; then
    echo "Installing the test tools in $cache: $part"
    "install_$part"
    touch "$cache/.$part"
  fi
done

{
  printf 'export PATH=%q:"$PATH"\n' "$cache/bin"
  printf 'export LD_LIBRARY_PATH=%q${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\n' "$cache/lib"
  printf 'export VK_DRIVER_FILES=%q\n' "$cache/drivers/lavapipe.json:$cache/drivers/swiftshader.json"
  printf 'export VK_ADD_LAYER_PATH=%q\n' "$cache/layers"
} >&3
