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

# As pip leaves it: SYCL 2026 in ./sycl, with no loader.
sycl_without_loader() {
    needs "$REAL/granularity-2026.2.1" micromamba
    mkdir sycl
    ln -s "$REAL"/sycl-2026.2.1/lib/lib*.so* sycl/
    rm sycl/lib{ze_*,stdc++.so*,gcc_s.so*,sycl.so.9,ur_*}
    cp "$REAL"/sycl-2026.2.1/lib/lib{sycl.so.9,ur_*.so.0} sycl/ # these look beside their real files
    export LD_LIBRARY_PATH=$PWD/sycl
}

# advice_cures CAUSE: with and without the simulator, the run says that first, and its step works.
advice_cures() {
    local option step
    for option in --check --sim; do
        run --separate-stderr "$ZEALIGN" run $option -- "$REAL/granularity-2026.2.1" 1
        [ "$status" -ne 0 ]
        step=$(grep -m 1 '^zealign' <<<"$stderr")
        has "$step" "zealign: $1"
        lacks "$stderr" "another back end"
    done
    step=${step#*\`}
    # The packages that the tests have fetched already are not fetched again.
    HOME=$PWD MAMBA_ROOT_PREFIX=$REAL/mamba run -0 sh -c \
        "${step%\`*} && '$ZEALIGN' run --sim --check -- '$REAL/granularity-2026.2.1' 1"
    has "$output" "zealign: clean"
}

@test "a run without a loader says so first, and its one step works" {
    sycl_without_loader
    # A file that is no library hides any loader that this system has.
    if PATH=$PATH:/sbin ldconfig -p | grep -q libze_loader; then touch sycl/libze_loader.so.1; fi
    advice_cures "no Level Zero loader can be loaded"
}

@test "a run on a loader that is too old says so first, and its one step works" {
    sycl_without_loader
    needs "$REAL/loader-1.9.9/.complete"
    ln -s "$REAL/loader-1.9.9/lib/libze_loader.so.1" sycl/
    advice_cures "the Level Zero loader is too old for SYCL"
}

@test "a program that brings its own loader hears nothing of the system's" {
    needs "$REAL/granularity-2025.3.2"
    run -0 "$ZEALIGN" run --sim --check -- "$REAL/granularity-2025.3.2" 1
    lacks "$output" loader
}

@test "a program can start with zeInitDrivers alone, and use what newer loaders add" {
    needs "$REAL/later_calls" "$REAL/loader-newest/.complete"
    for intercepts in 0 1; do
        ZE_ENABLE_LOADER_INTERCEPT=$intercepts ZE_ENABLE_ALT_DRIVERS=$SIM OCL_ICD_VENDORS=none \
            ZEALIGN_SIM_KERNELS=skip LD_LIBRARY_PATH=$REAL/loader-newest/lib "$REAL/later_calls" $intercepts
    done
}
