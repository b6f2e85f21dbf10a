# Holds the library to the list in docs/host.md, on long random programs that need no fix.
load real

# What the kernel is given. Below 2 MiB, an address depends on what lies before it in the heap. The
# lines are sorted, since the driver's own threads make its first buffers in any order.
kernel_sees() {
    rm -f buffers binds && touch binds
    FAKE_BUFFERS=buffers FAKE_BINDS=binds on_intel "$T/healthy" "${FIRST_SEED:-1}" 8000 4
    same "$status $output" "0 done"
    { cat buffers && awk '{ print $1, $2, ($2 >= 2097152 ? $3 : "") }' binds; } | sort >"$1"
}

check_kernel_sees_the_same() {
    local mode
    kernel_sees bare
    (($(wc -l <bare) > 1000))
    for mode in "${MODES[@]}"; do
        echo "${FAKE_CARDS:-$DRIVER}, $mode"
        ZEALIGN_FIX=$mode PRELOAD=$LIB kernel_sees ours
        cmp bare ours
    done
    ZEALIGN_FIX=grow ZEALIGN_WATCH=virtual PRELOAD=$LIB kernel_sees ours
    cmp bare ours
}

@test "the kernel gets the same buffers and binds as without the library, in every mode" {
    use_driver current
    for cards in b60 max1550 lnl b60,b60; do FAKE_CARDS=$cards check_kernel_sees_the_same; done
    ON_I915=1 FAKE_CARDS=a770-i915 check_kernel_sees_the_same
}

# Even without the library, this driver lists a submission's objects in another order each time.
@test "24.35 gets the same buffers; under fit it gets as many, of about the same size in all" {
    use_driver legacy
    kernel_sees seen && mv buffers bare
    for mode in off query grow auto; do
        ZEALIGN_FIX=$mode PRELOAD=$LIB kernel_sees seen
        cmp bare buffers
    done
    ZEALIGN_FIX=fit PRELOAD=$LIB kernel_sees seen
    paste bare buffers | awk '{ a += $1; b += $2 } NF != 2 { exit 1 } END { exit !(b > 0.98 * a && b < 1.02 * a) }'
}

PROGRAM=("$T/healthy" "${FIRST_SEED:-1}" 2000 4)

# traced FILE VARIABLE=VALUE...: how often PROGRAM makes each system call at the `start` and in the `work`.
traced() {
    rm -rf logs
    strace -f -qq -o trace env "${@:2}" "${ON_INTEL[@]}" "${PROGRAM[@]}" >/dev/null 2>printed
    # The stand-in kernel sleeps while it waits, as often as the timing has it.
    awk '$2 ~ /^clock_nanosleep/ { next }
        / execve\(.*ld-linux/ { delete count; marks = 0 }
        $2 ~ /^getppid\(/ { marks++ }
        match($2, /^[a-z_0-9]+\(/) { count[(marks == 1 ? "work " : "start ") substr($2, 1, RLENGTH - 1)]++ }
        END { for (call in count) print call, count[call]; exit marks != 2 }' trace >"$1"
}

# listed ROW...: the system calls in those rows of the manual's table.
listed() {
    local row
    # shellcheck disable=SC2016 # Markdown's quotes
    for row in "$@"; do grep "^| $row" "$ROOT/docs/host.md" || echo "no row $row" >&2; done | grep -o '`[a-z_0-9]*`' | tr -d '`'
}

# unlisted PART ROW...: the calls that ./ours makes more often than ./bare, and that those rows lack.
unlisted() {
    awk -v part="$1" '$1 == part && FILENAME == "bare" { bare[$2] = $3 }
        $1 == part && FILENAME == "ours" && $3 > bare[$2] { print $2 }' bare ours |
        grep -v -x -F "$(listed "${@:2}")" | xargs
}

# added_in_work: how many more calls ./ours makes in the work, but for waiting on other threads.
added_in_work() {
    awk '$1 == "work" && $2 != "futex" { sum += FILENAME == "ours" ? $3 : -$3 } END { print sum }' bare ours
}

@test "the library makes no system call that the manual does not list" {
    needs strace
    use_driver current
    local mode starting=("As the process starts" "Now and then")
    traced bare
    for mode in "${MODES[@]}"; do
        traced ours LD_PRELOAD="$LIB" ZEALIGN_FIX="$mode" ZEALIGN_PRINT=findings
        same "$mode: $(unlisted start "${starting[@]}")$(unlisted work "Now and then")" "$mode: "
        (($(added_in_work) < 40))
    done
    traced ours LD_PRELOAD="$LIB"
    (($(added_in_work) > 1000))
    same "$(unlisted start "${starting[@]}" "For each line")$(unlisted work "Now and then" "For each line")" ""
    traced ours LD_PRELOAD="$LIB" ZEALIGN_LOG=logs
    has "$(unlisted work "Now and then")" pwrite64
    same "$(unlisted start "${starting[@]}" "To open a log" "For each record")$(unlisted work "Now and then" "For each record")" ""
}

@test "a thread of Python adds only the system calls that the manual lists" {
    needs strace python3
    use_driver current
    PROGRAM=("$(python3 -c 'import sys; print(sys.executable)')" "$ROOT/tests/real/python_worker.py" "$T/play.so")
    traced bare
    traced ours LD_PRELOAD="$LIB" ZEALIGN_PRINT=findings
    has "$(unlisted work "Now and then")" process_vm_readv
    same "$(unlisted work "Now and then" "For Python's frames")" ""
}

@test "threads that race through healthy calls get no finding, in any mode" {
    use_driver current
    for mode in "${MODES[@]}"; do
        ZEALIGN_FIX=$mode ZEALIGN_RECORD=findings PRELOAD=$LIB on_intel "$T/healthy" "${FIRST_SEED:-1}" 40000 4 racing
        same "$status $output$stderr$(rules)$(logged fix .call)" "0 done"
    done
}
