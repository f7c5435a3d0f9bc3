# Shared by the launch scripts. A first argument of --dry-run prints commands instead of running them.
set -euo pipefail

PYTHON=${PYTHON:-python}
DRY_RUN=
if [[ ${1:-} == --dry-run ]]; then
    DRY_RUN=1
    shift
fi

# The arguments as one line that a shell reads back as the same arguments.
quoted() {
    local line
    printf -v line '%q ' "$@"
    echo "${line% }"
}

run() {
    if [[ $DRY_RUN ]]; then quoted "$@"; else "$@"; fi
}

# Becomes the command, so that signals reach it.
become() {
    if [[ $DRY_RUN ]]; then quoted "$@"; else exec "$@"; fi
}
