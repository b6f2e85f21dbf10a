# The GitHub workflow of docs/ci.md. Its `run:` steps are run here as a bare runner would run them.
load ../helpers
load newcomer

# of_workflow SED_SCRIPT
of_workflow() {
    # shellcheck disable=SC2016 # Markdown's backquotes
    sed -n '/^```yaml$/,/^```$/p' "$ROOT/docs/ci.md" | sed -n "$1"
}

# step NAME: with what earlier steps have added to GITHUB_PATH and GITHUB_ENV.
step() {
    local home=$BATS_TEST_TMPDIR/home variables commands
    commands=$(of_workflow "/- name: $1\$/,/^\$/s/^          //p")
    [ -n "$commands" ] || return
    mapfile -t variables <../variables
    as_newcomer "$home" "${variables[@]}" PATH="$(tac ../path | tr '\n' :)$home/bin:/usr/bin:/bin" \
        GITHUB_PATH="$PWD/../path" GITHUB_ENV="$PWD/../variables" GITHUB_WORKSPACE="$PWD" bash -ec "$commands"
}

@test "on a runner with no GPU, the workflow is red at the bug's line, and green once that is mended" {
    needs_newcomers_tools
    touch path variables
    cp -r "$ROOT/examples" project
    cd project
    git clone -q "file://$ROOT" third_party/zealign
    mapfile -t steps < <(of_workflow 's/^ *- name: //p')
    same "${steps[*]: -3}" "Build Gate Report"
    same "$(of_workflow '/ run:/p' | wc -l)" "${#steps[@]}"
    for name in "${steps[@]::${#steps[@]}-2}"; do step "$name"; done

    run -8 step Gate # the status is ctest's
    has "$output" "error [one-byte-query]"
    run -1 step Report
    has "$output" "::error file=pool.cpp,line=$(grep -n 'physical_mem chunk(' pool.cpp | cut -d: -f1),"
    has "$(<"$(of_workflow 's/^ *path: //p')")" one-byte-query

    # The example checks what its kernel wrote, so it passes only on an engine.
    sed -i 's/granule = .*;/granule = 2 * 1024 * 1024;/' pool.cpp
    rm -r zealign-logs zealign.html
    step Build
    run -0 step Gate
    has "$output" "zealign: clean"
    run -0 step Report
    lacks "$output" ::error
}
