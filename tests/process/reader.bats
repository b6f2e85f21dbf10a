# Logs as people really bring them.
load ../helpers

KEPT=$ROOT/tests/logs/format-1.jsonl
ESSENCE='[.verdict, .processes, .calls, .memory, [.findings[] | [.rule, .count, .ranks, .message, .fix]]]'

# reads_the_same COMMAND...: the kept log, passed through the command.
reads_the_same() {
    "$@" <"$KEPT" >changed
    same "$(report_of "$ESSENCE" - <changed)" "$(report_of "$ESSENCE" "$KEPT")"
}

skipped() {
    report_of '[.complete, .skipped.damaged_records, .skipped.other_lines]' changed
}

@test "a log of format 1 opens whole" {
    same "$(report_of '[.verdict, .processes, .calls, .complete, .skipped[]]' "$KEPT")" \
        '["findings",3,28,true,0,0,0,0]'
    same "$(report_of '[.findings[] | [.rule, .count, .ranks]]' "$KEPT")" \
        '[["one-byte-query",2,[0,1]],["fix-refused",1,[]],["partial-unmap",1,[]],["leak",1,[]]]'
    same "$(report_of '.findings[0] | [.size, .page_size, .legal_size, .query_seq, .stack[0].offset != null]' "$KEPT")" \
        "[$ROUNDED,2097152,$LEGAL,1,true]"
    same "$(report_of '.memory | [.peak_reserved, .peak_physical, .added_physical]' "$KEPT")" \
        "[$ROUNDED,7340032,2097152]"
}

@test "a log of release 1.1 opens whole, with its fix, kernel and count records" {
    kept=$ROOT/tests/logs/format-1-release-1.1.jsonl
    same "$(report_of '[.status, .processes, .calls, .complete, .skipped[], .skipped_kernels]' "$kept")" \
        '[1,3,24,false,0,0,0,0,100]'
    same "$(report_of '[.findings[] | [.rule, .owner, .tests, .fix.mode]]' "$kept")" \
        '[["one-byte-query","app",["test_pool.py::test_large"],"grow"],["out-of-memory","app",[],null]]'
    same "$(report_of '[.fixes[] | [.mode, .count, .added_bytes]], [.drivers[].release]' "$kept" | xargs)" \
        '[[grow,3,3145728],[grow,3,0]] [26.27,25.18]'
}

@test "a log of release 2.0 opens whole, with its sites, accounts, clues and outcome" {
    kept=$ROOT/tests/logs/format-1-release-2.0.jsonl
    same "$(report_of '[.status, .processes, .calls, .complete, .skipped[], .needed_fix]' "$kept")" \
        '[1,2,12,true,0,0,0,0,true]'
    same "$(report_of '[.findings[] | [.rule, .missing]]' "$kept")" \
        '[["one-byte-query",null],["out-of-memory",4294967296],["leak",null]]'
    same "$(report_of '.memory.devices[0].sites[] | [.module, .bytes, .objects, .growing]' "$kept")" \
        '["/opt/job/app",25769803776,6,true]'
    run -1 "$ZEALIGN" report "$kept"
    has "$output" "The last memory call that failed: zeMemFree"
}

@test "a log of release 3.0 opens whole, with its progress, kernels and lines of Python" {
    kept=$ROOT/tests/logs/format-1-release-3.0.jsonl
    same "$(report_of '[.status, .processes, .calls, .skipped[], [.kernels[].name]]' "$kept")" \
        '[1,3,17,0,0,0,0,["Tiles"]]'
    same "$(report_of '.memory.devices[0].sites[] | [.file, .line, .bytes, .growing]' "$kept")" \
        '["/opt/job/train.py",6,201326592,true]'
}

@test "CRLF, lone CR, a byte-order mark and UTF-16" {
    reads_the_same sed 's/$/\r/'
    reads_the_same tr '\n' '\r'
    reads_the_same sed '1s/^/\xef\xbb\xbf/'
    reads_the_same iconv -f UTF-8 -t UTF-16
    same "$(skipped)" "[true,0,0]"
}

@test "re-indented, key-sorted or slurped by jq" {
    for flags in -S --tab -s -cs -a; do
        reads_the_same jq "$flags" .
        same "$(skipped)" "[true,0,0]"
    done
}

@test "numbers that an exporter has put in quotes" {
    reads_the_same sed -E 's/":([0-9]+)/":"\1"/g'
}

ci_page() {
    awk '{ print "2026-01-02T03:04:05.1234567Z " $0 }
         NR % 5 == 0 { print "2026-01-02T03:04:05.1234567Z [ 50%] {built} \"x\"" }'
}

@test "from a CI page, with timestamps and other output" {
    reads_the_same ci_page
    same "$(skipped)" "[true,0,$(($(wc -l <"$KEPT") / 5))]"
    indented_page() { jq . | ci_page; }
    reads_the_same indented_page
    reads_the_same sed 's/^/[node{1}] 12: /; 3i {"type":"start","test":"other"}'
    same "$(skipped)" "[true,0,1]"
}

