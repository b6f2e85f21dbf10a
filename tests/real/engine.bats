# Kernels on the simulator, run by Intel's engine and by PoCL.
load real

OLD=$REAL/old_graph_pool.so
CHECKS=15

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs "$REAL/results"
    ulimit -c 0
    unset OCL_ICD_FILENAMES
    export OCL_ICD_VENDORS=$PWD/none POCL_CACHE_DIR=$PWD/pocl-cache
    export LD_LIBRARY_PATH=$REAL/sycl-2025.3.2/lib
}

# use_engine icpx|pocl: icpx comes with Intel's.
use_engine() {
    needs "$REAL/$1/.complete"
    export OCL_ICD_VENDORS=$REAL/$1/etc/OpenCL/vendors
}

# simulated ARGUMENT...: `zealign run --sim`, with a fresh ./logs, and $PRELOAD if that is set.
simulated() {
    rm -rf logs
    run --separate-stderr timeout 300 env LD_PRELOAD="${PRELOAD:-}" "$ZEALIGN" run --sim --log logs "$@"
}

all_are_right() {
    same "$status $(count "$output" ' right$') $(report_of .skipped_kernels logs)" "0 $1 0"
}

# recipe: the commands of the manual's section on runners without a GPU.
recipe() {
    sed -n '/^## Without a GPU/,/^## /s/^    //p' "$ROOT/docs/ci.md"
}

@test "the manual's recipe: ctest is red with the old pool, and green with the fix or a fixed runtime" {
    needs ctest python3
    python3 -m venv venv || skip "needs python3-venv"
    PATH=$PWD/venv/bin:$BUILD:$PATH
    for size in 5000000 20000008 "$ASKED"; do
        echo "add_test(sum-$size $REAL/sums $size)"
    done >CTestTestfile.cmake
    same "$(recipe | wc -l)" 4
    local install red green try
    { read -r install && read -r red && read -r green && read -r try; } < <(recipe)

    run sh -c "$green"
    has "$status $output" "2 "
    has "$output" "\`$install\` installs one"
    sh -c "$install" >/dev/null

    LD_PRELOAD=$OLD run -8 sh -c "$red" # the status is ctest's
    has "$output" "3 tests failed out of 3"
    has "$output" "sums.cpp:$(grep -n 'ext::async_malloc' "$ROOT/tests/real/icpx/sums.cpp" | cut -d: -f1)"
    LD_PRELOAD=$OLD run -0 sh -c "$green"
    has "$output" "100% tests passed"
    run -0 sh -c "$red"
    has "$output" "100% tests passed"
    sed -i 1q CTestTestfile.cmake
    LD_PRELOAD=$OLD run -0 sh -c "$try"
    has "$output" "ZEALIGN_FIX=fit"
    rm -r venv
}

@test "a test that checks one result before its large graph never passes with the bug present" {
    PRELOAD=$OLD simulated --check -- "$REAL/sums" 4096 "$ASKED"
    same "$status $output $(report_of .status logs)" "2 wrong sum over 4096 bytes 2"
    use_engine icpx
    PRELOAD=$OLD simulated --check -- "$REAL/sums" 4096 "$ASKED"
    same "$status $(report_of '[.status, .skipped_kernels, .findings[0].severity]' logs)" '1 [1,0,"error"]'
}

@test "results are right on SYCL 2025.3.2, on both adapters" {
    use_engine icpx
    for v2 in 0 1; do
        SYCL_UR_USE_LEVEL_ZERO_V2=$v2 simulated -- "$REAL/results"
        all_are_right $CHECKS
    done
}

@test "results are right on SYCL 2026.2.1, on both adapters, with the engine that lies beside it" {
    needs "$REAL/results-2026.2.1" "$REAL/dpnp/.complete"
    for v2 in 0 1; do
        LD_LIBRARY_PATH=$REAL/dpnp/lib SYCL_UR_USE_LEVEL_ZERO_V2=$v2 simulated -- "$REAL/results-2026.2.1"
        all_are_right $CHECKS
    done
}

@test "results are right on PoCL" {
    use_engine pocl
    simulated -- "$REAL/results"
    all_are_right $CHECKS
}

