# The simulator beside Intel's driver. The table in docs/simulator.md lists what may differ.
load real

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs "$REAL/fake_drm.so" "$REAL/oracle_refusals" "$REAL/limits" "$REAL"/aspects-{2025.3.2,2026.2.1}
    ulimit -c 0
}

card_of() {
    case $1 in
    pvc*) echo max1550 ;;
    dg2*) echo a770 ;;
    *) echo b60 ;;
    esac
}

# on_card CARD COUNT PROGRAM...
on_card() {
    FAKE_CARDS=$(yes "$1" | head -n "$2" | paste -sd,) "${ON_INTEL[@]}" "${@:3}"
}

# on_profile PROFILE COUNT PROGRAM...: the stand-in's Max has one tile, so each card shows only one.
on_profile() {
    local mask=${ZE_AFFINITY_MASK:-}
    [[ $1 != pvc* ]] || mask=$(seq -s, -f %g.0 0 $(($2 - 1)))
    ZEALIGN_SIM=$1 ZEALIGN_SIM_CARDS=$2 ZE_AFFINITY_MASK=$mask ZEALIGN_SIM_KERNELS=skip \
        ZE_ENABLE_ALT_DRIVERS=$SIM ONEAPI_DEVICE_SELECTOR='level_zero:*' \
        LD_LIBRARY_PATH=${FIRST:-$REAL/loader-newest/lib} "${@:3}"
}

# answers on_card|on_profile NAME
answers() {
    local version
    "$@" 2 "$REAL/oracle_properties"
    "$@" 1 "$REAL/oracle_refusals" "$REAL"/limits/*
    for version in 2025.3.2 2026.2.1; do
        FIRST=$REAL/sycl-$version/lib "$@" 1 "$REAL/aspects-$version" >sycl
        sed "s/$/ in $version/" sycl
    done
}

# The names, as patterns of the shell, in the table of differences.
listed() {
    # shellcheck disable=SC2016 # the quotes are the manual's
    sed -n '/^## What it lacks/,$s/^|[^|]*|//p' "$ROOT/docs/simulator.md" | grep -o '`[^`]*`' | tr -d '`'
}

@test "each difference between a profile and Intel's driver is in the manual, and no other is" {
    local profile card name pattern is_listed patterns
    for profile in "${PROFILES[@]}"; do
        card=$(card_of "$profile")
        [ -e "$card.txt" ] || answers on_card "$card" >"$card.txt"
        answers on_profile "$profile" >"$profile.txt"
        [ "$(wc -l <"$profile.txt")" -gt 400 ]
        sort "$card.txt" "$profile.txt" | uniq -u | cut -d' ' -f1 >>differences
        # It has no extension that the driver lacks, and answers all that an aspect promises.
        same "$(grep -E '^(ZE|fails)' "$profile.txt" | grep -v -x -F -f <(grep ^ZE "$card.txt"))" ""
    done
    same "$(sort b60.txt bmg.txt | uniq -u | grep -E 'clock_sub_group|device_wait|ipc_event')" ""
    mapfile -t patterns < <(listed)
    touch used unlisted
    while read -r name; do
        is_listed=
        for pattern in "${patterns[@]}"; do
            # shellcheck disable=SC2053 # it is a pattern
            if [[ $name == $pattern ]]; then is_listed=1 && echo "$pattern" >>used; fi
        done
        [ -n "$is_listed" ] || echo "$name" >>unlisted
    done < <(sort -u differences)
    same "unlisted: $(xargs <unlisted)" "unlisted: "
    same "stale: $(listed | grep -v -x -F -f used | xargs)" "stale: "
}

@test "a profile gives the versions of its release" {
    needs "$REAL/driver-legacy/build"
    versions() { "$@" 1 "$REAL/oracle_properties" | grep -i '^driver.*version'; }
    same "$(versions on_profile bmg)" "$(versions on_card b60)"
    same "$(versions on_profile dg2-2024)" "$(DRIVER=legacy versions on_card uhd630)"
}

@test "ZE_AFFINITY_MASK leaves as many cards as it does on Intel's driver, in each hierarchy" {
    for hierarchy in COMPOSITE FLAT COMBINED; do
        for mask in 1 2,0 1,1 5 0,5 1.0 1.1 0.0,2; do
            export ZE_FLAT_DEVICE_HIERARCHY=$hierarchy ZE_AFFINITY_MASK=$mask
            same "$hierarchy $mask $(on_profile bmg 3 "$REAL/oracle_properties" layout)" \
                "$hierarchy $mask $(on_card b60 3 "$REAL/oracle_properties" layout)"
        done
    done
}

@test "the simulator's own declarations agree with the headers of OpenCL and Level Zero" {
    "$CC" -fsyntax-only -DWITH_REAL_HEADERS -I"$ROOT/tools" -isystem "$REAL/newest-headers" \
        -isystem "$REAL/sycl-2025.3.2/include" "$ROOT/tests/real/oracle/declarations.c"
}
