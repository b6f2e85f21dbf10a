# shellcheck disable=SC2016 # the commands' own shells expand these
load ../helpers

# tried STATUS FILTER ARGUMENT...
tried() {
    run --separate-stderr "-$1" "$ZEALIGN" try --json "${@:3}" </dev/null
    output=$(jq -c "$2" <<<"$output")
}

@test "it measures each mode, and picks the one that passes in the least memory" {
    tried 0 '.drivers[] | [.name, .best, (.runs[] | [.fix, .status, .errors, .peak_physical / 1048576])]' \
        -- "$T/play" "blocks 16; query 1; create p 5M"
    same "$output" '["26.27 (build 39122)","fit",["off",0,1,1],["grow",0,0,7],["query",0,1,32],["auto",0,0,38],["fit",0,0,6]]'
    tried 0 '.drivers[].best' -- "$T/callers" llama-trusting
    same "$output" '"fit"'
    tried 0 '.drivers[].best' -- "$T/callers" llama
    same "$output" '"off"'
}

@test "each driver gets its own answer: will the upgrade break this job?" {
    unset ZE_ENABLE_ALT_DRIVERS
    tried 0 '[.drivers[] | .name, .best]' --sim=bmg-2025,bmg -- "$T/play" \
        "reserve r 8M; create p 64K; map r 64K p; create q 2M; map r+64K 2M q"
    same "$output" '["bmg-2025","off","bmg","fit"]'
    has "$stderr" "will run 10 times"
    has "$stderr" "run 10 of 10: ZEALIGN_FIX=fit on bmg"
}

@test "the table is alone on standard output, and the command's output is kept out" {
    run --separate-stderr -0 "$ZEALIGN" try --sim -- "$BUILD/graph_pool"
    same "${#lines[@]} ${lines[-1]}" "8   Use ZEALIGN_FIX=fit."
    grep -E '^  off +1 +1 +0 .* fails$' <<<"$output"
    lacks "$output$stderr" "wrote and read back"
}

@test "the output of a command that fails in every mode is shown, once" {
    run --separate-stderr -1 "$ZEALIGN" try -- sh -c '"$1" "query 2"; echo my own fault >&2; kill -SEGV $$' sh "$T/play"
    same "$(count "$stderr" "my own fault") $(count "$output" ' 139 .*fails')" "1 5"
    has "$output" "No mode passes"
}

@test "no calls, and trouble" {
    tried 3 '.drivers[].best' -- true
    same "$output" null
    tried 2 '.drivers[].best' -- "$T/play" "query 2; limit-files 100; query 2"
    run -2 "$ZEALIGN" try -- ./absent
    has "$output" "cannot run ./absent"
    run -2 "$ZEALIGN" try --sim=bmg,b60 -- touch ran
    [ ! -e ran ]
}

@test "it ignores the site's settings, and leaves nothing in its logs or an outer run's verdict" {
    ZEALIGN_LOG=site ZEALIGN_RECORD=findings ZEALIGN_FIX=auto tried 0 '.drivers[].runs[0:2] | map(.status, .peak_physical > 0)' \
        -- "$BUILD/graph_pool"
    same "$output" "[1,true,0,true]"
    [ ! -e site ]
    run -3 "$ZEALIGN" run --check -- "$ZEALIGN" try -- "$BUILD/graph_pool"
}

@test "every run reads the same file as its input" {
    echo "cycle 4M" >script
    run -0 "$ZEALIGN" try -- sh -c '"$1" "$(cat)"' sh "$T/play" <script
    same "$(count "$output" '4 MiB  passes')" 5
}

@test "Ctrl-C stops it, even where the command shrugs it off, and the scratch files go" {
    mkdir scratch
    TMPDIR=$PWD/scratch run -130 setsid -w env --default-signal=INT bash -c '"$@"; exit $?' sh "$ZEALIGN" try -- \
        sh -c 'trap "" INT; echo ran >>runs; kill -INT $PPID'
    has "$output" interrupted
    same "$(cat runs)$(ls scratch)" ran
}

@test "off is best whenever it passes, even where a fix took less" {
    tried 0 '.drivers[].best' -- sh -c '[ "$ZEALIGN_FIX" = off ] && size=8M; "$1" "cycle ${size:-4M}"' sh "$T/play"
    same "$output" '"off"'
}

@test "a fix that takes clearly less wins over fit, and one that takes a little less does not" {
    for case in 100:fit 96:fit 94:grow 80:grow; do
        tried 0 '.drivers[].best' --fix=fit,grow -- \
            sh -c '[ "$ZEALIGN_FIX" = grow ] && size=$2; "$1" "cycle ${size:-104}M"' sh "$T/play" "${case%:*}"
        same "$output" "\"${case#*:}\""
    done
}

@test "--fix names the modes to try" {
    run --separate-stderr -0 "$ZEALIGN" try --fix=fit,auto -- "$T/play" "cycle 4M"
    same "$(awk '/passes/ { print $1 }' <<<"$output" | xargs)" "auto fit"
    has "$output" "Whether a fix is needed was not tried"
    run -2 "$ZEALIGN" try --fix=fit,fat -- true
    has "$output" "unknown --fix value 'fat'"
}

@test "a program that gets by on its own is told to leave the fix off" {
    run --separate-stderr -1 "$ZEALIGN" try -- "$T/play" "create p 5000"
    has "$output" "Leave the fix off"
}

@test "a server gets a verdict under --timeout, and nothing of it lives on" {
    # It rings zealign's alarm itself, once it has made its calls.
    server=(sh -c '"$1" "cycle 5M"; sleep 600 & echo $! >>pids; kill -ALRM $PPID; wait' sh "$T/play")
    tried 0 '.drivers[] | [.best, .runs[].timed_out]' --fix=off,fit --timeout 600 -- "${server[@]}"
    same "$output" '["fit",true,true]'
    run "$ZEALIGN" try --json --fix=off --timeout 1 -- sleep 600
    has "$output" '"timed_out":true'
    same "$(ps -o stat= -p "$(paste -sd, pids)" | grep -v Z)" ""
    run -2 "$ZEALIGN" try --timeout 1m -- true
    has "$output" "whole number of seconds"
}

@test "every run has the same environment" {
    DEBUGINFOD_URLS=x tried 0 . -- sh -c 'echo "$DEBUGINFOD_URLS" >>seen; "$1" "cycle 5M"' sh "$T/play"
    same "$(xargs <seen)" "x x x x x"
}

@test "a suite that was cut short, or that left a worker running, has no verdict" {
    mkfifo never
    run -2 "$ZEALIGN" try --fix=off -- sh -c '"$1" "cycle 4M" && exec timeout 0.1 cat never' sh "$T/play"
    has "$output" "ended with 124"
    has "$output" "No verdict"
    lacks "$output" "No fix is needed"
    run -2 "$ZEALIGN" try --fix=off -- sh -c '"$1" "cycle 4M"; cat never >/dev/null 2>&1 3>&- &' sh "$T/play"
    echo >never
    has "$output" "is still running: cat"
    lacks "$output" "No fix is needed"
}

@test "its peak is that of all device memory" {
    run -0 "$ZEALIGN" try --fix=fit -- "$T/play" "hold device 10G; hold host 1G; cycle 5M"
    grep -E '^  fit .* 10.004 GiB  passes' <<<"$output"
}

@test "a command that switches the fix on by itself does not pass without it" {
    run -1 "$ZEALIGN" try --fix=off -- env ZEALIGN_FIX=grow "$T/play" "cycle 5M"
    lacks "$output" "No fix is needed"
}
