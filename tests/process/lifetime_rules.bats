load ../helpers

MAPPED="reserve r 16M; create p 4M; map r 4M p"

# finds SCRIPT 'RULE SEVERITY CONFLICT' DRIVER'S_ANSWER
finds() {
    for way in off:calls off:findings auto:calls auto:findings; do
        ZEALIGN_FIX=${way%:*} ZEALIGN_RECORD=${way#*:} play "$1"
        same "$(logged finding '.rule, .severity, .conflict_seq')" "$2"
        same "$(tail -n 1 <<<"$output")" "$3"
    done
}

@test "mapped-twice, which is legal for host memory" {
    finds "$MAPPED; map r+8M 4M p" "mapped-twice error 3" "map INVALID_ARGUMENT"
    finds "reserve r 16M; create p 4M host; map r 4M p; map r+8M 4M p" "" "map SUCCESS"
}

@test "overlap" {
    finds "$MAPPED; create q 4M; map r+2M 4M q" "overlap error 3" "map SUCCESS"
    finds "$MAPPED; create q 4M; map r 4M q" "overlap error 3" "map INVALID_ARGUMENT"
    has "$stderr" "(call 3)"
}

@test "out-of-bounds" {
    finds "reserve r 4M; create p 4M; map r+2M 4M p" "out-of-bounds error 1" "map INVALID_ARGUMENT"
    finds "reserve r 8M; create p 4M; map r 4M p 2M" "out-of-bounds error 2" "map INVALID_ARGUMENT"
    finds "reserve r 4M; create p 4M; free r 4M; map r 4M p" "out-of-bounds error null" \
        "map INVALID_ARGUMENT"
}

@test "destroy-while-mapped is written before the call, and so before the crash" {
    finds "$MAPPED; destroy p" "destroy-while-mapped error 3" "destroy SUCCESS"
    play "$MAPPED; destroy p; unmap r 4M"
    same "$status" 134
    same "$(jq -r 'select(.seq).type' logs/* | tail -n 2 | xargs)" "finding call"
}

@test "free-mismatch" {
    finds "reserve r 4M; free r 2M" "free-mismatch error 1" "free INVALID_ARGUMENT"
    finds "reserve r 4M; free r+2M 2M" "free-mismatch error 1" "free INVALID_ARGUMENT"
    finds "reserve r 4M; free r 4M; free r 4M" "free-mismatch error 2" "free INVALID_ARGUMENT"
}

@test "free-while-mapped" {
    finds "$MAPPED; free r 16M; destroy p" "free-while-mapped warning 3" "destroy SUCCESS"
}

@test "partial-unmap" {
    finds "$MAPPED; unmap r 2M" "partial-unmap warning 3" "unmap SUCCESS"
}

@test "memory outlives its context, as in Intel's driver" {
    finds "$MAPPED; new-context; unmap r 4M; destroy p; free r 16M" "" "free SUCCESS"
}
