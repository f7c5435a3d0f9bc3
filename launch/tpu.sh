#!/usr/bin/env bash
# Runs on every worker of a Cloud TPU VM that has this project installed in FOLDER.
#   [FOLDER=regat_jax] launch/tpu.sh [--dry-run] NAME ZONE --config=configs/nyt.py \
#       --data=gs://BUCKET/nyt --workdir=gs://BUCKET/runs/nyt
source "$(dirname "$0")/common.sh"

name=${1:?give the name of the TPU}
zone=${2:?give its zone}
shift 2
train=$(quoted "$PYTHON" -m regat_jax.main --distributed "$@")
become gcloud compute tpus tpu-vm ssh "$name" --zone="$zone" --worker=all \
    --command="$(quoted cd "${FOLDER:-regat_jax}") && $train"
