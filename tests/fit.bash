# shellcheck shell=bash
# What the fit fix must do, on the simulator and on Intel's own drivers alike. As in cases.bash, the
# suite has `on_driver SCRIPT`; `on_bare_driver SCRIPT` plays one without the library.

# Two chunks side by side, which every driver with the bug refuses, and which cannot be grown.
PACKED="reserve r 64M; create p 7424K; create q 3840K; map r+512K 7424K p; map r+7936K 3840K q"
POOL="$PACKED; fill r+512K 7424K P; fill r+7936K 3840K Q"
BOTH_ARE_RIGHT="check r+512K 7424K P; check r+7936K 3840K Q"

# cures SCRIPT OUTCOME: under fit it has that outcome, needs the fix, and is given nothing extra.
cures() {
    ZEALIGN_FIX=fit gives "$1" ""
    same "$status $(outcome)" "0 $2"
    has "$(logged call .averted)" true
    same "$(report_of '[.programs[0].needs_fix, .memory.added_physical]' logs)" '["yes",0]'
    lacks "$stderr" "acts as grow"
}

check_pools_and_moves() {
    cures "$POOL; $BOTH_ARE_RIGHT; range r+4M" "P is right,Q is right,range SUCCESS $(((7424 + 3584) * 1024))"
    for distance in 64K 1M 5M 20M; do
        cures "reserve r 64M; create p 3840K; map r 3840K p; fill r 3840K P; unmap r 3840K
            ; map r+$distance 3840K p; check r+$distance 3840K P" "P is right"
    done
    cures "$POOL; evict r+512K 7424K; fill r+512K 7424K E; check r+512K 7424K E" "E is right"
}

check_access_over_several_maps() {
    cures "$POOL; set r+512K 11M 2; $BOTH_ARE_RIGHT; set r+512K 11M 1; $BOTH_ARE_RIGHT" \
        "P is right,Q is right,P is right,Q is right"
    # The driver as released keeps these bytes only because it refuses its own second Map.
    ZEALIGN_FIX=fit gives "reserve r 8M; create p 2M; create q 1M; map r 2M p; map r+2M 1M q; fill r 2M P
        ; fill r+2M 1M Q; set r 3M 2; check r 2M P; check r+2M 1M Q" ""
    same "$(outcome)" "P is right,Q is right"
}

# Older drivers drop a Map's offset.
check_parts() {
    cures "$POOL; unmap r+512K 7424K; map r+21M 3M p 320K; check r+21M 3M P 320K; check r+7936K 3840K Q" \
        "P is right,Q is right"
}

# Where the driver binds a whole object, the switch would let these two overlap.
check_neighbour_of_a_part_is_withheld() {
    ZEALIGN_FIX=fit on_driver "reserve r 32M; create p 8M; create q 8M; map r 7424K p; fill r 7424K P
        ; map r+7424K 7424K q; map r+8M 8M q; fill r+8M 8M Q; check r 7424K P"
    same "$(outcome) $(logged call 'select(.withheld).seq')" "map INVALID_ARGUMENT,P is right 5"
    has "$(rules)" fix-refused
}

# 24.35 takes some odd sizes by a mistake in its rounding, and refuses others that no page allows.
check_rounding_bug_is_kept() {
    local script="reserve r 4164K; create p 4164K; map r 4164K p; range r; unmap r 4164K; destroy p; free r 4164K
        ; reserve s 5M; get s 64K; create q 6M; map s 6M q; reserve t 64K; reserve u 4100K; get u 64K
        ; reserve v 7340033; create v 7340033; create v 7172K" bare
    on_bare_driver "$script"
    bare=$output
    same "$(count "$bare" UNSUPPORTED_SIZE)" 3
    ZEALIGN_FIX=fit on_driver "$script"
    same "$output" "$bare"
}

# The same answers, addresses and environment as without the library.
check_fit_is_unseen() {
    local script="query 0; query 1; query 2M; query 5M; query 191496192; query 8G; environment" bare
    script+="; getenv NEOReadDebugKeys; getenv AlignLocalMemoryVaTo2MB; getenv NEO_L0_AlignLocalMemoryVaTo2MB"
    for size in 8M 7424K 20M 100M; do
        script+="; hold device 64K; hold device $size; misalignment held; reserve s 64K; reserve r 100M; misalignment r"
    done
    export ZEALIGN_FIX=fit
    on_bare_driver "$script"
    bare=$output
    same "$(count "$bare" '^misalignment 0$') $(count "$bare" '^getenv (none)$') $(count "$bare" unchanged)" "8 3 1"
    on_driver "$script"
    same "$output" "$bare"
    same "$stderr$(report_of '[.needed_fix, .memory.rewritten_calls]' logs)" '[false,0]'
}

# acts_as_grow REASON [FIRST_STEPS]: fit says why, once; it grows what it can; for the rest it names
# a mode, in which a caller that asks for the page size passes.
acts_as_grow() {
    local first=${2:-first setenv ZEALIGN_FIX fit}
    gives "$first; $BUG; cycle 7M" ""
    same "$(outcome) $(count "$stderr" '^zealign: warning: fit acts as grow')" "query SUCCESS 65536 1"
    has "$(grep 'fit acts as grow' <<<"$stderr")" "$1"
    same "$(logged call 'select(.averted).seq')$(report_of '.programs[0].needs_fix' logs)" yes

    gives "$first; query 1; reserve r 64M; create p 7424K; create q 1M; map r 7424K p; map r+7424K 1M q" fix-refused
    has "$(logged finding 'select(.rule == "fix-refused") | tostring')" "$1"
    same "$(logged finding 'select(.rule == "fix-refused").remedy')" auto
    ZEALIGN_FIX=auto gives "query 1; reserve r 64M; create p 8M; create q 2M; map r 8M p; map r+8M 2M q" ""
    same "$(outcome)" "query SUCCESS 2097152"
}

check_fallbacks() {
    local file
    for file in neo.config igdrcl.config; do
        # If the file woke, it would lift the bug, and nothing would be grown.
        echo "AlignLocalMemoryVaTo2MB = 0" >"$file"
        acts_as_grow "$file"
        rm "$file"
    done
    NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=1 acts_as_grow AlignLocalMemoryVaTo2MB
    MakeAllBuffersResident=0 acts_as_grow MakeAllBuffersResident
    check_removable_obstacle_is_named
    acts_as_grow "loaded before" "first load; first setenv ZEALIGN_FIX fit"
}

check_removable_obstacle_is_named() {
    local script="reserve r 32M; create p 3M; map r+64K 3M p"
    EnableLEO=0 ZEALIGN_FIX=fit on_driver "$script"
    has "$stderr" EnableLEO
    lacks "$stderr" "No ZEALIGN_FIX mode can help"
    cures "$script" ""
}

check_late_setting_and_other_keys() {
    gives "first setenv ZEALIGN_FIX fit; $PACKED" ""
    same "$(outcome)" ""
    NEOReadDebugKeys=1 ZEALIGN_FIX=fit gives "$PACKED" ""
    same "$(outcome)" ""
    # Without NEOReadDebugKeys this key is asleep.
    AlignLocalMemoryVaTo2MB=0 ZEALIGN_FIX=fit gives "$PACKED" ""
    same "$(outcome)" ""
    # The user has thrown the switch already.
    NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=0 ZEALIGN_FIX=fit gives "$PACKED" ""
    same "$(outcome)" ""
}
