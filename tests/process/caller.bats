# Callers in a tight spot, on the simulator. ../caller.bash has the checks.
load ../helpers
load ../caller

run_play() {
    run --separate-stderr timeout 10 env LD_PRELOAD="${PRELOAD:-}" "${PLAY:-$T/play}" "$1"
}

@test "no call waits for the dynamic linker" {
    for program in play play_opened; do PLAY=$T/$program in_each_setting check_no_call_waits_for_the_linker; done
}

@test "no call adds more than 4 KiB of stack" { check_stack; }
