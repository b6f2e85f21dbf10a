# shellcheck shell=bash disable=SC2034 # the tests use these names
bats_require_minimum_version 1.5.0

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")
LIB=$BUILD/libzealign.so
SIM=$BUILD/libzealign_sim.so
ZEALIGN=$BUILD/zealign
T=$BUILD/tests
PROFILES=(bmg bmg-2025 dg2-2024 pvc)
MODES=(off query grow auto)

# The size of the upstream test, as the 1-byte answer rounds it, and what would pass.
ASKED=191439360 ROUNDED=191496192 LEGAL=192937984
BUG="query 1; cycle $ROUNDED"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export ZE_ENABLE_ALT_DRIVERS=$SIM LD_LIBRARY_PATH=$DEPS_LIB
    ulimit -c 0
}

needs() {
    local tool
    for tool in "$@"; do
        [ -e "$tool" ] || command -v "$tool" >/dev/null || skip "needs ${tool#"$BUILD/"}"
    done
}

preloaded() {
    LD_PRELOAD=$LIB "$@"
}

# play SCRIPT: under the library, with a fresh log in ./logs. tests/programs/play.c has the steps.
play() {
    rm -rf logs
    ZEALIGN_LOG=logs run --separate-stderr preloaded "${PLAY:-$T/play}" "$1"
}

same() {
    [ "$1" = "$2" ] && return
    printf 'expected: %s\n     got: %s\n' "$2" "$1"
    return 1
}

has() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected to find: %s\nin: %s\n' "$2" "$1"
    return 1
}

lacks() {
    [[ $1 != *"$2"* ]] && return
    printf 'expected not to find: %s\nin: %s\n' "$2" "$1"
    return 1
}

# count TEXT PATTERN: how many lines match.
count() {
    grep -c -e "$2" <<<"$1" || true
}

# What play printed, without the steps that simply succeeded, on one line.
outcome() {
    grep -v ' SUCCESS$' <<<"$output" | paste -sd,
}

# logged TYPE FILTER: the filter's results for those records in ./logs, on one line.
logged() {
    jq -r "select(.type == \"$1\") | $2" logs/* | paste -sd' '
}

rules() {
    logged finding .rule
}

# report_of FILTER LOG...
report_of() {
    { "$ZEALIGN" report --format json "${@:2}" || true; } | jq -cr "$1"
}

# check_callers COMMAND...: every caller in every fix mode, started through COMMAND.
check_callers() {
    local caller rest mode expected errors
    while read -r caller rest; do
        read -ra expected <<<"$rest"
        for mode in 0 1 2 3; do
            echo "$caller with ${MODES[mode]}"
            rm -rf logs
            ZEALIGN_FIX=${MODES[mode]} ZEALIGN_LOG=logs run --separate-stderr -0 \
                preloaded "$@" "$T/callers" "$caller"
            errors=$(report_of '[.findings[] | select(.severity != "note") | .rule] | unique[]' logs)
            same "$output${errors:+:$errors}" "${expected[mode]}"
        done
    done < <(grep -v '^#' "$ROOT/tests/callers.txt")
}
