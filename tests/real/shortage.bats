# Why memory ran out, by the kernel's count under Intel's driver.
load real

B60="card 0 (Intel(R) Arc(TM) Pro B60 Graphics)"

# The first finding's cause, and its GiB: held, the driver's own, and outside the process.
counts() {
    report_of '.findings[0] | [.held_physical, .driver_own, .elsewhere] | map((. // 0) / 1073741824 | round) | join(" ")' logs |
        sed "s/^/$(logged finding .cause | cut -d' ' -f1) /"
}

# others_hold MIB: of a B60's 23,347.
others_hold() {
    export FAKE_OTHERS=$1 FAKE_CAPACITY=$((23347 - $1))
}

@test "running out at Map or MakeResident reads as at Create" {
    others_hold 19456
    for script in "create p 6G" "reserve r 6G; create p 6G; map r 6G p" "hold device 6G; resident held 6G"; do
        [[ $script == create* ]] || export FAKE_BACKS_AT_BIND=1
        gives "hold device 1G; resident held 1G; $script" out-of-memory "held outside this process"
        same "$(counts) $(logged finding '(.missing / 1073741824 | round), (.sites | map(.count) | add)')" "rest_is_outside 1 0 19 3 1"
        has "$stderr" "This process holds 1 GiB of 22.799 GiB. The kernel counts 1."
    done
    use_runtime 2025.3.2 2
    PRELOAD=$LIB on_intel "$REAL/hog-2025.3.2" device 6144
    same "$(counts) $(logged finding .call)" "rest_is_outside 0 0 19 zeContextMakeMemoryResident"
}

@test "another card, or the amount that is missing, mends it" {
    others_hold 19456
    gives "hold device 6G" out-of-memory "choose another card with ZE_AFFINITY_MASK"
    gives "hold device $((6144 - $(logged finding '.missing / 1048576 | ceil')))M" ""
}

@test "what others hold is outside the process, on any card, and no rounding is invented" {
    export FAKE_CARDS=b60,b60
    others_hold 11264
    on_driver "repeat 12000 hold device 1100000"
    same "$(counts | cut -d' ' -f1,3,4)" "rest_is_outside 0 11"
    unset FAKE_CAPACITY FAKE_OTHERS
    run -0 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$T/play" "repeat 12000 hold device 1100000"
    lacks "$output" rounding
    FAKE_CARDS=max1550 on_driver "hold device 1G"
    size=$(logged memory '.size / 1048576 | floor' | cut -d' ' -f1)
    FAKE_CARDS=max1550 FAKE_OTHERS=6042 FAKE_CAPACITY=$((size - 6042)) \
        on_driver "alloc device 9G; repeat $((size / 1024 - 5)) hold device 1G"
    same "$(counts | cut -d' ' -f1,3,4)" "rest_is_outside 0 6"
}

@test "a card that small allocations have filled is the driver's own, and larger ones mend it" {
    export FAKE_CAPACITY=23347
    for row in "b60,b60 30000 4K" "b60 1500 1100000"; do
        read -r cards count size <<<"$row"
        FAKE_CARDS=$cards on_driver "hold device 21G; repeat $count hold device $size"
        has "$(counts)" "rest_is_the_drivers"
        has "$stderr" "short, with what the driver holds"
        has "$stderr" "put those together in multiples of 2 MiB"
    done
    FAKE_CARDS=b60,b60 gives "hold device 21G; repeat 60 hold device 2M" ""
}

@test "with no count from the kernel it gives the figures, and no cause" {
    others_hold 13000
    FAKE_NO_COUNT=1 gives "hold device 1G; hold device 20G" out-of-memory "cannot say who holds the rest"
    same "$(counts)" "rest_is_uncounted 1 0 0"
    has "$stderr" "The card counts 13."
    FAKE_OTHERS=0 gives "hold device 20G" out-of-memory "zealign does not know why"
}

