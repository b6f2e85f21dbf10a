# shellcheck disable=SC2016 # the commands' own shells expand these
# One verdict for run, try and report, in every format, and a pass only on evidence.
load ../helpers

# agree STATUS VERDICT OPTION...: every format of the report says that, and ends so.
agree() {
    local is_red=$(($1 != 0)) format headline
    for format in text json junit github html; do
        run --separate-stderr "-$1" "$ZEALIGN" report --format "$format" "${@:3}"
        echo "$output" >"$format"
    done
    same "$(jq -c '[.status, .verdict]' json)" "[$1,\"$2\"]"
    headline=$(grep '^zealign: ' text)
    case $2 in
    clean) [[ $headline == "zealign: clean"* ]] ;;
    findings) [[ $headline == "zealign: findings"* ]] ;;
    needs-fix) [[ $headline == "zealign: needs the fix"* ]] ;;
    not-shown) [[ $headline == "zealign: no verdict"* ]] ;;
    no-calls) [[ $headline == "zealign: saw no calls"* ]] ;;
    *) [[ $headline =~ ^zealign:\ (no\ errors|passes\ only|.*failed) ]] ;;
    esac
    for format in junit github html; do grep -q -F "${headline#zealign: }" "$format"; done
    same "junit $(($(grep -c '<failure' junit) > 0)) $(grep -c 'failures="[1-9]' junit)" "junit $is_red $is_red"
    same "github $(($(grep -c '^::error' github) > 0)) html $(grep -c "<h1 class='error'" html)" "github $is_red html $is_red"
    # A baseline ends as the report does once that baseline is given to it.
    rm -f baseline
    run "$ZEALIGN" report --format suppressions -o baseline "${@:3}"
    run "-$status" "$ZEALIGN" report --suppress baseline "${@:3}"
}

# gate STATUS VERDICT [OPTION...] -- COMMAND...: `run --check` and a report on its logs agree.
gate() {
    local summary
    rm -rf logs
    run "-$1" "$ZEALIGN" run --sim --check --log logs "${@:3}"
    summary=$output
    if [ "$3" = --suppress ]; then agree "$1" "$2" "$3" "$4" logs; else agree "$1" "$2" logs; fi
    has "$summary" "$(grep '^zealign: ' text)"
    output=$summary
}

@test "a skipped kernel is no pass, unless skipping was asked for and the command passed" {
    gate 2 not-shown -- "$T/play" "cycle 4M; launch sum"
    for format in text json junit github html; do grep -q 'sum (' "$format"; done
    run -2 "$ZEALIGN" try --sim --fix=off -- "$T/play" "cycle 4M; launch sum"
    export ZEALIGN_SIM_KERNELS=skip
    gate 0 no-errors -- "$T/play" "cycle 4M; launch sum"
    run -0 "$ZEALIGN" try --sim --fix=off -- "$T/play" "cycle 4M; launch sum"
    gate 2 not-shown -- sh -c '"$1" "cycle 4M; launch sum"; exit 8' sh "$T/play"
    has "$output" "did not end well after the simulator had skipped a kernel"
    run -8 "$ZEALIGN" run -- sh -c '"$1" "cycle 4M; launch sum"; exit 8' sh "$T/play"
}

