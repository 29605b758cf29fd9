#!/usr/bin/env bash
# Installs what is missing, then runs `ls-partial-al demo` with the given options.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/install.sh" demo
exec "$root/.venv/bin/ls-partial-al" demo "$@"
