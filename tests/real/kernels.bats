# Programs with kernels, compiled by icpx. Here the simulator skips them; engine.bats runs them.
load real

OLD=$REAL/old_graph_pool.so
SOURCE=$ROOT/tests/real/icpx/kernels.cpp

use_kernels() {
    needs "$REAL/kernels"
    use_runtime 2025.3.2 "$1"
}

on_simulator() {
    rm -rf logs
    ZEALIGN_SIM_KERNELS=skip LD_LIBRARY_PATH=$FIRST run --separate-stderr timeout 120 env LD_PRELOAD="${PRELOAD:-}" "$ZEALIGN" run --log logs "$@"
}

# The query is the async_malloc's, and the refusal finalize's.
names_the_lines() {
    local message
    message=$(report_of '.findings[0].message' logs)
    has "$message" "async_malloc in libsycl.so.8, called from run_graph at $SOURCE:$(grep -n 'ext::async_malloc' "$SOURCE" | cut -d: -f1))"
    has "$message" "finalize in libsycl.so.8: zePhysicalMemCreate"
    has "$message" "MiB, in run_graph at $SOURCE:$(grep -n 'graph.finalize' "$SOURCE" | cut -d: -f1)"
    same "$(report_of '.findings[] | [.owner, .fix.mode]' logs)" '["kernels","fit"]'
    lacks "$("$ZEALIGN" report logs | grep -v '^SYCL runtime')" libur_
}

@test "reductions, doubles, atomics and device globals run to their end on the simulator" {
    for adapter in 1 2; do
        use_kernels "$adapter"
        for profile in bmg pvc; do
            ZES_ENABLE_SYSMAN=1 on_simulator --sim="$profile" -- "$REAL/kernels"
            same "$status ${lines[-1]} $(count "$stderr" "kernels are skipped")" "0 ok 1"
            same "$(report_of .skipped_kernels logs)" 4
        done
        has "$output" "free: 127 GiB"
        on_simulator --sim=dg2-2024 -- "$REAL/kernels"
        same "$status $output" "1 failed: Required aspect fp64 is not supported on the device"
    done
}

@test "a graph with a kernel fails on the old pool, is explained, and passes with the fix" {
    for adapter in 1 2; do
        use_kernels "$adapter"
        PRELOAD=$OLD on_simulator --sim --check -- "$REAL/kernels" "$ASKED"
        has "$status $output" "1 failed: level_zero backend failed with error: 4"
        names_the_lines
        PRELOAD=$OLD on_simulator --sim --check --fix=fit -- "$REAL/kernels" "$ASKED"
        same "$status $output $(report_of '[.skipped_kernels, .fixes[0].owner]' logs)" '0 ok [3,"kernels"]'
        same "$(report_of '.sycl_runtimes[]' logs)" "$FIRST/libsycl.so.8"
    done
}

@test "the same graph runs on Intel's driver, and the last byte that it filled comes back" {
    # Fills and copies are kernels too, unless they are sent to the copy engine. The first setting
    # does that under adapter 1, and the rest under adapter 2.
    export UR_L0_USE_COPY_ENGINE_FOR_FILL=1 NEOReadDebugKeys=1 OverrideCopyOffloadMode=1 \
        ForceCopyOperationOffloadForComputeCmdList=2 OverrideFillCopyOffloadThresholdKb=1000000
    for adapter in 1 2; do
        use_kernels "$adapter"
        PRELOAD="$LIB $OLD" on_intel "$REAL/kernels" "$ASKED"
        has "$status $output" "1 failed: level_zero backend failed with error: 4"
        names_the_lines
        ZEALIGN_FIX=fit PRELOAD="$LIB $OLD" on_intel "$REAL/kernels" "$ASKED"
        same "$status $output $(report_of '[.verdict, .needed_fix, .skipped_kernels]' logs)" '0 ok ["no-errors",true,0]'
    done
}

# What the layer does at exit is shown as Intel's, and set aside.
@test "Intel's ASan and MSan layers pass" {
    use_kernels 1
    UR_ENABLE_LAYERS=UR_LAYER_ASAN on_simulator --sim=pvc --fail-on warning -- "$REAL/kernels"
    same "$status $(report_of '.suppressed[].owner' logs)" "0 libur_adapter_level_zero.so.0"
    has "$stderr" "Intel's device sanitizer does this at exit"
    for layer in ASAN:free-mismatch MSAN:free-while-mapped; do
        FAKE_CARDS=max1550 UR_ENABLE_LAYERS=UR_LAYER_${layer%:*} PRELOAD=$LIB on_intel "$REAL/kernels" 1000
        same "$(report_of '.status, .suppressed[].rule' --fail-on warning logs | xargs)" "0 ${layer#*:}"
        has "$("$ZEALIGN" report logs)" "the runtime itself"
    done
}

@test "the program's own double free is not set aside with Intel's" {
    on_driver "reserve r 2M; free r 2M; free r 2M"
    same "$(report_of '[.status, .suppressed]' logs)" "[1,[]]"
}
