# shellcheck disable=SC2016 # the commands' own shells expand these
# No run passes on evidence that is missing.
load ../helpers

KEPT=$ROOT/tests/logs/format-1.jsonl

# judges STATUS TEXT LOG...
judges() {
    run "-$1" "$ZEALIGN" report "${@:3}"
    has "$output" "$2"
    lacks "$output" "zealign: clean"
}

@test "clean is said only where there is nothing else to say" {
    play "cycle 4M; reserve r 2M"
    has "$("$ZEALIGN" report logs)" "zealign: clean, with 1 note"
    play "create p 100G"
    judges 0 "zealign: no errors, with 1 warning" logs
    same "$(report_of '[.verdict, .status]' logs)" '["clean",0]'
    play "cycle 4M; die _exit"
    judges 0 "no errors in an incomplete log" logs
}

@test "a refusal whose finding is dropped or cut is found in its call's record" {
    play "$BUG"
    for log in logs/* "$KEPT"; do
        grep -v '"finding"' "$log" >dropped
        cut -c 1-700 "$log" >short
        judges 1 "error [one-byte-query]" dropped
        judges 1 "error [one-byte-query]" short
        same "$(report_of '.findings[0] | [.legal_size, .query_seq, .fix]' dropped)" "[$LEGAL,1,null]"
    done
    sed '/"finding"/,$d' logs/* >killed
    judges 1 "own record is missing" killed
}

@test "a call that never returned counts by its finding" {
    play "create p 100G"
    grep -e '"type":"start"' -e '"type":"finding"' logs/* >aborted.jsonl
    run -0 "$ZEALIGN" report aborted.jsonl
    same "${lines[-1]}" "zealign: no errors in an incomplete log, with 1 warning; 1 call in 1 process"
}

@test "whichever record is lost or damaged, the run does not pass" {
    for record in calls findings; do
        ZEALIGN_RECORD=$record play "reserve r 4M; create p 4M; map r 4M p; destroy p; free r 4M"
        for ((line = 1; line < $(wc -l <logs/*); line++)); do
            for edit in "${line}d" "${line}s/.\{20\}\$//"; do
                sed "$edit" logs/* >changed
                run "$ZEALIGN" report changed
                [[ $status == [12] ]]
                has "$output" "Incomplete:"
            done
        done
    done
    sed '/destroy-while-mapped/d' logs/* >changed
    judges 2 "1 record lost" changed
    same "$(report_of '[.verdict, .status, .complete]' changed)" '["clean",2,false]'
    has "$("$ZEALIGN" report --format junit changed)" 'failures="1"'
    has "$("$ZEALIGN" report --format github changed)" "::error title=zealign incomplete log"
}

@test "a last line that is cut short keeps the status, also where logs are joined" {
    play "cycle 4M"
    head -c -20 logs/* >short
    judges 0 "1 damaged record" short
    judges 0 "1 damaged record" - < <(cat short logs/*)
}

@test "the log fills up before the refusal" {
    for record in calls findings; do
        rm -rf logs
        ZEALIGN_RECORD=$record run -2 "$ZEALIGN" run --check --log logs -- "$T/play" "query 2; limit-files 700; cycle 4M 9; $BUG"
        has "$output" "no verdict"
        judges 2 "lost, which may hide findings" logs
    done
    run -2 "$ZEALIGN" run --check -- "$T/play" "limit-files 0; $BUG"
    has "$output" "records could not be written"
}

@test "a packed, empty or unreadable log beside a healthy one" {
    play "$BUG"
    mv logs/* bug.jsonl
    play "cycle 4M"
    gzip <bug.jsonl >logs/bug.jsonl.gz
    judges 2 "logs/bug.jsonl.gz:1: this file is compressed" logs
    same "$(report_of '[.complete, .unread_logs, .calls]' logs)" "[false,1,6]"
    judges 1 "error [one-byte-query]" logs bug.jsonl
    mv logs/bug.jsonl.gz logs/sources.tar.gz
    run -0 "$ZEALIGN" report logs
    ln -s gone logs/rank1.jsonl
    judges 2 "logs/rank1.jsonl: No such file" logs
    touch logs/gone
    judges 2 "1 empty log" logs
}

@test "a linked folder is read, once, even in a loop" {
    play "$BUG"
    mv logs elsewhere
    play "cycle 4M"
    ln -s ../elsewhere logs/more
    ln -s ../logs elsewhere/back
    same "$(report_of '[.status, .processes]' logs)" "[1,2]"
}

@test "a nested run counts in the outer one, with or without the environment" {
    for between in "env" 'env -i LD_PRELOAD="$LD_PRELOAD"'; do
        for option in --sim "--log inner"; do
            run -1 "$ZEALIGN" run --sim --check -- sh -c "\"\$2\" 'cycle 4M' &&
                $between \"\$1\" run $option -- \"\$2\" '$BUG'" sh "$ZEALIGN" "$T/play"
            has "$output" "findings: 1 error; 4 calls in 1 process"
            has "$output" "findings: 1 error; 10 calls in 2 processes"
        done
    done
}

@test "a worker that changes its user counts" {
    [ "$(id -u)" = 0 ] || skip "needs root"
    umask 077
    for option in --sim "--log logs"; do
        # shellcheck disable=SC2086
        TMPDIR=/tmp run -1 "$ZEALIGN" run --check $option -- "$T/play" "cycle 4M; become 65534; fork; setenv A B; $BUG"
        has "$output" "error [one-byte-query] 2 times in 2 processes"
    done
}

@test "a command's death by a signal is said first, with no guesses" {
    run --separate-stderr -139 "$ZEALIGN" run --check -- "$T/play" "die segv"
    [[ $stderr == "zealign: the command died of SIGSEGV"* ]]
    lacks "$stderr" "It may be that"
}
