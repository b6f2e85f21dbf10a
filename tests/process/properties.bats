# `make test-long` runs these with more seeds.
load ../helpers
load ../checks

@test "random calls keep the invariants" { check_properties "$BUILD"; }

@test "grow and fit change nothing for a program that meets no refusal, on every profile" {
    for profile in "${PROFILES[@]}"; do ZEALIGN_SIM=$profile check_fixes_are_harmless; done
}

@test "fit serves chunks of any size at any granule, on every profile" {
    for profile in "${PROFILES[@]}"; do ZEALIGN_SIM=$profile check_fit_serves_any_granule; done
}

@test "eight threads leave a whole, balanced log" {
    ZEALIGN_FIX=grow ZEALIGN_LOG=logs run -0 preloaded "$T/threads" $((200 * ${SEEDS:-5}))
    same "$(report_of '[.complete, .memory.held_reserved, .memory.held_physical, .memory.held_maps]' logs)" \
        "[true,0,0,0]"
    same "$(report_of '[.findings[].rule] - ["fix-refused"]' logs)" "[]"
}

@test "no failed call is left without a finding" {
    for profile in bmg bmg-26.22 bmg-2025 dg2-2024; do
        ZEALIGN_SIM=$profile check_every_failure_is_explained
    done
}
