# Level Zero programs on Intel's real drivers.
load real

# check_driver NAME: on its usual card, it is what the simulator and the rules take it for.
# shellcheck disable=SC2153 # use_driver sets PROFILE
check_driver() {
    use_driver "$1"
    check_answers "$RELEASE" "${ON_INTEL[@]}"
    check_callers "$PROFILE" "${ON_INTEL[@]}"
    if [ "$RELEASE" = 24.35 ]; then
        FIXES=grow check_fixes_are_harmless "${ON_INTEL[@]}"
        # This driver hands out a free block of addresses whole, and fit changes which are free. The
        # block's size shows in GetAccessAttribute, and in the buffers of this integrated GPU.
        FIXES=fit IGNORE='^get\|^[0-9]' check_fixes_are_harmless "${ON_INTEL[@]}"
    else
        check_fixes_are_harmless "${ON_INTEL[@]}"
    fi
    check_every_failure_is_explained "${ON_INTEL[@]}"
    if [ "$RELEASE" = 26.27 ]; then
        check_cases_of_26_27
        check_bytes_on_26_27
    else
        check_cases_before_26_27
    fi
    [ "$RELEASE" != 24.35 ] || check_cases_of_24_35
}

@test "the current driver, on an Arc Pro B60" { check_driver current; }

@test "the legacy driver, on a UHD 630 under i915" { check_driver legacy; }

@test "the oldest driver has no virtual memory" {
    use_driver oldest
    check_answers "$RELEASE" "${ON_INTEL[@]}"
    on_intel "$ZEALIGN" probe
    has "$output" "driver 22.43 (build $(cat "$REAL/driver-oldest/build"))"
    has "$output" "has no virtual memory"
    lacks "$output" EXPOSED
    gives "query 1; reserve r 2M; create p 2M" "call-failed call-failed" "virtual memory from 23.05 on"
}

@test "every caller in every mode: Arc A770, Max 1550 and an integrated GPU" {
    use_driver current
    for card in a770 max1550 lnl; do FAKE_CARDS=$card check_callers "$PROFILE" "${ON_INTEL[@]}"; done
}

@test "a driver that hides its build is not harmed by grow, and the report says what it left out" {
    use_driver legacy
    export NEOReadDebugKeys=1 OverrideDriverVersion=$((0x01030000))
    # Its Reserve is grown, so GetAccessAttribute gives the size asked for, not the driver's rounding.
    FIXES=grow IGNORE=^get check_fixes_are_harmless "${ON_INTEL[@]}"
    gives "reserve r 8M; create p 4M; map r 2M p 2M" ""
    has "$("$ZEALIGN" report logs)" "Driver: unknown release [unknown to zealign"
}

@test "under the number of a later release, the faults of 26.27 are seen or warned of" {
    use_driver current
    export NEOReadDebugKeys=1 OverrideDriverVersion=$((0x01030000 + 39758))
    gives "reserve r 8M; create p 4M; map r 2M p 2M; set r 2M 2" access-remaps "again from offset 0"
    same "$(report_of '[.findings[0].severity, .drivers[0].release, .drivers[0].known]' logs)" '["warning","26.35",false]'
    gives "$TWO_MAPS; set r 4M 2" access-remaps "other maps in the range are lost"
    gives "reserve r 8M; create p 2M host; map r 2M p; set r 2M 2" access-remaps "the map is lost"
    gives "reserve r 8M; create p 2M; map r 4M p; map r 2M p" "out-of-bounds overlap" "which the driver has kept"
    check_fit_serves_any_granule "${ON_INTEL[@]}"
}

@test "two cards: a query about one explains a refusal on the other" {
    FAKE_CARDS=b60,b60 gives "query 1; device 1; create p 5M" one-byte-query
}

@test "two drivers and a default context: grow works, and both are named" {
    use_driver current
    for first in 0 1; do
        ZEALIGN_SIM=dg2-2024 OTHER_DRIVER=$SIM ZEALIGN_FIX=grow gives \
            "$([ "$first" = 0 ] || echo "driver 1; cycle 7M; driver 0;") default-context; cycle 5M" ""
        same "$(outcome)" ""
        same "$(report_of '[.drivers[].build] | sort' logs)" "[30872,$(cat "$REAL/driver-current/build")]"
    done
}

@test "a PyTorch-shaped caller is logged and clean" {
    PRELOAD=$LIB on_intel "$T/callers" segments
    same "$output $stderr$(report_of '[.verdict, .calls > 10000, [.findings[].rule]]' logs)" 'ok ["clean",true,["growth"]]'
}

# check_differential NAME RESULT...: Map must have met each of these results.
check_differential() {
    use_driver "$1"
    "${ON_INTEL[@]}" "$T/differential" 1 100 2000 >intel
    ZEALIGN_SIM=$PROFILE ZE_ENABLE_ALT_DRIVERS=$SIM "$T/differential" 1 100 2000 >simulated
    diff intel simulated | head -n 20
    cmp intel simulated
    for result in SUCCESS UNSUPPORTED_ALIGNMENT INVALID_ARGUMENT INVALID_ENUMERATION "${@:2}"; do
        grep -q " map .* $result" intel
    done
}

@test "random calls get the simulator's results: current driver" { check_differential current UNSUPPORTED_SIZE; }

@test "random calls get the simulator's results: legacy driver" { check_differential legacy; }

