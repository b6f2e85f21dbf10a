# A signal reaches the command of `zealign run` once. Each test signals only the job that it started.
#
# zealign passes signals on in order. So a SIGUSR2 to zealign alone, which ends `counter`, comes
# after any signal that zealign has wrongly repeated, and no test waits for a time.
load ../helpers

# start [HABIT]: sets JOB, which is zealign and leads its group, and COMMAND.
start() {
    rm -f heard && mkfifo heard
    set -m
    env --default-signal "$ZEALIGN" run -- "$T/counter" "$@" >heard 2>summary 3>&- &
    JOB=$!
    set +m
    exec 8<heard
    read -r -t 60 COMMAND <&8
}

teardown() {
    [ -z "${JOB:-}" ] || kill -KILL "$JOB" 2>/dev/null || true
}

# hears SIGNAL
hears() {
    local number
    read -r -t 60 number <&8
    same "$(kill -l "$number")" "$1"
}

# hears_no_more [LAST_LINE]: and the job ends with the command's status.
hears_no_more() {
    local code=0
    kill -USR2 "$JOB"
    same "$(timeout 60 cat <&8)" "${1:-end}"
    wait "$JOB" || code=$?
    JOB=
    same "$code" 7
}

whole_job() {
    echo "$JOB" && pgrep -P "$JOB"
}

# becomes PID STATE
becomes() {
    # shellcheck disable=SC2016 # for the inner shell
    timeout 60 sh -c 'until grep -q "^State:.$2" "/proc/$1/status"; do sleep 0.01; done' sh "$@"
}

@test "sent to zealign alone" {
    start
    for signal in TERM INT HUP USR1 RTMIN RTMAX TERM; do
        kill -"$signal" "$JOB"
        hears "$signal"
    done
    hears_no_more
}

@test "sent to the process group, whether the command has stayed in it or not" {
    for habit in "" own-group; do
        start $habit
        for signal in TERM INT HUP USR1 RTMIN RTMAX; do
            kill -"$signal" -- "-$JOB"
            hears "$signal"
        done
        hears_no_more
    done
}

@test "sent to every process of the job, one by one and in either order" {
    needs pgrep
    for habit in "" own-group; do
        start $habit
        mapfile -t forwards < <(whole_job)
        mapfile -t backwards < <(whole_job | tac)
        kill -TERM "${forwards[@]}"
        hears TERM
        kill -RTMIN "${backwards[@]}"
        hears RTMIN
        hears_no_more
    done
}

@test "one to the group does not swallow a later one to zealign alone" {
    start
    kill -RTMIN -- "-$JOB"
    hears RTMIN
    kill -RTMIN "$JOB"
    hears RTMIN
    hears_no_more
}

@test "sent to zealign and at once to the group, as timeout does" {
    for habit in "" own-group; do
        start $habit
        # Each is taken before the next is sent, or the kernel would merge them for zealign.
        # shellcheck disable=SC2016 # for the inner shell
        bash -c 'kill -TERM "$1"
            until [[ $(<"/proc/$1/status") =~ ShdPnd:.0{16} ]]; do :; done
            kill -TERM -- "-$1"' sh "$JOB"
        hears TERM
        hears_no_more
    done
}

@test "sent to whatever has zealign's name or executable, or the command's words" {
    needs pgrep
    start
    # shellcheck disable=SC2016 # for the inner shell
    timeout 60 sh -c 'until [ "$(pgrep -c -P "$1" signal-witness)" = 2 ]; do sleep 0.01; done' sh "$JOB"
    for process in $(whole_job); do
        [ "$process" = "$JOB" ] || lacks "$(readlink "/proc/$process/exe") $(cat "/proc/$process/comm")" /zealign
    done
    same "$(pgrep -g "$JOB" zealign) $(pgrep -g "$JOB" -f 'zealign run')" "$JOB $JOB"
    mapfile -t by_words < <(echo "$JOB" && pgrep -P "$JOB" -f counter)
    kill -TERM "${by_words[@]}"
    hears TERM
    hears_no_more
}

@test "a program that saves on a first SIGTERM to its group, and quits on a second, keeps its checkpoint" {
    for _ in {1..10}; do
        start checkpoint
        kill -TERM -- "-$JOB"
        hears TERM
        hears_no_more saved
    done
}

@test "SIGTSTP and SIGCONT to zealign alone stop the job and wake it" {
    start
    kill -TSTP "$JOB"
    becomes "$COMMAND" T
    becomes "$JOB" T
    kill -CONT "$JOB"
    hears CONT
    hears_no_more
}

@test "a command that is stopped and woken by itself leaves zealign running" {
    start
    kill -STOP "$COMMAND"
    becomes "$COMMAND" T
    kill -CONT "$COMMAND"
    hears CONT
    hears_no_more
}

@test "on a terminal, input, Ctrl-C, Ctrl-Z and the status are as without zealign" {
    needs python3
    # shellcheck disable=SC2016 # for the inner shell
    job=(sh -c 'read -r line; echo "$line"; exec "$1"' sh "$T/counter")
    for tool in "" "$ZEALIGN"; do
        # The shell between them keeps Python from leading a group, which setsid would refuse.
        run --separate-stderr -0 timeout 60 sh -c '"$@"; exit' sh python3 "$ROOT/tests/programs/terminal.py" \
            ${tool:+"$tool" run --} "${job[@]}"
        same "$(paste -sd, <<<"$output")" "typed,$(kill -l INT),stopped by $(kill -l TSTP),$(kill -l CONT),end,status 7"
    done
}

@test "no process of zealign's outlives it, even after SIGKILL" {
    needs pgrep
    start
    mapfile -t all < <(whole_job)
    kill -KILL "$JOB"
    JOB=
    for process in "${all[@]}"; do
        # shellcheck disable=SC2016 # for the inner shell
        timeout 60 sh -c 'while grep -qs "^State:.[^Z]" "/proc/$1/status"; do sleep 0.01; done' sh "$process"
    done
}
