load ../helpers

EMPTY="state reservations=0 physicals=0 maps=0 bytes=0 overlaps=0"

grow() {
    ZEALIGN_FIX=grow play "$1"
}

@test "query rewrites 1-byte queries only, says so once, and shows both sizes" {
    ZEALIGN_FIX=query run -0 preloaded "$T/play" "query 1; query 2; query 0; query 1"
    same "$(count "$output" 'is rewriting sizes')" 1
    same "$(count "$output" 'size=1 sent_size=2097152 page_size=2097152')" 2
    same "$(count "$output" 'query SUCCESS 65536')" 2
}

@test "grow leaves queries alone, and logs what it adds" {
    grow "$BUG; state"
    same "$(outcome)" "query SUCCESS 65536,$EMPTY rebinds=0"
    same "$(logged call '.sent_size // 0')" "0 $LEGAL $LEGAL $LEGAL $LEGAL 0 $LEGAL"
    same "$(logged call '.added_bytes // empty')" "1441792 1441792 1441792"
}

@test "a map that touches padding is kept from the driver" {
    grow "reserve r 16M; create p 5M; create q 1M; map r 5M p; map r+5M 1M q; state
          ; map r+6M 1M q"
    has "$(outcome)" "map INVALID_ARGUMENT,state reservations=1 physicals=2 maps=1 bytes=7340032 overlaps=0"
    same "$(logged finding '.rule, .conflict_seq')" "fix-refused 4"
    same "$(logged call 'select(.withheld) | .seq')" 5
    same "$(tail -n 1 <<<"$output")" "map SUCCESS"
}

@test "a map does not grow over its neighbour" {
    grow "reserve r 16M; create p 5M; create q 1M; map r+5M 1M q; map r 5M p; state"
    has "$(outcome)" "map UNSUPPORTED_SIZE,state reservations=1 physicals=2 maps=1"
    same "$(rules)" fix-refused
}

@test "what grow cannot pack is sent to fit, which passes" {
    for script in "query 1; reserve r 16M; create p 5M" "reserve r 16M; create p 6M"; do
        script+="; create q 1M; map r 5M p; map r+5M 1M q"
        grow "$script"
        has "$stderr" "ZEALIGN_FIX=fit"
        ZEALIGN_FIX=fit play "$script"
        same "$(count "$output" '^map SUCCESS')" 2
    done
}

@test "where fit acts as grow, the query fix is advised only to a caller that asks" {
    export SIM_DROPS_KEY=1 ZEALIGN_FIX=fit
    script="reserve r 16M; create p 6M; create q 1M; map r 5M p; map r+5M 1M q"
    play "$script"
    has "$stderr" "No ZEALIGN_FIX mode can help"
    play "query 1; $script"
    has "$stderr" "ZEALIGN_FIX=auto"
}

@test "a map that overlaps another is not grown" {
    grow "reserve r 16M; create p 5M; create q 1M; map r+1M 1M q; map r 5M p; state"
    has "$(outcome)" "map UNSUPPORTED_SIZE,state reservations=1 physicals=2 maps=1 "
}

@test "a driver that binds whole objects does not get to lay padding over a neighbour" {
    ZEALIGN_SIM=bmg-2025 grow "reserve r 16M; create p 5M; create q 1M; map r+5M 1M q; put r+5M Q; map r 4M p; see r+5M"
    same "$(outcome)" "map INVALID_ARGUMENT,see Q"
    has "$(rules)" fix-refused
}

@test "padding is hidden from zeMemGetAddressRange" {
    grow "reserve r 3M; create p 3M; map r 3M p; range r; range r+3M; unmap r 3M; destroy p; free r 3M"
    same "$(outcome)$(rules)" "range SUCCESS 3145728,range INVALID_ARGUMENT"
}

@test "padding is given back with its object" {
    grow "repeat 9 cycle 5M; create p 5M; create q 100G"
    same "$(logged finding .added_bytes)" 1048576
}

@test "an unmap of several grown maps, on old drivers and new" {
    for profile in "${PROFILES[@]}"; do
        ZEALIGN_SIM=$profile grow "reserve r 24M; create a 3968K; create b 3M; create c 1M; map r 3968K a
            ; map r+8M 3M b; map r+12M 1M c; unmap r 11M; state"
        has "$(outcome)" "maps=1 "
        same "$(logged call '.pieces // empty')" 2
    done
}

@test "access calls are translated, and their answer is in the caller's sizes" {
    grow "reserve r 7M; create p 5M; map r 5M p; set r 5M 2; get r 5M; state"
    has "$(outcome)" "get SUCCESS 7340032,"
    has "$output" rebinds=1
}

@test "host memory is left alone" {
    grow "reserve r 8M; create p 5M host; map r 5M p; map r 1M p; state"
    has "$(outcome)" "map UNSUPPORTED_SIZE,state reservations=1 physicals=1 maps=1 bytes=5242880"
    same "$(rules)" fix-refused
}

@test "a map with an offset grows only inside its object" {
    grow "reserve r 16M; create p 7M; create q 7M; map r 5M p 2M; map r+8M 5M q 3M"
    same "$(logged call 'select(.call == "zeVirtualMemMap") | .sent_size')" "6291456 null"
}

@test "a 240 TiB reservation costs the ledger nothing special" {
    ZEALIGN_SIM=pvc grow "reserve r 240T 0xff00000000000000; create p 5M; map r+200T 5M p
        ; unmap r 240T; destroy p; free r 240T; state"
    same "$(outcome)" "$EMPTY rebinds=0"
}

@test "without memory for the ledger, it stops growing, says so, and still translates" {
    LIB="$LIB $T/starve.so" grow "reserve r 5M; create p 5M; map r 5M p; setenv STARVE 1
        ; repeat 400 reserve x 2M; create q 5M; cycle 4M; unmap r 5M; destroy p; free r 5M; state"
    same "$(outcome)" "create UNSUPPORTED_SIZE,${EMPTY/=0/=400} rebinds=0"
    same "$(count "$stderr" 'no memory for the ledger')" 1
}
