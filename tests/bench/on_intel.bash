# shellcheck shell=bash disable=SC2034,SC2154 # the scripts set $here, and use these names
BUILD=$(readlink -f "${BUILD:-build}")
lib=$BUILD/libzealign.so real=$BUILD/real programs=$BUILD/tests scratch=$BUILD/bench-scratch missed=0
unset "${!ZEALIGN_@}"
rm -rf "$scratch" && mkdir "$scratch"
trap 'rm -rf "$scratch"' EXIT

# on_intel [VARIABLE=VALUE...] -- PROGRAM...
on_intel() {
    local settings=()
    while [ "$1" != -- ]; do settings+=("$1") && shift; done
    env "${settings[@]}" "$here/../real/on-intel" "$real" "${@:2}" 2>"$scratch/stderr" ||
        { cat "$scratch/stderr" >&2 && false; }
    rm -rf "$scratch/logs"
}
