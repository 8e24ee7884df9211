#!/usr/bin/env bash
# Installs the drivers and the independent tools that the tests need, into a cache folder and without root, then
# prints the shell commands that make them visible:
#
#     eval "$(tests/tools.sh)"
#
# lavapipe, the Vulkan loader and validation layer, SPIRV-Tools and glslc come from conda-forge if micromamba, mamba or
# conda is installed, and otherwise from Debian's backports and its testing release. SwiftShader, clang, csmith, the
# build tools and, if the system has none, a C++ compiler come from Debian.
set -euo pipefail
exec 3>&1 >&2

cache=${TEPHRITE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tephrite-tools}
debian=$cache/debian
libraries=$debian/usr/lib/$(uname -m)-linux-gnu
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
mkdir -p "$cache"/{bin,lib,layers,drivers}

preference=()
apt() {
  apt-get -qq "${preference[@]}" -o APT::Sandbox::User= -o Debug::NoLocking=1 -o Dir::State::Lists="$cache/apt/lists" \
    -o Dir::Cache="$cache/apt" -o Dir::Etc::SourceList="$cache/apt/sources.list" "$@"
}

# unpack FOLDER PACKAGE...
unpack() {
  local folder=$1 downloads
  shift
  downloads=$(mktemp -d -p "$cache")
  (cd "$downloads" && apt download "$@")
  # Some packages still put their libraries in /lib, which on the system is /usr/lib.
  mkdir -p "$folder/usr/lib"
  [[ -e $folder/lib ]] || ln -s usr/lib "$folder/lib"
  for package in "$downloads"/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder"
  done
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

# from_suite SUITE COMMAND...: runs a command with another suite's packages. Apt's own settings stay as they are.
from_suite() {
  local suite=$1 preference
  shift
  apt indextargets --format "deb \$(REPO_URI) $suite main" "Codename: $release" "Component: main" |
    sed -n 1p >>"$cache/apt/sources.list"
  apt update
  preference=(-t "$suite")
  "$@"
  preference=()
  install_lists
}

# These need a newer C library than the system's, so they are started by its loader.
unpack_spirv_tools() {
  local folder=$cache/testing program loader
  local lib=$folder/usr/lib/$(uname -m)-linux-gnu
  unpack "$folder" spirv-tools glslc libshaderc1 libc6 libgcc-s1 libstdc++6
  loader=$(echo "$lib"/ld-linux*)
  for program in "$folder"/usr/bin/{spirv-*,glslc}; do
    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' "$loader" "$lib" "$program" >"$cache/bin/${program##*/}"
    chmod +x "$cache/bin/${program##*/}"
  done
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
    # Those of a stable release are too old for some of the tests.
    from_suite "$release-backports" unpack_with_dependencies mesa-vulkan-drivers libvulkan1 vulkan-validationlayers
    from_suite testing unpack_spirv_tools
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

# SPIRV-Cross is in C++. The system's linker finds this compiler's library by LIBRARY_PATH.
install_cxx() {
  local version
  version=$(cc -dumpversion)
  unpack "$cache/cxx" {g++,gcc,cpp}-"$version" lib{gcc,stdc++}-"$version"-dev libstdc++6
  ln -sf "$cache/cxx/usr/bin/g++-$version" "$cache/bin/c++"
  ln -sf "$cache"/cxx/usr/lib/*/libstdc++.so.6 "$cache/lib/libstdc++.so"
}

parts=(lists vulkan swiftshader compilers builders)
command -v c++ >/dev/null || parts+=(cxx)
for part in "${parts[@]}"; do
  if [[ ! -e $cache/.$part ]]; then
    echo "Installing the test tools in $cache: $part"
    "install_$part"
    touch "$cache/.$part"
  fi
done

{
  printf 'export PATH=%q:"$PATH"\n' "$cache/bin"
  printf 'export LD_LIBRARY_PATH=%q${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\n' "$cache/lib"
  [[ ! -e $cache/.cxx ]] || printf 'export LIBRARY_PATH=%q${LIBRARY_PATH:+:$LIBRARY_PATH}\n' "$cache/lib"
  printf 'export VK_DRIVER_FILES=%q\n' "$cache/drivers/lavapipe.json:$cache/drivers/swiftshader.json"
  printf 'export VK_ADD_LAYER_PATH=%q\n' "$cache/layers"
} >&3
