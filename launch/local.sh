#!/usr/bin/env bash
# One process on every device of this machine.
#   launch/local.sh [--dry-run] --config=configs/nyt.py ...
source "$(dirname "$0")/common.sh"

become "$PYTHON" -m regat_jax.main "$@"
