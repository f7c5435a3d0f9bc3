#!/usr/bin/env bash
# N processes on this machine, joined as N hosts are. With GPUs, process I takes GPU I.
#   [PORT=12355] launch/processes.sh [--dry-run] N --config=configs/nyt.py ...
source "$(dirname "$0")/common.sh"

count=${1:?give the number of processes}
shift
pids=()
for ((id = 0; id < count; id++)); do
    become env JAX_LOCAL_DEVICE_IDS=$id "$PYTHON" -m regat_jax.main --distributed \
        --coordinator="127.0.0.1:${PORT:-12355}" --processes="$count" --process_id=$id "$@" &
    pids+=($!)
    if [[ $DRY_RUN ]]; then wait; fi
done
if [[ $DRY_RUN ]]; then exit; fi

trap 'kill -TERM "${pids[@]}" 2>/dev/null || true' INT TERM
status=0
for pid in "${pids[@]}"; do
    # A signal ends `wait` early, while the process is still saving.
    until wait "$pid"; do
        status=$?
        kill -0 "$pid" 2>/dev/null || break
    done
done
exit $status
