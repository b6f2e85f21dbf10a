# The patterns of real callers, in every fix mode.
load ../helpers
load ../checks

@test "every caller in every mode: bmg" { check_callers bmg; }

@test "every caller in every mode: bmg-26.22" { check_callers bmg-26.22; }

@test "every caller in every mode: bmg-2025" { check_callers bmg-2025; }

@test "every caller in every mode: dg2-2024" { check_callers dg2-2024; }

@test "every caller in every mode: pvc" { check_callers pvc; }

@test "every caller in every mode: pvc-25.18" { check_callers pvc-25.18; }

@test "every caller in every mode: wsl" { check_callers wsl; }

@test "every caller in every mode: bmg-next" { check_callers bmg-next; }
