# The library does no harm to its host.
load ../helpers
load ../checks

# unnoticed COMMAND...: the same output as without the library, and no file.
unnoticed() {
    run -0 "$@"
    local bare=$output
    ZEALIGN_FIX=query run -0 preloaded "$T/play" "query 1"
    has "$output" "query SUCCESS 2097152" # so the silence below is a working library's
    ZEALIGN_LOG=logs ZEALIGN_FIX=nonsense UR_ADAPTERS_DEEP_BIND=1 run -0 timeout 60 env LD_PRELOAD="$LIB" "$@"
    same "$output" "$bare"
    [ ! -e logs ]
}

@test "a shell notices nothing: no thread, descriptor or other library" {
    # shellcheck disable=SC2016
    unnoticed bash -c 'ls /proc/$$/task | wc -l; ls /proc/$$/fd
        grep -o "lib[a-z_+]*\.so" /proc/$$/maps | grep -v -E "libzealign|libdl|libpthread" | sort -u; true'
}

@test "a compiler notices nothing" {
    echo 'int main(void) { return 0; }' >empty.c
    unnoticed sh -c "$CC empty.c && ./a.out"
}

@test "Python with native modules notices nothing" {
    needs python3
    unnoticed python3 -c 'import ctypes, ssl, zlib; print(zlib.crc32(b"a"), ctypes.CDLL(None).abs(-2))'
}

@test "an LLVM OpenMP program notices nothing" {
    needs clang
    clang -fopenmp "$ROOT/tests/programs/dlsym/openmp.c" -o openmp || skip "needs libomp-dev"
    unnoticed ./openmp
    same "$output" 5050
}

@test "a program that uses Level Zero but no virtual memory leaves no trace" {
    unnoticed "$T/play" "new-context"
}

@test "the dlsym checks hold without the library" {
    run -0 "$T/dlsym/scopes" "$T/dlsym"
    same "$output" "page 16"
}

@test "dlsym keeps its meaning, beside other hooks too" { check_dlsym "$BUILD"; }

@test "another architecture gets a clear build error" {
    run -1 "$CC" -E -U__x86_64__ -U__aarch64__ "$ROOT/shim/entry/arch.S"
    has "$output" "x86-64 and aarch64 only"
}

@test "null pointers, size 0 and huge sizes get the driver's own answer, and errno is kept" {
    check_hostile_arguments "${MODES[@]}"
}

@test "errno is kept when the log cannot be written" {
    CHECK_ERRNO=1 ZEALIGN_LOG=/dev/full run --separate-stderr -0 preloaded "$T/play" "query 1; create p 5M"
    has "$stderr" "cannot write the log"
    same "$output" $'query SUCCESS 65536\ncreate UNSUPPORTED_SIZE'
}

@test "a wrapped call is no cancellation point" {
    ZEALIGN_PRINT=calls play "cancel; query 2"
    same "$status $(logged call .seq)" "0 1 2"
}

@test "only the intended symbols are exported, and only libc is needed" {
    same "$(nm -D --defined-only "$LIB" | awk '{ print $3 }' | LC_ALL=C sort)" "$(cat "$ROOT/tests/exports.txt")"
    same "$(readelf -d "$LIB" "$ZEALIGN" "$SIM" | grep NEEDED | grep -v -E 'lib(c|dl|pthread)\.so|ld-linux')" ""
    same "$(nm -D --defined-only "$SIM" | grep -v -E ' ze[st]?Get[A-Za-z]+ProcAddrTable$')" ""
}
