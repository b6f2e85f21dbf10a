load ../helpers

@test "one-byte-query, on every profile" {
    for profile in "${PROFILES[@]}"; do
        ZEALIGN_SIM=$profile ZEALIGN_RECORD=findings play "$BUG"
        same "$(outcome)" "query SUCCESS 65536,cycle UNSUPPORTED_SIZE"
        same "$(logged finding '"\(.rule) \(.severity) \(.size) \(.page_size) \(.legal_size) \(.query_seq)"')" \
            "one-byte-query error $ROUNDED 2097152 $LEGAL 1"
    done
}

@test "the finding says what, why, what would pass, whose doing, and what to do" {
    run -0 preloaded "$T/play" "$BUG"
    has "$output" "zealign: error [one-byte-query]: the GPU driver refused 182.625 MiB, in gpu_create in play"
    has "$output" "What: Call 3: zePhysicalMemCreate refused $ROUNDED bytes"
    same "$(grep -o -E '^  [A-Z][a-z ]+: ' <<<"$output" | head -n 4 | xargs)" "What: Why: Now: For good:"
    has "$output" "UR_RESULT_ERROR_INVALID_VALUE"
    has "$output" "needs 2 MiB pages; $LEGAL (184 MiB) would pass"
    has "$output" "Call 1 asked for the page size of 1 byte and was told 64 KiB"
    has "$output" "ZEALIGN_FIX=fit"
    has "$output" "Stack of the query: play+0x"
    has "$(tail -n 1 <<<"$output")" "cycle UNSUPPORTED_SIZE"
}

@test "under run a finding is one line as it happens, and whole once, in 16 lines with the summary" {
    run --separate-stderr -0 "$ZEALIGN" run -- "$T/play" "$BUG"
    [ "${#stderr_lines[@]}" -le 16 ]
    has "${stderr_lines[1]}" "zealign: findings: 1 error"
    same "$(count "$stderr" 'For good:')" 1
}

@test "a process whose finding has scrolled away ends by naming it" {
    run -0 preloaded "$T/play" "$BUG; cycle 4M 10"
    same "${lines[-1]}" "zealign: this process had findings further up: one-byte-query (call 3)"
}

@test "both stacks are logged, without the library's own frames" {
    play "$BUG"
    same "$(logged finding '.stack[0].module, .query_stack[0].module')" "$T/play $T/play"
    lacks "$(logged finding '.stack[].module')" libzealign
}

@test "wrong-size-query names the latest such query" {
    play "query 4K; query 1M; query 4M; create p 5M"
    same "$(logged finding '.rule, .query_seq')" "wrong-size-query 2"
}

@test "a query is still blamed when calls are only watched" {
    ZEALIGN_RECORD=findings play "query 4M; query 4M; query 100; query 100; create p 5M"
    same "$(logged finding '.rule, .query_seq, .seq')" "wrong-size-query 3 5"
}

@test "unaligned-size: no query, or one that does not explain it" {
    play "create p 5M; query 1; create p 5000000; create p 0"
    same "$(rules)" "unaligned-size unaligned-size unaligned-size"
    same "$(logged finding '.remedy, .query_seq')" "fit null off null off null"
}

@test "addresses and offsets" {
    script="reserve r 16M; create p 8M; map r+1M 2M p; map r 2M p 3M"
    play "$script"
    same "$(rules)" "unaligned-address unaligned-address"
    play "query 1; $script"
    same "$(logged finding 'select(.severity == "error") | .rule, .remedy')" \
        "one-byte-query fit one-byte-query fit"
    ZEALIGN_FIX=fit play "reserve r 16M; create p 8M; map r+1M 2M p; unmap r+1M 2M; map r 2M p 3M"
    same "$(outcome)$(rules)" ""
}

@test "a query is linked to a failure whatever the context, and on its own device first" {
    export ZEALIGN_SIM=pvc
    play "sub-device 0; query 1; new-context; create p 5M; sub-device 1; create p 5M; query 1
        ; sub-device 0; create p 5M"
    same "$(logged finding '.rule, .query_seq')" "one-byte-query 1 one-byte-query 1 one-byte-query 1"
    ZEALIGN_FIX=query play "sub-device 0; query 1; sub-device 1; query 1"
    same "$(logged call .page_size)" "2097152 2097152"
}

@test "one-byte-risk is a note, once, and only for a large size" {
    play "query 1; cycle 1M"
    same "$(rules)" ""
    play "query 1; cycle 4M 3"
    same "$(logged finding '.rule, .severity')" "one-byte-risk note"
}

@test "tidying up after a refusal is not a second finding" {
    play "query 1; reserve r 5M; create p 5M; unmap r 5M; free r 5M"
    same "$(rules)" one-byte-query
}

@test "repeats are capped on stderr, with notice, and all are counted" {
    play "query 1; cycle 5M 20"
    same "$(count "$stderr" 'error \[one-byte-query\]')" 3
    same "$(count "$stderr" 'further one-byte-query findings are not shown')" 1
    same "$(rules | wc -w) $(report_of '.findings[0].count' logs)" "8 20"
}

@test "a map that is a page of its own is sent to fit, which passes" {
    ZEALIGN_SIM=pvc ZEALIGN_FIX=auto play "query 1; cycle 8G"
    same "$(outcome) $(logged finding '.rule, .remedy')" "query SUCCESS 2097152,cycle UNSUPPORTED_ALIGNMENT unaligned-address fit"
    ZEALIGN_SIM=pvc ZEALIGN_FIX=fit play "cycle 8G; cycle 8191M; reserve r 9G; create p 8193M; map r 8193M p"
    same "$(outcome)$(rules)" ""
}
