# Level Zero programs on Intel's real driver, and on other loaders.
load real

@test "every caller in every mode: Arc Pro B60" { check_callers "${ON_INTEL[@]}"; }

@test "every caller in every mode: Arc A770" { FAKE_XE_CARD=a770 check_callers "${ON_INTEL[@]}"; }

@test "every caller in every mode: Max 1550" { FAKE_XE_CARD=max1550 check_callers "${ON_INTEL[@]}"; }

@test "a PyTorch-shaped caller is logged and clean" {
    PRELOAD=$LIB on_intel "$T/callers" segments
    same "$output $stderr$(report_of '[.verdict, .calls > 10000, .findings]' logs)" 'ok ["clean",true,[]]'
}

@test "random calls get the same results from the simulator as from Intel's driver" {
    "${ON_INTEL[@]}" "$T/differential" 1 100 2000 >intel
    ZE_ENABLE_ALT_DRIVERS=$SIM "$T/differential" 1 100 2000 >simulated
    diff intel simulated | head -n 20
    cmp intel simulated
    for result in SUCCESS UNSUPPORTED_SIZE UNSUPPORTED_ALIGNMENT INVALID_ARGUMENT INVALID_ENUMERATION; do
        grep -q " map .* $result" intel
    done
}

@test "probe gives an Arc Pro B60's published page sizes" {
    on_intel "$ZEALIGN" probe --json
    has "$(jq -r '.devices[0].name' <<<"$output")" B60
    same "$(jq -c '.devices[] | [.step_size, [.page_sizes[].page_size / 1024]]' <<<"$output")" \
        "[2097152,[64,64,64,64,2048,2048,2048,2048,2048,2048,2048,2048,2048,2048]]"
}

@test "no fix helps an 8 GiB map on a Max 1550, and the finding says so" {
    FAKE_XE_CARD=max1550 ZEALIGN_FIX=auto PRELOAD=$LIB on_intel "$T/play" \
        "query 1; reserve r 9G; create p 8G; map r+2M 8G p; map r+4M 8G p"
    has "$output" "map UNSUPPORTED_ALIGNMENT"
    has "$stderr" "No ZEALIGN_FIX mode can help"
}

@test "with the driver's debug key there is no step, and the query fix does nothing" {
    NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=0 FAKE_XE_CARD=max1550 ZEALIGN_FIX=auto PRELOAD=$LIB \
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

# check_loader DIRECTORY VERSION: each route, with and without layers, with one driver and two.
check_loader() {
    needs "$1/libze_loader.so.1"
    cp "$SIM" second.so
    export LD_LIBRARY_PATH=$1 ZEALIGN_FIX=auto ZE_ENABLE_PARAMETER_VALIDATION=1
    local layers drivers route
    for layers in 0 1; do
        export ZE_ENABLE_VALIDATION_LAYER=$layers ZE_ENABLE_TRACING_LAYER=$layers
        for drivers in "$SIM" "$SIM,$PWD/second.so"; do
            for route in play:linked play:tables play_opened:tables play_opened:dlsym play_opened:both; do
                echo "$route, layers $layers, $drivers"
                ZE_ENABLE_ALT_DRIVERS=$drivers ROUTE=${route#*:} PLAY=$T/${route%:*} play "cycle 5M; query 1"
                same "$status $(outcome) $(logged call .seq)" "0 query SUCCESS 2097152 1 2 3 4 5 6 7"
                has "$(logged start .loader_version)" "$2"
            done
        done
    done
}

@test "loader 1.9.9" { check_loader "$REAL/loader-1.9.9/lib" 1.9.; }

@test "loader 1.21" { check_loader "$REAL/loader-1.21.2/lib" 1.21.; }

@test "the newest loader" { check_loader "$REAL/loader-newest/lib" 1.; }

@test "it builds cleanly with gcc and clang, against the oldest and the newest headers" {
    needs gcc clang
    for compiler in gcc clang; do
        for headers in "" "-isystem $REAL/newest-headers"; do
            rm -rf out
            make -s -j2 -C "$ROOT" BUILD="$PWD/out" CC="$compiler" CPPFLAGS="$headers" WERROR=1
            run -1 out/zealign run --sim --check -- "$T/play" "$BUG"
            has "$output" "$LEGAL would pass"
            run -0 out/zealign run --sim --check --fix -- "$T/play" "$BUG"
        done
    done
}
