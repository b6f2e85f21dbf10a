# shellcheck disable=SC2016 # the commands' own shells expand these
# A program's arguments are in nothing that zealign writes, unless they are asked for.
load ../helpers

FORMATS=(text json junit github html suppressions)

# old_log COMMAND: the kept log of release 1.2, as if of this command.
old_log() {
    jq -c --arg command "$1" 'if .type == "start" then .command = $command else . end' \
        "$ROOT/tests/logs/format-1-release-1.2.jsonl" >old.jsonl
}

@test "no format shows the arguments in an older log, unless asked" {
    old_log "./app --hf-token=hunter2"
    for format in "${FORMATS[@]}"; do
        run "$ZEALIGN" report --format "$format" old.jsonl
        has "$output" zePhysicalMemCreate
        lacks "$output" hunter2
    done
    has "$("$ZEALIGN" report --arguments old.jsonl)" "./app --hf-token=hunter2"
    has "$(ZEALIGN_ARGUMENTS=1 "$ZEALIGN" report old.jsonl)" "./app --hf-token=hunter2"
}

@test "an interpreter's script is named, and neither its code nor an option's value" {
    while IFS='|' read -r command shown; do
        old_log "$command"
        same "$(report_of '.findings[0].command' old.jsonl)" "$shown"
    done <<'END'
python3 train.py --token X|python3 train.py
/usr/bin/python3.13t -u -X dev -Wignore train.py X|/usr/bin/python3.13t train.py
python -um vllm.server --api-key X|python -m vllm.server
python -mpytest X|python -m pytest
python -c login('X') a.py|python
python - X|python
python -m|python
python -X|python
julia --threads 4 run.jl X|julia run.jl
node --token X|node
perl -e X a.pl|perl
bash job X|bash job
bash -cx X.sh|bash
pythonic X|pythonic
./app X.py|./app
END
}

@test "no log, summary or report holds an argument, unless asked" {
    run -1 "$ZEALIGN" run --check --log logs -- "$T/play" "$BUG" --hf-token=hunter2
    has "$output" "Command: $T/play"
    lacks "$output$(cat logs/*)$("$ZEALIGN" report --arguments logs)" hunter2
    run -1 "$ZEALIGN" run --check --arguments --log asked -- "$T/play" "$BUG" --hf-token=hunter2
    has "$output" hunter2
    lacks "$("$ZEALIGN" report --format json asked)" hunter2
    has "$("$ZEALIGN" report --arguments asked)" "$T/play $BUG --hf-token=hunter2"
    ZEALIGN_ARGUMENTS=1 play "query 2"
    same "$(logged start .command)" "$T/play query 2"
}

@test "nor does one of a process that has made its arguments its title" {
    ZEALIGN_LOG=logs preloaded bash -c 'exec -a "server --token=hunter2 --model=/a/play" "$1" "query 2"' bash "$T/play"
    same "$(logged start .command)" server
}

@test "a Python program is named by its script, and the audit has a line for each" {
    needs python3
    mkdir a b
    printf '%s\n' "import ctypes, sys" \
        "ctypes.CDLL('$T/play.so').play_main(2, (ctypes.c_char_p * 2)(b'play', sys.argv[1].encode()))" | tee a/job.py >b/job.py
    export ZEALIGN_LOG=$PWD/logs ZEALIGN_FIX=grow
    (cd a && preloaded python3 -u job.py "cycle 5M")
    (cd b && preloaded python3 ./job.py "cycle 4M")
    same "$(report_of '[.programs[] | .script, .needs_fix]' logs)" "[\"$PWD/a/job.py\",\"yes\",\"$PWD/b/job.py\",\"no\"]"
    grep -E "^Still needs the fix: .*python[0-9.]* $PWD/a/job.py;" <<<"$("$ZEALIGN" report logs)"
    lacks "$(cat logs/*)" "cycle 5M"
}

@test "scratch files are closed to others, whatever the umask" {
    mkdir scratch
    umask 000
    TMPDIR=$PWD/scratch run --separate-stderr -0 "$ZEALIGN" run -- sh -c '"$1" "query 2" >/dev/null
        find "$TMPDIR"/* ! -type l -printf "%M\n"
        stat -c %A "$(dirname "$(grep -l -s -F "$ZEALIGN_INDEX" /tmp/zealign-run-*/*.conf)")"' sh "$T/play"
    same "${#lines[@]} $(count "$output" '^....r\|^.......r')" "5 0"
}

@test "a name cannot give a command to a CI system" {
    ZEALIGN_ARGUMENTS=1 ZEALIGN_TEST='::error::a' play "create p 5M; setenv ZEALIGN_TEST ##[error]b; create p 5M; setenv ZEALIGN_TEST ##teamcity[d]; create p 5M; setenv A ##vso[c]"
    for format in "${FORMATS[@]}"; do
        run "$ZEALIGN" report --arguments --format "$format" logs
        has "$output" "teamcity[d]"
        same "$(count "$output$stderr" '##\[\|##vso\[\|##teamcity\[\|^ *::error::')" 0
    done
    same "$(report_of '.findings[0].tests' logs)" '["##[error]b","##teamcity[d]","::error::a"]'
}

@test "a program that is started through the dynamic linker has its own name" {
    linker=$(ldd "$T/play" | awk '/ld-linux/ { print $1 }')
    ZEALIGN_LOG=logs preloaded "$linker" --library-path "$DEPS_LIB" "$T/play" "query 2"
    same "$(logged start .command)" "$T/play"
}

@test "a test's parameters are hashed unless they are short plain words, and older lines still match" {
    name='t.py::test_db[postgres://ann:hunter2@db #1]'
    PYTEST_CURRENT_TEST="$name (call)" play "create p 5M"
    lacks "$(cat logs/*)$stderr" hunter2
    same "$(logged finding .test)" "t.py::test_db[hash-bb2bd41d]"
    PYTEST_CURRENT_TEST="$name (call)" ZEALIGN_ARGUMENTS=1 play "create p 5M"
    for format in "${FORMATS[@]}"; do
        run "$ZEALIGN" report --format "$format" logs
        has "$output" "t.py::test_db[hash-bb2bd41d]"
        lacks "$output" hunter2
    done
    has "$("$ZEALIGN" report --arguments logs)" "$name"
    "$ZEALIGN" report --format suppressions logs | sed 's|hash-bb2bd41d|postgres://ann:hunter2@db\\x20#1|' >of-2.0
    for option in --arguments --fail-on=error; do run -0 "$ZEALIGN" report "$option" --suppress of-2.0 logs; done
    lacks "$output" hunter2
    PYTEST_CURRENT_TEST="t.py::a[http://b] (call)" play "create p 5M"
    echo 'misaligned:^t.py::a[http://b]$' >typed
    run -0 "$ZEALIGN" report --suppress typed logs
    while IFS='|' read -r given shown; do
        ZEALIGN_TEST=$given play "create p 5M"
        has "$(report_of '.findings[0].tests[0]' logs)" "${shown:-$given}"
    done <<'END'
t.py::a[1-float32-0.5]|
sum[a b]|
t.py::a[hf_0123456789abcdefghij]|t.py::a[hash-
t.py::a[123e4567-e89b-12d3-a456-426614174000]|t.py::a[hash-
END
}
