# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Shared by the scripts in the folder above; source it, do not run it.

# shellcheck disable=SC2034  # used by the scripts that source this file
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# Slurm's headers and the chroots live here. cmake/Slurm.cmake looks in the same places.
if [[ -n ${FAIRWAY_CACHE:-} ]]; then
    cache=$FAIRWAY_CACHE
elif ((EUID == 0)); then
    cache=/var/cache/fairway
else
    cache=${XDG_CACHE_HOME:-~/.cache}/fairway
fi

# The Slurm to build for and to run: $SLURM_PREFIX, or else the one on PATH, or else Debian's.
if [[ -n ${SLURM_PREFIX:-} ]]; then
    SLURM_PREFIX=$(realpath -m "$SLURM_PREFIX")
elif sinfo=$(command -v sinfo); then
    SLURM_PREFIX=$(dirname "$(dirname "$(realpath "$sinfo")")")
else
    SLURM_PREFIX=/usr
fi

# NAME=VALUE for each of CMake's options about Slurm that the environment sets.
slurm_settings=("SLURM_PREFIX=$SLURM_PREFIX")
for name in SLURM_SOURCE_DIR SLURM_BUILD_DIR; do
    if [[ -n ${!name:-} ]]; then slurm_settings+=("$name=$(realpath -m "${!name}")"); fi
done
export "${slurm_settings[@]}"
# For a build folder that only a script configures: it forgets what an earlier run named.
slurm_options=(-DSLURM_SOURCE_DIR= -DSLURM_BUILD_DIR= "${slurm_settings[@]/#/-D}")

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
    say "$@"
    exit 1
}

# Prints the comment at the top of the running script, which is its help.
usage() { sed -n '3,/^[^#]/s/^# \{0,1\}//p' "$0"; }

wrong_usage() {
    say "$* (see --help)"
    exit 2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || die "this needs root: install sudo, or run as root"
        sudo "$@"
    fi
}

# quietly LOG COMMAND... shows the end of the command's output only if it fails.
quietly() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 && return
    tail -n 30 "$log" >&2
    die "failed: $* (all output is in $(realpath "$log"))"
}

# Prints "URI SUITE" for each of Debian's own archives in apt's sources.
debian_archives() {
    # shellcheck disable=SC2016  # apt expands these
    apt-get indextargets --format '$(REPO_URI) $(RELEASE)' \
        'Origin: Debian' 'Component: main' 'Identifier: Packages' | sort -u
}

# A prefix for commands. The sanitizers of Debian 12 cannot place their shadow memory under every
# kernel's randomised layout, and libFuzzer's run repeats only if its addresses do.
fixed_addresses=(env)
if setarch -R true 2>/dev/null; then fixed_addresses+=(setarch -R); fi
