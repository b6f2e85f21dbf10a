load ../helpers

@test "exit statuses and verdicts" {
    play "cycle 4M"
    run -0 "$ZEALIGN" report logs
    same "$(report_of '[.verdict, .processes, .calls, .findings]' logs)" '["clean",1,6,[]]'
    play "reserve r 4M; create p 4M; map r 4M p; unmap r 2M"
    run -0 "$ZEALIGN" report logs
    run -1 "$ZEALIGN" report logs --fail-on warning
    same "$(report_of '[.findings[].rule]' logs)" '["partial-unmap","leak"]'
    mkdir empty
    run -3 "$ZEALIGN" report empty
    same "$(report_of .verdict empty)" no-calls
    run -2 "$ZEALIGN" report absent
    has "$output" "absent: No such file"
}

@test "the same finding is grouped across calls, sizes and ranks" {
    for rank in 0 1 2 5 7 8; do
        SLURM_PROCID=$rank ZEALIGN_LOG=logs/$rank/ preloaded "$T/play" \
            "query 1; cycle $((2 * rank + 3))M 2" &>/dev/null
    done
    run -1 "$ZEALIGN" report logs logs/0
    has "$output" "error [one-byte-query] 12 times, ranks 0-2,5,7-8"
    same "$(report_of '.findings[] | [.count, .ranks, (.sizes | length)]' logs)" "[12,[0,1,2,5,7,8],6]"
}

@test "pairs, peaks, what is held, what the fix added, and versions" {
    ZEALIGN_FIX=grow play "cycle 5M 2; cycle 20M; reserve r 4M; create p 1M; map r 1M p"
    same "$(report_of '.memory | [.peak_reserved, .peak_physical, .held_reserved, .held_physical,
        .held_maps, .added_physical]' logs)" "[20971520,20971520,4194304,1048576,1,2097152]"
    run -0 "$ZEALIGN" report logs
    grep -E '^zePhysicalMemCreate +5242880 +2 MiB +6291456 +2 +ok$' <<<"$output"
    has "$output" "Driver: 26.27 (build 39122)"
    has "$output" "Loader: 1."
}

@test "a long table of pairs keeps the failures, and counts what it leaves out" {
    play "$(printf 'query %s; ' {2..101}) create p 50"
    run -1 "$ZEALIGN" report logs
    same "$(count "$output" '^ze.* \(ok\|ZE_RESULT_ERROR_UNSUPPORTED_SIZE\)$')" 41
    has "$output" "and 60 calls with other sizes"
    same "$(report_of '.pairs | length' logs)" 101
}

@test "addresses that were reused before their Free was logged" {
    {
        echo '{"type":"start","format":1}'
        printf '{"type":"call","result":"ZE_RESULT_SUCCESS","call":"zeVirtualMem%s","seq":%s,"address":"%s","size":%s%s}\n' \
            Reserve 2 0x1000 8192 '' Reserve 1 0x2000 8192 '' Map 4 0x2000 8192 '' Free 3 0x1000 8192 ',"origin_seq":2'
    } >racing.jsonl
    same "$(report_of '.memory | [.held_reserved, .held_maps]' racing.jsonl)" "[8192,1]"
}

@test "stacks get functions and lines, unless addr2line or the very binary is missing" {
    needs addr2line
    cp "$T/play" app
    PLAY=./app play "$BUG"
    has "$(report_of '.findings[0].stack[0] | .function + " " + .file' logs)" "gpu_create $ROOT/tests/programs/gpu.c"
    run -1 env PATH=/none "$ZEALIGN" report logs
    has "$output" "app+0x"
    lacks "$output" gpu.c
    cp "$T/callers" app
    same "$(report_of '.findings[0].stack[0].file' logs)" null
}

