#!/usr/bin/env bash
# The multilingual sentence model (480 MB) that the `meaning` extra's tests run.
set -euo pipefail
cd "$(dirname "$0")/../.."

python3 dev.py install
HF_HUB_CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/citepack-tests/meaning" .venv/bin/python -c '
from citepack.context.embeddings.model_files import SUGGESTED, model_folder
model_folder(SUGGESTED, print)'