# on_both_adapters PROGRAM CHECKS
on_both_adapters() {
    needs "$REAL/$1"
    for v2 in 0 1; do
        SYCL_UR_USE_LEVEL_ZERO_V2=$v2 simulated -- "$REAL/$1"
        all_are_right "$2"
    done
}

@test "waits outlast slow kernels, submission does not, and times are in order, on SYCL 2025.3.2" {
    use_engine icpx
    on_both_adapters queues 10
}

@test "waits outlast slow kernels, submission does not, and times are in order, on SYCL 2026.2.1" {
    LD_LIBRARY_PATH=$REAL/dpnp/lib on_both_adapters queues-2026.2.1 10
}

@test "graphs are updated whole, and by parameter, range and command group" {
    use_engine icpx
    on_both_adapters updates 7
    LD_LIBRARY_PATH=$REAL/dpnp/lib OCL_ICD_VENDORS=$PWD/none on_both_adapters updates-2026.2.1 7
    use_engine pocl
    simulated -- "$REAL/updates"
    all_are_right 7
}

@test "graphs and events are right beside a second driver, whose presence makes the loader wrap handles" {
    use_engine icpx
    cp "$SIM" second.so
    ZE_ENABLE_ALT_DRIVERS=$SIM,$PWD/second.so run -0 timeout 300 "$REAL/updates"
    same "$(count "$output" ' right$')" 7
    LD_LIBRARY_PATH=$REAL/dpnp/lib ZE_ENABLE_ALT_DRIVERS=$SIM,$PWD/second.so OCL_ICD_VENDORS=$PWD/none \
        run -0 timeout 300 "$REAL/updates-2026.2.1"
    same "$(count "$output" ' right$')" 7
}

@test "results stay right while other work takes the CPU" {
    use_engine icpx
    local hogs=()
    for _ in $(seq "$(nproc)"); do
        timeout 300 sh -c 'while :; do :; done' 3>&- &
        hogs+=($!)
    done
    run on_both_adapters queues 10
    kill "${hogs[@]}"
    same "$status $output" "0 "
}

@test "SYCL copies between two cards, reads a peer's memory, and runs each out by itself" {
    use_engine icpx
    ZEALIGN_SIM_CARDS=2 ZEALIGN_SIM_MEMORY=256M on_both_adapters cards 4
    ZEALIGN_SIM=pvc ZE_FLAT_DEVICE_HIERARCHY=FLAT ZEALIGN_SIM_MEMORY=512M on_both_adapters cards 4
}

@test "SYCL 2026 shares an event with another process, and waits for a whole device" {
    needs "$REAL/shared_event"
    LD_LIBRARY_PATH=$REAL/sycl-2026.2.1/lib simulated -- "$REAL/shared_event"
    same "$status $output" "0 ok"
}

@test "what SYCL's aspects promise works, except that matrices may be skipped" {
    use_engine icpx
    simulated -- "$REAL/claimed" ballot-groups private-alloca profiling-tag exported-memory virtual-functions
    all_are_right 5
    # Intel's engine has them on a CPU with AMX.
    simulated -- "$REAL/claimed" matrices
    [[ "$output $(report_of .skipped_kernels logs)" =~ ^matrices\ (right\ 0|WRONG\ 1)$ ]]
}

@test "dpnp agrees with NumPy, and without kernels it still runs to its end" {
    needs "$REAL/dpnp/.complete"
    LD_LIBRARY_PATH=$REAL/dpnp/lib PYTHONPATH=$(echo "$REAL"/dpnp/lib/python3*/site-packages)
    export PYTHONPATH
    simulated -- python3 "$ROOT/tests/real/dpnp_agrees.py"
    all_are_right 3
    ZEALIGN_SIM_KERNELS=skip simulated -- python3 "$ROOT/tests/real/dpnp_agrees.py"
    same "$status $(count "$output" ' WRONG$')" "0 3"
}