@test "colour only on a terminal, and not with NO_COLOR" {
    needs script
    play "$BUG"
    lacks "$("$ZEALIGN" report logs)" $'\033'
    has "$(TERM=xterm NO_COLOR='' script -qc "'$ZEALIGN' report logs" /dev/null </dev/null)" $'\033[1;31merror'
    lacks "$(TERM=xterm NO_COLOR=1 script -qc "'$ZEALIGN' report logs" /dev/null </dev/null)" $'\033'
}

@test "slow reading shows progress on a terminal" {
    needs script
    play "cycle 4M 3000"
    # The log is larger than a pipe, so the reading has begun before the pause does.
    has "$(script -qc "(cat logs/*; sleep 0.6; cat logs/*) | '$ZEALIGN' report -" /dev/null </dev/null)" \
        "records so far"
}

hostile_log() {
    name=$'<script>alert(1)<\\script>]]>&"\'\033[2J\n::error::%0A,\xff'
    cp "$T/play" "$name"
    PLAY=./$name play "$BUG"
}

@test "names stay text in the terminal, JSON and annotations" {
    hostile_log
    lacks "$stderr" $'\033'
    run -1 "$ZEALIGN" report logs
    lacks "$output" $'\033'
    has "$output" '\x1b[2J\x0a::error::'
    has "$(report_of '.findings[0].command' logs)" $'&"\'\033[2J\n::error'
    run -1 "$ZEALIGN" report --format github logs
    same "${#lines[@]}" 2
    has "$output" "::error::%250A"
}

@test "names stay text in JUnit and HTML" {
    needs xmllint
    hostile_log
    run -1 "$ZEALIGN" report --format junit -o out.xml logs
    same "$(xmllint --xpath 'concat(//@failures, count(//failure), count(//script))' out.xml)" 110
    has "$(xmllint --xpath 'string(//failure)' out.xml)" '<script>alert(1)<\script>]]>&"'
    run -1 "$ZEALIGN" report --format html logs
    lacks "$output" "<script"
    has "$output" "&lt;script&gt;alert"
}

@test "an annotation points at the line, relative to the workspace" {
    needs addr2line
    play "$BUG"
    GITHUB_WORKSPACE=$ROOT run -1 "$ZEALIGN" report --format github logs
    [[ $output =~ ^::error\ file=tests/programs/gpu.c,line=[0-9]+,title=zealign\ one-byte-query:: ]]
}

@test "no calls, and gaps, show in every format" {
    mkdir empty
    play "cycle 4M"
    sed -i 3d logs/*
    for format in text json junit github html; do
        run -3 "$ZEALIGN" report --format "$format" empty
        grep -E 'no.calls' <<<"$output"
        run --separate-stderr -2 "$ZEALIGN" report --format "$format" logs
        grep -E '1 record lost|"lost_records":1' <<<"$output"
    done
}

@test "a browser draws the page's maps, padding and refused request" {
    needs chromium
    ZEALIGN_FIX=grow play "pack 3000 2M; create p 5M; create q 1M; map r+16G 5M p; map r+16389M 1M q"
    run -1 "$ZEALIGN" report --format html -o page.html logs
    same "$(grep -c -E 'https?:|src=|href=' page.html || true)" 0
    flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --user-data-dir="$PWD/browser")
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    timeout 120 chromium "${flags[@]}" --dump-dom "file://$PWD/page.html" >dom 2>/dev/null 3>&-
    [ "$(grep -o '<rect class="map"' dom | wc -l)" -gt 3000 ]
    for kind in padding refused; do [ "$(grep -o "<rect class=\"$kind\"" dom | wc -l)" -gt 1 ]; done
}

@test "a report does not overwrite a log, and a failed write is trouble" {
    play "cycle 4M"
    log=$(echo logs/*)
    run -2 "$ZEALIGN" report logs -o "$log"
    run -0 "$ZEALIGN" report logs --format json -o logs/report.json
    same "$(report_of '[.calls, .skipped.files]' logs)" "[6,1]"
    run -2 "$ZEALIGN" report logs -o /dev/full
}