@test "a healthy run never reads the kernel's count, and a loop that retries reads it seldom" {
    needs strace
    reads() {
        strace -f -o trace -e trace=openat env LD_PRELOAD="$LIB" "${ON_INTEL[@]}" "$T/play" "$1" &>/dev/null
        count "$(cat trace)" 'fdinfo"'
    }
    export FAKE_CAPACITY=23347
    same "$(reads "hold device 20G; repeat 100 cycle 4M")" 0
    same "$(reads "hold device 20G; hold device 4G")" 1
    [ "$(reads "hold device 20G; repeat 3000 hold device 4G")" -lt 300 ]
}

@test "zealign run names the other processes that it can see on the card" {
    export FAKE_BUS=40 # other suites have processes on the usual card
    build_app "$ROOT/tests/programs/holders.c"
    mkfifo to from
    "${ON_INTEL[@]}" ./app serve 19 <to >from 3>&- &
    exec 8>to
    read -r _ <from
    others_hold 19456
    LD_PRELOAD=$REAL/fake_drm.so run -0 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$T/play" "hold device 6G" 8>&-
    exec 8>&-
    wait $!
    has "$output" "Other processes now on $B60: 19."
    has "$output" "GiB in pid $!:"
    LD_PRELOAD=$REAL/fake_drm.so run -0 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$T/play" "hold device 6G"
    has "$output" "No other process that you may see is now on $B60"
}

@test "what was shared as MPICH does, and then freed, is named; closing it mends that" {
    build_app "$ROOT/tests/programs/holders.c"
    mkfifo back
    share() {
        rm -rf logs
        # shellcheck disable=SC2094 # a pipe
        FAKE_CAPACITY=23347 ZEALIGN_LOG=logs LD_PRELOAD=$LIB "${ON_INTEL[@]}" ./app share-by-extension 30 <back 2>said |
            "${ON_INTEL[@]}" ./app open-each "$1" >back
    }
    share 0
    has "$(cat said)" "refused 1 GiB, after 22 GiB was freed while shared"
    share 1
    same "$(cat said)" ""
}

@test "47 of 500 MiB fit a B60, and 50 do not" {
    gives "repeat 47 hold device 500M" ""
    gives "repeat 50 hold device 500M" out-of-memory "is overfull by"
}

@test "shared memory for a discrete card counts" {
    FAKE_CAPACITY=23347 gives "hold shared 20G; hold device 3G" out-of-memory "Device memory has run out. This process holds 20 GiB of"
}

@test "an integrated GPU's memory and pinned memory are one" {
    export FAKE_CARDS=lnl
    on_driver "hold device 1G"
    most=$(logged memory 'select(.size).size * 0.6 / 1073741824 | ceil' | cut -d' ' -f1)
    gives "repeat $most hold device 1G" ""
    for order in "device host" "host device"; do
        gives "repeat $most hold ${order% *} 1G; repeat $most hold ${order#* } 1G; die kill" out-of-memory "is overfull by"
        has "$stderr" "of pinned memory, which is the same memory on an integrated GPU"
    done
}

@test "a peer's mirror in host RAM is named for a process that was killed" {
    export FAKE_CARDS=b60,b60
    run -137 "$ZEALIGN" run --log logs -- "${ON_INTEL[@]}" "$T/play" "hold device 13G; device 1; resident held 13G; die kill"
    for said in "$output" "$("$ZEALIGN" report logs)"; do
        has "$said" "Mirrored: 13 GiB is one card's memory that was made resident on another"
        has "$said" "with ZE_AFFINITY_MASK"
    done
}

@test "a Reserve that fails for the number of cards is told to take one, which mends it" {
    export FAKE_CARDS=b60,b60,b60,b60
    gives "reserve r 16T 0x100000000000000" out-of-memory "Give each process one card, with ZE_AFFINITY_MASK"
    lacks "$stderr" "Free reservations"
    ZE_AFFINITY_MASK=0 gives "reserve r 16T 0x100000000000000" ""
}

