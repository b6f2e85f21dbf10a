# `make test-long` runs these with more seeds.
load ../helpers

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

@test "random calls keep the invariants" { check_properties "$BUILD"; }

# Logged calls cannot take the short way of shim/routine.c.
@test "random calls keep them when logged" { ZEALIGN_LOG=/dev/null check_properties "$BUILD"; }

@test "random calls, under ASan and UBSan" {
    needs "$BUILD/asan/tests/property"
    check_properties "$BUILD/asan"
}

@test "the unit tests, under ASan and UBSan" {
    needs "$BUILD/asan/tests/unit"
    run -0 "$BUILD/asan/tests/unit"
}

@test "eight threads leave a whole, balanced log" {
    ZEALIGN_FIX=grow ZEALIGN_LOG=logs run -0 preloaded "$T/threads" $((200 * ${SEEDS:-5}))
    same "$(report_of '[.complete, .memory.held_reserved, .memory.held_physical, .memory.held_maps]' logs)" \
        "[true,0,0,0]"
    same "$(report_of '[.findings[].rule] - ["fix-refused"]' logs)" "[]"
}

@test "eight threads, under ThreadSanitizer" {
    needs "$BUILD/tsan/tests/threads" setarch
    for record in calls findings; do
        # gcc 12's runtime cannot cope with the address randomisation of newer kernels.
        ZEALIGN_FIX=auto ZEALIGN_LOG=logs ZEALIGN_RECORD=$record run -0 setarch -R env \
            LD_PRELOAD="$BUILD/tsan/libzealign.so" \
            ZE_ENABLE_ALT_DRIVERS="$BUILD/tsan/libzealign_sim.so" \
            "$BUILD/tsan/tests/threads" $((40 * ${SEEDS:-5}))
        lacks "$output" ThreadSanitizer
    done
}
