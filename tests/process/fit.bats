# The fit fix on the simulator. properties.bats has its random programs, and ../fit.bash what it
# shares with Intel's driver.
# shellcheck disable=SC2016 # the commands' own shells expand these
load ../helpers
load ../cases
load ../fit

on_driver() {
    play "$1"
}

on_bare_driver() {
    run --separate-stderr "$T/play" "$1"
}

fit() {
    ZEALIGN_FIX=fit play "$1"
}

@test "pools, moves and changes of access keep their bytes, on every profile" {
    for profile in "${PROFILES[@]}"; do
        export ZEALIGN_SIM=$profile
        check_pools_and_moves
        check_access_over_several_maps
    done
}

@test "a part of a chunk is mapped; where i915 cannot be driving the card, the rest needs no room" {
    check_parts
    cures "reserve r 3M; create p 7424K; map r 3M p 320K" ""
}

@test "a neighbour is kept out of an object that is bound whole" {
    for profile in bmg-26.22 bmg-2025 dg2-2024; do ZEALIGN_SIM=$profile check_neighbour_of_a_part_is_withheld; done
}

@test "a chunk is one object, of just its size" {
    fit "$PACKED; state"
    has "$output" "physicals=2 maps=2 bytes=$((11 * 1048576)) "
    same "$(logged call '.averted // false')" "false true true true true"
    same "$(logged fix .mode | xargs -n 1 | sort -u)" fit
}

@test "a program that needs no fix sees no difference, on every profile" {
    for profile in "${PROFILES[@]}"; do ZEALIGN_SIM=$profile check_fit_is_unseen; done
}

@test "sizes that 24.35 takes or refuses by its rounding bug stay so" { ZEALIGN_SIM=dg2-2024 check_rounding_bug_is_kept; }

@test "where the switch cannot be used, fit acts as grow" { check_fallbacks; }

@test "where the driver has dropped the switch, fit acts as grow" { SIM_DROPS_KEY=1 acts_as_grow "does not heed"; }

@test "the switch takes when fit is set just before, and beside the user's own keys" {
    check_late_setting_and_other_keys
}

@test "what the switch does not cure is grown" {
    fit "reserve r 8M; create p 6M host; map r 5M p"
    same "$(outcome)$(rules)" ""
    ZEALIGN_SIM=pvc fit "cycle 8191M; reserve r 9G; create p 8193M; map r 8193M p"
    same "$(outcome)$(rules)" ""
}

@test "a size or an address that no page allows stays refused" {
    for mode in grow fit; do
        ZEALIGN_FIX=$mode play "reserve r 16M; create p 5M; map r+4K 5M p; map r+2M 5M p; unmap r+4K 8M
            ; unmap r+2M 5124K; create q 5124K"
        same "$(count "$output" UNSUPPORTED)" 4
    done
}

@test "no mode is advised for one object at two addresses" {
    fit "query 1; reserve r 32M; create p 5M; map r 5M p; map r+8M 5M p"
    same "$(rules)" mapped-twice
    lacks "$stderr" "ZEALIGN_FIX=auto"
}

@test "a bare --fix and ZEALIGN_FIX=1 mean fit, in which small granules stay small" {
    run -0 "$ZEALIGN" run --fix --log logs -- "$T/play" "blocks 16384; $PACKED"
    same "$(report_of .memory.peak_physical logs)" $((1035 * 1048576))
    ZEALIGN_FIX=1 play "blocks 16384; $PACKED"
    same "$(outcome)$(report_of .memory.peak_physical logs)" $((1035 * 1048576))
}

@test "the summary, try and the audit say whether the fix was needed, whatever is recorded" {
    for record in calls findings; do
        export ZEALIGN_RECORD=$record
        for script in "cycle 5M" "reserve r 8M; create p 2M; map r+1M 2M p" "reserve r 8M; create p 1M; map r 1M p; unmap r 3M"; do
            rm -rf logs
            run -0 "$ZEALIGN" run --fix --log logs -- "$T/play" "$script"
            has "$output" "passes only with the fix"
            lacks "$output" clean
            same "$(report_of '[.programs[0].needs_fix, .fix_can_be_retired]' logs)" '["yes",false]'
            same "$("$ZEALIGN" try --json --fix=off,fit -- "$T/play" "$script" 2>/dev/null | jq -r '.drivers[].best')" fit
        done
        rm -r logs
        script="query 1; cycle 4M; cycle 1M; reserve r 5M; hold device 5M"
        run -0 "$ZEALIGN" run --fix --check --log logs -- "$T/play" "$script"
        same "$(report_of '[.programs[0].needs_fix, .fix_can_be_retired, .fixes]' logs)" '["maybe",false,[]]'
        same "$("$ZEALIGN" try --json --fix=off,fit -- "$T/play" "$script" 2>/dev/null | jq -r '.drivers[].best')" off
    done
}

@test "getenv keeps its meaning in bash, which has its own, and in what that starts" {
    ZEALIGN_FIX=fit run --separate-stderr -0 preloaded bash -c \
        'export TZ=UTC-3; printf "%(%H)T\n" 0; echo "${NEOReadDebugKeys-unset}"; LATE=1 "$@"; env | grep -c NEO || true' \
        bash "$T/play" "$PACKED; getenv LATE"
    same "$(outcome)" "03,unset,getenv 1,0"
}

@test "getenv follows setenv and unsetenv, and finds nothing under an odd name" {
    fit "query 1; setenv A 1; getenv A; setenv A; getenv A; getenv =; getenv N; setenv NEOReadDebugKeys mine; getenv NEOReadDebugKeys"
    same "$(outcome)" "query SUCCESS 65536,getenv 1,getenv (none),getenv (none),getenv (none),getenv mine"
}

@test "another getenv hook is still asked, and the switch takes if that comes second" {
    LIB="$LIB $T/other_getenv.so" fit "$PACKED; getenv OTHER_HOOK"
    same "$(outcome)" "getenv hooked"
}

@test "behind a getenv hook that hides the caller, fit works or says that it does not" {
    LIB="$T/other_getenv.so $LIB" fit "cycle 5M; getenv OTHER_HOOK; getenv ZEALIGN_FIX"
    same "$(outcome)" "getenv hooked,getenv fit"
    [[ $(logged call .averted) == *true* ]] || has "$stderr" "fit acts as grow"
}
