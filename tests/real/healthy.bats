# What a healthy host must not notice, on Intel's drivers. docs/host.md has the list that these hold
# the library to.
load real

PAIR="reserve r 8M; create p 2M; create q 1M; map r 2M p; map r+2M 1M q; fill r 2M P; fill r+2M 1M Q"
PAIR_IS_RIGHT="check r 2M P; check r+2M 1M Q"

# as_bare SCRIPT MODE...: it ends well without the library, and gives the same in each mode.
as_bare() {
    local bare mode
    on_intel "$T/play" "$1"
    same "$status" 0
    bare=$output
    for mode in "${@:2}"; do
        ZEALIGN_FIX=$mode on_driver "$1"
        same "$mode: $status $output" "$mode: 0 $bare"
    done
}

@test "under fit, addresses do not run out: 50,000 steps of 1 GB on one card, and 2,000 of 4 GB on eight" {
    use_driver current
    export ZEALIGN_FIX=fit ZEALIGN_PRINT=none
    on_driver "hold device 5000000; rotate 50000 1000000000"
    [[ ${lines[1]} =~ ^rotate\ SUCCESS\ ([0-9]+)$ ]]
    ((BASH_REMATCH[1] >= 500))
    FAKE_CARDS=b60,b60,b60,b60,b60,b60,b60,b60 on_driver "hold device 5000000; rotate 2000 4000000000"
    has "${lines[1]}" "rotate SUCCESS"
}

@test "under fit, the first 4,096 large allocations keep their 2 MiB addresses, and a refused one does not count" {
    use_driver current
    for watched in all virtual; do
        FAKE_CARDS=a770 ZEALIGN_WATCH=$watched ZEALIGN_FIX=fit on_driver "alloc device 600G; hold device 64K; rotate 5000 5184K"
        [[ ${lines[2]} =~ ^rotate\ SUCCESS\ ([0-9]+)$ ]]
        ((BASH_REMATCH[1] >= 4096 && BASH_REMATCH[1] < 5000))
    done
}

@test "under fit, a Set loses no map after a refused Map has changed the driver's attribute" {
    use_driver current
    as_bare "$PAIR; create s 1M; map r+2M 1M s 0 0; set r 3M 1; $PAIR_IS_RIGHT" "${MODES[@]}"
    has "$(outcome)" "P is right,Q is right"
    ZEALIGN_FIX=fit on_driver "reserve r 8M; create p 3M; create q 1M; create s 1M; map r 3M p; map r+3M 1M q; fill r 3M P
        ; fill r+3M 1M Q; map r+3M 1M s 0 0; set r 4M 1; check r 3M P; check r+3M 1M Q"
    same "$(outcome)" "map INVALID_ARGUMENT,P is right,Q is right"
}

@test "with the fix off, a Set that loses a map after a refused Map gets its finding" {
    use_driver current
    gives "$TWO_MAPS; create s 2M; map r+2M 2M s 0 0; set r 4M 1" "overlap access-remaps"
    gives "$TWO_MAPS; unseen set r+4M 2M 2; set r 4M 1" access-remaps
    gives "$TWO_MAPS; unseen set r+4M 2M 2; set r 4M 2" ""
}

@test "under fit, a Set loses no map that zealign has not seen, nor a host map, nor an offset" {
    use_driver current
    as_bare "${PAIR//map r/unseen map r}; set r 3M 2; $PAIR_IS_RIGHT" fit
    ZEALIGN_FIX=fit gives "reserve r 8M; create p 4M; map r 4M p; fill r 4M P; unmap r 4M; map r 2M p 2M; set r 2M 2
        ; check r 2M P 2M; create h 2M host; map r+4M 2M h; set r+4M 2M 2; range r+4M" ""
    same "$(outcome)" "P is right,range SUCCESS 2097152"
}

@test "under fit, two threads that set the access of their own maps lose none" {
    use_driver current
    for _ in 1 2 3; do
        ZEALIGN_FIX=fit ZEALIGN_PRINT=none PRELOAD=$LIB on_intel "$T/neighbours" 2000
        same "$status $output" "0 abcd"
    done
}

@test "grow does not lengthen a map over one that zealign has not seen" {
    use_driver current
    ZEALIGN_FIX=grow gives "reserve r 8M; create q 64K; unseen map r+3M 64K q; put r+3M Q; create p 3M; map r 3M p
        ; see r+3M" fix-refused
    same "$(outcome)" "map UNSUPPORTED_SIZE,see Q"
}

@test "mapping host memory again reads no file, and is no cancellation point" {
    use_driver current
    needs strace
    local again="reserve r 8M; create p 2M host; map r 2M p; unmap r 2M"
    as_bare "$again; cancelled map r 2M p" off fit
    maps_read() {
        ZEALIGN_PRINT=none strace -f -e trace=%file env LD_PRELOAD="$LIB" "${ON_INTEL[@]}" "$T/play" "$1" 2>&1 | grep -c /maps
    }
    same "$(maps_read "$again; map r 2M p; unmap r 2M; map r 2M p")" "$(maps_read "$again")"
    gives "$again; squat r+1M; map r 2M p" address-taken
    gives "$again; map r+2M 2M p; create q 4M host; unmap r+2M 2M; map r+2M 4M q; unmap r+2M 4M; map r 4M q" ""
}

@test "a pNext that the driver never reads may hold anything" {
    use_driver legacy
    as_bare "careless create 2M" "${MODES[@]}"
    use_driver oldest
    as_bare "careless host 2M; careless shared 2M; careless host 600G" off fit
}

@test "the library's own memory keeps out of the holes that unmapped host memory leaves" {
    use_driver current
    as_bare "doze 500; cycle 4M" off grow
    same "$(rules)" ""
}

@test "under fit, a Set past the end of its reservation is still refused" {
    use_driver current
    as_bare "reserve r 8M; set r+1 8M 2; set r+4K 8M 2; set r+64K 8M 2; set r+1M 7M 2" fit
    same "$(outcome)" "set INVALID_ARGUMENT,set INVALID_ARGUMENT,set INVALID_ARGUMENT"
}
