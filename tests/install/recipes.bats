# The recipes of docs/ci.md that need other people's test runners.
load ../helpers

@test "ctest, which hides its tests' output" {
    needs ctest
    echo "add_test(pool \"$BUILD/graph_pool\")" >CTestTestfile.cmake
    run "$ZEALIGN" run --sim --check -- ctest
    [ "$status" -ne 0 ]
    has "$output" "$LEGAL would pass"
    run -0 "$ZEALIGN" run --sim --check --fix -- ctest
}

@test "lit, which keeps LD_PRELOAD and drops our variables" {
    lit=$(find /usr/lib/llvm-*/build/utils/lit/lit.py | tail -n 1)
    needs "${lit:-lit.py}" python3
    mkdir suite
    printf '%s\n' 'import lit.formats' 'config.test_format = lit.formats.ShTest()' \
        'config.suffixes = [".test"]' >suite/lit.cfg
    echo "RUN: $BUILD/graph_pool" >suite/pool.test
    unset ZE_ENABLE_ALT_DRIVERS
    run -1 "$ZEALIGN" run --sim --check -- python3 "$lit" suite
    has "$output" "$LEGAL would pass"
    run -0 "$ZEALIGN" run --sim --check --fix -- python3 "$lit" suite
}
