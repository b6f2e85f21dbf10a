# Callers in a tight spot, on Intel's driver. ../caller.bash has the checks.
load real
load ../caller

run_play() {
    run --separate-stderr timeout 10 env LD_PRELOAD="${PRELOAD:-}" "${ON_INTEL[@]}" "$T/play" "$1"
}

@test "no call waits for the dynamic linker" {
    use_driver current
    check_no_call_waits_for_the_linker
    in_each_setting check_no_call_waits_for_the_linker
}

@test "after the first, no call waits for a thread that walks the modules" {
    use_driver current
    in_each_setting check_no_later_call_waits_for_a_walk_of_the_modules
}

@test "no call adds more than 4 KiB of stack" {
    use_driver current
    check_stack
}

@test "nor does an allocation for which the card is too full" {
    use_driver current
    export FAKE_CAPACITY=23347
    # shellcheck disable=SC2034 # check_stack plays them
    HARD_STEPS=("hold device 20G" "hold device 20G" "create p 20G" "hold device 1G")
    check_stack
    run_play "hold device 20G; hold device 20G"
    has "$output" OUT_OF_DEVICE_MEMORY
}
