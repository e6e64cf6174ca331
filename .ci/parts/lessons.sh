#!/usr/bin/env bash
# The environment that the shipped lessons run in, with their packages.
set -euo pipefail
cd "$(dirname "$0")/../.."

export CITEPACK_LESSONS_ENV="${XDG_CACHE_HOME:-$HOME/.cache}/citepack-tests/lessons"
python3 dev.py install
python3 dev.py citepack learn packages pandas matplotlib --install --yes
