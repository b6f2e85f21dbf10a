# Hosts that others wrote, on Intel's real driver: they run under the library as they do bare.
load real
load hosts
load ../stacks/walker

# runs_as_bare OUTPUT PEAK COMMAND...: in every mode. The peak shows that the library saw it all.
# These programs allocate more and more until they end, which gets the note `growth`.
runs_as_bare() {
    "${@:3}"
    same "$status $output" "0 $1"
    for mode in "${MODES[@]}"; do
        ZEALIGN_FIX=$mode PRELOAD=$LIB "${@:3}"
        same "$mode $status $output" "$mode 0 $1"
        same "$(report_of '[.memory.devices[0].peak / 1048576, [.findings[].rule] - ["growth"]]' logs)" "[$2,[]]"
    done
}

@test "LuaJIT allocates from a compiled loop" {
    needs "$HOSTS/debian/.complete"
    FIRST=$HOSTS/debian/lib runs_as_bare $'allocated\tcompiled' 250 \
        on_intel "$HOSTS/debian/usr/bin/luajit" "$ROOT/tests/real/hosts/hot_loop.lua" "$REAL/gpu.so"
}

# on_fibers ARGUMENT...
on_fibers() {
    runs_as_bare allocated 260 on_intel "$REAL/fibers" "$@"
    same "$(report_of '.memory.devices[0].sites[0].function' logs)" allocate_on_fiber
}

@test "fibers of Boost.Context allocate" {
    needs "$HOSTS/debian/.complete"
    on_fibers boost "$HOSTS"/debian/lib/libboost_context.so.*
}

@test "threads of MassiveThreads allocate, on stacks of their own size" {
    needs "$HOSTS/debian/.complete"
    MYTH_NUM_WORKERS=2 on_fibers myth "$HOSTS/debian/lib/libmyth.so.0"
}

@test "fibers whose unwinding tables lead into garbage allocate" { on_fibers plain; }

@test "cyllama's pool of virtual memory gets the same buffers in every mode" {
    on_cyllama decode # which fills the cache
    FAKE_BUFFERS=bare on_cyllama decode
    same "$status $output" $'0 loaded\ndecoded 0'
    for mode in "${MODES[@]}"; do
        FAKE_BUFFERS=$mode ZEALIGN_FIX=$mode PRELOAD=$LIB on_cyllama decode
        same "$mode $status $output" "$mode "$'0 loaded\ndecoded 0'
        same "$(sort -n "$mode")" "$(sort -n bare)"
        has "$(logged call .call)" zeVirtualMemMap
        same "$(logged call .result | tr ' ' '\n' | sort -u)" ZE_RESULT_SUCCESS
    done
}

# equals_glibc COMMAND...: at thousands of its calls of malloc.
equals_glibc() {
    rm -f compared
    PRELOAD=$T/stacks/compare.so "$@"
    same "$status $(awk '{ equal += $1; different += $2 } END { print (equal > 1000), different }' compared)" "0 1 0"
}

@test "the walker's stacks equal glibc's in SYCL programs" {
    use_runtime 2025.3.2
    equals_glibc on_intel "$REAL/graph" explicit "$ASKED"
    use_runtime 2026.2.1
    equals_glibc on_intel "$REAL/graph-2026.2.1" explicit "$ASKED"
}

@test "the walker's stacks equal glibc's in Python programs" {
    equals_glibc on_cyllama
    needs "$REAL/dpnp/.complete"
    FIRST=$REAL/dpnp/lib PYTHONPATH=$(echo "$REAL"/dpnp/lib/python3*/site-packages) equals_glibc \
        on_intel "$(python3 -c 'import sys; print(sys.executable)')" -c 'import dpnp; dpnp.empty(1 << 24)'
}

@test "the walker works on glibc 2.28" {
    needs "$HOSTS/glibc-2.28/.complete" "$HOSTS/python-3.12/.complete"
    system=$HOSTS/glibc-2.28/x86_64-conda-linux-gnu/sysroot
    make -s -C "$ROOT" BUILD="$BUILD/glibc-2.28" LTO= CC="$CC --sysroot=$system -B$system/usr/lib64 -L$system/lib64" \
        walker-programs
    # glibc's own backtrace needs a libgcc_s that is as old.
    LAUNCH="$system/lib64/ld-2.28.so --library-path $system/lib64:$HOSTS/python-3.12/lib" \
        WALKER=$BUILD/glibc-2.28/tests/stacks walks_in_every_case
}
