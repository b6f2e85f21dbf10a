# shellcheck disable=SC2016 # the commands' own shells expand these
load ../helpers

zrun() {
    env -u ZE_ENABLE_ALT_DRIVERS "$ZEALIGN" run "$@"
}

# Root keeps its copies of the library outside its home.
as_ordinary_user() {
    if [ "$(id -u)" = 0 ]; then unshare --user --map-user=1000 "$@"; else "$@"; fi
}

@test "stdin, stdout, arguments and status are the command's own" {
    run --separate-stderr -42 zrun --check sh -c 'cat; echo "$1"; exit 42' sh "--a b" <<<hello
    same "$output" $'hello\n--a b'
}

@test "a reader sees the command close its output, while it still runs" {
    mkfifo seen
    "$ZEALIGN" run -- sh -c 'exec >&-; touch "$(timeout 20 cat seen)"' |
        { cat && timeout 10 sh -c 'echo closed >seen'; }
    [ -e closed ]
}

@test "it dies by the command's signal" {
    needs perl
    run -0 perl -e 'system @ARGV; print "signal ", $? & 127' "$ZEALIGN" run -- sh -c 'kill -SEGV $$'
    has "$output" "signal 11"
}

@test "a signal sent to it reaches the command, and its scratch files go" {
    mkdir scratch
    mkfifo ready
    TMPDIR=$PWD/scratch "$ZEALIGN" run -- sh -c \
        'trap "exit 9" TERM; echo >ready; for i in $(seq 200); do sleep 0.1; done' 3>&- &
    timeout 20 cat ready
    [ -n "$(ls scratch)" ]
    kill $!
    wait $! || code=$?
    same "$code $(ls scratch)" "9 "
}

@test "the command inherits the same signal dispositions and descriptors" {
    show=(sh -c 'ls /proc/$$/fd; exec grep -E "^Sig(Blk|Ign)" /proc/self/status')
    run --separate-stderr -0 env --ignore-signal=HUP,CHLD --block-signal=USR1 "${show[@]}"
    bare=$output
    run --separate-stderr -0 env --ignore-signal=HUP,CHLD --block-signal=USR1 "$ZEALIGN" run -- "${show[@]}"
    same "$output" "$bare"
}

@test "an existing LD_PRELOAD is kept, and stays first" {
    LD_PRELOAD=$T/starve.so run --separate-stderr -0 zrun -- sh -c 'echo "$LD_PRELOAD"'
    [[ $output == "$T/starve.so:"*/libzealign.so ]]
}

@test "--check turns findings into a status, and the summary stands alone" {
    run -0 zrun --sim -- "$T/play" "$BUG"
    run --separate-stderr -1 zrun --sim --check -- sh -c '"$@" >/dev/null 2>&1' sh "$T/play" "$BUG"
    same "$output" ""
    has "$stderr" "error [one-byte-query] once: the GPU driver refused 182.625 MiB, in gpu_create at"
    has "$stderr" "Run with ZEALIGN_FIX=fit"
    run -0 zrun --sim --check --fix=grow -- "$T/play" "$BUG"
    has "$output" "zealign: passes only with the fix; 7 calls in 1 process; the fix rewrote 5"
    run -1 zrun --sim --fail-on note -- "$T/play" "reserve r 2M"
}

@test "settings and the simulator reach a child that keeps only LD_PRELOAD" {
    run --separate-stderr -0 zrun --sim=pvc --fix=auto --check --log 'my %logs' -- sh -c \
        'cd / && env -i LD_PRELOAD="$LD_PRELOAD" bash -c "\"\$@\"" sh "$@"' sh "$T/play" "query 1; query 8G"
    same "$output" $'query SUCCESS 2097152\nquery SUCCESS 8589934592'
    same "$(report_of .calls 'my %logs')" 2
}

@test "it speaks only of this run, whatever else is in the log directory" {
    run -1 zrun --sim --check --log logs -- "$T/play" "$BUG"
    run -0 zrun --sim --check --log logs -- "$T/play" "query 2"
    same "$(report_of .processes logs)" 2
}

@test "it works from a path with spaces, and honours the settings file there" {
    export HOME=$PWD
    mkdir -p "my tools,2/bin" "my tools,2/lib" "my tmp"
    cp "$ZEALIGN" "my tools,2/bin" && cp "$LIB" "$SIM" "my tools,2/lib"
    echo ZEALIGN_FIX=grow >"my tools,2/lib/zealign.conf"
    TMPDIR="$PWD/my tmp" ZEALIGN="my tools,2/bin/zealign" run -1 zrun --sim --check -- "$T/play" "$BUG"
    has "$output" "zealign: needs the fix"
    run -0 "my tools,2/bin/zealign" probe --sim
}

