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

@test "a kernel that counts on whole sub-groups in a 2-D group is right, or there is no verdict" {
    needs "$REAL/icpx/.complete"
    OCL_ICD_VENDORS=$REAL/icpx/etc/OpenCL/vendors gate 2 -- "$REAL/hazards" tiles
    has "$output" "Doubtful kernel: Tiles"
}

@test "a baseline makes a healthy dpnp script green" {
    needs "$REAL/dpnp/.complete"
    LD_LIBRARY_PATH=$REAL/dpnp/lib PYTHONPATH=$(echo "$REAL"/dpnp/lib/python3*/site-packages)
    export PYTHONPATH
    gate 2 -- python3 "$ROOT/tests/real/dpnp_agrees.py"
    run -0 "$ZEALIGN" report --format suppressions -o baseline logs
    grep '^kernel = ' baseline
    gate 0 --suppress baseline -- python3 "$ROOT/tests/real/dpnp_agrees.py"
    has "$output" "Waived kernel: "
}
