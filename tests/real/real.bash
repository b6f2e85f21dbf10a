# shellcheck shell=bash disable=SC2034 # the tests use these names
load ../helpers

REAL=$BUILD/real
ON_INTEL=("$ROOT/tests/real/on-intel" "$REAL")

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs "$REAL/fake_xe.so"
    ulimit -c 0
}

# on_intel PROGRAM...: with a fresh ./logs, and $PRELOAD if that is set.
on_intel() {
    rm -rf logs
    ZEALIGN_LOG=logs run --separate-stderr timeout 120 env LD_PRELOAD="${PRELOAD:-}" "${ON_INTEL[@]}" "$@"
}

# use_runtime VERSION [ADAPTER]
use_runtime() {
    needs "$REAL/granularity-$1"
    export FIRST=$REAL/sycl-$1/lib
    [ -z "${2:-}" ] || export SYCL_UR_USE_LEVEL_ZERO_V2=$(($2 - 1))
}
