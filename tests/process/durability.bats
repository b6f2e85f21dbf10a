# No record is lost, and none lands in someone else's file.
load ../helpers

@test "every call that returned is in the log after a sudden death" {
    for death in kill:137 abort:134 _exit:7; do
        play "query 1; cycle 4M; die ${death%:*}"
        same "$status $(logged call .seq)" "${death#*:} 1 2 3 4 5 6 7"
        same "$(report_of '[.complete, .without_end]' logs)" "[false,1]"
    done
}

@test "a forked child has its own log, and inherits the ledger" {
    ZEALIGN_FIX=grow play "reserve r 5M; fork; free r 5M"
    same "$(outcome)" ""
    same "$(report_of '[.processes, .calls, .complete, .findings]' logs)" "[2,3,true,[]]"
}

@test "fork while other threads are inside the library" {
    ZEALIGN_FIX=grow ZEALIGN_LOG=logs run -0 preloaded "$T/threads" 10 60
    same "$(report_of '[.processes, .lost_records, .skipped.damaged_records]' logs)" "[61,0,0]"
}

@test "exec uses the pid again, and overwrites nothing" {
    play "query 1; exec query 2"
    same "$(logged start .pid | tr ' ' '\n' | uniq | wc -l) $(logged call .size | tr ' ' '\n' | sort | xargs)" "1 1 2"
    same "$(find logs -type f | wc -l)" 2
}

@test "a name that is taken gets a number, and an empty file is used as it is" {
    touch out.jsonl
    for size in 1 2; do ZEALIGN_LOG=out.jsonl preloaded "$T/play" "query $size"; done
    same "$(jq '.size // empty' out.jsonl out.1.jsonl | xargs)" "1 2"
}

@test "a generated name follows no symbolic link" {
    touch victim
    ln -s victim log-0.jsonl
    ln -s absent log-0.1.jsonl
    ZEALIGN_LOG='log-%r.jsonl' preloaded "$T/play" "query 1"
    same "$(find . -type f -size +0)" ./log-0.2.jsonl
}

@test "the host takes over every descriptor: its files stay clean, and logging goes on" {
    play "query 1; take-descriptors 3; query 2; take-descriptors 2; create p 5M"
    same "$status $(logged call .seq) $(rules)" "0 1 2 3 one-byte-query"
    same "$(cat own)" ""
}

@test "the log does not take the lowest free descriptor" {
    play "next-descriptor; query 1; next-descriptor"
    same "${lines[2]}" "${lines[0]}"
}

@test "a change of directory does not move the log" {
    mkdir elsewhere
    play "chdir elsewhere; query 1; take-descriptors 3; query 2"
    same "$(logged call .seq)" "1 2"
    [ ! -e elsewhere/logs ]
}

# survives PATH: with this log, the fix works, and there is one warning and a count.
survives() {
    ZEALIGN_FIX=auto ZEALIGN_LOG=$1 run --separate-stderr -0 preloaded "$T/play" "$BUG"
    has "$output" "cycle SUCCESS"
    same "$(count "$stderr" "warning: cannot write the log $1")" 1
    has "$stderr" "records lost from the log: 16"
}

@test "a full disk" {
    survives /dev/full
    has "$stderr" "No space left on device"
}

@test "an unwritable path, a bad pattern, and a FIFO that nobody reads" {
    survives /proc/none/log.jsonl
    survives '%z'
    mkfifo pipe
    survives "$PWD/pipe"
}

@test "a file-size limit: no SIGXFSZ, and the log says what it lost once it can" {
    ZEALIGN_LOG=logs run -0 preloaded "$T/play" \
        "limit-files 1000; $(printf 'query 2; %.0s' {1..10}) limit-files; query 3"
    same "$(count "$output" 'warning: cannot write the log .*File too large')" 1
    lost=$(report_of .lost_records logs)
    # A record that has lost only its line's end counts as lost, and can still be read.
    [[ $(report_of '"\(.lost_records + .calls) \(.skipped.damaged_records)"' logs) =~ ^(11\ .|12\ 0)$ ]]
    [ "$lost" -gt 0 ]
    same "$(count "$(<"$(echo logs/*)")" '.{"type"')" 0 # the torn record has a line to itself
    run -2 "$ZEALIGN" report logs
    has "$output" "no verdict: evidence is missing"
}

