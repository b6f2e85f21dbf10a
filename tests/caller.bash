# shellcheck shell=bash
# A caller may hold any lock, and have little stack. The suite has `run_play SCRIPT`, which runs
# play with $PRELOAD.

# Every wrapped call, for the first time in its process; and calls that are refused, fixed or blamed.
HARD_STEPS=("create p 5M" "query 1" "reserve r 16M" "create q 2M" "map r 2M q" "set r 2M 2" "get r 2M" "range r"
    "type r" "share r" "resident r 2M" "evict r 2M" "create s 3M" "map r+4M 3M s" "map r 2M q" "create t 100G"
    "hold device 64M" "release" "hold shared 3M" "hold host 3M" "alloc device 60G" "unmap r 2M" "destroy q" "destroy q"
    "free r 2M" "free r 16M" "new-context")

# in_each_setting COMMAND...
in_each_setting() {
    local mode
    for mode in off fit auto; do
        echo "ZEALIGN_FIX=$mode"
        PRELOAD=$LIB ZEALIGN_FIX=$mode "$@"
        PRELOAD=$LIB ZEALIGN_FIX=$mode ZEALIGN_LOG=logs ZEALIGN_PRINT=calls "$@"
    done
}

# check_no_call_waits_after STEPS: which leave another thread with a lock of the dynamic linker.
check_no_call_waits_after() {
    run_play "$1; $(printf '%s;' "${HARD_STEPS[@]}") unlock-linker"
    same "$status" 0
    has "$output" "free SUCCESS"
}

check_no_call_waits_for_the_linker() {
    check_no_call_waits_after "lock-linker $T/on_load.so"
}

# As Python's threadpoolctl does, whose callback waits for the interpreter's lock.
check_no_later_call_waits_for_a_walk_of_the_modules() {
    check_no_call_waits_after "query 1; lock-list"
}

# stack_of_each_step: as "STEP:BYTES" lines.
stack_of_each_step() {
    run_play "$(printf 'fiber 1M %s;' "${HARD_STEPS[@]}")"
    same "$status $(count "$output" '^stack')" "0 ${#HARD_STEPS[@]}" >&2 || return
    paste -d: <(printf '%s\n' "${HARD_STEPS[@]}") <(sed -n 's/^stack //p' <<<"$output")
}

# check_added_stack BARE_FIGURES
check_added_stack() {
    local ours
    ours=$(stack_of_each_step)
    same "$(paste -d: - "$1" <<<"$ours" | awk -F: '$2 - $4 > 4096 { print $1 " adds " $2 - $4 }')" ""
}

check_stack() {
    stack_of_each_step >bare
    in_each_setting check_added_stack bare
    PRELOAD=$LIB run_play "fiber 12K create p 2M; fiber 12K create q 5M"
    same "$status $(count "$output" '^create')" "0 2"
}
