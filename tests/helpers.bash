# shellcheck shell=bash disable=SC2034 # the tests use these names
bats_require_minimum_version 1.5.0

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")
LIB=$BUILD/libzealign.so
SIM=$BUILD/libzealign_sim.so
ZEALIGN=$BUILD/zealign
T=$BUILD/tests
PROFILES=(bmg bmg-26.22 bmg-2025 dg2-2024 pvc pvc-25.18 wsl bmg-next)
MODES=(off query grow auto fit)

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
# It fails unless the library saw a call, so that no test of silence passes on nothing.
play() {
    rm -rf logs
    ZEALIGN_LOG=logs run --separate-stderr preloaded "${PLAY:-$T/play}" "$1"
    has "$(logged start .format)" 1
}

# A command substitution cannot fail a test. So the helpers that run in one print this instead, and
# no comparison accepts it.
BROKEN="<broken:"

same() {
    [ "$1" = "$2" ] && [[ $1 != *"$BROKEN"* ]] && return
    printf 'expected: %s\n     got: %s\n' "$2" "$1"
    return 1
}

# A finding's lines are broken where they are full, so any run of white space counts as one space.
squeezed() {
    local -a words
    read -r -d '' -a words <<<"<$1>" || true
    local joined="${words[*]}"
    printf -v "$2" %s "${joined:1:-1}"
}

has() {
    local text part
    [[ $1 != *"$BROKEN"* && $1 == *"$2"* ]] && return
    squeezed "$1" text
    squeezed "$2" part
    [[ $text == *"$part"* && $1 != *"$BROKEN"* ]] && return
    printf 'expected to find: %s\nin: %s\n' "$2" "$1"
    return 1
}

lacks() {
    local text part
    squeezed "$1" text
    squeezed "$2" part
    [[ $text != *"$part"* && $1 != *"$BROKEN"* ]] && return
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
    { jq -r "select(.type == \"$1\") | $2" logs/* || echo "$BROKEN no readable log>"; } | paste -sd' '
}

rules() {
    logged finding .rule
}

# report_of FILTER LOG...
report_of() {
    local json status=0
    json=$("$ZEALIGN" report --format json "${@:2}") || status=$?
    { [ "$status" -le 3 ] && [ -n "$json" ] && jq -cr "$1" <<<"$json"; } ||
        echo "$BROKEN report ended with $status>"
}

# follow_page PAGE WORDS: runs the block of shell commands in docs/PAGE that has them.
follow_page() {
    local block
    block=$(awk -v words="$2" '/^```sh/ { text = ""; next } /^```$/ && index(text, words) { printf "%s", text; exit }
        { text = text $0 "\n" }' "$ROOT/docs/$1")
    [ -n "$block" ]
    sh -ec "$block"
}

# build_app ARGUMENT...: makes ./app from a test's own source, which may use tests/programs/gpu.h.
build_app() {
    "$CC" -g -w -D_GNU_SOURCE -I"$ROOT"/{shim,tools,tests/programs} -isystem "$DEPS/usr/include" "$@" \
        "$BUILD"/obj/tests/programs/{gpu,route_linked}.o "$ROOT"/shim/common/{base/{text,escape},contract/calls}.c \
        -L"$DEPS_LIB" -lze_loader -ldl -o app
}

# start_server BEFORE AFTER: runs C statements under the library, and the second lot at stop_server.
start_server() {
    printf '#include "gpu.h"\n#include <stdio.h>\nint main(void) { gpu_open(0); %s puts(""); fflush(0); getchar(); %s }' \
        "$1" "$2" | build_app -xc - -xnone
    mkfifo to-server from-server
    ZEALIGN_LOG=${ZEALIGN_LOG-logs} LD_PRELOAD=$LIB ./app <to-server >from-server 2>server.err 3>&- &
    SERVER=$!
    exec 8>to-server
    read -r _ <from-server
}

stop_server() {
    exec 8>&-
    wait "$SERVER"
}
