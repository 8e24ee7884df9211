# shellcheck shell=bash
# What test.sh and test-installs.sh start with: the test tools, and a folder outside the checkout that goes at the end.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
profile=${PROFILE:-release}
environment=$("$root/tests/tools.sh")
eval "$environment"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
