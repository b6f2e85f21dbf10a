load ../helpers

bare() {
    ZEALIGN_SIM=$1 run -0 "$T/play" "$2"
}

@test "page sizes on each profile" {
    for profile in "${PROFILES[@]}"; do
        bare "$profile" "query 0; query 1; query 2097151; query 2M; query 8G; query 12G"
        huge=$([ "$profile" = pvc ] && echo 8589934592 || echo 2097152)
        same "$(cut -d' ' -f3 <<<"$output" | xargs)" "65536 65536 65536 2097152 $huge 2097152"
    done
}

@test "each driver generation refuses what it should" {
    script="reserve x 5M; create x 5M; reserve r 16M; create p 6M; map r 5M p; map r+1M 6M p
            ; map r+8M 6M p"
    bare bmg "$script"
    same "$(outcome)" "create UNSUPPORTED_SIZE,map UNSUPPORTED_SIZE,map UNSUPPORTED_ALIGNMENT"
    bare bmg-2025 "$script"
    same "$(outcome)" "create UNSUPPORTED_SIZE,map UNSUPPORTED_ALIGNMENT"
    bare dg2-2024 "$script"
    same "$(outcome)" "reserve UNSUPPORTED_SIZE,create UNSUPPORTED_SIZE,map UNSUPPORTED_ALIGNMENT"
}

@test "only the newest generation unmaps a range" {
    script="reserve r 4M; create p 2M; create q 2M; map r 2M p; map r+2M 2M q; unmap r 4M; state"
    bare bmg "$script"
    has "$output" "maps=0"
    bare bmg-2025 "$script"
    has "$output" "maps=1"
}

@test "an unknown profile is named, with the right ones" {
    bare b60 "query 1"
    has "$output" "ZEALIGN_SIM=b60 is not one of bmg, bmg-2025, dg2-2024, pvc; using bmg"
}

@test "commands wait for their events, and a list can be recorded first" {
    run -0 "$T/engine" events
    same "$output" ababababab
    run -0 "$T/engine" list
    same "$output" efhz
}

@test "it says that kernels do not run" {
    run -0 "$T/engine" kernel
    has "$output" "kernels do not run"
    has "$output" UNSUPPORTED_FEATURE
}

@test "touching unmapped memory, or mapping twice on a 2025 driver, loses the device" {
    run -0 "$T/engine" unmapped
    has "$output" DEVICE_LOST
    ZEALIGN_SIM=bmg-2025 run -0 "$T/engine" twice
    has "$output" DEVICE_LOST
    ZEALIGN_SIM=dg2-2024 run -0 "$T/engine" twice
    same "$output" SUCCESS
}

@test "the demo fails, is diagnosed, and is fixed" {
    run -0 "$ROOT/tools/demo/show" "$BUILD"
    same "$(count "$output" 'failed: UR_RESULT_ERROR_INVALID_VALUE')" 2
    has "$output" "$LEGAL (184 MiB) would pass"
    has "$output" "wrote and read back $ASKED bytes"
}
