# Real SYCL runtimes on Intel's real driver.
load real

SIZES=(1 131 10071 1007177 "$ASKED")
OLD=$REAL/old_graph_pool.so
FORMS=(explicit explicit-pool recorded recorded-pool)

# check_granularity VERSION [ADAPTER]
check_granularity() {
    use_runtime "$@"
    on_intel "$REAL/granularity-$1" "${SIZES[@]}"
    same "$status" 1
    has "$output" UR_RESULT_ERROR_INVALID_VALUE
    if [ "${2:-1}" = 2 ]; then has "$output" "Level-Zero V2"; else lacks "$output" V2; fi
    local bare=$output

    PRELOAD=$LIB on_intel "$REAL/granularity-$1" "${SIZES[@]}"
    same "$status $output" "1 $bare"
    same "$(logged finding '.rule, .legal_size')" "one-byte-query $LEGAL"
    has "$stderr" "$LEGAL (184 MiB) would pass"
    has "$stderr" "libsycl.so."

    for mode in "${MODES[@]:1}"; do
        ZEALIGN_FIX=$mode PRELOAD=$LIB on_intel "$REAL/granularity-$1" "${SIZES[@]}"
        same "$status $(report_of '[.calls, .findings]' logs)" "0 [35,[]]"
    done

    run -0 "$ZEALIGN" run --fix -- "${ON_INTEL[@]}" "$REAL/granularity-$1" "${SIZES[@]}" engine
    lacks "$output" "acts as grow"

    PRELOAD=$LIB on_intel "$REAL/granularity-$1" engine
    has "$status $stderr" "ZEALIGN_FIX=fit"
    ZEALIGN_FIX=fit PRELOAD=$LIB on_intel "$REAL/granularity-$1" engine
    same "$status $(report_of ".memory.peak_physical - ${lines[1]#asked: }" logs)" "0 0"
}

@test "get_mem_granularity on 2025.1.0" { check_granularity 2025.1.0; }

@test "get_mem_granularity on 2025.2.0" { check_granularity 2025.2.0; }

@test "get_mem_granularity on 2025.3.2, adapter v1" { check_granularity 2025.3.2 1; }

@test "get_mem_granularity on 2025.3.2, adapter v2" { check_granularity 2025.3.2 2; }

@test "get_mem_granularity on 2026.2.1, adapter v1" { check_granularity 2026.2.1 1; }

@test "get_mem_granularity on 2026.2.1, adapter v2" { check_granularity 2026.2.1 2; }

@test "a physical_mem of 2026.2.1 that is opened through its handle passes under the advised mode" {
    use_runtime 2026.2.1 2
    PRELOAD=$LIB on_intel "$REAL/granularity-2026.2.1" shared
    same "$status $(logged finding .remedy)" "1 fit"
    for mode in fit grow auto; do
        ZEALIGN_FIX=$mode PRELOAD=$LIB on_intel "$REAL/granularity-2026.2.1" shared
        same "$status $(report_of '[.findings[].rule] - ["leak"]' logs)" "0 []"
        LD_LIBRARY_PATH=$FIRST run -0 "$ZEALIGN" run --sim --fix="$mode" --check -- "$REAL/granularity-2026.2.1" --use shared
    done
}

@test "the graph pool of 2026.2.1 is clean on both adapters, and every mode leaves it alone" {
    for adapter in 1 2; do
        use_runtime 2026.2.1 "$adapter"
        for mode in "${MODES[@]}"; do
            ZEALIGN_FIX=$mode PRELOAD=$LIB on_intel "$REAL/graph-2026.2.1" recorded "${SIZES[@]}"
            same "$status $(report_of '[.verdict, .calls > 30, .memory.rewritten_calls]' logs)" '0 ["clean",true,0]'
        done
        LD_LIBRARY_PATH=$FIRST run -0 "$ZEALIGN" run --sim --check -- "$REAL/graph-2026.2.1" recorded --use "${SIZES[@]}"
    done
}

@test "the simulator carries 2026.2.1 on both adapters, on every profile, in every mode" {
    for adapter in 1 2; do
        use_runtime 2026.2.1 "$adapter"
        for profile in "${PROFILES[@]}"; do
            for mode in "${MODES[@]}"; do
                echo "adapter $adapter, $profile, $mode"
                LD_LIBRARY_PATH=$FIRST run "$ZEALIGN" run --sim="$profile" --fix="$mode" --check -- \
                    "$REAL/granularity-2026.2.1" --use 131 8000000
                same "$status $(count "$output" '^ok')" "$([ "$mode" = off ] && echo 1 0 || echo 0 1)"
            done
        done
    done
}

@test "on the simulator SYCL picks the adapter that the real card gets" {
    use_runtime 2026.2.1
    for pair in b60:bmg a770:dg2-2024 max1550:pvc; do
        FAKE_CARDS=${pair%:*} on_intel "$REAL/granularity-2026.2.1" 1
        same "$(LD_LIBRARY_PATH=$FIRST ZEALIGN_SIM=${pair#*:} ZE_ENABLE_ALT_DRIVERS=$SIM "$REAL/granularity-2026.2.1" 1)" "$output"
    done
}

@test "a loader that is too old for SYCL is named" {
    use_runtime 2025.3.2
    needs "$REAL/loader-1.9.9/.complete"
    mkdir old && cp -a "$REAL"/loader-1.9.9/lib/libze_loader.so* old/
    LD_PRELOAD=$PWD/old/libze_loader.so.1 LD_LIBRARY_PATH=old:$FIRST run "$ZEALIGN" run --sim -- "$REAL/granularity-2025.3.2" 1
    has "$output" "the Level Zero loader is too old for SYCL"
}

@test "get_mem_granularity on the legacy driver, with each runtime" {
    use_driver legacy
    check_granularity 2025.1.0
    check_granularity 2025.2.0
    check_granularity 2025.3.2 1
    check_granularity 2025.3.2 2
    check_granularity 2026.2.1 1
    check_granularity 2026.2.1 2
}

# What a graph takes, as SYCL counts it and as the kernel's stand-in sees it.
footprint() {
    rm -f buffers
    FAKE_BUFFERS=buffers on_intel "$REAL/graph" "$@"
    same "$status" 0 >&2 || return
    echo "$output" && sort -n buffers
}

# check_graph ADAPTER
check_graph() {
    use_runtime 2025.3.2 "$1"
    local form fixed small
    read -ra small <<<"$(printf '1024 %.0s' {1..200})"
    for form in "${FORMS[@]}"; do
        PRELOAD=$OLD on_intel "$REAL/graph" "$form" "${SIZES[@]}"
        # Before 24.45 it is the reservation that is refused, as the node is added.
        [[ $output == $'finalizing\nfailed: '* || ${RELEASE:-} == 24.35 ]]
        [[ $output == *UR_RESULT_ERROR_INVALID_VALUE* ]]

        PRELOAD="$LIB $OLD" on_intel "$REAL/graph" "$form" "$ASKED" 131
        same "$status $(logged finding '.rule, .asked_size, .legal_size, .query_seq')" \
            "1 one-byte-query $ASKED $LEGAL 1"
        has "$stderr" "asked async_malloc for $ASKED bytes"
        has "$(report_of '.findings[0] | .fix.mode, .query_stack[].file' logs | xargs)" "graph.cpp"

        fixed=$(footprint "$form" "${SIZES[@]}")
        same "$(ZEALIGN_FIX=query PRELOAD="$LIB $OLD" footprint "$form" "${SIZES[@]}")" "$fixed"
        same "$(ZEALIGN_FIX=grow PRELOAD="$LIB $OLD" footprint "$form" "${SIZES[@]}" | tail -n +3)" \
            "$(tail -n +3 <<<"$fixed")"
        same "$(ZEALIGN_FIX=fit PRELOAD="$LIB $OLD" footprint "$form" "${SIZES[@]}" | tail -n +3)" \
            "$(tail -n +3 <<<"${fixed/$'\n'$LEGAL/$'\n'$ROUNDED}")"
        fixed=$(footprint "$form" "${small[@]}")
        has "$fixed" "needs $((200 * 65536)) bytes"
        same "$(ZEALIGN_FIX=auto PRELOAD="$LIB $OLD" footprint "$form" "${small[@]}")" "$fixed"
    done
}

@test "the old graph pool fails, is diagnosed, and is fixed to the byte: adapter v1" { check_graph 1; }

@test "the old graph pool fails, is diagnosed, and is fixed to the byte: adapter v2" { check_graph 2; }

# A graph under adapter v2 fails on that driver, with or without zealign.
@test "the same on the legacy driver: adapter v1" {
    use_driver legacy
    check_graph 1
}

@test "run --fix cures the old graph pool, in the memory that it asks for, on both adapters" {
    for adapter in 1 2; do
        use_runtime 2025.3.2 "$adapter"
        LD_PRELOAD=$OLD run -1 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$REAL/graph" recorded "${SIZES[@]}"
        has "$output" "error [one-byte-query]"
        LD_PRELOAD=$OLD run -0 "$ZEALIGN" run --fix -- "${ON_INTEL[@]}" "$REAL/graph" recorded "${SIZES[@]}"
        has "$output" "needs $((ROUNDED + 19 * 65536)) bytes"
        has "$output" "passes only with the fix"
    done
}

@test "a thread in malloc_device does not wait for one that loads a plugin which calls it too" {
    use_runtime 2025.3.2
    for mode in off fit; do
        ZEALIGN_FIX=$mode ZEALIGN_LOG=logs run --separate-stderr -0 timeout 20 env LD_PRELOAD="$LIB" \
            "${ON_INTEL[@]}" "$REAL/plugin_race" "$T/on_load.so"
        same "$output" "the plugin has allocated"
    done
}

@test "the fixed graph pool is logged and clean, and the fix leaves it alone" {
    use_runtime 2025.3.2
    for mode in off auto fit; do
        ZEALIGN_FIX=$mode PRELOAD=$LIB on_intel "$REAL/graph" recorded "${SIZES[@]}"
        same "$status $stderr$(report_of '[.verdict, .calls, .findings, .memory.rewritten_calls]' logs)" \
            '0 ["clean",35,[],0]'
    done
}

@test "the old graph pool needs the query fix only for a size that it would round wrongly" {
    use_runtime 2025.3.2
    for case in 131:no "$ASKED:yes"; do
        ZEALIGN_FIX=query PRELOAD="$LIB $OLD" on_intel "$REAL/graph" recorded "${case%:*}"
        same "$(report_of '.programs[0].needs_fix' logs)" "${case#*:}"
    done
}

@test "an exception passes through each entry point, and ends its scope" {
    use_runtime 2025.3.2
    for form in "${FORMS[@]}"; do
        ZEALIGN_FIX=query PRELOAD="$LIB $OLD" on_intel "$REAL/graph" "$form" --throw
        same "$status $output" "0 caught; granularity 2097152"
        same "$(logged call 'select(.size == 1) | .asked_size != null')" "true false"
    done
}

@test "a libsycl that is loaded RTLD_LOCAL, from Python" {
    use_runtime 2025.3.2
    needs /usr/bin/python3
    ZEALIGN_FIX=query PRELOAD="$LIB $OLD" on_intel /usr/bin/python3 -c "
from ctypes import *
words = [b'graph', b'recorded', b'131', b'$ASKED']
exit(CDLL('$REAL/graph.so').graph_main(4, (c_char_p * 4)(*words)))"
    same "$status $(logged call 'select(.size == 1) | .sent_size')" "0 131 $ASKED"
}

@test "deep binding hides the calls, and that is said" {
    use_runtime 2025.3.2
    UR_ADAPTERS_DEEP_BIND=1 PRELOAD=$LIB on_intel "$REAL/granularity-2025.3.2" 1
    has "$stderr" "warning: UR_ADAPTERS_DEEP_BIND is set"
    [ ! -e logs ]
    # Nor may fit cure a program in which it can neither undo the switch nor tell of it.
    ZEALIGN_FIX=fit UR_ADAPTERS_DEEP_BIND=1 PRELOAD=$LIB on_intel "$REAL/granularity-2025.3.2" "$ASKED"
    has "$output" UR_RESULT_ERROR_INVALID_VALUE
}

@test "the driver's debug key hides the bug too" {
    use_runtime 2025.3.2
    NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=0 on_intel "$REAL/granularity-2025.3.2" "$ASKED"
    same "$status" 0
}

@test "the simulator carries each runtime, and a whole graph, with their bytes" {
    for version in 2025.1.0 2025.2.0 2025.3.2; do
        needs "$REAL/granularity-$version"
        export LD_LIBRARY_PATH=$REAL/sycl-$version/lib
        for profile in "${PROFILES[@]}"; do
            run -1 "$ZEALIGN" run --sim="$profile" -- "$REAL/granularity-$version" "$ASKED"
            has "$output" "error [one-byte-query]"
            run -0 "$ZEALIGN" run --sim="$profile" --fix --check -- "$REAL/granularity-$version" --use 131 7000000
            run -0 "$ZEALIGN" run --sim="$profile" --fix=fit --check -- "$REAL/granularity-$version" --use engine
        done
    done
    for i in 0 1 2 3; do
        run -0 env LD_PRELOAD="$OLD" "$ZEALIGN" run --sim="${PROFILES[i]}" --fix --check -- \
            "$REAL/graph" "${FORMS[i]}" --use "${SIZES[@]}"
    done
}