@test "an address that is mapped again, with two cards, is a clue when the command fails" {
    first="reserve r 4M; create p 2M; create q 2M; map r 2M p; put r A; device 1; see r; device 0; unmap r 2M"
    FAKE_CARDS=b60,b60 run -7 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$T/play" "$first; map r 2M q; put r B; device 1; see r; die _exit"
    lacks "$output" "see B"
    has "$output" "zeVirtualMemMap used an address that had been mapped before"
    FAKE_CARDS=b60,b60 run -7 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$T/play" "$first; map r+2M 2M q; put r+2M B; device 1; see r+2M; die _exit"
    has "$output" "see B"
    lacks "$output" "mapped before"
    run -7 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$T/play" "reserve r 4M; create p 2M; map r 2M p; unmap r 2M; map r 2M p; die _exit"
    has "$output" "no call that zealign watches failed"
}

@test "an address that the driver does not find has its result named" {
    run -7 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$T/play" "reserve r 2M; range r; die _exit"
    has "$output" "zeMemGetAddressRange, with ZE_RESULT_ERROR_ADDRESS_NOT_FOUND"
}

@test "a SYCL program that allocated nothing itself has no peak" {
    for adapter in 1 2; do
        use_runtime 2025.3.2 "$adapter"
        run -0 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$REAL/hog-2025.3.2" device
        lacks "$output" "Peak of"
    done
}

@test "no line is blamed for a block of SYCL's pool, and its variable shows the true line" {
    for adapter in 1 2; do
        use_runtime 2025.3.2 "$adapter"
        run -0 "$ZEALIGN" run --log "pool-$adapter" -- "${ON_INTEL[@]}" "$REAL/pools-2025.3.2" swap
        has "$output" "by SYCL's pool, first taken by borrow at pools.cpp:"
        has "$output" "UR_L0_DISABLE_USM_ALLOCATOR=1 shows the true lines"
        lacks "$("$ZEALIGN" report --format github "pool-$adapter")" "file="
        UR_L0_DISABLE_USM_ALLOCATOR=1 run -0 "$ZEALIGN" run -- "${ON_INTEL[@]}" "$REAL/pools-2025.3.2" swap
        has "$output" "80 MiB by keep at pools.cpp:"
        lacks "$output" borrow
    done
}

@test "async_malloc and async_free with no wait are told to wait, which mends it" {
    use_runtime 2025.3.2 2
    others_hold 18000
    PRELOAD=$LIB on_intel "$REAL/pools-2025.3.2" async
    has "$status $stderr" "1 zealign: warning [out-of-memory]"
    has "$stderr" "until the queue is waited on"
    lacks "$stderr" "free its objects"
    PRELOAD=$LIB on_intel "$REAL/pools-2025.3.2" async-wait
    same "$status $stderr" "0 "
}

@test "two processes in which JAX takes most of the card are told of its variable" {
    cp "$T/play.so" xla_oneapi_plugin.so
    jax=("${ON_INTEL[@]}" "$T/plugin_host" ./xla_oneapi_plugin.so)
    FAKE_OTHERS=17510 FAKE_CAPACITY=5837 run -0 "$ZEALIGN" run -- "${jax[@]}" "hold device 17510M"
    has "$output" XLA_PYTHON_CLIENT_PREALLOCATE=false
    lacks "$output" "End the card's other users"
    for name in first second; do ZEALIGN_LOG=$name.jsonl preloaded "${jax[@]}" "hold device 17510M"; done
    # As if the first had lived on.
    sed -i '/"serial":1/s/"time_ns":[0-9]*/"time_ns":9000000000000000000/' first.jsonl
    run -0 "$ZEALIGN" report first.jsonl second.jsonl
    has "$output" "2 processes held at least"
    has "$output" XLA_PYTHON_CLIENT_PREALLOCATE=false
    lacks "$output" "Run fewer processes"
}
