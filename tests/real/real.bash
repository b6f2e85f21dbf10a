# shellcheck shell=bash disable=SC2034 # the tests use these names
load ../helpers
load ../checks
load ../cases

REAL=$BUILD/real
ON_INTEL=("$ROOT/tests/real/on-intel" "$REAL")

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs "$REAL/fake_drm.so"
    ulimit -c 0
}

# on_intel PROGRAM...: with a fresh ./logs, and $PRELOAD if that is set.
on_intel() {
    rm -rf logs
    ZEALIGN_LOG=logs run --separate-stderr timeout 120 env LD_PRELOAD="${PRELOAD:-}" "${ON_INTEL[@]}" "$@"
}

on_driver() {
    PRELOAD=$LIB on_intel "$T/play" "$1"
}

# use_driver NAME: sets RELEASE and PROFILE to the row of tests/drivers.txt that its build falls in.
use_driver() {
    needs "$REAL/driver-$1/build"
    export DRIVER=$1
    # Its only card has no copy engine, and the stand-in runs no kernels.
    if [ "$1" = legacy ]; then export MOVES_NO_BYTES=1 ON_I915=1; else unset MOVES_NO_BYTES ON_I915; fi
    read -r _ RELEASE PROFILE < <(awk -v build="$(cat "$REAL/driver-$1/build")" '$1 <= build' <<'END' | tail -n 1
0 22.43 none
27642 24.35 dg2-2024
31907 25.18 bmg-2025
36711 26.22 bmg-26.22
39122 26.27 bmg
END
    )
}

# use_runtime VERSION [ADAPTER]
use_runtime() {
    needs "$REAL/granularity-$1"
    export FIRST=$REAL/sycl-$1/lib
    [ -z "${2:-}" ] || export SYCL_UR_USE_LEVEL_ZERO_V2=$(($2 - 1))
}