@test "probe gives an Arc Pro B60's published page sizes" {
    on_intel "$ZEALIGN" probe --json
    has "$(jq -r '.devices[0].name' <<<"$output")" B60
    same "$(jq -c '.devices[] | [.step_size, [.page_sizes[].page_size / 1024]]' <<<"$output")" \
        "[2097152,[64,64,64,64,2048,2048,2048,2048,2048,2048,2048,2048,2048,2048]]"
}

@test "the program sees its own sizes in the calls that only look, and can make a chunk resident" {
    use_driver current
    for mode in grow fit; do
        ZEALIGN_FIX=$mode gives "reserve r 16M; create p 3M; size-of p; map r 3M p; size-of p; range r+2M; range r+3M
            ; resident r 3M; resident r+1M 1536K; evict r 3M" ""
        same "$(outcome)" "size-of SUCCESS 3145728,size-of SUCCESS 3145728,range SUCCESS 5242880,range INVALID_ARGUMENT"
    done
}

@test "with the driver's debug key there is no step, and the query fix does nothing" {
    NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=0 FAKE_CARDS=max1550 ZEALIGN_FIX=auto PRELOAD=$LIB \
        on_intel "$T/play" "$BUG"
    same "$(outcome)" "query SUCCESS 65536"
}

@test "the driver's crash after destroy-while-mapped is foretold in the log" {
    MALLOC_PERTURB_=165 PRELOAD=$LIB on_intel "$T/play" "reserve r 4M; create p 4M; map r 4M p; destroy p; unmap r 4M"
    [ "$status" -gt 128 ]
    same "$(rules) $(logged call .seq)" "destroy-while-mapped 1 2 3 4"
}

@test "size 0 and huge sizes get the driver's own answer" {
    # The driver aborts if it is asked about the largest sizes, so the library must not ask.
    script="query 0; create p 0; reserve r 8M; unmap r 0; query 0xffffffffffff0000
            ; reserve x 0xffffffffffffffff; free r 0xffffffffffffffff
            ; get r 0xffffffffffffffff; map r 0xffffffffffffffff q"
    on_intel "$T/play" "$script"
    bare=$output
    ZEALIGN_FIX=auto PRELOAD=$LIB on_intel "$T/play" "$script"
    same "$status $output" "0 $bare"
}

@test "failures that are not about pages" {
    use_driver current
    check_failures
    gives "reserve r 32G; create p 9G; create q 9G; create s 9G; map r 9G p; map r+9G 9G q; map r+18G 9G s" \
        out-of-memory "more device memory is now held than there is"
    gives "reserve r 16M; create h 16M host; map r 16M h; unmap r 16M; reserve s 8M; create p 8M
        ; map s 8M p; map r 16M h" overlap "a fault in Intel's driver, not in the program"
}

@test "an ordinary allocation above an Arc A770's limit" {
    use_driver current
    export FAKE_CARDS=a770
    check_allocation_limit
    on_intel "$ZEALIGN" probe 6G
    has "$output" "over the limit for ordinary allocations"
}

@test "calls after the loader's teardown fail, and are nobody's fault" {
    OUTLIVE_LOADER=1 ZEALIGN_LOG=logs run --separate-stderr -0 "${ON_INTEL[@]}" \
        --preload "$REAL/fake_drm.so $LIB $T/early_and_late.so" "$T/plugin_host"
    same "${lines[*]}" "early SUCCESS unmap UNINITIALIZED destroy UNINITIALIZED free UNINITIALIZED"
    same "$stderr$(report_of '[.calls, [.findings[] | select(.severity != "note")]]' logs)" "[6,[]]"
}

@test "the self-test passes on each of two cards and between them, and fails where no bytes move" {
    use_driver current
    FAKE_CARDS=b60,b60 FAKE_BUFFERS=buffers on_intel "$ZEALIGN" probe --self-test
    same "$status $(count "$output" '^  fit\(  *right bytes\)\{3\}$') $(count "$output" '^  off  *UNSUPPORTED_SIZE')" "0 2 2"
    same "$(count "$output" 'switch, on which fit rests, took') $(count "$output" '[0-9] GiB/s$')" "2 6"
    same "$(count "$output" '22 of 22 scripts') $(awk '$1 > 128 * 2^20' buffers)" "2 "
    use_driver legacy
    on_intel "$ZEALIGN" probe --self-test
    has "$status $output" "1 zealign"
    has "$output" "22 of 22 scripts get the answers of 24.35"
    has "$output" "FAILED: fit moved the right bytes on 0 of 1"
    lacks "$output" GiB/s
}

@test "MPICH and hwloc find the simulated GPU" {
    needs "$REAL/mpi/.complete"
    libraries=$REAL/mpi/usr/lib/x86_64-linux-gnu system=$REAL/system/usr/lib/x86_64-linux-gnu
    start=(env ZE_ENABLE_ALT_DRIVERS="$SIM" HWLOC_PLUGINS_PATH="$libraries/hwloc"
        "$system/ld-linux-x86-64.so.2" --library-path "$libraries:$system")
    for profile in bmg pvc; do
        ZEALIGN_SIM=$profile run -0 "${start[@]}" "$REAL/mpi_init"
        has "$output" "has a GPU: 1"
        ZEALIGN_SIM=$profile run -0 "${start[@]}" "$REAL/mpi/usr/bin/lstopo-no-graphics" --only osdev
        has "$output" '(LevelZero) "ze0"'
    done
}
