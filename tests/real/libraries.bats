# Intel's libraries that call Level Zero themselves, on the simulator.
load real

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs "$REAL"/{dpnp,ccl,libfabric}/.complete "$REAL"/{all_reduce,profiled}
    ulimit -c 0
    export LD_LIBRARY_PATH=$REAL/dpnp/lib:$REAL/ccl/lib:$REAL/libfabric/lib ONEAPI_DEVICE_SELECTOR=level_zero:gpu
}

@test "oneCCL's all-reduce is right on two ranks, on two cards and on the two tiles of a Max" {
    # The ranks talk over the loopback interface alone.
    export CCL_ATL_TRANSPORT=ofi FI_PROVIDER=tcp FI_TCP_IFACE=lo CCL_KVS_IFACE=lo CCL_PROCESS_LAUNCHER=none \
        CCL_LOCAL_SIZE=2 CCL_ROOT=$REAL/ccl CCL_ZE_LIBRARY_PATH=$REAL/dpnp/lib/libze_loader.so.1
    for cards in "ZEALIGN_SIM_CARDS=2" "ZEALIGN_SIM=pvc ZE_FLAT_DEVICE_HIERARCHY=FLAT"; do
        # shellcheck disable=SC2086 # several settings
        run -0 timeout 600 env $cards "$ZEALIGN" run --sim --check -- "$REAL/all_reduce" 16 100000 4000000
        same "$(count "$output" ' right$')" 6
    done
}

@test "Intel's profiler starts, and records each fill and copy, on both adapters" {
    for v2 in 0 1; do
        SYCL_UR_USE_LEVEL_ZERO_V2=$v2 run --separate-stderr -0 timeout 300 "$ZEALIGN" run --sim -- "$REAL/profiled"
        same "$output" "2 fills, 3 copies"
    done
}
