#!/usr/bin/env bash
# Submits a Slurm job with one task for each GPU, which is how JAX divides a node under Slurm.
# A preempted job is requeued and resumes. One that nears its time limit saves: submit it again.
#   [NODES=1] [GPUS=4] [TIME=04:00:00] launch/slurm.sh [--dry-run] --config=configs/nyt.py ...
source "$(dirname "$0")/common.sh"

gpus=${GPUS:-4}
become sbatch --job-name=regat --nodes="${NODES:-1}" --ntasks-per-node="$gpus" \
    --gpus-per-node="$gpus" --cpus-per-task="${CPUS:-4}" --time="${TIME:-04:00:00}" \
    --requeue --open-mode=append --signal=TERM@120 \
    --wrap="$(quoted srun "$PYTHON" -m regat_jax.main --distributed "$@")"
