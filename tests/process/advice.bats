# One remedy, and a true one. callers.bats follows the advice for real callers' patterns.
load ../helpers

advice() {
    play "$1"
    report_of '.findings[0].fix | "\(.mode) \(.cost_bytes)"' logs
}

@test "the advice is fit wherever that will do" {
    for script in "query 1; reserve r 1G; create p 5M" "$BUG" "reserve r 5M; create p 5M" "blocks 13000; create p 5M" \
        "reserve r 8M; create p 2M; map r+1M 2M p" "reserve r 8M; create p 1M; map r 1M p; unmap r 3M"; do
        same "$(advice "$script")" "fit 0"
        ZEALIGN_FIX=fit play "$script"
        same "$(rules)" ""
    done
    same "$(advice "create p 5000")" "off 0"
}

MOVED="reserve r 16M; create p 2M; map r 2M p; unmap r 2M; map r+1M 2M p"

@test "a chunk that is moved by less than a large page is sent to fit, which passes" {
    same "$(advice "$MOVED")" "fit 0"
    ZEALIGN_FIX=fit play "$MOVED"
    same "$(outcome)$(rules)" ""
}

@test "where fit acts as grow, auto is advised with what the live objects would take" {
    SIM_DROPS_KEY=1 ZEALIGN_FIX=fit play "blocks 10; $MOVED"
    has "$stderr" "would take 22 MiB in place of 2.625 MiB"
    same "$(logged finding 'select(.severity == "error").remedy')" auto
}

@test "for good, only the large chunks of a cache are to be rounded, which passes" {
    play "query 1; reserve r 1G; tile r 300 64K; tile r+19200K 12 12672K"
    has "$stderr" "the size and the address of each chunk of 2 MiB or more"
    play "query 1; reserve r 1G; tile r 300 64K; tile r+20M 12 14M"
    same "$(outcome) $(report_of .memory.peak_physical logs)" "query SUCCESS 65536 $(((19200 + 12 * 14336) * 1024))"
}

@test "a finding and try name the same mode" {
    for caller in kv-cache small-first graph-pool; do
        run --separate-stderr preloaded "$T/callers" "$caller"
        has "$stderr" "Run with ZEALIGN_FIX=fit"
        run --separate-stderr -0 "$ZEALIGN" try -- "$T/callers" "$caller"
        has "$output" "Use ZEALIGN_FIX=fit."
    done
}

@test "what goes wrong as a program unwinds from a refusal is shown as following from it" {
    play "query 1; reserve r 16M; create p 2M; map r 2M p; create q 5M; destroy p; free r 16M"
    same "$(logged finding 'select(.severity != "note") | "\(.rule):\(.severity):\(.follows_seq)"')" \
        "one-byte-query:error:null destroy-while-mapped:warning:5 free-while-mapped:warning:5"
    same "$(report_of '[.findings[] | select(.severity == "error").rule]' logs)" '["one-byte-query"]'
}

@test "stderr, the summary and every format give the same remedy, whatever is recorded" {
    for record in calls findings; do
        rm -rf logs
        ZEALIGN_RECORD=$record run "$ZEALIGN" run --log logs -- "$BUILD/graph_pool"
        same "$(count "$output" "Run with ZEALIGN_FIX")" 1
        for format in text json junit github html; do
            remedy=$("$ZEALIGN" report --format "$format" logs || true)
            has "$remedy" "takes these sizes as they are"
            output+=$remedy
        done
        same "$(grep -o 'ZEALIGN_FIX=[a-z]*' <<<"$output" | sort -u)" ZEALIGN_FIX=fit
    done
}

@test "a healthy run is offered no fix" {
    play "query 1; reserve r 2G; create p 1G; map r 1G p"
    same "$(report_of '.findings[0] | [.rule, .fix.mode]' logs)" '["one-byte-risk","off"]'
    lacks "$stderr$("$ZEALIGN" report logs)" ZEALIGN_FIX
}

@test "a fix that runs the device out of memory says so, and the cheaper mode passes" {
    ZEALIGN_FIX=auto play "blocks 13000"
    same "$(outcome) $(logged finding '"\(.rule) \(.remedy)"')" "blocks OUT_OF_DEVICE_MEMORY fix-out-of-memory fit"
    run -1 "$ZEALIGN" report logs
    has "$output" "Run with ZEALIGN_FIX=fit"
    ZEALIGN_FIX=fit play "blocks 13000"
    same "$(outcome)" ""
}

@test "a mode that would not fit the device is not advised" {
    same "$(SIM_DROPS_KEY=1 ZEALIGN_FIX=fit advice "blocks 13000; $MOVED")" "off 0"
    same "$(advice "create p 24572M; create q 5M")" "off 0"
}

@test "memory that runs out beside a raised answer is not blamed on the fix unless rounding explains it" {
    ZEALIGN_FIX=auto play "query 1; create a 20G; create b 20G"
    same "$(rules)" out-of-memory
    has "$stderr" "multiplying them would"
}

@test "the log says what the fix did and for whom, whatever is recorded" {
    for record in calls findings; do
        ZEALIGN_FIX=grow ZEALIGN_RECORD=$record play "cycle 4M; cycle 5M 100"
        same "$(report_of '[.fixes[] | [.owner, .mode, .call, .count, .added_bytes, (.stack | length > 1)]]' logs)" \
            '[["play","grow","zePhysicalMemCreate",100,104857600,true],["play","grow","zeVirtualMemMap",100,0,true]]'
        same "$(report_of '[.memory.added_physical, .fix_can_be_retired]' logs)" "[104857600,false]"
    done
}
