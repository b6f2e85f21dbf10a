# One remedy, and a true one. callers.bats follows the advice for real callers' patterns.
load ../helpers

advice() {
    play "$1"
    report_of '.findings[0].fix | "\(.mode) \(.cost_bytes)"' logs
}

@test "the advice follows from what the ledger shows" {
    small="reserve a 64K; create a 64K"
    same "$(advice "query 1; $small; reserve r 5M; create p 5M")" "grow 1048576"
    same "$(advice "$BUG")" "grow $((LEGAL - ROUNDED))"
    same "$(advice "query 1; $small; reserve r 1G; create p 5M")" "auto 1048576"
    same "$(advice "reserve r 5M; create p 5M")" "grow 1048576"
    same "$(advice "create p 5000")" "off 0"
}

@test "stderr, the summary and every format give the same remedy, whatever is recorded" {
    for record in calls findings; do
        rm -rf logs
        ZEALIGN_RECORD=$record run "$ZEALIGN" run --log logs -- "$BUILD/graph_pool"
        same "$(count "$output" "Run with ZEALIGN_FIX")" 2
        for format in text json junit github html; do
            remedy=$("$ZEALIGN" report --format "$format" logs || true)
            has "$remedy" "That adds at least 1.375 MiB"
            output+=$remedy
        done
        same "$(grep -o 'ZEALIGN_FIX=[a-z]*' <<<"$output" | sort -u)" ZEALIGN_FIX=grow
    done
}

@test "a healthy run is offered no fix" {
    play "query 1; reserve r 2G; create p 1G; map r 1G p"
    same "$(report_of '.findings[0] | [.rule, .fix.mode]' logs)" '["one-byte-risk","off"]'
    lacks "$stderr$("$ZEALIGN" report logs)" ZEALIGN_FIX
}

@test "a fix that runs the device out of memory says so, and the cheaper mode passes" {
    ZEALIGN_FIX=auto play "blocks 13000"
    same "$(outcome) $(logged finding '.rule, .remedy')" "blocks OUT_OF_DEVICE_MEMORY fix-out-of-memory grow"
    run -1 "$ZEALIGN" report logs
    has "$output" "Run with ZEALIGN_FIX=grow"
    ZEALIGN_FIX=grow play "blocks 13000"
    same "$(outcome)" ""
}

@test "a mode that would not fit the device is not advised" {
    same "$(advice "blocks 13000; create p 5M")" "grow 1048576"
}

@test "the log says what the fix did and for whom, whatever is recorded" {
    for record in calls findings; do
        ZEALIGN_FIX=grow ZEALIGN_RECORD=$record play "cycle 4M; cycle 5M 100"
        same "$(report_of '[.fixes[] | [.owner, .mode, .call, .count, .added_bytes, (.stack | length > 1)]]' logs)" \
            '[["play","grow","zePhysicalMemCreate",100,104857600,true],["play","grow","zeVirtualMemMap",100,0,true]]'
        same "$(report_of '[.memory.added_physical, .fix_can_be_retired]' logs)" "[104857600,false]"
    done
}

@test "a report over many jobs names who still needs the fix, or retires it" {
    export ZEALIGN_RECORD=findings ZEALIGN_LOG=site ZEALIGN_FIX=grow ZEALIGN_PRINT=none
    preloaded "$T/callers" llama
    preloaded "$T/play" "query 1; cycle 4M; reserve r 5M; die _exit" || true
    has "$("$ZEALIGN" report site)" "The fix can be retired: 2 processes ran with it, and none needed it"
    preloaded "$T/plugin_host" "$T/play.so" "cycle 5M"
    ZEALIGN_FIX=auto preloaded "$T/callers" llama
    for format in text junit html; do
        output=$("$ZEALIGN" report --format "$format" site)
        grep -E "Still needs the fix.*play.so: grow, 2 calls, 1 MiB added .*; in .*plugin_host" <<<"$output"
        grep -E "May need the fix.*callers: query, 1 call, an unknown amount" <<<"$output"
        lacks "$output" retired
    done
}

@test "nothing is retired on logs that cannot show it, or beside a job that fails without it" {
    ZEALIGN_FIX=grow ZEALIGN_RECORD=findings play "cycle 4M"
    jq -c 'del(.record)' logs/* >release-1.0
    sed '1s/"lost":0/"lost":1/' logs/* >lossy
    mv logs healthy
    play "$BUG"
    for log in healthy:true release-1.0:false lossy:false logs:false; do
        same "$(report_of .fix_can_be_retired healthy "${log%:*}")" "${log#*:}"
    done
}
