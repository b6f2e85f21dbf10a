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
    run -1 "$ZEALIGN" run --sim --check --arguments -- ctest -j4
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
    run -1 "$ZEALIGN" run --sim --check --arguments -- python3 "$lit" suite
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

# check_gate RUN SHUFFLED SUBSET: with commands that run the suite in three ways. `write_suite BUG...`
# makes a suite in which those tests hit the bug, all through one allocator, and only the first asks.
check_gate() {
    write_suite 2 5
    eval "run -1 '$ZEALIGN' run --sim --check --log first -- $1"
    run -0 "$ZEALIGN" report --format suppressions -o baseline first
    same "$output$(grep -c -v '^#' baseline)" 2
    for way in "$2" "$3"; do
        rm -rf again
        eval "run -0 '$ZEALIGN' run --sim --check --suppress baseline --log again -- $way"
        has "$output" "suppressed finding"
        same "$(junit_names again)" "$(junit_names first)"
    done
    write_suite 2 5 7
    eval "run -1 '$ZEALIGN' run --sim --check --suppress baseline -- $2"
    grep -E '^ *Test: .*7' <<<"$output"
}

junit_names() {
    "$ZEALIGN" report --format junit "$1" | grep -o '<testcase.*misaligned.*'
}

script_of() {
    echo "$([ "$1" != 1 ] || echo "query 1;") cycle $([[ " ${*:2} " == *" $1 "* ]] && echo 5M || echo 4M)"
}

# configure: with the manual's lines, and zealign's CMake files as they are installed.
configure() {
    # shellcheck disable=SC2016 # Markdown's backquotes
    sed -n '/^```cmake/,/^```$/{//!p}' "$ROOT/docs/ci.md" >recipe
    printf '%s\n' "cmake_minimum_required(VERSION 3.19)" "project(suite NONE)" "enable_testing()" "$(cat recipe)" "$@" >CMakeLists.txt
    [ -e prefix ] || make -s -C "$ROOT" -o all BUILD="$BUILD" PREFIX="$PWD/prefix" install
    PATH=$PWD/prefix/bin:$PATH cmake -B out . >/dev/null
}

@test "a baseline under ctest holds in any order, and a new bug in a new test is red, in any folder" {
    needs cmake ctest
    write_suite() {
        mkdir -p pool/large
        echo "add_subdirectory(large)" >pool/CMakeLists.txt
        for i in {1..8}; do
            echo "add_test(t$i \"$T/play\" \"$(script_of "$i" "$@" | sed 's/.*;//')\")"
        done >pool/large/CMakeLists.txt
        configure "add_subdirectory(pool)"
    }
    check_gate "ctest --test-dir out" "ctest --test-dir out -j4 --schedule-random" "ctest --test-dir out/pool -R t5"
    grep ' @ pool/large/t5$' baseline
}

@test "the CMake function names namesakes and discovered tests, and leaves their words and variables alone" {
    needs cmake ctest
    mkdir a b
    # shellcheck disable=SC2016 # for the tests' shell
    printf '#!/bin/sh\necho "$ZEALIGN_TEST $OWN $# $1" >>%s/seen\n' "$PWD" >tell && chmod +x tell
    echo "add_test(NAME same COMMAND $PWD/tell)" | tee a/CMakeLists.txt >b/CMakeLists.txt
    echo "add_test([=[Pool.Large/0]=] $PWD/tell [=[x;y]=] \"\")" >discovered.cmake
    configure "add_subdirectory(a)" "add_subdirectory(b)" "add_test(top $PWD/tell)" \
        "set_tests_properties(top PROPERTIES ENVIRONMENT OWN=1)" \
        "set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES $PWD/discovered.cmake)"
    rm -r prefix
    ctest --test-dir out
    same "$(LC_ALL=C sort seen | xargs -d '\n')" "Pool.Large/0  2 x;y a/same  0  b/same  0  top 1 0 "
}

@test "the same under lit" {
    needs "$BUILD/real/lit/bin/lit" python3
    export PYTHONPATH=$BUILD/real/lit
    write_suite() {
        mkdir -p suite
        printf '%s\n' 'import lit.formats' 'config.name = "pool"' 'config.test_format = lit.formats.ShTest()' \
            'config.suffixes = [".test"]' >suite/lit.cfg
        for i in {1..8}; do echo "RUN: $T/play '$(script_of "$i" "$@")'" >"suite/t$i.test"; done
    }
    lit="python3 $BUILD/real/lit/bin/lit suite"
    check_gate "$lit" "$lit --order=random" "$lit --filter t5"
}

@test "the same under pytest with ctypes and xdist, where a finding is annotated on its line" {
    needs pytest-3 /usr/lib/python3/dist-packages/xdist
    write_suite() {
        cat >test_pool.py <<END
from ctypes import *
import pytest
ze = CDLL("libze_loader.so.1")
driver, device, context, one = c_void_p(), c_void_p(), c_void_p(), c_uint32(1)
ze.zeInit(0)
ze.zeDriverGet(byref(one), byref(driver))
ze.zeDeviceGet(driver, byref(one), byref(device))
ze.zeContextCreate(driver, (c_uint64 * 3)(13), byref(context))

@pytest.mark.parametrize("i", range(1, 9))
def test_pool(i):
    if i == 1:
        ze.zeVirtualMemQueryPageSize(context, device, c_size_t(1), byref(c_size_t()))
    size = (5 if i in ($(IFS=, && echo "$*")) else 4) << 20
    ze.zePhysicalMemCreate(context, device, (c_uint64 * 4)(32, 0, 0, size), byref(c_void_p()))
END
    }
    check_gate "pytest-3 -q" "pytest-3 -q -n 2" "pytest-3 -q -k 5"
    has "$(GITHUB_WORKSPACE=$PWD "$ZEALIGN" report --format github first)" "::error file=test_pool.py,line=15,title="
}

@test "under ctest, a test that sets its own LD_PRELOAD and has the bug is no pass" {
    needs ctest
    printf '%s\n' "add_test(healthy \"$T/play\" \"cycle 4M\")" "add_test(own \"$T/play\" \"cycle 5M\")" \
        "set_tests_properties(own PROPERTIES ENVIRONMENT LD_PRELOAD=$T/starve.so)" >CTestTestfile.cmake
    run -2 "$ZEALIGN" run --sim --check -- ctest
    has "$output" "play used the simulator without zealign's library"
}
