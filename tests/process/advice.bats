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

@test "auto is advised with what the live objects would take, and then for the whole process" {
    play "blocks 10; create q 5M; $MOVED; create q 7M"
    has "$stderr" "would take 22 MiB in place of 2.625 MiB"
    same "$(logged finding 'select(.severity == "error").remedy')" "fit auto auto"
    same "$(report_of '[.findings[] | select(.severity == "error").fix.mode] | unique' logs)" '["auto"]'
}

@test "stderr, the summary and every format give the same remedy, whatever is recorded" {
    for record in calls findings; do
        rm -rf logs
        ZEALIGN_RECORD=$record run "$ZEALIGN" run --log logs -- "$BUILD/graph_pool"
        same "$(count "$output" "Run with ZEALIGN_FIX")" 1
        for format in text json junit github html; do
            remedy=$("$ZEALIGN" report --format "$format" logs || true)
            has "$remedy" "It adds at most 2 MiB"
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
    same "$(outcome) $(logged finding '.rule, .remedy')" "blocks OUT_OF_DEVICE_MEMORY fix-out-of-memory fit"
    run -1 "$ZEALIGN" report logs
    has "$output" "Run with ZEALIGN_FIX=fit"
    ZEALIGN_FIX=fit play "blocks 13000"
    same "$(outcome)" ""
}

@test "a mode that would not fit the device is not advised" {
    same "$(advice "blocks 13000; $MOVED")" "off 0"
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
