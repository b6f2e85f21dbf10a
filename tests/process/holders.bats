# shellcheck disable=SC2016 # the commands' own shells expand these
# Growth, budgets, and what is said of memory when a command fails.
load ../helpers

# scene STATUS NAME NUMBER [OPTION...]: tests/programs/holders.c under `zealign run`, with a fresh ./logs.
scene() {
    [ -e app ] || build_app "$ROOT/tests/programs/holders.c"
    rm -rf logs
    run "-$1" "$ZEALIGN" run --log logs "${@:4}" -- ./app "$2" "$3"
}

@test "a site that grew to the end is named with its line, though all was freed, and below an earlier peak" {
    needs addr2line
    line=$(grep -n 'kept\[i\] = take' "$ROOT/tests/programs/holders.c" | cut -d: -f1)
    for name in keep-each-step keep-below-peak; do
        scene 0 "$name" 40 --check
        has "$output" "note [growth]: memory was still growing when the work ended; 200 MiB by keep_each_step at holders.c:$line"
        same "$(report_of '[.verdict, .findings[].rule]' logs)" '["clean","growth"]'
        has "$("$ZEALIGN" report logs)" "Held by: 200 MiB in 40 objects, growing keep_each_step at holders.c:$line"
    done
    has "$("$ZEALIGN" run -- ./app keep-each-step 40 2>&1)" "200 MiB by keep_each_step at holders.c:$line"
    has "$(GITHUB_WORKSPACE=$ROOT "$ZEALIGN" report --format github logs)" "::notice file=tests/programs/holders.c,line=$line,"
    scene 1 keep-each-step 40 --fail-on note
    scene 0 keep-each-step 15 --fail-on note
}

@test "a search for the largest batch that fits is not growing" {
    for layers in 1 24; do
        scene 1 search-for-batch "$layers"
        has "$output" "No later allocation passed"
        lacks "$output" growing
        lacks "$output" leak
    done
}

@test "--max-memory gives no pass where a process's last allocations may be missing from its log" {
    printf '#!/bin/sh\n"$@"\nexit 0\n' >parent && chmod +x parent
    job=(./parent "$T/play" "repeat 1020 hold device 1M; die _exit")
    run -2 "$ZEALIGN" run --max-memory 1000M -- "${job[@]}"
    has "$output" "so it may be above --max-memory"
    run -1 "$ZEALIGN" run --max-memory 900M -- "${job[@]}"
    run -0 "$ZEALIGN" run --max-memory 1100M -- "${job[@]}"
}

@test "--max-memory fails a job whose peak is above it, and shows the holders" {
    needs addr2line
    scene 0 train 10 --max-memory 8G
    scene 1 train 10 --max-memory 7G
    has "$output" "error [over-budget] once: card 0 (Simulated Arc Pro B60 (driver 26.27)) is 480 MiB over its budget"
    has "$output" "Held by: 6 GiB in 24 objects load_weights at holders.c:"
    run -0 "$ZEALIGN" report --max-memory 7648M logs
    run -1 "$ZEALIGN" report --max-memory 7647M logs
    run -1 "$ZEALIGN" report --max-memory 7G --format suppressions -o baseline logs
    run -1 "$ZEALIGN" report --max-memory 7G --suppress baseline logs
    for word in 0 lots; do
        run -2 "$ZEALIGN" run --max-memory "$word" -- touch ran
        has "$output" "--max-memory takes a size such as 20G, not '$word'"
    done
    [ ! -e ran ]
}

@test "a log without ordinary allocations says so of its peak and its shortage, and proves no budget" {
    ZEALIGN_WATCH=virtual play "hold device 20G; create p 2G; create q 4G"
    has "$stderr" "Ordinary allocations were not counted"
    has "$stderr" "Run with ZEALIGN_WATCH=all"
    run -2 "$ZEALIGN" report --max-memory 8G logs
    has "$output" ", in virtual memory only"
    ZEALIGN_WATCH=all play "hold device 20G; create p 2G; create q 4G"
    has "$stderr" "This process holds 22 GiB of"
}

@test "a steady server and its neighbour overfill a card, also if both are killed" {
    build_app "$ROOT/tests/programs/holders.c"
    play "hold device 1M"
    card=$(logged memory '.size / 1048576 | floor' | cut -d' ' -f1)
    for ending in exit kill; do
        rm -rf logs
        run -0 "$ZEALIGN" run --log logs -- "$ROOT/tests/programs/two-servers" ./app $((card - 1330)) 2048 "$ending"
        has "$output" "warning [out-of-memory] once in 2 processes: card 0 (Simulated Arc Pro B60 (driver 26.27)) is overfull by"
        has "$("$ZEALIGN" report logs)" "is overfull by"
    done
    run -0 "$ZEALIGN" run -- "$ROOT/tests/programs/two-servers" ./app $((card - 2200)) 2048 kill
    lacks "$output" overfull
}

