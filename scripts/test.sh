#!/usr/bin/env bash
# Installs what is missing, then runs pytest with the given options, or else every test.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install.sh demo,dev
pytest=(.venv/bin/python -m pytest)
if [ $# -gt 0 ]; then
  exec "${pytest[@]}" "$@"
fi

# The tests with Label Studio wait much of their time, and the others run in the gaps.
output=$(mktemp)
OMP_NUM_THREADS=1 nice -n 15 "${pytest[@]}" -m "not studio" -n 0 -p no:cacheprovider >"$output" 2>&1 &
others=$!
trap 'kill $others 2>/dev/null || true; rm -f "$output"' EXIT
status=0
"${pytest[@]}" -m studio || status=$?
wait $others || status=$?
cat "$output"
exit $status
