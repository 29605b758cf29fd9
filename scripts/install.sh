#!/usr/bin/env bash
# Installs the project with the given extras into .venv, unless that is up to date.
set -euo pipefail
cd "$(dirname "$0")/.."
extras=${1:-demo}
python=${PYTHON:-python3}

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  echo "ls-partial-al needs Python 3.11 or newer. Name one with PYTHON=python3.11." >&2
  exit 2
fi
stamp=".venv/installed-$extras-$(cat pyproject.toml constraints.txt | cksum | cut -d' ' -f1)"
if [ ! -e "$stamp" ]; then
  echo "Installing into $PWD/.venv. This takes a few minutes, once." >&2
  "$python" -m venv .venv
  .venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[$extras]"
  touch "$stamp"
fi