@test "a limit that is set, or a descriptor that is taken, between two calls" {
    play "amid-queries 40 limit"
    same "$status" 0
    has "$stderr" "File too large"
    play "amid-queries 40 dup2"
    same "$(cat own)$(logged call .seq | wc -w)" 46
}

@test "a closed stderr pipe: no SIGPIPE, and the log and the fix go on" {
    mkfifo pipe
    # shellcheck disable=SC2094 # a writer whose only reader then goes away
    exec 7<>pipe 8>pipe 7<&-
    ZEALIGN_FIX=auto ZEALIGN_PRINT=calls ZEALIGN_LOG=logs \
        env --default-signal=PIPE LD_PRELOAD="$LIB" "$T/play" "$BUG" >out 2>&8
    has "$(cat out)" "cycle SUCCESS"
    same "$(logged end .calls)" 7
}

@test "the log can go to stderr, for a CI page to keep" {
    ZEALIGN_LOG=/dev/stderr run -0 preloaded "$T/play" "$BUG"
    same "$(report_of '[.findings[0].rule, .complete]' - <<<"$output")" '["one-byte-query",true]'
}

@test "the same under 2>file, where the host writes too" {
    ZEALIGN_PRINT=calls ZEALIGN_LOG=/dev/stderr preloaded sh -c 'echo first >&2; "$@"; echo last >&2' \
        sh "$T/play" "cycle 4M 20; $BUG" 2>page >/dev/null
    same "$(report_of '[.calls, .complete, .findings[0].rule]' page)" '[124,true,"one-byte-query"]'
    same "$(head -n 1 page) $(count "$(cat page)" '^zealign: #') $(tail -n 1 page)" "first 124 last"
}

@test "a data file that has taken descriptor 2 gets no record, before the first call or after" {
    for script in "take-descriptors 2; $BUG" "query 2; take-descriptors 2; $BUG"; do
        ZEALIGN_FIX=grow ZEALIGN_LOG=/dev/stderr preloaded "$T/play" "$script" 2>page >out
        has "$(cat out)" "cycle SUCCESS"
        same "$(cat own)" ""
    done
}

@test "a signal handler forks during wrapped calls" {
    ZEALIGN_FIX=grow ZEALIGN_LOG=logs run -0 timeout 60 env LD_PRELOAD="$LIB" "$T/play" "fork-in-signals; cycle 5M 15000"
    same "$(report_of '[.calls, .complete, .findings]' logs)" "[90000,true,[]]"
}

@test "a finding that repeats a million times takes little room, and is counted exactly" {
    ZEALIGN_RECORD=findings play "query 1; create p 5M; blocks 1; create p 7M; repeat 1000000 create p 5M"
    [ "$(cat logs/* | wc -c)" -lt 100000 ]
    same "$(report_of '[.findings[] | select(.rule == "one-byte-query").count] | add' logs)" 1000002
}

@test "a taken name is found a free number without trying each" {
    needs strace
    for i in {1..2000}; do : >"out.$i.jsonl"; done
    echo taken >out.jsonl
    ZEALIGN_LOG=out.jsonl strace -o trace -e trace=file -E LD_PRELOAD="$LIB" "$T/play" "query 1"
    same "$(report_of .calls out.2001.jsonl)" 1
    [ "$(grep -c 'out\..*jsonl' trace)" -lt 40 ]
}

@test "a forked child forgets how much its parent has logged and printed" {
    play "hold device 16G; fork; hold device 900M"
    same "$(logged memory 'select(.forked).peak' | cut -d' ' -f1)" $(((16384 + 900) << 20))
    run -0 preloaded "$T/play" "repeat 4 create p 5M; fork; create q 7M"
    same "$(count "$output" 'refused 7340032')" 1
    ZEALIGN_FIX=grow play "cycle 5M; fork; cycle 7M"
    same "$(count "$stderr" 'is rewriting sizes') $(logged end .rewritten_calls | tr ' ' '\n' | sort -n | xargs)" "2 5 10"
}
