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
    same "$(report_of '[.verdict, .status]' logs)" '["no-errors",0]'
    play "cycle 4M; die _exit"
    judges 0 "no errors in an incomplete log" logs
}

@test "a refusal whose finding is dropped or cut is no pass" {
    play "$BUG"
    for log in logs/* "$KEPT"; do
        grep -v -e '"finding".*one-byte' -e '"finding".*fix-refused' "$log" >dropped
        sed '/"finding"/,$d' "$log" >killed
        for changed in dropped killed; do judges 2 "the log lacks its finding" "$changed"; done
    done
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
    same "$(report_of '[.verdict, .status, .complete]' changed)" '["not-shown",2,false]'
    has "$("$ZEALIGN" report --format junit changed)" 'failures="1"'
    has "$("$ZEALIGN" report --format github changed)" "::error title=zealign incomplete log"
}

@test "a last line that is cut short is no pass, also where logs are joined" {
    play "cycle 4M"
    head -c -20 logs/* >short
    judges 2 "1 damaged record" short
    judges 2 "1 damaged record" - < <(cat short logs/*)
}

@test "the log fills up before the refusal" {
    # Room for the start record, which names the program and so grows with its path.
    play "query 2"
    limit=$(($(head -n 1 logs/* | wc -c) + 200))
    for record in calls findings; do
        rm -rf logs
        ZEALIGN_RECORD=$record run -2 "$ZEALIGN" run --check --log logs -- "$T/play" "query 2; limit-files $limit; cycle 4M 9; $BUG"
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

@test "a command's death by a signal is said before the summary, with no guesses" {
    run --separate-stderr -139 "$ZEALIGN" run --check -- "$T/play" "die segv"
    [[ $stderr == *"zealign: the command died of SIGSEGV"*"zealign: saw no calls"* ]]
    lacks "$stderr" "It may be that"
}

@test "a process that cannot list its log, or whose log was removed, is not left out in silence" {
    run -2 "$ZEALIGN" run --check --log logs -- sh -c '"$1" "query 2"; STARVE=1 LD_PRELOAD="$LD_PRELOAD $2" "$1" "cycle 5M"' \
        sh "$T/play" "$T/starve.so"
    has "$output" "could not list its log"
    ZEALIGN_LOG=one.jsonl run -2 "$ZEALIGN" run --check -- sh -c '"$1" "cycle 5M"; rm one.jsonl; "$1" "query 2"' sh "$T/play"
    has "$output" "the first one's log was removed"
}

@test "the report invents no finding for a forked child" {
    play "reserve r 16M; create p 100G; fork; unmap r 5M; die _exit"
    same "$(report_of '[.findings[] | select(.severity == "error")]' logs)" "[]"
}

@test "five findings on one call are five" {
    ZEALIGN_SIM=bmg-2025 play "reserve r 16M; create p 4M; create q 2M; map r 4M p; map r+4M 2M q; map r+4160K 2M p 4M"
    same "$(logged finding 'select(.seq == 6).rule')" "mapped-twice out-of-bounds overlap offset-ignored breaks-on-upgrade"
}

@test "SIGTERM while run reads the logs ends it" {
    mkdir bin
    printf '#!/bin/sh\nkill -TERM $PPID\n' >bin/addr2line
    chmod +x bin/addr2line
    PATH=$PWD/bin:$PATH run -143 "$ZEALIGN" run -- "$T/play" "$BUG"
}

@test "an old failure has its date and the later run's, and its addresses are not read in a new binary" {
    needs addr2line
    app() {
        echo "#include \"gpu.h\"
            int main(void) { gpu_open(0); gpu_cycle($1 * MIB); }" | build_app -xc - -xnone -Wl,--build-id=none
        "$ZEALIGN" run --arguments --log logs -- ./app all
    }
    app 5
    same "$(report_of '.findings[0] | [.later_run, .stack[0].function]' logs)" '[null,"gpu_create"]'
    app 6
    same "$(report_of '.findings[0] | [.later_run >= .last_seen, .stack[0].function]' logs)" '[true,null]'
    grep -E 'Last seen at 20[-0-9T:]+Z. A later run of its program, at 20' <<<"$("$ZEALIGN" report logs)"
}

@test "a refusal has its stack after queries from 16,500 call sites" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
static void left(int depth), right(int depth);
static void descend(int depth) { if (depth) left(depth - 1), right(depth - 1); else gpu_page_size(1); }
static void left(int depth) { descend(depth); }
static void right(int depth) { descend(depth); }
int main(void) { gpu_open(0); descend(15); return !gpu_cycle(5 * MIB); }
END
    ZEALIGN_LOG=logs ZEALIGN_RECORD=findings preloaded ./app
    same "$(report_of '.findings[0].owner' logs)" app
}

@test "a log that is cut inside a refusal, a finding or an act of the fix is no pass" {
    for record in calls findings; do
        ZEALIGN_RECORD=$record play "cycle 4M; create p 5M"
        line=$(grep -n -m 1 UNSUPPORTED_SIZE logs/* | cut -d: -f1)
        for length in 1 12 60 150; do
            { head -n $((line - 1)) logs/* && sed -n "${line}p" logs/* | head -c "$length"; } >short
            judges 2 "1 damaged record" short
        done
    done
}

@test "another test of the same binary is no later run" {
    for option in --arguments --sim; do
        for script in "cycle 5M" "cycle 4M"; do "$ZEALIGN" run "$option" --log logs -- "$T/play" "$script"; done
    done
    run -1 "$ZEALIGN" report logs
    lacks "$output" "A later run"
}

@test "a log says that its process failed" {
    run -134 "$ZEALIGN" run --log logs -- "$T/play" "cycle 4M; die abort"
    same "$(logged outcome '.status, .signal') $(report_of '.process_list[].failed' logs)" "134 6 true"
    run -0 "$ZEALIGN" run --log passed -- "$T/play" "cycle 4M"
    same "$(report_of '.process_list[].failed' passed)" false
    build_app -xc - -xnone <<<$'#include "gpu.h"\nint main(void) { gpu_open(0); gpu_cycle(4 * MIB); return 9; }'
    ZEALIGN_LOG=bare run -9 preloaded ./app
    same "$(report_of '.process_list[].failed' bare)" true
}

@test "a worker that is still running is named, whether or not it has made a call yet" {
    mkfifo go
    echo 'read -r _ <go' >worker.sh
    run --separate-stderr -2 "$ZEALIGN" run --check -- sh -c '"$1" "cycle 4M"; sh worker.sh --token=secret >/dev/null 2>&1 3>&- &' sh "$T/play"
    echo >go
    grep -E 'pid [0-9]+ is still running: sh worker.sh$' <<<"$stderr"
    # A helper that ends just after the command is waited for.
    LD_PRELOAD=$T/patient.so run -0 "$ZEALIGN" run --check -- sh -c '(cat go &) && "$1" "cycle 4M"' sh "$T/play"
    run -0 bash -c 'exec "$@" 2> >(cat)' bash "$ZEALIGN" run --check -- "$T/play" "cycle 4M"
}

@test "a log whose process is still running is no pass" {
    start_server "gpu_cycle(4 * MIB);" ""
    judges 2 "is still running: ./app" logs
    stop_server
    run -0 "$ZEALIGN" report logs
}

@test "a call whose type has been garbled is not taken for a record of a later release" {
    play "cycle 4M"
    sed '2s/"type":"call"/"type":"Call"/' logs/* >changed
    judges 2 "1 damaged record" changed
}

@test "a worker that changes its user and keeps only LD_PRELOAD counts" {
    [ "$(id -u)" = 0 ] || skip "needs root"
    needs setpriv
    local -a as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${as_nobody[@]}" test -x "$T/play" || skip "other users cannot read the build"
    umask 077
    # shellcheck disable=SC2016 # that shell expands it
    TMPDIR=/tmp run -1 "$ZEALIGN" run --sim --check -- sh -c '"$1" "cycle 4M"; play=$1 bug=$2; shift 2
        "$@" env -i LD_PRELOAD="$LD_PRELOAD" "$play" "$bug"' sh "$T/play" "$BUG" "${as_nobody[@]}"
    has "$output" "in 2 processes"
}