@test "a kernel that may have run wrongly is no pass" {
    play "cycle 4M; launch tiles"
    sed -i 's/"reason":"/&it may have run wrongly: /' logs/*
    agree 2 not-shown logs
    has "$(cat text)" "Doubtful kernel: tiles"
    same "$(jq -c '[.skipped_kernels, .doubtful_kernels]' json)" "[0,1]"
}

@test "a kernel is waived by its name, and by a baseline, and a new one is not" {
    echo 'kernel:^su*' >typed
    gate 0 no-errors --suppress typed -- "$T/play" "cycle 4M; launch sum"
    has "$output" "Waived kernel: sum"
    run -0 "$ZEALIGN" try --sim --fix=off --suppress typed -- "$T/play" "cycle 4M; launch sum"
    run -8 "$ZEALIGN" run --check --suppress typed -- sh -c '"$1" "cycle 4M; launch sum"; exit 8' sh "$T/play"
    gate 2 not-shown -- "$T/play" "cycle 4M; launch sum; launch ns::f<a=1>*"
    cp baseline known
    same "$(grep -o '^kernel = [^ ]*' known | xargs)" "kernel = ns::f<a=1>* kernel = sum"
    gate 0 no-errors --suppress known -- "$T/play" "cycle 4M; launch sum; launch ns::f<a=1>*"
    gate 2 not-shown --suppress known -- "$T/play" "cycle 4M; launch sum; launch sum2"
    has "$output" "Unused suppression: known:2"
    echo '*:*' >all-findings
    gate 2 not-shown --suppress all-findings -- "$T/play" "cycle 4M; launch sum"
}

@test "ordinary allocations alone pass, and status 3 is for a run in which nothing was seen" {
    gate 0 clean -- "$T/play" "alloc device 1M"
    has "$output" "no calls to virtual memory in 1 process; 1 ordinary allocation watched"
    run -0 "$ZEALIGN" try --sim -- "$T/play" "alloc device 1M"
    has "$output" "No fix is needed"
    gate 3 no-calls -- true
}

@test "a fix that --check did not ask for fails the gate that needs it" {
    for mode in grow fit; do
        ZEALIGN_FIX=$mode gate 1 needs-fix -- "$BUILD/graph_pool"
        ZEALIGN_FIX=$mode gate 0 clean -- "$T/play" "cycle 4M"
    done
    has "$(ZEALIGN_FIX=grow "$ZEALIGN" run -- "$T/play" "cycle 5M" 2>&1)" "zealign: passes only with the fix"
    ZEALIGN_FIX=auto gate 2 not-shown -- "$BUILD/graph_pool"
    ZEALIGN_FIX=grow gate 0 no-errors --fix -- "$BUILD/graph_pool"
    has "$output" "zealign: passes only with the fix"
    ZEALIGN_FIX=grow gate 1 findings --fix=off -- "$T/play" "cycle 5M"
    gate 1 needs-fix --fix=off -- env ZEALIGN_FIX=grow "$T/play" "cycle 5M"
}

@test "a command that failed neither passes with the fix nor is clean" {
    run -1 "$ZEALIGN" run --fix --log fixed -- sh -c '"$1" "cycle 5M"; false' sh "$T/play"
    has "$output" "zealign: the command failed, even with the fix"
    has "$("$ZEALIGN" report fixed)" "zealign: the command failed, even with the fix"
    run -1 "$ZEALIGN" run -- sh -c '"$1" "cycle 4M"; false' sh "$T/play"
    has "$output" "zealign: no errors, but the command failed"
}

@test "a test that sets its own LD_PRELOAD is no pass on the simulator" {
    local -a suite=(sh -c '"$1" "cycle 4M"; LD_PRELOAD= "$1" "cycle 5M"' sh "$T/play")
    gate 2 not-shown -- "${suite[@]}"
    has "$output" "play used the simulator without zealign's library"
    run -2 "$ZEALIGN" try --sim --fix=off -- "${suite[@]}"
}

@test "a log that is torn anywhere before its refusal is no pass" {
    play "cycle 4M 4; $BUG"
    refusal=$(grep -b -m 1 UNSUPPORTED_SIZE logs/* | cut -d: -f1)
    for length in 4096 $(seq 1 97 "$refusal"); do
        head -c "$length" logs/* >torn
        jq . torn &>/dev/null || run -2 "$ZEALIGN" report torn
    done
}

@test "a report on some of a run's logs is not clean" {
    run -0 "$ZEALIGN" run --log logs -- sh -c '"$1" "cycle 4M"; "$1" "cycle 4M"' sh "$T/play"
    agree 0 clean logs
    agree 0 no-errors "$(find logs -type f | head -n 1)"
    has "$(cat text)" "1 process of the same run whose log is missing or cut short"
}

FAULTS=("$BUG" "reserve r 4M; create p 4M; map r 4M p; destroy p" "reserve r 4M; create p 2M; destroy p; destroy p")

# spoil_run HOW BUG: runs a healthy worker and one with the bug, and takes evidence of the second away.
spoil_run() {
    local before="cycle 4M $((RANDOM % 4 + 1))" worker='"$1" "$2; $3"' log
    case $1 in
    skip) worker='"$1" "$2; launch reaches_the_bug"' ;;
    kill) worker='"$1" "$2; die kill; $3"' ;;
    exit) worker='"$1" "$2; die _exit; $3"' ;;
    unwatch) worker="LD_PRELOAD= $worker" ;;
    delete) worker+='; rm "$(grep -l severity logs/*)"' ;;
    esac
    rm -rf logs
    run "$ZEALIGN" run --sim --check --log logs -- sh -c "\"\$1\" 'cycle 4M'; $worker; true" sh "$T/play" "$before" "$2"
    lacks "$output" "zealign: clean"
    case $1 in tear | cut | drop | lose) same "$status" 1 ;; *) return ;; esac
    log=$(grep -l '"finding"' logs/*)
    case $1 in
    tear) truncate -s $((RANDOM % $(grep -b -m 1 '"finding"' "$log" | cut -d: -f1) + RANDOM % 99)) "$log" ;;
    cut) sed -i "$((RANDOM % $(grep -n -m 1 '"finding"' "$log" | cut -d: -f1) + 1)),\$d" "$log" ;;
    lose) sed -i '/"finding"/d' "$log" ;;
    drop) rm "$log" ;;
    esac
}

@test "no failing run becomes clean when evidence is taken away" {
    for ((seed = ${FIRST_SEED:-1}; seed < ${FIRST_SEED:-1} + ${SEEDS:-3}; seed++)); do
        RANDOM=$seed
        for how in tear cut drop lose skip kill exit unwatch delete; do
            echo "seed $seed, $how"
            ZEALIGN_RECORD=$([ $((seed % 2)) = 0 ] && echo calls || echo findings)
            export ZEALIGN_RECORD
            spoil_run "$how" "${FAULTS[RANDOM % ${#FAULTS[@]}]}"
            verdict=$(report_of .verdict logs)
            [[ $verdict =~ ^(not-shown|no-errors|findings)$ ]]
            case $how in lose | skip | unwatch | delete) same "$verdict" not-shown ;; esac
        done
    done
}

@test "the six formats and the status agree on random runs" {
    local -a steps=("cycle 4M" "cycle 5M" "alloc device 1M" "launch sum" "create p 100G" "reserve r 2M" "query 1" "die _exit")
    local -a edits=("" "" "" 2d '$d' '$s/.\{9\}$//') levels=(error error warning note) fixes=(off off grow auto) options
    echo 'misaligned:*' >some && echo 'kernel:*' >>some
    for ((seed = ${FIRST_SEED:-1}; seed < ${FIRST_SEED:-1} + 8 * ${SEEDS:-3}; seed++)); do
        RANDOM=$seed
        script="${steps[RANDOM % 8]}; ${steps[RANDOM % 8]}; ${steps[RANDOM % 8]}"
        options=(--fail-on "${levels[RANDOM % 4]}")
        [ $((RANDOM % 3)) != 0 ] || options+=(--suppress some)
        fix=${fixes[RANDOM % 4]} edit=${edits[RANDOM % 6]}
        echo "seed $seed: $fix, $script, ${options[*]}, $edit"
        rm -rf logs
        ZEALIGN_FIX=$fix run "$ZEALIGN" run --log logs "${options[@]}" -- "$T/play" "$script"
        [ -n "$edit" ] || [[ $script == *die* ]] || same "$(report_of .status "${options[@]}" logs)" "$status"
        find logs -type f -exec sed -i "$edit" {} +
        read -r expected verdict < <(report_of '"\(.status) \(.verdict)"' "${options[@]}" logs)
        agree "$expected" "$verdict" "${options[@]}" logs
        echo "$verdict" >>verdicts
    done
    [ "$(sort -u verdicts | wc -l)" -ge 4 ]
}

# lookups COMMAND...: how many times the command starts an addr2line.
lookups() {
    mkdir -p bin && : >looked-up
    printf '#!/bin/sh\necho >>"%s/looked-up"\n' "$PWD" | tee bin/addr2line >bin/llvm-addr2line
    chmod +x bin/*
    PATH=$PWD/bin:$PATH "$@" &>/dev/null || true
    wc -l <looked-up
}

@test "no source line is looked up that is not printed" {
    healthy="query 1; cycle 4M; alloc device 1G; reserve r 2M"
    same "$(lookups "$ZEALIGN" run --check -- "$T/play" "$healthy")" 0
    same "$(lookups "$ZEALIGN" run --fix -- "$T/play" "cycle 5M")" 0
    same "$(lookups "$ZEALIGN" try -- "$T/play" "$healthy; cycle 5M")" 0
    [ "$(lookups "$ZEALIGN" run -- "$T/play" "cycle 5M")" -gt 0 ]
    run -1 "$ZEALIGN" try --fix=off -- "$T/play" "cycle 5M"
    has "$output" "in gpu_create at $ROOT/tests/programs/gpu.c:"
}
