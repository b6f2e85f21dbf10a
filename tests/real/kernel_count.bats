# The stand-in kernel's count of memory, as the reader finds it under Intel's driver.
load real

# The driver holds up to 200 MiB of its own, so the figures are given in thousands of MiB.
thousands() {
    awk '$2 ~ /^[0-9]+$/ { $2 = int($2 / 1000); $3 = int($3 / 1000) } 1' <<<"$output" | paste -sd,
}

@test "the count follows device and host memory, under xe and under i915" {
    for card in b60 a770 a770-i915; do
        FAKE_CARDS=$card on_intel "$REAL/count" show device 1000 host 2000 show map 3000 show
        same "$card $(thousands)" "$card 03:00 0 0,03:00 1 2,03:00 4 2"
    done
    FAKE_CARDS=a770 on_intel "$REAL/count" device 1000 free show
    same "$(thousands)" "03:00 0 0"
}

@test "each card has its own address and count, and an integrated GPU's is all in host RAM" {
    FAKE_CARDS=b60,b60 on_intel "$REAL/count" device 1000 show
    same "$(thousands)" "03:00 1 0,04:00 0 0"
    FAKE_CARDS=lnl on_intel "$REAL/count" device 1000 show
    same "$(thousands)" "00:02 0 1"
}

@test "an older kernel has no count" {
    FAKE_NO_COUNT=1 on_intel "$REAL/count" device 1000 show
    same "$output" "03:00 none"
}

@test "another process can read the count" {
    mkfifo to from
    "${ON_INTEL[@]}" "$REAL/count" device 1000 wait <to >from 3>&- &
    exec 8>to
    read -r _ <from
    on_intel "$REAL/count" of $! 3
    exec 8>&-
    wait $!
    same "$(thousands)" "03:00 1 0"
}

@test "memory runs out when a buffer is made, or else when it is first bound" {
    export FAKE_CAPACITY=1500
    on_intel "$REAL/count" device 1000 device 1000 map 1000 show
    same "$(thousands)" "allocate OUT_OF_DEVICE_MEMORY,create OUT_OF_DEVICE_MEMORY,03:00 1 0"
    FAKE_BACKS_AT_BIND=1 on_intel "$REAL/count" device 1000 device 1000 map 1000 show
    same "$(thousands)" "resident OUT_OF_DEVICE_MEMORY,map OUT_OF_DEVICE_MEMORY,03:00 1 0"
}

@test "memory that is freed while another process has it open leaves the count, but not the card" {
    mkfifo {to,from}-{owner,opener}
    FAKE_CAPACITY=1500 "${ON_INTEL[@]}" "$REAL/count" device 1000 export wait free show device 1000 wait device 1000 show \
        <to-owner >from-owner 3>&- &
    exec 7>to-owner 6<from-owner
    read -r _ <&6
    "${ON_INTEL[@]}" "$REAL/count" import wait <to-opener >from-opener 3>&- 7>&- &
    exec 8>to-opener
    read -r _ <from-opener
    echo >&7
    output=$(sed /waiting/q <&6)
    exec 8>&-
    wait $!
    exec 7>&-
    output+=$'\n'$(cat <&6)
    same "$(thousands)" "03:00 0 0,allocate OUT_OF_DEVICE_MEMORY,waiting,03:00 1 0"
}
