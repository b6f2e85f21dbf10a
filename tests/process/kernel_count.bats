# The reader of /proc/PID/fdinfo. The figures are from Linux's documentation and from public reports.
load ../helpers

KIB=1024 MIB=1048576

# descriptor NUMBER DRIVER CLIENT ADDRESS KEY=VALUE...: each key is written after "drm-".
descriptor() {
    local pair
    mkdir -p fdinfo
    {
        printf 'pos:\t0\nflags:\t02100002\nmnt_id:\t26\nino:\t685\n'
        for pair in "driver=$2" "client-id=$3" "pdev=$4" "${@:5}"; do
            printf 'drm-%s:\t%s\n' "${pair%%=*}" "${pair#*=}"
        done
    } >"fdinfo/$1"
}

# counts EXPECTED [ADDRESS]
counts() {
    run -0 "$T/fdinfo" fdinfo "${2:-0000:03:00.0}"
    same "$output" "$1"
}

@test "xe, as Linux documents it" {
    descriptor 3 xe 3 0000:03:00.0 {total,shared,active,resident,purgeable}-system=0 \
        {total,resident}-gtt="192 KiB" {total,resident}-vram0="23992 KiB" shared-vram0="16 MiB" active-vram0=0 \
        {total,shared,active,resident}-stolen=0 cycles-rcs=28257900 total-cycles-rcs=7655183225 engine-capacity-ccs=4
    counts "$((23992 * KIB)) $((23992 * KIB)) 0 $((192 * KIB))"
}

@test "an Arc A310 under i915 on Linux 6.8, where less is resident than was asked for" {
    descriptor 5 i915 36 0000:3d:00.0 total-local0="2700188 KiB" resident-local0="2698140 KiB" \
        {total,resident}-stolen-local0=0 engine-render="52044119560 ns" engine-capacity-video=2
    counts "$((2698140 * KIB)) $((2698140 * KIB)) 0 0" 0000:3d:00.0
}

@test "an integrated GPU under i915 has all in host RAM, and stolen memory is left out" {
    descriptor 5 i915 71 0000:00:02.0 total-system0="577052 KiB" resident-system0="576984 KiB" \
        purgeable-system0="1200 KiB" {total,resident}-stolen-system0="8 MiB" engine-render="343168960 ns"
    counts "0 0 0 $((576984 * KIB))" 0000:00:02.0
}

@test "tiles add up, in any unit, and so do gtt and system" {
    descriptor 3 xe 3 0001:9a:00.0 resident-vram0="61440 MiB" resident-vram1=4097 resident-gtt="2 MiB" resident-system="4 KiB"
    counts "$((61440 * MIB + 4097)) $((61440 * MIB)) 4097 $((2 * MIB + 4 * KIB))" 0001:9a:00.0
    counts none 0000:9a:00.0
}

@test "a client counts once, however many descriptors it has, and other cards and files not at all" {
    for number in {3..60}; do descriptor "$number" xe 7 0000:03:00.0 resident-vram0="100 MiB"; done
    descriptor 61 xe 8 0000:03:00.0 resident-vram0="1 MiB"
    descriptor 62 xe 9 0000:03:00.1 resident-vram0="5 MiB"
    descriptor 63 amdgpu 1666 0000:0a:00.0 resident-vram="12 KiB" memory-gtt="2048 KiB"
    seq -f 'tfd: %8g events:       19 data:                5  pos:0 ino:2f2c sdev:f' 1000 >fdinfo/64
    cp "/proc/$$/fdinfo/1" fdinfo/1
    counts "$((101 * MIB)) $((101 * MIB)) 0 0"
}

@test "a client's name cannot pass for a count" {
    descriptor 3 xe 3 0000:03:00.0 "client-name=$(printf 'x%.0s' {1..45})drm-resident-vram0:9" resident-vram0=4096
    counts "4096 4096 0 0"
}

@test "an older kernel, WSL2 and a process that has gone give no count" {
    counts none
    descriptor 3 i915 7 0000:03:00.0 engine-render="9288864723 ns" engine-copy="2035071108 ns"
    counts none
    cp "/proc/$$/fdinfo/1" fdinfo/3
    counts none
}

@test "a figure that is not understood gives no count, and not a smaller one" {
    descriptor 3 xe 3 0000:03:00.0 resident-vram0="1 MiB"
    for figure in "" "-1" "12 pages" "1.5 MiB" "99999999999999999999" "17592186044416 MiB"; do
        descriptor 4 xe 4 0000:03:00.0 resident-vram0="$figure"
        counts none
    done
}