@test "the lines of two ranks, interleaved" {
    interleave() { awk '/"start"/ { line = 0 } { print ++line, $0 }' | sort -sn -k1,1; }
    interleave <"$KEPT" >changed
    essence='[.calls, .complete, .memory, ([.findings[] | [.rule, .count, .ranks]] | sort)]'
    same "$(report_of "$essence" changed)" "$(report_of "$essence" "$KEPT")"
}

@test "cut off in mid-line, and with another log joined on" {
    ESSENCE=${ESSENCE/.findings\[\]/.findings[:3][]} reads_the_same head -c -20 # the leak needs the end
    same "$(skipped)" "[false,1,0]"
    cat "$KEPT" >>changed
    same "$(report_of '[.processes, .calls, .skipped.damaged_records]' changed)" "[6,56,1]"
    { jq . "$KEPT" | head -n -3 && jq . "$KEPT"; } >changed
    same "$(report_of '[.processes, .calls, .skipped.damaged_records]' changed)" "[6,56,1]"
}

@test "a log cut anywhere never reads as complete" {
    play "query 2"
    size=$(wc -c <logs/*)
    for ((length = 1; length < size - 1; length += 7)); do
        head -c "$length" logs/* >changed
        run "$ZEALIGN" report changed
        case $status in
        2) grep -E "not a zealign log|no verdict" <<<"$output" ;;
        3) has "$output" "saw no calls" ;;
        *) has "$status $output" "in an incomplete log" ;;
        esac
    done
}

@test "keys, records and rules of a later release" {
    reads_the_same sed 's/}$/,"new":{"a":[1]}}/; 2i {"type":"later","time_ns":1}'
    same "$(report_of .skipped.unknown_records changed)" 1
    sed 's/partial-unmap/later-rule/' "$KEPT" >changed
    has "$(report_of '[.findings[].rule]' changed)" later-rule
}

# refused MESSAGE: ./changed is trouble.
refused() {
    run -2 timeout 20 "$ZEALIGN" report changed
    has "$output" "zealign: changed:$1"
}

@test "what is no log, too new, too long or too deep is named by file and line" {
    echo 'Hello, {"world": 1}' >changed
    refused "1: this is not a zealign log"
    gzip <"$KEPT" >changed
    refused "1: this file is compressed"
    { echo && sed 's/"format":1/"format":2/' "$KEPT"; } >changed
    refused "2: this log has a newer format"
    { head -n 2 "$KEPT" && printf '{"type":"call","x":%s\n' "$(printf '[%.0s' {1..100})"; } >changed
    refused "3: this record is nested deeper than the limit of 32"
    ln -sf /dev/zero changed
    refused "1: this line is longer than the limit of 1 MiB"
}

@test "more logs than there may be open files" {
    mkdir many
    for i in {1..100}; do cp "$KEPT" "many/$i.jsonl"; done
    same "$(ulimit -n 20 && report_of '[.processes, .findings[0].count]' many)" "[300,200]"
}

@test "a line of someone's source between two records is skipped, at any width" {
    play "$BUG"
    for ((width = 0; width < 40; width++)); do
        sed "2i$(printf "%${width}s" | tr ' ' x) f() {" logs/* >mixed
        same "$(report_of '[.complete, .calls, .skipped.other_lines]' mixed)" "[true,4,1]"
    done
}

@test "an escaped quote before a brace, in a re-indented log" {
    ZEALIGN_TEST='a"}b' play "$BUG"
    jq . logs/* >indented
    same "$(report_of '[.complete, .findings[0].tests]' indented)" '[true,["a\"}b"]]'
}

@test "a UTF-16 character that lies across the edge of a block" {
    ZEALIGN_TEST=😀 play "$BUG"
    before=$(sed -z 's/😀.*//' logs/* | wc -c)
    { printf "%$((32766 - before - 1))s\n" "" && cat logs/*; } | iconv -f UTF-8 -t UTF-16 >wide
    same "$(od -An -tx2 -j 65534 -N 4 wide)" " d83d de00"
    same "$(report_of '.findings[0].tests[0]' wide)" 😀
}

@test "endless binary data is refused at once, as a log or as suppressions" {
    ln -s /dev/urandom changed
    refused "1: this is binary data"
    run -2 timeout 20 "$ZEALIGN" report --suppress /dev/urandom "$KEPT"
}

@test "a CI page's other lines are no damaged records, though they have our keys" {
    play "cycle 4M"
    while IFS= read -r line; do
        { head -n 2 logs/* && printf '%b\n' "$line" && tail -n +3 logs/* && printf '%b\n' "$line"; } >page
        same "$line $(report_of '[.status, .verdict]' page)" "$line [0,\"clean\"]"
    done <<'END'
    if report.when == "call":
E   KeyError in {"seq": n, "rule": rule, "format": 1, "calls": calls}
    event = {"type": "end", "time_ns": now()}
    hooks = {\n        "call": run_call,\n        "rule": None,\n    }
{"type":"suite","event":"sta
END
}
