# shellcheck shell=bash
# What the suites that run the program `walker` share.

WALKER_CASES=(shapes signals generated garbage damaged-tables reload unloading locked)

# walks CASE [SEED]: with the programs in $WALKER, started by the words of $LAUNCH.
walks() {
    local -a launch
    read -ra launch <<<"${LAUNCH:-}"
    echo "case $*"
    run -0 timeout 60 "${launch[@]}" "${WALKER:-$T/stacks}/walker" "$@"
    same "${lines[-1]}" well
}

walks_in_every_case() {
    local case
    for case in "${WALKER_CASES[@]}"; do walks "$case"; done
}

# as_on_old_glibc FILE COPY: a copy that does not find _dl_find_object, as before glibc 2.35.
as_on_old_glibc() {
    LC_ALL=C sed 's/_dl_find_object/_dl_lost_object/g' "$1" >"$2"
    has "$(nm -D "$2")" _dl_lost_object
}
