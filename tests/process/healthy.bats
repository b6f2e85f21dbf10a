# What a healthy host must not notice, on the simulator. ../real/healthy.bats has the rest.
load ../helpers

@test "a temporary file that has got descriptor 2 gets none of our lines" {
    without_stderr() { preloaded "$@" 2>&-; }
    run -0 without_stderr "$T/play" "tmpfile query 1"
    same "${lines[1]}" "descriptor 2 has 0 bytes"
    run -0 preloaded "$T/play" "close 2; tmpfile query 1"
    same "${lines[1]}" "descriptor 2 has 0 bytes"
}

@test "a test runner that captures stderr in a temporary file gets our lines" {
    run -0 preloaded "$T/play" "capture query 1"
    [[ ${lines[1]} =~ ^descriptor\ 2\ has\ [1-9] ]]
}

@test "a library with a variable that is named like a wrapped call works with each remedy in the manual" {
    local loader=libze_loader.so.1
    run -139 preloaded "$T/plugin_host" "$T/own_pointer.so" "$loader"
    run -0 preloaded env -u LD_PRELOAD "$T/plugin_host" "$T/own_pointer.so" "$loader"
    same "$output" filled
    "$CC" -shared -fPIC -Wl,-Bsymbolic "$ROOT/tests/programs/own_pointer.c" -ldl -o symbolic.so
    run -0 preloaded "$T/plugin_host" ./symbolic.so "$loader"
    same "$output" filled
    has "$(<"$ROOT/docs/host.md")" -Wl,-Bsymbolic
}

@test "with ZEALIGN_WATCH=virtual, a job without virtual memory prints nothing and leaves no file" {
    local script="hold device 1G; resident held 1G; share held; evict held 1G; release; alloc host 1M; alloc shared 1M
        ; alloc device 100G; range r; mem-free r+1M" bare
    bare=$("$T/play" "$script")
    for mode in "${MODES[@]}"; do
        ZEALIGN_WATCH=virtual ZEALIGN_FIX=$mode ZEALIGN_LOG=logs ZEALIGN_PRINT=calls run -0 preloaded "$T/play" "$script"
        same "$output" "$bare"
        [ ! -e logs ]
    done
    ZEALIGN_LOG=logs run -0 preloaded "$T/play" "$script"
    same "$(rules)" allocation-limit
}

@test "with ZEALIGN_WATCH=virtual, virtual memory is still explained and fixed" {
    export ZEALIGN_WATCH=virtual
    play "hold device 1G; $BUG"
    same "$(rules) $(logged memory .ordinary | tr -d ' ' | sed s/null//g)" "one-byte-query "
    ZEALIGN_FIX=grow play "hold device 1G; $BUG"
    same "$(outcome)$(rules)" "query SUCCESS 65536"
}

@test "ZEALIGN_WATCH stays as the first allocation found it, so that no free is missed" {
    play "hold device 1G; setenv ZEALIGN_WATCH virtual; query 2; release"
    same "$(report_of '[.findings[].rule]' logs)" "[]"
}

@test "zealign run sees ordinary memory on a site that does not, unless the user says so" {
    mkdir site && cp "$LIB" site && echo ZEALIGN_WATCH=virtual >site/zealign.conf
    LD_PRELOAD=$PWD/site/libzealign.so run -0 "$ZEALIGN" run -- "$T/play" "alloc device 1G"
    has "$output" "1 GiB of"
    ZEALIGN_WATCH=virtual ZEALIGN_MODULE_SET=ZEALIGN_FIX:ZEALIGN_WATCH run -0 "$ZEALIGN" run -- "$T/play" "alloc device 1G"
    has "$output" "1 GiB of"
    ZEALIGN_WATCH=virtual run -0 "$ZEALIGN" run -- "$T/play" "alloc device 1G"
    lacks "$output" "1 GiB of"
}

@test "memory whose free was refused is still counted" {
    ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 play "hold device 1G; misfree; hold device 1G"
    same "$(outcome) $(report_of '.memory.devices[0].peak' logs)" "misfree INVALID_NULL_HANDLE $((2 << 30))"
}

@test "allocations are all counted after a host map at a low address" {
    run -1 "$ZEALIGN" run --max-memory 1G -- "$T/play" \
        "reserve r 8M 0x200000; create p 2M host; map r 2M p; repeat 20000 hold device 64K"
    has "$output" "It held at least 1.220 GiB at its peak"
}

@test "a run whose allocations could not all be noted has no verdict" {
    LD_PRELOAD=$T/starve.so run -2 "$ZEALIGN" run --check -- "$T/play" "hold device 64K; setenv STARVE 1; repeat 20000 hold device 64K"
    same "$(count "$output" 'no memory for the ledger')" 1
    has "$output" "1 record lost"
}