@test "OpenMP offload runs" {
    needs "$REAL/offload"
    LD_LIBRARY_PATH=$REAL/dpnp/lib OMP_TARGET_OFFLOAD=mandatory ONEAPI_DEVICE_SELECTOR=level_zero:gpu \
        simulated -- "$REAL/offload"
    same "$status $output $(report_of .skipped_kernels logs)" "0 1998 0"
}

@test "a kernel runs from SYCL's cache on disk, even one that was filled without an engine" {
    export SYCL_CACHE_PERSISTENT=1 SYCL_CACHE_DIR=$PWD/cache SYCL_CACHE_TRACE=1
    simulated -- "$REAL/results" constants
    has "$output" "constants WRONG"
    use_engine icpx
    simulated -- "$REAL/results" constants
    has "$output$stderr" "using cached device binary"
    all_are_right 1
}

@test "a bundle from SPIR-V, device globals and a failed assert work on both engines" {
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- "$REAL/hazards" bundle
        same "$status $output" "0 put 42"
        simulated -- "$REAL/globals"
        same "$status $output" "0 7 8"
        simulated -- "$REAL/hazards" assertion
        same "$status $output" "134 then 1"
        has "$stderr" "\`number == 1\` failed"
    done
}

@test "Intel's device ASan finds an overrun, except where its shadow is out of the CPU's reach" {
    use_engine icpx
    simulated -- "$REAL/sanitized" 100
    same "$status $(report_of .skipped_kernels logs)" "0 0"
    simulated -- "$REAL/sanitized" 101
    has "$stderr" "DeviceSanitizer: out-of-bounds-access"
    simulated --sim=pvc -- "$REAL/sanitized" 101
    same "$status $(report_of .skipped_kernels logs)" "0 1"
}

@test "a launch keeps the arguments that it was appended with, however they were given" {
    use_engine icpx
    needs "$REAL/launches"
    LD_LIBRARY_PATH=$REAL/loader-newest/lib simulated -- "$REAL/launches"
    same "$status $output" "0 put 1 2 3"
}

@test "a kernel that touches unmapped memory, or writes to a read-only map, gets bad-access" {
    for engine in icpx pocl; do
        use_engine $engine
        for hazard in overrun read-only unmapped null late freed freed-meanwhile after-hosts-fault missing-wait dropped-graph; do
            simulated --check -- "$REAL/hazards" $hazard
            has "$status $output" "1 failed: level_zero backend failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)"
            same "$(report_of '[.complete, (.findings[] | select(.severity == "error") | .rule)]' logs)" '[true,"bad-access"]'
            has "$(report_of '.findings[] | select(.rule == "bad-access") | .message' logs)" Fill
            has "$(report_of '.findings[] | select(.rule == "bad-access") | .message' logs)" "What: On the simulator, "
            same "$(report_of '.findings[] | select(.rule == "bad-access") | .owner' logs)" hazards
        done
    done
}

@test "a kernel that writes to memory that was freed is told where it was freed" {
    use_engine icpx
    simulated --check -- "$REAL/hazards" freed
    has "$(report_of '.findings[] | select(.rule == "bad-access") | .message' logs)" "that the program has freed, in freed in hazards"
}

@test "kernels that are queued at exit still run, so a fault in one is found" {
    for engine in icpx pocl; do
        use_engine $engine
        simulated --check -- "$REAL/hazards" at-exit
        same "$status" 1
        has "$(report_of '.findings[] | select(.rule == "bad-access") | .message' logs)" FillAtExit
    done
}

@test "what cannot run right is skipped, counted and named, and other kernels still run" {
    for engine in icpx pocl; do
        use_engine $engine
        for hazard in "esimd Vectors ESIMD" "root-barrier WholeGrid across groups" "cooperative Meets across groups"; do
            read -r name kernel reason <<<"$hazard"
            simulated -- "$REAL/hazards" "$name"
            same "$status $output $(report_of .skipped_kernels logs)" "0 then 1 1"
            has "$(grep "the kernel $kernel is skipped" <<<"$stderr")" "$reason"
            has "$("$ZEALIGN" report logs)" "$kernel"
        done
    done
}