@test "seeing no calls is no pass, and it says why that may be" {
    run -3 zrun --check -- true
    for reason in "allocated no memory" "no Intel GPU" "another back end" "static or setuid" "deep binding"; do
        has "$output" "$reason"
    done
    ONEAPI_DEVICE_SELECTOR=opencl:cpu UR_ADAPTERS_DEEP_BIND=1 run -0 zrun -- true
    has "$output" "here, ONEAPI_DEVICE_SELECTOR=opencl:cpu chooses another back end"
    has "$output" "here, UR_ADAPTERS_DEEP_BIND is set"
    ZEALIGN_WATCH=virtual run -3 zrun --sim --check -- "$T/play" "hold device 1M"
    has "$output" "here, ZEALIGN_WATCH=virtual hides"
    "$CC" -static -xc - -o alone <<<'int main(void) { return 0; }' || skip "needs a static libc"
    run -3 zrun --check -- ./alone
    has "$output" "here, ./alone is statically linked"
}

@test "a log that could not be written is trouble, not a pass" {
    ZEALIGN_LOG=/proc/none/x.jsonl run -2 zrun --sim --check -- "$T/play" "query 1"
    has "$output" "calls were made, but their log /proc/none/x.jsonl cannot be read back"
    run -2 zrun --log /proc/none -- touch ran
    [ ! -e ran ]
}

@test "a command that cannot be run ends as in a shell" {
    run -127 zrun --fix grow -- true
    has "$output" "did you mean --fix=grow?"
    run -126 zrun -- /
}

@test "under mpiexec each of 8 ranks has its own log, and speaks only of itself" {
    needs mpiexec.mpich
    run -0 timeout 60 mpiexec.mpich -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 -n 8 \
        "$ZEALIGN" run --sim --log logs -- "$T/play" "$BUG" </dev/null
    for rank in {0..7}; do
        has "$output" "zealign: rank $rank: findings: 1 error; 4 calls in 1 process"
    done
    run -1 "$ZEALIGN" report logs
    has "$output" "error [one-byte-query] 8 times, ranks 0-7"
}

