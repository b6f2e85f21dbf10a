# shellcheck shell=bash
# Scripts whose findings depend on the driver. They run on the simulator's profiles and on Intel's
# own drivers: `on_driver SCRIPT` is the suite's way to play one, with a fresh ./logs.

# gives SCRIPT RULES [TEXT]: the errors and warnings in order, and words that stderr must have.
gives() {
    echo "$1"
    on_driver "$1"
    same "$(logged finding 'select(.severity != "note") | .rule')" "$2"
    has "$stderr" "${3:-}"
}

TWO_MAPS="reserve r 8M; create p 2M; create q 2M; map r 2M p; map r+2M 2M q"

check_cases_before_26_27() {
    gives "reserve r 8M; create p 4M; map r 2M p 2M" offset-ignored "the program gets other bytes"
    gives "reserve r 4M; create p 4M; map r 4M p; unmap r 2M; destroy p" partial-unmap "unmapped all of it"
    gives "$TWO_MAPS; unmap r 4M; destroy p; destroy q" "unmap-incomplete destroy-while-mapped"
    same "$(logged finding .conflict_seq) $(report_of .memory.held_maps logs)" "5 5 1"
    ZEALIGN_FIX=grow gives "$TWO_MAPS; unmap r 4M; destroy p; destroy q; create p 2M; map r+2M 2M p" "" \
        "the grow fix repaired call 6, zeVirtualMemUnmap"
    same "$(outcome)" ""
    gives "reserve r 8M; create p 64K; map r 64K p; create q 2M; map r+64K 2M q" breaks-on-upgrade \
        "but 26.27 (build 39122) refuses it"
    gives "reserve r 8M; create p 4M; create q 2M; map r+2M 2M q; map r 2M p" overlap "binds the whole"
    gives "$TWO_MAPS; set r 4M 2" ""
}

check_cases_of_24_35() {
    gives "query 1; cycle 5M" breaks-on-upgrade "but 24.45 (build 31740) refuses it"
    same "$(rules)" breaks-on-upgrade
    ZEALIGN_FIX=grow on_driver "reserve r 32M; create p 5M; create q 5M; map r 5M p; map r+5M 5M q"
    same "$(outcome)$(report_of .memory.rewritten_calls logs)" 0
    ZEALIGN_FIX=grow gives "cycle 7M" ""
    same "$(outcome)" ""
    gives "create p 2M host no-device" call-failed "has no host physical memory, and crashes here"
    [ "$status" -gt 128 ]
    on_driver "$TWO_MAPS; type r"
    has "$output" "type 0"
}

check_cases_of_26_27() {
    gives "reserve r 8M; create p 4M; map r 2M p 2M; set r 2M 2" access-remaps "again from offset 0"
    gives "$TWO_MAPS; set r 4M 2" access-remaps "other maps in the range are lost"
    gives "reserve r 8M; create p 2M host; map r 2M p; set r 2M 2" access-remaps "the map is lost"
    same "$(jq -r .type logs/* | tail -n 4 | xargs)" "finding call memory end"
    gives "$TWO_MAPS; set r 2M 2; set r 4M 2; unmap r 4M; destroy p; destroy q" ""
    gives "reserve r 5000" unaligned-size "needs 4 KiB pages; 8192 (8 KiB) would pass"
}

# What the findings above foretell, and what grow must keep, in the bytes themselves.
check_bytes_on_26_27() {
    ZEALIGN_FIX=grow gives "reserve r 32M; create p 7M; map r 7M p; put r A; put r+7164K C; unmap r 7M
        ; map r+8M 7M p; see r+8M; see r+15356K" ""
    same "$(outcome) $(report_of .memory.peak_physical logs)" "see A,see C 8388608"
    gives "reserve r 8M; create p 4M; map r 4M p; put r A; put r+2M B; unmap r 4M; map r 2M p 2M; see r
        ; set r 2M 2; see r" access-remaps
    same "$(outcome)" "see B,see A"
}

# Failures that have nothing to do with page sizes, on an Arc Pro B60 with 26.27.
check_failures() {
    gives "create p 2M; create q 100G" out-of-memory "This process holds 2 MiB of"
    has "$stderr" "Held by: 2 MiB in 1 object"
    gives "reserve r 240T 0x100000000000000" out-of-memory "Address space has run out, not memory"
    gives "create p 17T" out-of-memory "asks for more device memory than there is"
    gives "reserve r 32G; create p 9G; create q 9G; create s 9G; create t 2M" out-of-memory "objects gpu_create in play"
    gives "reserve r 4M; create p 2M; destroy p; map r 2M p" stale-handle "which call 3 destroyed"
    gives "create p 2M; destroy p; destroy p" stale-handle "Destroy it once"
    gives "reserve r 8M; create p 2M; map r 2M p; set r 2M 9; get r+64M 2M" "call-failed call-failed" \
        "The access attribute is none of"
    has "$stderr" "The range does not lie in one reservation"
    has "$stderr" "The page size is not the cause"
    gives "reserve r 8M; create p 2M; map r 4M p; map r 2M p" "out-of-bounds overlap" \
        "(call 3), which failed, but which the driver has kept"
    gives "query 1; reserve r 5M; create p 5M; unmap r 5M; free r 5M" one-byte-query
    for form in "" ext; do
        MALLOC_PERTURB_=165 gives "reserve r 4M; create p 2M; map r 2M p; mem-free r $form; unmap r 2M" \
            mem-free-on-map "crashes when that range is unmapped"
        [ "$status" -gt 128 ]
    done
    gives "reserve r 8M; create p 2M; create q 2M; map r+4M 2M p; map r 2M q; mem-free r+6291455" \
        mem-free-on-map "(call 4)"
}

# On an Arc A770, whose largest allocation is a little under 4 GiB.
check_allocation_limit() {
    local kind
    for kind in device shared host; do
        gives "query 1; alloc $kind 6G relaxed" ""
        same "$(outcome)" "query SUCCESS 65536"
        UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS=1 gives "alloc $kind 6G" allocation-limit ze_relaxed_allocation_limits
        lacks "$stderr" UR_L0
        gives "alloc $kind 1M; alloc $kind 6G" allocation-limit "oneMKL is reported"
        has "$stderr" "$([ "$kind" = host ] && echo AllowUnrestrictedSize=1 || echo UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS=1)"
        same "$(logged call .size) $(logged finding '.max_allocation / 1048576 | ceil')" "6442450944 4096"
    done
    gives "query 1; alloc device 6G relaxed; alloc device 1M" ""
    same "$(outcome) $(logged call .call)" "query SUCCESS 65536 zeVirtualMemQueryPageSize"
    gives "alloc host 5G second" allocation-limit "Put it first"
    gives "alloc device 60G" allocation-limit "Relaxing the limit does not help"
}
