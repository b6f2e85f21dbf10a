# shellcheck shell=bash
# Checks that several suites run, each on its own build or driver.

# check_dlsym BUILD [EMULATOR...]: with the library and the programs from that build.
check_dlsym() {
    local lib=${LIBRARY:-$1/libzealign.so} programs=$1/tests/dlsym preload
    local launch=("${@:2}")
    [ $# -gt 1 ] || launch=(env)
    export ZEALIGN_FIX=query ZEALIGN_PRINT=none
    for preload in "$lib" "$lib:$programs/other_hook.so" "$programs/other_hook.so:$lib"; do
        run -0 "${launch[@]}" LD_PRELOAD="$preload" "$programs/scopes" "$programs"
        has "$output" "page 4096"
        [ "$preload" = "$lib" ] || same "$(count "$output" 'the other hook saw it')" 2
    done
    run -0 "${launch[@]}" LD_PRELOAD="$lib" "$programs/unwinding"
    same "$output" $'inside 16\nafter 4096'
}

# check_properties BUILD
check_properties() {
    for profile in "${PROFILES[@]}"; do
        for mode in "${MODES[@]}"; do
            echo "$profile, $mode"
            ZEALIGN_SIM=$profile ZEALIGN_FIX=$mode ZEALIGN_PRINT=none LD_PRELOAD=$1/libzealign.so \
                ZE_ENABLE_ALT_DRIVERS=$1/libzealign_sim.so \
                run -0 "$1/tests/property" "${FIRST_SEED:-1}" "${SEEDS:-5}" 2000
        done
    done
}

# check_fit_serves_any_granule [COMMAND...]: see tests/programs/packer.c.
check_fit_serves_any_granule() {
    local seed threads
    for ((seed = ${FIRST_SEED:-1}; seed <= ${FIRST_SEED:-1} + ${SEEDS:-1}; seed++)); do
        threads=$((seed % 2 ? 1 : 4))
        rm -rf logs
        ZEALIGN_FIX=fit ZEALIGN_LOG=logs ZEALIGN_PRINT=none preloaded "$@" "$T/packer" "$seed" \
            $((threads == 1 ? 400 : 150)) "$threads"
        same "$(report_of '[([.findings[].rule] - ["breaks-on-upgrade", "growth", "leak"]), .memory.held_physical, .memory.held_reserved + .memory.held_maps]' logs)" \
            "[[],0,0]"
        has "$(logged call .averted)" true
        same "$(logged call 'select(.added_bytes and .call == "zePhysicalMemCreate") | .seq')" ""
    done
}

# check_hostile_arguments MODE...
check_hostile_arguments() {
    local script="nulls; query 0; reserve r 0; create p 0; map r 0 p; unmap r 0; free r 0; reserve r 8M"
    local size bare mode
    for size in 0xffffffffffffffff 0xffffffffffff0000 0xffffffffffe00000 0x8000000000000000; do
        script+="; query $size; reserve x $size; create p $size; create q 2M; map r $size q
                 ; map r+2M 2M q $size; unmap r $size; set r $size 1; get r $size; free r $size"
    done
    export CHECK_ERRNO=1
    run -0 "$T/play" "$script"
    bare=$output
    lacks "$bare" "errno changed"
    for mode in "$@"; do
        ZEALIGN_FIX=$mode ZEALIGN_PRINT=calls play "$script"
        same "$output" "$bare"
    done
}

# The JSON report of ./logs, without source lines.
quick_report() {
    PATH=/nowhere "$ZEALIGN" report --format json logs || [ $? -le 3 ]
}

# follow_advice CALLER [COMMAND...]: ./logs has its refusal. Every place names one mode, with which
# it passes; so it does with the change to its source.
follow_advice() {
    local advised granularity
    read -r granularity advised < <(quick_report | jq -r '[.findings[] | select(.severity == "error")] |
        [.[0].granularity] + (map(.fix.mode) | unique) | join(" ")')
    same "$(grep -o 'Run with ZEALIGN_FIX=[a-z]*' <<<"$stderr" | sort -u)" "Run with ZEALIGN_FIX=$advised"
    has "$stderr" "the size and the address of each chunk of 2 MiB or more"
    same "$(ZEALIGN_FIX=$advised ZEALIGN_PRINT=none preloaded "${@:2}" "$T/callers" "$1")" ok
    same "$("${@:2}" "$T/callers" "$1" "$granularity")" ok
}

# check_callers PROFILE [COMMAND...]: every caller in every fix mode, started through COMMAND.
check_callers() {
    local caller mode expected outcome
    rm -f expected outcomes reports
    while read -r caller; do
        read -ra expected < <(grep -E "^$caller(@$1)? " "$ROOT/tests/callers.txt" | tail -n 1)
        for mode in "${!MODES[@]}"; do
            echo "$caller with ${MODES[mode]}"
            rm -rf logs
            outcome=$(ZEALIGN_SIM=$1 ZEALIGN_FIX=${MODES[mode]} ZEALIGN_LOG=logs ZEALIGN_RECORD=findings \
                preloaded "${@:2}" "$T/callers" "$caller" 2>stderr)
            echo "$caller with ${MODES[mode]}: $outcome" >>outcomes
            echo "$caller with ${MODES[mode]}: ${expected[mode + 1]}" >>expected
            quick_report >>reports
            [ "$outcome" != refused ] || stderr=$(<stderr) ZEALIGN_SIM=$1 follow_advice "$caller" "${@:2}"
        done
    done < <(grep -o -E '^[a-z-]+ ' "$ROOT/tests/callers.txt")
    [ -s expected ]
    jq -r '[.findings[] | select(.severity != "note" and .size != 263882790666240).rule] | unique | join(",")' reports |
        paste -d: outcomes - | sed 's/:$//' | diff expected -
}

# check_answers RELEASE [COMMAND...]: play gets what tests/drivers.txt has for that release.
check_answers() {
    local name script answers got checked=0
    while IFS=: read -r name answers; do
        [[ $name == " "* ]] || script=$answers
        [ "$name" = "  $1" ] || continue
        echo "$script"
        # The crashes are uses after free, which this makes certain.
        got=$({ MALLOC_PERTURB_=165 "${@:2}" "$T/play" "$script" || echo "step crash"; } 2>/dev/null |
            awk '{ printf "%s %s", (NR > 1 ? "," : ""), ($3 ? $3 : $2 == "SUCCESS" ? "ok" : $2) }')
        same "$got" "$answers"
        checked=$((checked + 1))
    done < <(grep -v '^#' "${ANSWERS:-$ROOT/tests/drivers.txt}")
    [ "$checked" -gt 0 ]
}

# check_fixes_are_harmless [COMMAND...]: a program that meets no refusal gets the same results and
# bytes, and the same buffers from the kernel or the simulator, with grow or fit as without.
# FIXES names other modes, and IGNORE is a pattern for lines that may differ.
check_fixes_are_harmless() {
    local seed script mode
    for ((seed = ${FIRST_SEED:-1}; seed < ${FIRST_SEED:-1} + ${SEEDS:-2}; seed++)); do
        script=$("$@" "$T/accepted" "$seed" 2000)
        for mode in off ${FIXES:-grow fit}; do
            rm -rf logs && touch buffers
            ZEALIGN_FIX=$mode ZEALIGN_LOG=logs FAKE_BUFFERS=buffers preloaded "$@" "$T/play" "$script" >"$mode" 2>/dev/null
            cat buffers >>"$mode" && rm buffers
            # fit applies a Set to each map in its range, where the driver skips, loses or overlaps them.
            [ "$mode" != fit ] || sed -i 's/ overlaps=.*//' off fit
            diff ${IGNORE:+-I "$IGNORE"} off "$mode"
            same "$(logged call 'select(.averted or (.sent_size and (.call | test("Create|Map|Set")))) | .seq')" ""
        done
        same "$(grep -v -E "SUCCESS|^state|^see [0a-z]|^misalignment 0$|^[0-9]" off)" ""
        [ "$(grep -c '^map' off)" -gt 20 ]
    done
}

# check_every_failure_is_explained [COMMAND...]: among random calls, the only ones that fail without
# a finding are Unmaps of nothing, with which SYCL tidies up after a refusal.
check_every_failure_is_explained() {
    rm -rf logs
    ZEALIGN_LOG=logs ZEALIGN_PRINT=none preloaded "$@" "$T/differential" "${FIRST_SEED:-1}" "${SEEDS:-2}" 1500 >/dev/null
    # shellcheck disable=SC2016 # jq's variable
    run -0 jq -rs '(map(select(.type == "finding") | {key: "\(.seq)", value: 1}) | from_entries) as $explained |
        map(select(.type == "call" and .result != "ZE_RESULT_SUCCESS")) |
        length > 200, (map(select($explained["\(.seq)"] | not) |
            select(.call != "zeVirtualMemUnmap" or (.result | test("UNSUPPORTED") | not))) | length)' logs/*
    same "${lines[*]}" "true 0"
}
