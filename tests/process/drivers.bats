# Findings that depend on the driver. tests/real/driver.bats has the same on Intel's.
load ../helpers
load ../cases

on_driver() {
    play "$1"
}

@test "24.35" {
    export ZEALIGN_SIM=dg2-2024
    check_cases_before_26_27
    check_cases_of_24_35
}

@test "25.18, where a map with an offset really shows other bytes" {
    export ZEALIGN_SIM=bmg-2025
    check_cases_before_26_27
    play "reserve r 8M; create p 4M; map r 4M p; put r A; put r+2M B; unmap r 4M; map r 2M p 2M; see r"
    same "$(outcome)" "see A"
}

@test "26.22, where changing access loses only host maps" {
    export ZEALIGN_SIM=bmg-26.22
    check_cases_before_26_27
    gives "reserve r 8M; create p 2M host; map r 2M p; set r 2M 2; state" access-remaps
    has "$output" maps=0
}

@test "26.27" {
    check_cases_of_26_27
    check_bytes_on_26_27
}

@test "with two drivers, each context is judged as its own driver acts, and both are named" {
    mkdir old && cp "$SIM" old/ && echo ZEALIGN_SIM=dg2-2024 >old/zealign.conf
    export ZE_ENABLE_ALT_DRIVERS=$SIM,$PWD/old/libzealign_sim.so
    gives "$TWO_MAPS; unmap r 4M; driver 1; $TWO_MAPS; unmap r 4M" unmap-incomplete
    same "$(logged finding .seq) $(logged driver '.drivers[1].name')" "12 24.35 (build 30872)"
    same "$(report_of '[.memory.held_maps, (.drivers[] | .release, .build)]' logs)" '[1,"26.27",39122,"24.35",30872]'
    for format in text junit github html; do
        has "$("$ZEALIGN" report --format "$format" logs)" "26.27 (build 39122), 24.35 (build 30872)"
    done
}

@test "failures that are not about pages" { check_failures; }

@test "an ordinary allocation above the limit" { ZEALIGN_SIM=dg2-2024 check_allocation_limit; }

@test "an unknown driver that has mended the old faults gets no error" {
    export ZEALIGN_SIM=bmg-next
    gives "reserve r 8M; create p 2M; map r 2M p; map r+2M 2M p; put r A; see r+2M; destroy p; unmap r 2M; free r 8M" \
        "mapped-twice destroy-while-mapped free-while-mapped" "This driver is not known to zealign"
    same "$(outcome) $(logged finding .severity)" "see A warning warning warning"
    has "$(report_of '.findings[0].message' logs)" "releases up to 26.31"
    gives "reserve r 8M; create p 2M; fail 1 OUT_OF_DEVICE_MEMORY; map r 2M p; map r+2M 2M p; unmap r 4M; destroy p" \
        out-of-memory
    gives "reserve r 8M; create p 2M host; map r 2M p; set r 2M 2" ""
    for mode in off grow fit; do
        ZEALIGN_FIX=$mode gives "$TWO_MAPS; set r 4M 2; unmap r 4M; create c 2M; map r+2M 2M c" ""
        same "$(outcome) $(report_of .memory.held_maps logs)" " 1"
    done
    gives "$TWO_MAPS; set r 4M 2; destroy q" destroy-while-mapped
}

@test "what an unknown driver refuses is still an error" {
    ZEALIGN_SIM=bmg-next gives "$BUG; reserve r 2M; create p 4M; map r 4M p" "one-byte-query out-of-bounds"
    same "$(logged finding .severity)" "error note error"
}

@test "a mapped address has no type before 25.31" {
    for case in pvc-25.18:0 bmg:2; do
        ZEALIGN_SIM=${case%:*} play "$TWO_MAPS; type r"
        same "$(tail -n 1 <<<"$output")" "type ${case#*:}"
    done
}
