# Callers in a tight spot, on the simulator. ../caller.bash has the checks.
load ../helpers
load ../caller

run_play() {
    run --separate-stderr timeout 10 env LD_PRELOAD="${PRELOAD:-}" "${PLAY:-$T/play}" "$1"
}

@test "no call waits for the dynamic linker" {
    for program in play play_opened; do PLAY=$T/$program in_each_setting check_no_call_waits_for_the_linker; done
}

@test "after the first, no call waits for a thread that walks the modules" {
    [ "$(printf '%s\n' 2.35 "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)" | sort -V | head -n 1)" = 2.35 ] ||
        skip "needs glibc 2.35"
    in_each_setting check_no_later_call_waits_for_a_walk_of_the_modules
}

@test "no call adds more than 4 KiB of stack" { check_stack; }
