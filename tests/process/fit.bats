# The fit fix on the simulator. properties.bats has its random programs, and cases.bash what it shares
# with Intel's driver.
load ../helpers
load ../cases

EMPTY="state reservations=1 physicals=0 maps=0 bytes=0 overlaps=0 rebinds=0"
CHUNK="reserve r 16M; create p 5M"
PLACE="r+512K 5M"

on_driver() {
    play "$1"
}

fit() {
    ZEALIGN_FIX=fit play "$1"
}

@test "bytes, sizes, and what pieces cannot serve" { check_fit_on_26_27; }

@test "a chunk is cut only as far as the driver makes that necessary" {
    fit "$CHUNK; map r 5M p; state"
    has "$output" "physicals=2 maps=2 bytes=5242880 "
    ZEALIGN_SIM=bmg-2025 fit "$CHUNK; map $PLACE p; state"
    has "$output" "physicals=2 maps=2 bytes=5242880 "
    fit "reserve r 5M; create p 5M; create q 5M; map r 5M p; state"
    has "$output" "physicals=2 maps=1 bytes=$((10 * 1048576)) "
    same "$(logged call 'select(.call | test("Create")) | .sent_size')" "6291456 4194304"
}

@test "a reservation whose object is unmapped for a while is not given to another" {
    fit "reserve r 5M; create p 5M; map r 5M p; unmap r 5M; create q 5M"
    same "$(logged call 'select(.call | test("Create")) | .sent_size')" "6291456 4194304"
}

@test "an object that was grown for another's reservation is still packed" {
    for profile in bmg bmg-2025; do
        ZEALIGN_SIM=$profile fit "reserve x 5M; $CHUNK; create q 1M; map r+5M 1M q; put r+5M Q; map r 5M p
            ; put r+4M T; see r+5M; see r+4M; unmap r 6M; destroy p; destroy q; free x 5M; state"
        same "$(outcome)" "see Q,see T,$EMPTY"
    done
}

# The driver's calls: the refused body, the body, then a Create and a Map for the head and the tail.
@test "whichever piece fails, the caller gets the driver's result, and nothing is left" {
    for nth in 2 3 4 5 6; do
        for result in OUT_OF_DEVICE_MEMORY OUT_OF_HOST_MEMORY; do
            fit "$CHUNK; fail $nth $result; map $PLACE p; state; map $PLACE p; put r+5M T; see r+5M
                ; unmap $PLACE; destroy p; state"
            same "$(outcome)" "map $result,${EMPTY/0 maps=0 bytes=0/1 maps=0 bytes=4194304},see T,$EMPTY"
            same "$(rules) $(report_of .memory.held_physical logs)" "out-of-memory 0"
        done
    done
}

@test "a failed second map keeps the pieces and their bytes" {
    for nth in 1 2 3; do
        fit "$CHUNK; map $PLACE p; put r+5M T; unmap $PLACE; fail $nth OUT_OF_DEVICE_MEMORY; map $PLACE p; state
            ; map $PLACE p; see r+5M"
        has "$(outcome)" "map OUT_OF_DEVICE_MEMORY,state reservations=1 physicals=3 maps=0"
        has "$output" "see T"
    done
}

@test "a piece that fails an Unmap or a Set fails the call, and an Unmap can be repeated" {
    for nth in 1 2 3; do
        fit "$CHUNK; map $PLACE p; fail $nth DEVICE_LOST; unmap $PLACE; unmap $PLACE; destroy p; state"
        same "$(outcome) $(rules)" "unmap DEVICE_LOST,$EMPTY call-failed"
        fit "$CHUNK; map $PLACE p; fail $nth UNKNOWN; unmap $PLACE; destroy p; state"
        same "$(outcome) $(rules)" "unmap UNKNOWN,$EMPTY call-failed"
        fit "$CHUNK; map $PLACE p; fail $((2 * nth - 1)) DEVICE_LOST; set $PLACE 2"
        same "$(outcome)" "set DEVICE_LOST"
    done
}

@test "pieces are never laid over another map, nor outside the reservation" {
    fit "$CHUNK; create q 1M; map r+4M 1M q; put r+4M Q; map r 5M p; map r+12M 5M p; see r+4M; state"
    has "$(outcome)" "map INVALID_ARGUMENT,map INVALID_ARGUMENT,see Q,state reservations=1 physicals=2 maps=1 "
    same "$(rules)" "fix-refused overlap out-of-bounds fix-refused"
}

@test "a size or an address that no page allows stays refused" {
    for mode in grow fit; do
        ZEALIGN_FIX=$mode play "$CHUNK; map r+4K 5M p; map r+2M 5M p; unmap r+4K 8M; unmap r+2M 5124K; create q 5124K"
        same "$(count "$output" UNSUPPORTED)" 4
    done
}

@test "an Unmap with an odd size takes the whole chunk on a driver that takes a whole map so" {
    ZEALIGN_SIM=bmg-2025 fit "$CHUNK; map r 5M p; unmap r 5000000; destroy p; state"
    same "$(outcome)" "$EMPTY"
}

@test "an export of a chunk in pieces is refused, and one of an object with its own reservation is not" {
    fit "$CHUNK; map r 5M p; export r+4M; reserve s 7M; create q 7M; map s 7M q; share s"
    same "$(outcome) $(logged finding '.rule, .call')" "export INVALID_ARGUMENT fix-refused zeMemGetAllocProperties"
}

@test "an object that has been shared is not cut afterwards" {
    fit "reserve r 8M; create p 4M; share p; map r+1M 4M p"
    same "$(outcome) $(rules)" "map UNSUPPORTED_ALIGNMENT fix-refused"
}

@test "a range of small maps is unmapped, although its size is refused" {
    fit "reserve r 8M; create p 1M; create q 1M; map r+1M 1M p; map r+3M 1M q; unmap r+1M 3M; unmap r+1M 3M; state"
    same "$(outcome)" "state reservations=1 physicals=2 maps=0 bytes=2097152 overlaps=0 rebinds=0"
}

@test "the announcement says why an object is made smaller than was asked" {
    ZEALIGN_FIX=fit play "reserve r 64M; create p 7M; map r 7M p"
    has "$stderr" "zePhysicalMemCreate: 7340032 -> 6291456, and the rest when it is mapped"
}