@test "shared memory for a card counts" {
    play "hold shared 20G; hold device 6G"
    same "$(logged finding '.held_physical >= 20 * 1073741824')" true
    lacks "$stderr" "does not know"
}

@test "a program that aborted has no leak note, and a few bytes are no peak" {
    run -134 "$ZEALIGN" run --log logs -- "$T/play" "reserve r 2M; create p 2M; hold device 1G; die abort"
    lacks "$output$("$ZEALIGN" report logs)" leak
    run -0 "$ZEALIGN" run -- "$T/play" "alloc device 1"
    lacks "$output" Peak
}

@test "a mapped address of unknown type is said first, with its remedy, and no skipped kernel is blamed" {
    script="launch sum; reserve r 4M; create p 2M; map r 2M p; type r; die abort"
    ZEALIGN_SIM=bmg-2025 run -134 "$ZEALIGN" run --check -- "$T/play" "$script"
    [[ $output == *"zealign: zeMemGetAllocProperties gave a mapped address the type UNKNOWN"*"zealign: no verdict"* ]]
    has "$output" "Use a driver from 25.31 on"
    lacks "$output" "stopped short"
}

@test "the page draws a peak of 1 MiB, and a long name stays on its holder's line" {
    play "hold device 1; alloc device 1M"
    run -0 "$ZEALIGN" report --format html logs
    [[ $output =~ \<path\ class=\'site0\'\ d=\'[^\']*V2[0-9]\.[0-9]H ]]
    play "hold device 20G; hold device 20G"
    jq -c 'if .stack then .stack = [{module: "/none/\("long " * 30)lib.so", offset: 1}] else . end' logs/* >long.jsonl
    for format in text html; do
        "$ZEALIGN" report --format "$format" long.jsonl | grep -E 'Held by: +20 GiB in 1 object +(long ){30}lib.so'
    done
    has "$("$ZEALIGN" report --format html long.jsonl)" "pre{font:13px/1.45 ui-monospace,monospace;overflow-x:auto"
}

# line_of TEXT: in keeper.py.
line_of() {
    grep -n -F "$1" "$ROOT/tests/programs/keeper.py" | cut -d: -f1
}

@test "a script's holders are its lines, each beside the native name" {
    needs python3 addr2line
    script=$ROOT/tests/programs/keeper.py
    run -0 "$ZEALIGN" run --log logs -- python3 "$script" "$T/play.so" 40
    [[ $output == *"when the work ended; 200 MiB by "*" at play"*", from keeper.py:$(line_of 5M)"* ]]
    same "$(report_of '[.memory.devices[0].sites[] | .function, .line, .bytes / 1048576]' logs)" \
        "[\"load\",$(line_of 2G),2048,\"<module>\",$(line_of 1G),1024,\"<module>\",$(line_of 5M),200]"
    has "$(report_of '.memory.devices[0].sites[0] | "\(.file) \(.under_python) \(.native)"' logs)" "$script true play_step at play.c:"
}

@test "a script's findings are told apart by its lines, and are annotated there" {
    needs python3 addr2line
    mkdir src && cp "$ROOT/tests/programs/keeper.py" src/
    run --separate-stderr -1 "$ZEALIGN" run --check --log logs -- python3 src/keeper.py "$T/play.so" 40 5M
    has "$stderr" "zealign: error [unaligned-size]: the GPU driver refused 5 MiB, in gpu_create, from keeper.py:$(line_of "create p")"
    has "$("$ZEALIGN" report logs)" "<module> at $PWD/src/keeper.py:$(line_of "create q")"
    GITHUB_WORKSPACE=$PWD run -1 "$ZEALIGN" report --format github logs
    for place in "error|create p" "error|create q" "notice|5M"; do
        has "$output" "::${place%|*} file=src/keeper.py,line=$(line_of "${place#*|}"),"
    done
    run -0 "$ZEALIGN" report --format suppressions -o baseline logs
    run -0 "$ZEALIGN" report --suppress baseline logs
    sed -i 's/^misaligned x2 /misaligned /' baseline # as if the second line were new
    run -1 "$ZEALIGN" report --suppress baseline logs
    echo 'misaligned:src/keeper.py' >known
    run -0 "$ZEALIGN" report --suppress known logs
}

@test "a process past the size that the driver offers is told why, and not to ask for less than nothing" {
    ZEALIGN_SIM_MEMORY=128M run -0 "$ZEALIGN" run -- "$T/play" "repeat 129 hold device 1M"
    has "$output" "holds 128 MiB of 121.597 MiB. The driver offers 95% of a card"
    has "$output" "MiB before this call."
    lacks "$output" "that much less"
}

@test "writing a baseline from a run that died does not say that it had no errors" {
    run -7 "$ZEALIGN" run --log logs -- "$T/play" "cycle 5M; die _exit"
    run -0 "$ZEALIGN" report --format suppressions -o baseline logs
    has "$output" "wrote the baseline from an incomplete log, with 1 error"
}
