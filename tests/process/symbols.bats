# Which addr2line gives a report its names and lines.
load ../helpers

# Makes ./app large, and puts a llvm-addr2line first in PATH that notes each use in ./used.
prepare() {
    needs addr2line llvm-addr2line c++filt objcopy "$T/stacks/holder"
    head -c 5M /dev/zero >padding
    objcopy --add-section .padding=padding "$T/stacks/holder" app
    mkdir bin
    printf '#!/bin/sh\necho >>"%s/used"\nexec "%s" "$@"\n' "$PWD" "$(command -v llvm-addr2line)" >bin/llvm-addr2line
    chmod +x bin/llvm-addr2line
    PATH=$PWD/bin:$PATH
}

# fail PROGRAM STATUS
fail() {
    printf '#!/bin/sh\nexit %s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

@test "a large binary's sites are looked up by LLVM's addr2line, and read as they do by GNU's" {
    prepare
    ZEALIGN_LOG=logs preloaded ./app
    by_llvm=$(report_of .memory logs)
    [ -s used ]
    has "$by_llvm" '"function":"model::Layers<int>::load(std::map<int, std::vector<std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >'
    has "$by_llvm" '"function":"model::make_cache()"'
    has "$by_llvm" "$ROOT/tests/stacks/holder.cpp"
    for broken in "c++filt 127" "llvm-addr2line 1" "llvm-addr2line 0" "llvm-addr2line 127"; do
        # shellcheck disable=SC2086 # two words
        fail $broken
        same "$(report_of .memory logs)" "$by_llvm"
    done
}

@test "a finding's functions, which baselines hold, are always named by GNU's" {
    prepare
    ZEALIGN_LOG=logs run -0 preloaded ./app bug
    same "$(report_of '.findings[0].stack[0].function' logs)" gpu_create
    [ ! -e used ]
}

@test "a small binary is left to GNU's, which starts sooner" {
    prepare
    ZEALIGN_LOG=logs preloaded "$T/stacks/holder"
    has "$(report_of .memory logs)" '"function":"model::make_cache()"'
    [ ! -e used ]
}
