# The library's stack walker. tests/stacks/walker*.c have the cases.
load ../helpers
load ../caller
load ../stacks/walker

@test "the walker gives glibc's frames, for frames of every shape, in threads and in their children" {
    for seed in 1 2 3; do walks shapes "$seed"; done
}

@test "a signal handler can take a stack, even in the middle of a walk" { walks signals; }

@test "a walk ends at generated code" { walks generated; }

@test "a walk survives garbage above a fiber, whose memory changes from one to the next" {
    for seed in $(seq "${SEEDS:-5}"); do walks garbage "$seed"; done
}

@test "a walk survives damaged unwinding tables" {
    for seed in $(seq "${SEEDS:-5}"); do walks damaged-tables "$seed"; done
}

@test "a plugin gets neither the rule nor the name of the one that lay there before" { walks reload; }

@test "a walk is right while another thread loads and unloads" { walks unloading; }

@test "the first walk takes no lock, is no cancellation point and keeps errno" { walks locked; }

@test "the first walk makes no system call but futex" { walks filtered; }

@test "the walker does all this without _dl_find_object" {
    cp "$T"/stacks/{walker,*_frame.so} .
    as_on_old_glibc "$T/stacks/libwalk.so" libwalk.so
    WALKER=$PWD walks_in_every_case
    WALKER=$PWD walks filtered
}

@test "the walker uses nothing of libc that allocates, locks or unwinds" {
    used=$(nm -u -j "$BUILD"/tests/stacks/parts.o | sort -u)
    has "$used" syscall
    same "$(grep -E 'alloc|free|^dl|mutex|backtrace|Unwind' <<<"$used")" ""
    lacks "$(nm -D -u "$LIB")" backtrace
}

run_play() {
    run --separate-stderr timeout 60 env LD_PRELOAD="${PRELOAD:-}" "${PLAY:-$T/play}" "$1"
}

@test "not even the first call waits for a thread in dl_iterate_phdr, on a new glibc or an old one" {
    as_on_old_glibc "$LIB" libzealign.so
    for library in "$LIB" "$PWD/libzealign.so"; do
        for program in play play_opened; do
            LIB=$library PLAY=$T/$program in_each_setting check_no_call_waits_after lock-list
        done
    done
}

@test "no call adds more than 4 KiB of stack on an old glibc either" {
    as_on_old_glibc "$LIB" libzealign.so
    LIB=$PWD/libzealign.so check_stack
}
