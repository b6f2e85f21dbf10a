# The guides, followed from a fresh clone and an empty home. What they show is what is printed.
load ../helpers
load newcomer

setup_file() {
    needs_newcomers_tools
    git clone -q "file://$ROOT" "$BATS_FILE_TMPDIR/clone"
    cd "$BATS_FILE_TMPDIR/clone" || return
    follow_guide "$ROOT/docs/start.md"
}

follow_guide() {
    as_newcomer "$BATS_FILE_TMPDIR/home" NO_COLOR=1 python3 "$ROOT/tests/install/follow_guide.py" "$@"
}

in_new_shell() {
    follow_guide "$ROOT/docs/start.md:3. In each new shell" "$ROOT/docs/$1"
}

# First, since the other guides must still work beside the SYCL that dpnp installs.
@test "the line that holds the memory is found, in C++ and in Python" {
    in_new_shell out-of-memory.md
}

@test "a program is explained, fixed and mended" {
    in_new_shell explain.md
}

@test "ctest is gated" {
    in_new_shell ci.md
}

@test "the page on trouble shows what is printed" {
    in_new_shell trouble.md
}