@test "sub-groups that an engine would get wrong are named there, and right on the other" {
    use_engine icpx
    simulated -- "$REAL/hazards" sub-groups
    same "$status ${lines[*]} $(report_of '[.skipped_kernels, .doubtful_kernels]' logs)" "0 16 32 48 64 64 60 [0,2]"
    simulated --check -- "$REAL/hazards" tiles
    same "$status $output $(report_of '[.skipped_kernels, .doubtful_kernels]' logs)" "2 8 [0,1]"
    has "$stderr" "the kernel Tiles ran, but it may have run wrongly"
    use_engine pocl
    simulated -- "$REAL/hazards" sub-groups
    same "$status ${lines[*]} $(report_of .skipped_kernels logs)" "0 0 32 0 0 0 0 5"
    has "$(grep "the kernel Counts is skipped" <<<"$stderr")" "whole sub-groups"
    simulated -- "$REAL/hazards" tiles
    same "$status $output $(report_of .skipped_kernels logs)" "0 16 0"
    lacks "$stderr" "wrongly"
}

@test "a kernel that does not end is named" {
    use_engine icpx
    mkfifo said
    ZE_ENABLE_ALT_DRIVERS=$SIM timeout -s KILL 300 "$REAL/hazards" gathering 2>said 3>&- &
    read -r line <said
    kill $!
    has "$line" "the kernel Gathers has run for"
}

@test "a forked child skips its kernels, and does not hang" {
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- "$REAL/hazards" fork
        same "$status ${lines[*]} $(report_of .skipped_kernels logs)" "0 then 1 then 0 1"
        has "$stderr" "the process was forked"
    done
}

@test "the host's signal handlers stay its own, and get the host's faults while a kernel runs" {
    # Or SYCL would open the engine itself, before the program has set its handlers.
    export ONEAPI_DEVICE_SELECTOR=level_zero:gpu
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- "$REAL/hazards" handlers
        same "$status ${lines[*]}" "11 then 1 kept"
    done
}

@test "handlers that the host chains while kernels run are each called once, in order" {
    export ONEAPI_DEVICE_SELECTOR=level_zero:gpu
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- "$REAL/hazards" chained
        same "$status $output" "11 BA"
    done
}

@test "a program can exit while a kernel still runs" {
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- "$REAL/hazards" exit
        same "$status $(report_of '[.skipped_kernels, .findings[].rule]' logs)" "7 [1]"
        has "$stderr" "the process exited before it had ended"
    done
}

@test "a child that is forked while a kernel runs can exit, with its status and its handlers" {
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- timeout -k 1 20 "$REAL/meanwhile" fork
        same "$status ${lines[*]} $(report_of .skipped_kernels logs)" "0 child 5 parent 0"
    done
}

@test "an exit does not wait for the kernels that another thread goes on submitting" {
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- timeout -k 1 20 "$REAL/meanwhile" exit
        same "$status $output" "0 joined"
    done
}

@test "an exit handler's kernel runs, unless the handler is older than the first launch" {
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- "$REAL/meanwhile" handlers
        same "$status ${lines[*]} $(report_of .skipped_kernels logs)" "0 1 1 0 1"
        has "$stderr" "the process is exiting"
    done
}

@test "memory is shared without a wait for the kernel that runs, and keeps all that it writes" {
    for engine in icpx pocl; do
        use_engine $engine
        simulated -- timeout -k 1 20 "$REAL/meanwhile" share
        same "$status ${lines[*]}" "0 shared 0 shared 0 shared 0 lost 0"
    done
}

@test "skip leaves an engine unused, and one that cannot be loaded is named" {
    use_engine icpx
    ZEALIGN_SIM_KERNELS=skip simulated -- "$REAL/hazards" bundle
    same "$status $output $(report_of .skipped_kernels logs)" "0 put 0 1"
    has "$stderr" "ZEALIGN_SIM_KERNELS is skip"
    mkdir vendors && echo "not a library" >broken.so && printf '%s\r\n' "$PWD/broken.so" >vendors/broken.icd
    OCL_ICD_VENDORS=$PWD/vendors simulated -- "$REAL/hazards" bundle
    has "$output $stderr" "put 0"
    has "$stderr" "$PWD/broken.so: file too short"
}
