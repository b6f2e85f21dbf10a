# The same sources, built with sanitizers, without optimisation, and for another architecture.
load ../helpers
load ../checks
load ../fit
load ../stacks/walker

@test "the unit tests, under ASan and UBSan" {
    needs "$BUILD/asan/tests/unit"
    run -0 "$BUILD/asan/tests/unit"
}

@test "random calls, under ASan and UBSan" {
    needs "$BUILD/asan/tests/property"
    check_properties "$BUILD/asan"
}

@test "packed chunks, from one thread and from four, under ASan, UBSan and TSan" {
    needs "$BUILD/asan/tests/packer" "$BUILD/tsan/tests/packer" setarch
    for variant in asan tsan; do
        for threads in 1 4; do
            ZEALIGN_FIX=fit ZEALIGN_PRINT=none run -0 setarch -R env LD_PRELOAD="$BUILD/$variant/libzealign.so" \
                ZE_ENABLE_ALT_DRIVERS="$BUILD/$variant/libzealign_sim.so" "$BUILD/$variant/tests/packer" 1 200 "$threads"
        done
    done
}

@test "hostile arguments, under ASan and UBSan" {
    needs "$BUILD/asan/libzealign.so"
    LIB=$BUILD/asan/libzealign.so PLAY=$BUILD/asan/tests/play check_hostile_arguments auto fit
}

@test "eight threads, under ThreadSanitizer" {
    needs "$BUILD/tsan/tests/threads" setarch
    for record in calls findings; do
        # gcc 12's runtime cannot cope with the address randomisation of newer kernels.
        ZEALIGN_FIX=auto ZEALIGN_LOG=logs ZEALIGN_RECORD=$record run -0 setarch -R env \
            LD_PRELOAD="$BUILD/tsan/libzealign.so" \
            ZE_ENABLE_ALT_DRIVERS="$BUILD/tsan/libzealign_sim.so" \
            "$BUILD/tsan/tests/threads" $((40 * ${SEEDS:-5}))
        has "$output" "is rewriting sizes"
        lacks "$output" ThreadSanitizer
    done
}

@test "other threads work while the library loads, takes its first call and ends, under ThreadSanitizer" {
    needs "$BUILD/tsan/tests/bystanders" setarch
    for log in "" logs; do
        for _ in $(seq "${SEEDS:-5}"); do
            ZEALIGN_FIX=fit ZEALIGN_LOG=$log TSAN_OPTIONS=atexit_sleep_ms=0 run -0 setarch -R \
                env -u ZE_ENABLE_ALT_DRIVERS ZEALIGN_SIM_DRIVER="$BUILD/tsan/libzealign_sim.so" \
                LD_PRELOAD="$BUILD/tsan/libzealign.so $T/on_load.so" "$BUILD/tsan/tests/bystanders"
            same "$(count "$output" 'error \[bad-access\]')" 2
        done
    done
}

@test "programs built with ASan or TSan run, and are fixed" {
    needs "$BUILD/asan/tests/play" "$BUILD/tsan/tests/play" setarch
    for sanitizer in asan tsan; do
        ZEALIGN_FIX=auto run --separate-stderr -0 setarch -R env LD_PRELOAD="$LIB" \
            "$BUILD/$sanitizer/tests/play" "$BUG"
        same "$output" $'query SUCCESS 2097152\ncycle SUCCESS'
        ZEALIGN_FIX=fit ASKED_FOR=this run --separate-stderr -0 setarch -R env LD_PRELOAD="$LIB" \
            "$BUILD/$sanitizer/tests/play" "$PACKED; getenv ASKED_FOR; getenv NEOReadDebugKeys"
        same "$(outcome)" "getenv this,getenv (none)"
    done
    run -0 setarch -R "$ZEALIGN" run --sim --fix --check -- "$BUILD/asan/tests/play" "$BUG"
}

@test "fit works beside a preloaded ASan or TSan, which call getenv before they have started" {
    needs setarch
    for sanitizer in asan tsan; do
        runtime=$("$CC" -print-file-name="lib$sanitizer.so")
        needs "$runtime"
        ZEALIGN_FIX=fit ASAN_OPTIONS=detect_leaks=0 run --separate-stderr -0 setarch -R env \
            LD_PRELOAD="$runtime $LIB" "$T/play" "$PACKED; getenv ZEALIGN_FIX"
        same "$(outcome)" "getenv fit"
    done
}

@test "dlsym keeps its meaning at -O0 with coverage" {
    needs "$BUILD/plain/libzealign.so"
    check_dlsym "$BUILD/plain"
}

# build_for_aarch64 TARGET: with signed return addresses.
build_for_aarch64() {
    needs aarch64-linux-gnu-gcc qemu-aarch64
    make -s -j2 -C "$ROOT" BUILD="$BUILD/aarch64" CC=aarch64-linux-gnu-gcc WERROR=1 \
        CFLAGS="-O2 -g -mbranch-protection=pac-ret" CPPFLAGS="-idirafter /usr/include" "$1"
}

@test "dlsym keeps its meaning on aarch64" {
    build_for_aarch64 dlsym-programs
    check_dlsym "$BUILD/aarch64" qemu-aarch64 -L /usr/aarch64-linux-gnu -E
}

@test "the stack walker on aarch64, with pointer authentication and without" {
    build_for_aarch64 walker-programs
    for cpu in max,pauth-impdef=on cortex-a72; do
        ADDRESSES_ARE_NOT_REUSED=1 LAUNCH="qemu-aarch64 -cpu $cpu -L /usr/aarch64-linux-gnu" \
            WALKER=$BUILD/aarch64/tests/stacks walks_in_every_case
    done
}

@test "the stack walker at -O0, under ASan and UBSan, and under ThreadSanitizer" {
    needs "$BUILD"/{plain,asan,tsan}/can-build setarch
    for variant in plain asan tsan; do
        echo "$variant"
        LAUNCH="setarch -R" WALKER=$BUILD/$variant/tests/stacks walks_in_every_case
    done
}
