#!/usr/bin/env bash
# Lints the editor's JavaScript and CSS, and checks its types. With --write it also formats them.
set -euo pipefail
cd "$(dirname "$0")/.."
npm install --prefix .ci --no-package-lock --no-audit --no-fund --silent
page=ls_partial_al/_editor/page
.ci/node_modules/.bin/biome check --config-path .ci --error-on-warnings "$@" $page/*.mjs $page/*.css tests/editor/*.mjs benchmarks/front_ends/*.mjs
.ci/node_modules/.bin/tsc --project .ci
