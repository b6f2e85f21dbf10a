# The fit fix on Intel's real drivers. ../fit.bash has what it shares with the simulator.
load real
load ../fit

on_bare_driver() {
    on_intel "$T/play" "$1"
}

@test "pools, moves, parts and changes of access keep their bytes: B60, Max 1550, A770, Lunar Lake" {
    use_driver current
    for card in b60 max1550 a770 lnl; do
        export FAKE_CARDS=$card
        check_pools_and_moves
        check_parts
        check_access_over_several_maps
    done
}

@test "random programs get the right bytes: on one card, between two, and on i915" {
    use_driver current
    for cards in b60 b60,b60; do FAKE_CARDS=$cards check_fit_serves_any_granule "${ON_INTEL[@]}"; done
    ON_I915=1 FAKE_CARDS=a770-i915 check_fit_serves_any_granule "${ON_INTEL[@]}"
}

@test "random programs run on 24.35" {
    use_driver legacy
    check_fit_serves_any_granule "${ON_INTEL[@]}"
}

@test "sizes that 24.35 takes or refuses by its rounding bug stay so" {
    use_driver legacy
    check_rounding_bug_is_kept
}

@test "a second card copies into a chunk, and into nothing else" {
    use_driver current
    local before="device 1; hold device 8M; fill held 8M H; device 0"
    for order in "reserve r 64M; create p 7424K" "create p 7424K; reserve r 7424K"; do
        FAKE_CARDS=b60,b60 cures "$order; map r 7424K p; $before; device 1; fill r 7424K P; hold device 8M
            ; fill held 8M H; fill r 7424K Q; check held 8M H; check r 7424K Q; device 0; check r 7424K Q" \
            "H is right,Q is right,Q is right"
        lacks "$stderr" fake_drm
    done
}

@test "on i915, 100 packed chunks of 4 to 24 MiB do not overlap" {
    use_driver current
    local script="reserve r 4G" offset=0 size chunk
    for chunk in {1..100}; do
        size=$((4096 + chunk * 37 % 321 * 64))
        script+="; create p ${size}K; map r+${offset}K ${size}K p"
        offset=$((offset + size))
    done
    export FAKE_CARDS=a770-i915
    cures "$script; fill r+$((offset - size))K ${size}K P; check r+$((offset - size))K ${size}K P" "P is right"
    check_pools_and_moves
    check_neighbour_of_a_part_is_withheld
}

@test "the stand-in refuses objects that overlap on i915, as Linux does" {
    use_driver current
    FAKE_CARDS=a770-i915 on_bare_driver "reserve r 8M; create p 4M; create q 2M; map r 2M p; map r+2M 2M q; fill r 2M P"
    same "$(outcome)" "fill OUT_OF_DEVICE_MEMORY"
    has "$stderr" overlaps
}

@test "on i915, parts of odd objects and of host memory are not let overlap" {
    use_driver current
    for script in "create p 3M; create q 3M; map r 2M p; map r+2M 2M q" \
        "create p 8M host; create q 8M host; map r 7424K p; map r+7424K 7424K q"; do
        FAKE_CARDS=a770-i915 ZEALIGN_FIX=fit gives "reserve r 32M; $script; fill r 2M P; check r 2M P" fix-refused
        same "$(outcome)" "map INVALID_ARGUMENT,P is right"
    done
    use_driver legacy
    ZEALIGN_FIX=fit on_driver "reserve r 32M; create p 3M; create q 3M; map r 2M p; map r+2M 2M q"
    same "$(outcome)" "map INVALID_ARGUMENT"
    has "$(rules)" fix-refused
}

@test "for parts that lie side by side, fit is advised with its condition where i915 may drive the card" {
    use_driver current
    local script="reserve r 32M; create p 8M; create q 8M; map r 7424K p; map r+7424K 7424K q"
    for card in b60 max1550; do
        export FAKE_CARDS=$card
        on_driver "$script"
        same "$(logged finding .remedy)" "fit fit"
        cures "$script; fill r 7424K P; fill r+7424K 7424K Q; check r 7424K P" "P is right"
    done
    export FAKE_CARDS=a770-i915
    on_driver "$script"
    has "$stderr" "only if no other map lies where the rest of the object would"
    cures "${script/r+7424K/r+8M}; fill r 7424K P; fill r+8M 7424K Q; check r 7424K P" "P is right"
}

@test "all of an evicted chunk is filled" {
    use_driver current
    cures "$POOL; evict r+512K 7424K; paint r+512K 7424K E; see r+512K; see r+4M; see r+7932K" "see E,see E,see E"
}

