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
        for hazard in overrun read-only unmapped null late freed freed-meanwhile after-hosts-fault; do
            simulated --check -- "$REAL/hazards" $hazard
            has "$status $output" "1 failed: level_zero backend failed with error: 20 (UR_RESULT_ERROR_DEVICE_LOST)"
            same "$(report_of '[.complete, (.findings[] | select(.severity == "error") | .rule)]' logs)" '[true,"bad-access"]'
            has "$(report_of '.findings[] | select(.rule == "bad-access") | .message' logs)" Fill
            has "$(report_of '.findings[] | select(.rule == "bad-access") | .message' logs)" "What: On the simulator, "
            same "$(report_of '.findings[] | select(.rule == "bad-access") | .owner' logs)" hazards
        done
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
    same "$status ${lines[*]} $(report_of .skipped_kernels logs)" "0 16 32 48 64 64 60 0"
    simulated -- "$REAL/hazards" tiles
    same "$status $output $(report_of .skipped_kernels logs)" "0 8 0"
    has "$stderr" "the kernel Tiles runs with other sub-groups than on a GPU"
    use_engine pocl
    simulated -- "$REAL/hazards" sub-groups
    same "$status ${lines[*]} $(report_of .skipped_kernels logs)" "0 0 32 0 0 0 0 5"
    has "$(grep "the kernel Counts is skipped" <<<"$stderr")" "whole sub-groups"
    simulated -- "$REAL/hazards" tiles
    same "$status $output $(report_of .skipped_kernels logs)" "0 16 0"
    lacks "$stderr" "other sub-groups"
}

@test "a kernel that does not end is named, once" {
    use_engine icpx
    simulated -- timeout -s KILL 15 "$REAL/hazards" gathering
    same "$status $(count "$stderr" "the kernel Gathers has run for")" "137 1"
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
        same "$status $(report_of '[.complete, .findings[].rule]' logs)" "7 [true]"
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

@test "the simulator's own declarations agree with OpenCL's headers" {
    "$CC" -fsyntax-only -I"$ROOT/tools" -isystem "$REAL/sycl-2025.3.2/include" -xc - <<'END'
#define CL_TARGET_OPENCL_VERSION 300
#include "sim/opencl.h"
#include <CL/cl_icd.h>
#define CHECK(name, index, ...) _Static_assert(offsetof(cl_icd_dispatch, cl##name) == index * sizeof(void *), #name);
OPENCL_FUNCTIONS(CHECK)
#define SAME(name) _Static_assert(OPENCL_##name == CL_##name, #name);
SAME(SUCCESS) SAME(DEVICE_TYPE_CPU) SAME(PLATFORM_VENDOR) SAME(DEVICE_IL_VERSION) SAME(PROGRAM_BUILD_LOG)
END
}
