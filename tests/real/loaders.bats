# Other loaders, compilers and headers, on the simulator.
load real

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
            has "$output" "$LEGAL (184 MiB) would pass"
            run -0 out/zealign run --sim --check --fix -- "$T/play" "$BUG"
        done
    done
}