@test "an IPC handle that is taken late carries the whole chunk" {
    use_driver current
    for way in "" handles; do
        cures "$POOL; open r+512K $way; check held 7424K P" "P is right"
        cures "reserve r 8M; create p 3M; map r 3M p; fill r 3M P; open r $way; check held 3M P" "P is right"
    done
    # This program gets by without a fix: it tries again with a legal size.
    local retry="reserve r 4M; create p 3M; create p 4M; map r 4M p; fill r 4M P; open r; check held 4M P"
    on_bare_driver "$retry"
    same "$(outcome)" "create UNSUPPORTED_SIZE,P is right"
    cures "$retry" "P is right"
    cures "reserve r 4M; create p 3M; map r 3M p; fill r 3M P; share p; export r; size-of p export" "size-of SUCCESS 3145728"
}

@test "one granule and 7,000 large pages take what they ask for" {
    use_driver current
    local script="reserve r 16G; create p 64K; map r 64K p; tile r+64K 7000 2M"
    # The chunks take 14,000 MiB, and the driver nearly 200 of its own.
    FAKE_CAPACITY=14200 ZEALIGN_RECORD=findings ZEALIGN_FIX=fit gives "$script" ""
    same "$(outcome)$(report_of .memory.peak_physical logs)" $(((64 + 2048 * 7000) * 1024))
}

@test "a program that needs no fix sees no difference, on any card or driver" {
    use_driver current
    for card in b60 max1550 a770 a770-i915; do FAKE_CARDS=$card check_fit_is_unseen; done
    use_driver legacy
    check_fit_is_unseen
}

# is_as_bare SCRIPT OUTCOME
is_as_bare() {
    on_bare_driver "$1"
    same "$status $(outcome)" "0 $2"
    ZEALIGN_FIX=fit on_driver "$1"
    same "$status $(outcome)" "0 $2"
}

@test "a second card lets go of a reservation that is freed, however that was aligned" {
    use_driver current
    FAKE_CARDS=max1550,max1550 is_as_bare "reserve r 32G; create p 2M; map r 2M p; fill r 2M P; device 1; check r 2M P
        ; device 0; unmap r 2M; destroy p; free r 32G
        ; reserve r 32G; create q 2M; map r 2M q; fill r 2M Q; device 1; check r 2M Q" "P is right,Q is right"
    FAKE_CARDS=max1550 is_as_bare "reserve r 8G; create p 2M; map r+8G 2M p" "map INVALID_ARGUMENT"
}

@test "a healthy program's Set over an odd range unbinds nothing, since the maps may be in use" {
    use_driver current
    local maps="reserve r 8M; create p 2M; create q 1M; map r 2M p; map r+2M 1M q; fill r 2M P; fill r+2M 1M Q"
    # From here on the stand-in binds nothing, so a map that was unbound stays so.
    is_as_bare "$maps; check r 2M P; setenv FAKE_BINDABLE 0; set r 3M 2; check r 2M P; check r+2M 1M Q" \
        "P is right,P is right,Q is right"
    is_as_bare "$maps; destroy q; set r 3M 2" ""
}

@test "the switch is not thrown for calls that bypass the library, nor on 22.43" {
    use_driver current
    local script="query 4M; hold device 3M; misalignment held"
    DEEP_BIND=1 ZEALIGN_FIX=fit PRELOAD=$LIB on_intel "$T/plugin_host" "$T/play.so" "$script"
    same "$(outcome)" "query SUCCESS 2097152,misalignment 0"
    use_driver oldest
    ZEALIGN_FIX=fit on_driver "hold device 3M; misalignment held"
    same "$(outcome)" "misalignment 0"
}

@test "no other debug key wakes, and those that the user has enabled stay awake" {
    use_driver current
    export OverrideDriverVersion=$((0x01030000 + 39758)) ZEALIGN_FIX=fit
    gives "$PACKED" ""
    same "$(outcome)$(report_of '.drivers[0].build' logs)" "$(cat "$REAL/driver-current/build")"
    NEOReadDebugKeys=1 gives "$PACKED" ""
    same "$(outcome)$(report_of '.drivers[0].build' logs)" 39758
    # A release variable, which the driver reads after its debug keys, hides the first card.
    FAKE_CARDS=b60,max1550 ZE_AFFINITY_MASK=1 gives "query 8G; $PACKED" ""
    same "$(outcome)" "query SUCCESS $((8 << 30))"
}

@test "the switch takes when fit is set just before, and beside the user's own keys" {
    use_driver current
    check_late_setting_and_other_keys
}

@test "where the switch cannot be used, fit acts as grow" {
    use_driver current
    check_fallbacks
}

@test "where the driver has dropped the switch, fit acts as grow" {
    use_driver current
    sed 's/AlignLocalMemoryVaTo2MB/AlignLocalMemoryVaTo2XX/g' "$REAL/driver-current/driver.so" >libze_intel_gpu.so.1
    DRIVER_FILE=$PWD/libze_intel_gpu.so.1 acts_as_grow "does not heed"
}
