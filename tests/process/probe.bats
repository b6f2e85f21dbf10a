load ../helpers

probe_json() {
    "$ZEALIGN" probe --json "${@:2}" | jq -cr "$1"
}

@test "the usual sizes, the step and the exposure" {
    same "$(probe_json '[.devices[].page_sizes[].page_size / 1024]' --sim)" \
        "[64,64,64,64,2048,2048,2048,2048,2048,2048,2048,2048,2048,2048]"
    same "$(probe_json '.devices[] | [.one_byte_page_size, .step_size, .exposed]' --sim)" \
        "[65536,2097152,true]"
    run -0 "$ZEALIGN" probe --sim
    has "$output" "get_mem_granularity hands out: 64 KiB"
    has "$output" "steps up to 2 MiB at 2097152 bytes"
    has "$output" "EXPOSED"
}

@test "given sizes, each with the next legal one" {
    same "$(probe_json '[.devices[0].page_sizes[] | [.size, .legal_size]]' --sim "$ASKED" 5M "1.5 GiB" 1.5 GiB 0x200000)" \
        "[[$ASKED,$LEGAL],[5242880,6291456],[1610612736,1610612736],[1610612736,1610612736],[2097152,2097152]]"
    run -2 "$ZEALIGN" probe --sim 5X
    has "$output" "'5X' is not a size"
}

@test "every driver, device and sub-device" {
    cp "$SIM" second.so
    export ZE_ENABLE_ALT_DRIVERS=$SIM,$PWD/second.so ZEALIGN_SIM=pvc
    same "$(probe_json '.devices[] | "\(.position):\(.page_sizes[0].page_size / 1073741824)"' 8G | xargs)" \
        "0.0:8 0.0.0:8 0.0.1:8 1.0:8 1.0.0:8 1.0.1:8"
}

@test "it shows the driver's own answer even when the fix is preloaded" {
    ZEALIGN_FIX=auto ZEALIGN_LOG=logs run -0 preloaded "$ZEALIGN" probe 1
    same "$(logged start .settings.ZEALIGN_FIX)" off
    has "$output" "hands out: 64 KiB"
}

@test "without a device or a loader it says what to install" {
    ZE_ENABLE_ALT_DRIVERS=/none run -2 "$ZEALIGN" probe
    has "$output" libze-intel-gpu1
    has "$output" --sim
    cp "$ZEALIGN" .
    echo "not a library, though long enough to be mistaken for the start of one" >libze_loader.so.1
    LD_LIBRARY_PATH=$PWD run -2 ./zealign probe
    has "$output" "Install libze1"
    has "$output" --sim
}

@test "it names the driver, and claims no single step under WSL2" {
    run -0 "$ZEALIGN" probe --sim=wsl
    has "$output" "read from source, never run), driver 26.27 (build 39122)"
    has "$output" EXPOSED
    lacks "$output" "steps up"
    same "$(probe_json '.devices[] | [.driver_release, .exposed, .step_size]' --sim=wsl)" '["26.27",true,null]'
}

@test "it shows the limit on ordinary allocations" {
    run -0 "$ZEALIGN" probe --sim=dg2-2024 6G 2G
    has "$output" "malloc_device): 4294959104 bytes"
    same "$(grep "over the limit" <<<"$output" | awk '{ print $2 }')" 6
    same "$(probe_json '.devices[].max_allocation' --sim=dg2-2024)" 4294959104
}

@test "--sim needs no loader" {
    cp "$ZEALIGN" "$SIM" .
    echo "not a library, though long enough to be mistaken for the start of one" >libze_loader.so.1
    LD_LIBRARY_PATH=$PWD run -0 ./zealign probe --sim
    has "$output" EXPOSED
}

@test "the self-test shows the bug and each fix, and how a driver differs from what is known" {
    run -0 "$ZEALIGN" probe --self-test --sim=bmg-next
    grep -E '^  off +UNSUPPORTED_SIZE +UNSUPPORTED_SIZE +no card can reach it$' <<<"$output"
    grep -E '^  grow +right bytes +UNSUPPORTED_ALIGNMENT ' <<<"$output"
    has "$output" $'26.27: ok, ok, ok, ok, crash\n    here:  ok, ok, ok, ok, ok'
    has "$output" "The driver's switch, on which fit rests, took."
    same "$(count "$output" 'fit  *[0-9.]* GiB/s$')" 3
    has "${lines[-1]}" "Passed"
    ZEALIGN_FIX=auto ZEALIGN_LOG=site ZEALIGN_AUDIT=site run -0 preloaded "$ZEALIGN" probe --self-test --sim=bmg-2025
    has "$output" "22 of 22 scripts get the answers of 25.18"
    grep -E '^  off +UNSUPPORTED_SIZE' <<<"$output"
    [ ! -e site ]
}

@test "the self-test fails, with the reason, where the switch does not take" {
    mkdir "a b:c" && cp "$ZEALIGN" "$LIB" "$SIM" "a b:c"
    SIM_DROPS_KEY=1 run -1 "a b:c/zealign" probe --self-test
    has "$output" "The driver's switch did not take: fit acts as grow"
    lacks "$output" GiB/s
}

@test "the self-test gives up if the library cannot be preloaded" {
    cp "$ZEALIGN" . && echo "not a library" >libzealign.so
    run -2 timeout 10 ./zealign probe --self-test
    has "$output" "the dynamic linker does not preload $PWD/libzealign.so"
}
