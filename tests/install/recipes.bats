# The recipes of docs/ci.md that need other people's test runners. Three of 200 tests hit the bug.
load ../helpers

size_for() {
    case $1 in
    7 | 100 | 199) echo $((2 * $1 + 1))M ;;
    *) echo 4M ;;
    esac
}

@test "ctest, which hides its tests' output" {
    needs ctest
    for i in {1..200}; do
        echo "add_test(t$i \"$T/play\" \"query 1; cycle $(size_for "$i")\" t$i)"
    done >CTestTestfile.cmake
    run -1 "$ZEALIGN" run --sim --check -- ctest -j4
    has "$output" "Commands (3):"
    same "$(grep -o -E 'M t[0-9]+$' <<<"$output" | sort | xargs)" "M t100 M t199 M t7"
    run -0 "$ZEALIGN" run --sim --check --fix=fit -- ctest -j4
}

@test "lit, which keeps LD_PRELOAD and drops our variables" {
    lit=$(find /usr/lib/llvm-*/build/utils/lit/lit.py | tail -n 1)
    needs "${lit:-lit.py}" python3
    mkdir suite
    printf '%s\n' 'import lit.formats' 'config.test_format = lit.formats.ShTest()' \
        'config.suffixes = [".test"]' >suite/lit.cfg
    for i in {1..200}; do
        echo "RUN: $T/play 'query 1; cycle $(size_for "$i")' t$i" >"suite/t$i.test"
    done
    unset ZE_ENABLE_ALT_DRIVERS
    run -1 "$ZEALIGN" run --sim --check -- python3 "$lit" suite
    same "$(grep -o -E 'M t[0-9]+$' <<<"$output" | sort | xargs)" "M t100 M t199 M t7"
    run -0 "$ZEALIGN" run --sim --check --fix=fit -- python3 "$lit" suite
}

@test "pytest with xdist, where the tests share their workers" {
    needs pytest-3 /usr/lib/python3/dist-packages/xdist
    cat >test_pool.py <<END
import ctypes, pytest

def play(script):
    ctypes.CDLL("$T/play.so").play_main(2, (ctypes.c_char_p * 2)(b"play", script.encode()))

@pytest.mark.parametrize("i", range(200))
def test_pool(i):
    play("query 1; repeat 20 cycle " + ("5M" if i in (7, 100, 199) else "4M"))
    assert i != 199
END
    for workers in 1 2; do
        run -1 "$ZEALIGN" run --sim --check -- pytest-3 -q -n "$workers"
        has "$output" "error [one-byte-query] 60 times"
        same "$(grep -E '^ {6}test_pool.py::' <<<"$output" | sort | xargs)" \
            "test_pool.py::test_pool[100] test_pool.py::test_pool[199] test_pool.py::test_pool[7]"
        # The earlier tests passed, so their output is gone; the failed one still shows its own.
        has "${output#*Captured stderr call}" "zealign: error [one-byte-query]"
    done
}
