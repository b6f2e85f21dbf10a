load ../helpers
load ../checks

bare() {
    ZEALIGN_SIM=$1 run -0 "$T/play" "$2"
}

@test "page sizes on each profile" {
    for profile in "${PROFILES[@]}"; do
        bare "$profile" "query 0; query 1; query 2097151; query 2M; query 8G; query 12G"
        huge=$([[ $profile == pvc* ]] && echo 8589934592 || echo 2097152)
        same "$(cut -d' ' -f3 <<<"$output" | xargs)" "65536 65536 65536 2097152 $huge 2097152"
    done
}

@test "each profile answers as the release that it is" {
    for pair in dg2-2024:24.35 bmg-2025:25.18 bmg-26.22:26.22 bmg:26.27; do
        ZEALIGN_SIM=${pair%:*} check_answers "${pair#*:}"
    done
}

@test "a Max 1550 differs from an Arc only in its pages" {
    sed '/^pages:/,/^$/d' "$ROOT/tests/drivers.txt" >drivers.txt
    ZEALIGN_SIM=pvc ANSWERS=drivers.txt check_answers 26.27
    ZEALIGN_SIM=pvc-25.18 ANSWERS=drivers.txt check_answers 25.18
}

@test "under WSL2 the page size steps up and down" {
    bare wsl "create p 3840K; create p 5M; query 2M; query 3M; query 4M; query 17M"
    same "$(cut -d' ' -f2- <<<"$output" | xargs)" \
        "UNSUPPORTED_SIZE SUCCESS SUCCESS 2097152 SUCCESS 65536 SUCCESS 2097152 SUCCESS 2097152"
}

@test "an unknown profile is named, with the right ones" {
    bare b60 "query 1"
    has "$output" "ZEALIGN_SIM=b60 is not one of bmg, bmg-2025, dg2-2024, pvc, bmg-26.22, pvc-25.18, wsl, bmg-next; using bmg"
}

@test "commands wait for their events, and a list can be recorded first" {
    run -0 "$T/engine" events
    same "$output" ababababab
    run -0 "$T/engine" list
    same "$output" efhz
}

@test "kernels are skipped, said once, and counted in every report; fills still run" {
    run --separate-stderr -0 "$T/engine" kernel
    same "$output $(count "$stderr" "kernels are skipped")" "kk 1"
    for record in calls findings; do
        rm -rf logs
        ZEALIGN_RECORD=$record run -3 "$ZEALIGN" run --sim --check --log logs -- "$T/engine" kernel
        has "$output" "saw no calls, so nothing was checked; the simulator skipped 100 kernels"
    done
    same "$(report_of .skipped_kernels logs)" 100
    for format in text junit github html; do
        has "$("$ZEALIGN" report --format "$format" logs)" "skipped 100 kernels"
    done
}

@test "touching unmapped memory, or a second map on an old driver, loses the device" {
    run -0 "$T/engine" unmapped
    has "$output" DEVICE_LOST
    ZEALIGN_SIM=bmg-2025 run -0 "$T/engine" twice
    has "$output" DEVICE_LOST
}

@test "the demo fails, is diagnosed, and is fixed" {
    run -0 "$ROOT/tools/demo/show" "$BUILD"
    same "$(count "$output" 'failed: UR_RESULT_ERROR_INVALID_VALUE')" 2
    has "$output" "$LEGAL (184 MiB) would pass"
    has "$output" "wrote and read back $ASKED bytes"
}
