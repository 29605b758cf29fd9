#!/usr/bin/env bash
# Installs what is missing, then runs pytest with the given options.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install.sh demo,dev
exec .venv/bin/python -m pytest "$@"
