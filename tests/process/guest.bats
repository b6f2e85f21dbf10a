# The library does no harm to its host.
load ../helpers

# unnoticed COMMAND...: the same output as without the library, and no file.
unnoticed() {
    run -0 "$@"
    local bare=$output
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

# check_dlsym BUILD [EMULATOR...]: with the library and the programs from that build.
check_dlsym() {
    local lib=${LIBRARY:-$1/libzealign.so} programs=$1/tests/dlsym preload
    local launch=("${@:2}")
    [ $# -gt 1 ] || launch=(env)
    export ZEALIGN_FIX=query ZEALIGN_PRINT=none
    for preload in "$lib" "$lib:$programs/other_hook.so" "$programs/other_hook.so:$lib"; do
        run -0 "${launch[@]}" LD_PRELOAD="$preload" "$programs/scopes" "$programs"
        has "$output" "page 4096"
        [ "$preload" = "$lib" ] || same "$(count "$output" 'the other hook saw it')" 2
    done
    run -0 "${launch[@]}" LD_PRELOAD="$lib" "$programs/unwinding"
    same "$output" $'inside 16\nafter 4096'
}

@test "the dlsym checks hold without the library" {
    run -0 "$T/dlsym/scopes" "$T/dlsym"
    same "$output" "page 16"
}

@test "dlsym keeps its meaning, beside other hooks too" { check_dlsym "$BUILD"; }

@test "dlsym keeps its meaning at -O0 with coverage" {
    needs "$BUILD/plain/libzealign.so"
    check_dlsym "$BUILD/plain"
}

@test "dlsym keeps its meaning on aarch64" {
    needs aarch64-linux-gnu-gcc qemu-aarch64
    make -s -j2 -C "$ROOT" BUILD="$BUILD/aarch64" CC=aarch64-linux-gnu-gcc WERROR=1 \
        CPPFLAGS="-idirafter /usr/include" dlsym-programs
    check_dlsym "$BUILD/aarch64" qemu-aarch64 -L /usr/aarch64-linux-gnu -E
}

@test "another architecture gets a clear build error" {
    run -1 "$CC" -E -U__x86_64__ -U__aarch64__ "$ROOT/shim/entry/arch.S"
    has "$output" "x86-64 and aarch64 only"
}

@test "programs built with ASan or TSan run, and are fixed" {
    needs "$BUILD/asan/tests/play" "$BUILD/tsan/tests/play" setarch
    for sanitizer in asan tsan; do
        ZEALIGN_FIX=auto run --separate-stderr -0 setarch -R env LD_PRELOAD="$LIB" \
            "$BUILD/$sanitizer/tests/play" "$BUG"
        same "$output" $'query SUCCESS 2097152\ncycle SUCCESS'
    done
}

@test "null pointers, size 0 and huge sizes get the driver's own answer, and errno is kept" {
    script="nulls; query 0; reserve r 0; create p 0; map r 0 p; unmap r 0; free r 0; reserve r 8M"
    for size in 0xffffffffffffffff 0xffffffffffff0000 0xffffffffffe00000 0x8000000000000000; do
        script+="; query $size; reserve x $size; create p $size; create q 2M; map r $size q
                 ; map r+2M 2M q $size; unmap r $size; set r $size 1; get r $size; free r $size"
    done
    export CHECK_ERRNO=1
    run -0 "$T/play" "$script"
    bare=$output
    lacks "$bare" "errno changed"
    for mode in "${MODES[@]}"; do
        ZEALIGN_FIX=$mode ZEALIGN_PRINT=calls play "$script"
        same "$output" "$bare"
    done
    needs "$BUILD/asan/libzealign.so"
    ZEALIGN_FIX=auto LIB=$BUILD/asan/libzealign.so PLAY=$BUILD/asan/tests/play play "$script"
    same "$output" "$bare"
}

@test "errno is kept when the log cannot be written" {
    CHECK_ERRNO=1 ZEALIGN_LOG=/dev/full run --separate-stderr -0 preloaded "$T/play" "query 1; create p 5M"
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
