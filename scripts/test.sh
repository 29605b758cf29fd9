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
gently=(nice -n 15)
if [ -w /proc/self/autogroup ]; then
  # Here only a session's priority counts, and ours would starve the backend's worker.
  gently=(setsid sh -c 'echo 15 >/proc/self/autogroup; exec "$@"' sh "${gently[@]}")
fi
OMP_NUM_THREADS=1 "${gently[@]}" "${pytest[@]}" -m "not studio" -n 0 -p no:cacheprovider >"$output" 2>&1 &
others=$!
trap 'kill $others 2>/dev/null || true; rm -f "$output"' EXIT
status=0
"${pytest[@]}" -m studio || status=$?
wait $others || status=$?
cat "$output"
exit $status
