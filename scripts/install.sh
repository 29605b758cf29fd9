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
if [ -e "$stamp" ]; then
  exit
fi
pip=(.venv/bin/python -m pip)
uv=(.venv/bin/uv pip install --python .venv/bin/python --constraint constraints.txt)

echo "[1/4] Making $PWD/.venv. Installing takes a minute or two, once." >&2
"$python" -m venv .venv
"${pip[@]}" install --constraint constraints.txt --quiet uv

# uv is many times quicker than pip, but knows nothing of a mirror that pip is set to use.
echo "[2/4] Installing PyTorch: with CUDA only if this machine has a GPU." >&2
if ! UV_HTTP_RETRIES=${UV_HTTP_RETRIES:-1} "${uv[@]}" --torch-backend "${TORCH_BACKEND:-auto}" torch >&2; then
  echo "PyTorch's own downloads are out of reach. Taking the build that pip finds." >&2
  "${pip[@]}" download --constraint constraints.txt --quiet --no-deps --dest .venv/wheels torch
  "${uv[@]}" --no-deps .venv/wheels/*.whl >&2
  rm -r .venv/wheels
fi

echo "[3/4] Installing ls-partial-al[$extras]." >&2
if ! "${uv[@]}" --editable ".[$extras]" >&2; then
  echo "Trying pip instead, which takes several minutes." >&2
  "${pip[@]}" install --constraint constraints.txt --editable ".[$extras]" >&2
fi

echo "[4/4] Compiling the libraries, so that they load quickly." >&2
if [ "$extras" = demo ]; then
  # Importing them compiles only what is used, in a fraction of the time.
  compile=(env -u PYTHONDONTWRITEBYTECODE .venv/bin/python -c)
  "${compile[@]}" 'import sympy, scipy.stats, sklearn.metrics, pandas, ls_partial_al._demo.run' &
  "${compile[@]}" 'import transformers.modeling_utils, transformers.models.auto.modeling_auto'
  wait
else
  # Some packages hold files that are not meant to compile.
  .venv/bin/python -m compileall -qq -j 0 .venv/lib || true
fi
touch "$stamp"
