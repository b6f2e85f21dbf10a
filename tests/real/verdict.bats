# The verdict on real SYCL programs, on the simulator.
load real

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs "$REAL/hazards"
    ulimit -c 0
    unset OCL_ICD_FILENAMES
    export OCL_ICD_VENDORS=$PWD/none LD_LIBRARY_PATH=$REAL/sycl-2025.3.2/lib
}

# gate STATUS ARGUMENT...
gate() {
    rm -rf logs
    run "-$1" timeout 300 "$ZEALIGN" run --sim --check --log logs "${@:2}"
}

@test "with no engine, a test that checks no result and has a bad access is red in every format" {
    gate 2 -- "$REAL/hazards" overrun
    has "$output" "zealign: no verdict"
    has "$("$ZEALIGN" report --format junit logs)" 'failures="1"'
    has "$("$ZEALIGN" report --format github logs)" "::error "
    ZEALIGN_SIM_KERNELS=skip gate 0 -- "$REAL/hazards" overrun
    has "$output" "zealign: no errors"
}