@test "help, version, and mistyped words" {
    for command in run try report probe; do
        run -0 "$ZEALIGN" "$command" --help
        has "$output" "Usage: zealign $command"
    done
    run -0 "$ZEALIGN" --version
    [[ $output =~ ^zealign\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    while IFS='|' read -r words hint; do
        read -ra arguments <<<"$words"
        run -2 "$ZEALIGN" "${arguments[@]}"
        has "$output" "$hint"
    done <<'END'
run --chekc true|did you mean '--check'?
run --fix=grwo true|off, fit, auto, query, grow
run --log|--log needs a value
run --log --check true|--log needs a value
run --check=yes true|--check takes no value
report -x y|unknown option '-x'
run|needs a command
report --formt json x|did you mean '--format'?
report --format=xml x|unknown format 'xml'
report --fail-on=warn x|did you mean 'warning'?
prob|did you mean 'probe'?
probe --sim=b60|bmg, bmg-2025, dg2-2024, pvc
END
}

@test "a job that starts after the run has ended is patched, by the installed library" {
    zrun --sim --fix=grow -- sh -c 'export -p' >job
    run -0 sh -c '. ./job && readlink -f "$LD_PRELOAD" "$ZE_ENABLE_ALT_DRIVERS" && "$1" "cycle 5M"' sh "$T/play"
    cmp "${lines[0]}" "$LIB"
    cmp "${lines[1]}" "$SIM"
    same "${lines[-1]}" "cycle SUCCESS"
    preload=$(sh -c '. ./job && echo "$LD_PRELOAD"')
    has "$(LD_PRELOAD=$preload "$T/play" "cycle 5M")" "cycle SUCCESS"
}

@test "such a job uses nothing that another user has put where the run's files were" {
    [ "$(id -u)" = 0 ] || skip "needs to be root"
    TMPDIR=$PWD zrun --sim --fix=grow -- sh -c 'export -p; echo "FILE=$(grep -l -s -F "$ZEALIGN_INDEX" /tmp/zealign-run-*/*.conf)"' >job
    run -0 sh -ec '. ./job; mkdir -p "$ZEALIGN_INDEX" "${FILE%/*}"; echo "ZEALIGN_LOG=$PWD/theirs/" >"$FILE"
        chown nobody "$ZEALIGN_INDEX" "${FILE%/*}"; "$1" "cycle 5M"; rm -r "${FILE%/*}"' sh "$T/play"
    has "$output" "cycle SUCCESS"
    same "$(find . -name '*.jsonl' -o -type l)" ""
}

@test "zealign in a folder that anyone could make elsewhere preloads a copy that nobody else can" {
    mkdir -m 1777 open && mkdir open/mine && cp "$ZEALIGN" "$LIB" "$SIM" open/mine
    run --separate-stderr -0 open/mine/zealign run --sim --fix=grow -- sh -c 'export -p'
    echo "$output" >job
    [[ $stderr != *"any user can make it"* ]] || skip "needs a home that is not temporary"
    rm -r open
    run -0 sh -c '. ./job && "$1" "cycle 5M"' sh "$T/play"
    same "${lines[-1]}" "cycle SUCCESS"
    for path in $(sh -c '. ./job && realpath "$LD_PRELOAD" "$ZE_ENABLE_ALT_DRIVERS"'); do
        same "$(namei -m "$path" | grep -c '^ *[d-].......w')" 0
    done
}

@test "with no place for that copy it says so, and runs unless the path cannot be quoted" {
    as_ordinary_user true || skip "needs a user namespace"
    mkdir -m 1777 open && cp "$ZEALIGN" "$LIB" "$SIM" open/
    run -0 as_ordinary_user env -u HOME open/zealign run --sim --check -- "$T/play" "cycle 4M"
    same "$(count "$output" "$PWD/open/libzealign.* is missing, as on another node, any user")" 1
    cp -r open "my tools"
    HOME=$PWD/open run -2 as_ordinary_user "my tools/zealign" run -- true
    has "$output" "no copy of it can be kept"
}

@test "root of a user namespace, who cannot write to the system's cache, keeps that copy at home" {
    local -a confined=(unshare --map-root-user --mount sh -c 'mount -t tmpfs -o ro none /var/cache && exec "$@"' sh)
    "${confined[@]}" true || skip "needs a user namespace"
    mkdir "my tools" && cp "$ZEALIGN" "$LIB" "my tools"
    HOME=$PWD run -0 "${confined[@]}" "my tools/zealign" run --check -- "$T/play" "cycle 4M"
    cmp .cache/zealign/*/libzealign.so "$LIB"
}

# summary_of RECORD OPTIONS SCRIPT
summary_of() {
    # shellcheck disable=SC2086 # the options are words
    LD_PRELOAD=${PRELOAD:-} ZEALIGN_RECORD=$1 "$ZEALIGN" run $2 -- "$T/play" "$3" 2>&1 >/dev/null | sed 's/0x[0-9a-f]*//g'
    echo "${PIPESTATUS[0]}"
}

@test "without --log the calls are not recorded, and the summary is the same" {
    local options script
    while IFS='|' read -r options script; do
        same "$(summary_of "" "$options" "$script")" "$(summary_of calls "$options" "$script")"
    done <<END
|cycle 4M 100
--fix|query 1; cycle 5M 100
--fix=auto|query 1; cycle 6M 10; create p 2M
--fix|query 1; cycle 5M 3; die abort
--check|query 1; cycle 5M; cycle 4M; die _exit
--fail-on note|cycle 4M 100; reserve r 8M; create p 2M; map r 2M p
--fail-on note|reserve r 8M
|reserve r 8M; create p 2M; map r 2M p; hold device 1G
|cycle 4M; fork; cycle 4M 3
END
    has "$(summary_of "" "" "cycle 4M 1000; die kill")" "at least 5"
}

@test "what is given back after the log's end is no leak without --log either" {
    export PRELOAD=$T/early_and_late.so ZEALIGN_FIX=grow
    same "$(summary_of "" "--fail-on note" "cycle 4M 100")" "$(summary_of calls "--fail-on note" "cycle 4M 100")"
    export OUTLIVE_LOADER=1
    same "$(summary_of "" "--fail-on note" "cycle 4M 100")" "$(summary_of calls "--fail-on note" "cycle 4M 100")"
}

@test "without --log, the scratch of 300,000 calls stays small" {
    mkdir scratch
    # shellcheck disable=SC2016 # for the inner shell
    TMPDIR=$PWD/scratch run -0 --separate-stderr "$ZEALIGN" run --fix -- sh -c '"$0" "cycle 5M 50000"; du -sk "$TMPDIR"' "$T/play"
    has "$stderr" "300000 calls"
    ((${lines[1]%%[!0-9]*} < 400)) # a slower run has a few more records
}
