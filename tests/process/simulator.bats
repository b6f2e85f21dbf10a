load ../helpers
load ../checks

bare() {
    ZEALIGN_SIM=$1 run -0 "$T/play" "$2"
}

@test "page sizes on each profile" {
    for profile in "${PROFILES[@]}"; do
        bare "$profile" "query 0; query 1; query 2097151; query 2M; query 8G; query 12G"
        huge=$([[ $profile == pvc* ]] && echo 8589934592 || echo 2097152)
        same "$(cut -d' ' -f3 <<<"$output" | xargs)" "65536 65536 65536 2097152 $huge 2097152"
    done
}

@test "each profile answers as the release that it is" {
    for pair in dg2-2024:24.35 bmg-2025:25.18 bmg-26.22:26.22 bmg:26.27; do
        ZEALIGN_SIM=${pair%:*} check_answers "${pair#*:}"
    done
}

@test "a Max 1550 differs from an Arc only in its pages" {
    sed '/^pages:/,/^$/d' "$ROOT/tests/drivers.txt" >drivers.txt
    ZEALIGN_SIM=pvc ANSWERS=drivers.txt check_answers 26.27
    ZEALIGN_SIM=pvc-25.18 ANSWERS=drivers.txt check_answers 25.18
}

@test "under WSL2 the page size steps up and down" {
    bare wsl "create p 3840K; create p 5M; query 2M; query 3M; query 4M; query 17M"
    same "$(cut -d' ' -f2- <<<"$output" | xargs)" \
        "UNSUPPORTED_SIZE SUCCESS SUCCESS 2097152 SUCCESS 65536 SUCCESS 2097152 SUCCESS 2097152"
}

page_of_4m() {
    env "$@" "$T/play" "query 4M" | cut -d' ' -f3
}

@test "the driver's switch needs NEOReadDebugKeys, and its first spelling decides" {
    local key=AlignLocalMemoryVaTo2MB
    same "$(page_of_4m $key=0)" 2097152
    same "$(page_of_4m NEOReadDebugKeys=0 $key=0)" 2097152
    export NEOReadDebugKeys=1
    same "$(page_of_4m)" 2097152
    for prefix in NEO_L0_ NEO_ ""; do
        same "$(page_of_4m "$prefix$key=0")" 65536
    done
    same "$(page_of_4m NEO_L0_$key=1 NEO_$key=0)" 2097152
    same "$(page_of_4m NEO_$key=0 $key=1)" 65536
    same "$(page_of_4m SIM_DROPS_KEY=1 $key=0)" 2097152
}

@test "the driver's config file stands in for the environment" {
    local key=AlignLocalMemoryVaTo2MB
    printf '%s = 0 0\n' $key >neo.config
    same "$(page_of_4m NEOReadDebugKeys=1 $key=0)" 2097152
    printf ' %s = 0\r\n' $key >>neo.config
    same "$(page_of_4m NEOReadDebugKeys=1) $(page_of_4m)" "65536 2097152"
    touch igdrcl.config
    same "$(page_of_4m NEOReadDebugKeys=1)" 2097152
}

@test "the switch cures odd sizes, but not 8 GiB on a Max, and one access change loses two maps" {
    local two="reserve r 4M; create p 2M; create q 1M; map r 2M p; map r+2M 1M q; put r a; set r 3M 2; see r"
    bare bmg "$two"
    has "$output" "see a"
    export NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=0
    for profile in "${PROFILES[@]}"; do
        bare "$profile" "cycle $ROUNDED"
        same "$output" "cycle SUCCESS"
    done
    bare pvc "query 8G"
    same "$output" "query SUCCESS 8589934592"
    ZEALIGN_SIM=bmg run "$T/play" "$two"
    lacks "$output" "see a"
}

@test "an ordinary device allocation has a 2 MiB address, but under the switch only if it asks" {
    same "$("$T/sim_memory" alignment) $(NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=0 "$T/sim_memory" alignment)" "0111 0001"
}

@test "from 24.45 a reservation starts at its hint, rounded up to 2 MiB, if that range is free" {
    same "$("$T/sim_memory" hint) $(ZEALIGN_SIM=dg2-2024 "$T/sim_memory" hint)" "10 00"
    ZEALIGN_SIM=pvc ZEALIGN_FIX=fit play "cycle 8G"
    same "$output" "cycle SUCCESS"
}

@test "an unknown profile is named, with the right ones" {
    bare b60 "query 1"
    has "$output" "ZEALIGN_SIM=b60 is not one of bmg, bmg-2025, dg2-2024, pvc, bmg-26.22, pvc-25.18, wsl, bmg-next"
    has "$output" "using bmg"
}

@test "commands wait for their events, and a list can be recorded first" {
    run -0 "$T/engine" events
    same "$output" ababababab
    run -0 "$T/engine" list
    same "$output" efhz
}

@test "appending a counter-based event as a signal resets it, and a wait keeps the signal that it saw" {
    "$T/engine" counters
}

@test "a recorded list resets its counter-based event at each run" {
    "$T/engine" recorded-counters
}

@test "a wait sees an event that is set and at once reset" {
    "$T/engine" pulses
}

@test "threads that pass events round never miss one" {
    "$T/engine" relay
}

@test "an event is shared with another process, whose list and host both wake" {
    "$T/engine" ipc
}

@test "queued commands outlive their list, and keep their memory and their pattern" {
    "$T/engine" lifetimes
}

@test "a large fill and a large copy go on in the background, while the host keeps asking" {
    "$T/engine" pieces
}

@test "a list that waits for the host takes any number of commands" {
    "$T/engine" backlog
}

@test "a forked child does not do its parent's queued work" {
    "$T/engine" fork
}

@test "a command's times are in order, on the host's clock" {
    "$T/engine" times
}

@test "a bad copy that nobody waits for is still found" {
    run -1 "$ZEALIGN" run --sim --check -- "$T/engine" unawaited
    has "$output" "error [bad-access]"
}

@test "a kernel that is not SPIR-V is skipped, said once, and counted in every report; fills still run" {
    run --separate-stderr -0 "$T/engine" kernel
    same "$output $(count "$stderr" "the kernel sum is skipped.*native code")" "kk 1"
    for record in calls findings; do
        rm -rf logs
        ZEALIGN_RECORD=$record run -2 "$ZEALIGN" run --sim --check --log logs -- "$T/engine" kernel
        has "$output" "the simulator skipped 100 kernels"
    done
    same "$(report_of .skipped_kernels logs)" 100
    for format in text junit github html; do
        has "$("$ZEALIGN" report --format "$format" logs)" "skipped 100 kernels"
    done
}

@test "touching unmapped memory, or a second map on an old driver, loses the device" {
    run -0 "$T/engine" unmapped
    has "$output" DEVICE_LOST
    ZEALIGN_SIM=bmg-2025 run -0 "$T/engine" twice
    has "$output" DEVICE_LOST
}

@test "the demo fails, is diagnosed, and is fixed" {
    run -0 "$ROOT/tools/demo/show" "$BUILD"
    same "$(count "$output" 'failed: UR_RESULT_ERROR_INVALID_VALUE')" 2
    has "$output" "$LEGAL (184 MiB) would pass"
    has "$output" "wrote and read back $ASKED bytes"
}

@test "run --sim says why no loader can be loaded" {
    mkdir broken && echo "not a library" >broken/libze_loader.so.1
    LD_LIBRARY_PATH=broken run -1 "$ZEALIGN" run --sim -- false
    has "$output" "no Level Zero loader can be loaded (broken/libze_loader.so.1: file too short)"
    lacks "$output" "It may be that"
    LD_LIBRARY_PATH=broken run -0 "$ZEALIGN" run --sim -- env LD_LIBRARY_PATH="$DEPS_LIB" "$T/play" "hold device 1M"
    has "$output" "1 ordinary allocation watched"
    lacks "$output" "loader"
}

@test "an ordinary allocation is shared with another process, by handle and by descriptor" {
    "$T/sim_memory" ipc
}

@test "a module has the kernels and arguments of its SPIR-V, and so has its binary" {
    same "$(ZEALIGN_SIM_KERNELS=skip "$T/sim_modules" binary)" "2 -1 2"
}

@test "a kernel's name is cut short and made harmless before it is printed" {
    run -0 "$T/sim_modules" long-name
    has "$output" 'the kernel \x1b[2Jkkk'
    has "$output" " is skipped, so its results are never computed: it is native code"
    same "$(grep -o 'kkk\.\.\.[0-9a-f]\{8\} is' <<<"$output" | sort -u | wc -l)" 2
}

@test "a module that is cut short or damaged anywhere does no harm" {
    ZEALIGN_SIM_KERNELS=skip "$T/sim_modules" damage
}

@test "a copy that meets unmapped, freed or read-only memory loses the device, and gets bad-access" {
    for profile in bmg bmg-2025; do
        for harmless in "read read-only" "write read-only undone" "write "{before,after}-read-only; do
            has "$("$ZEALIGN" run --sim=$profile -- "$T/sim_memory" copy "$harmless")" SUCCESS
        done
        for fault in "write read-only" "write overrun" "read overrun" "read freed"; do
            rm -rf logs
            run --separate-stderr -1 "$ZEALIGN" run --sim=$profile --check --log logs -- "$T/sim_memory" copy "$fault"
            has "$output" DEVICE_LOST
            same "$(report_of '[.complete, .findings[0].rule]' logs)" '[true,"bad-access"]'
            has "$(report_of '.findings[0].message' logs)" "${output#* }"
        done
    done
}

@test "only under WSL2 has a card an identifier from Windows" {
    same "$(ZEALIGN_SIM=wsl "$T/sim_cards" luid), $("$T/sim_cards" luid)" "SUCCESS 1, UNSUPPORTED_FEATURE 0"
}

cards() {
    env "$@" "$T/sim_cards" list
}

@test "there are as many cards as asked for, and the mask picks among them" {
    same "$(cards)" "3:24576"
    export ZEALIGN_SIM_CARDS=3 ZEALIGN_SIM_MEMORY="1.5 GiB"
    same "$(cards)" "3:1536 4:1536 5:1536"
    same "$(cards ZE_AFFINITY_MASK=2,0,7,x)" "3:1536 5:1536"
    same "$(cards ZE_AFFINITY_MASK=1.0) $(cards ZE_AFFINITY_MASK=3)" "4:1536 none"
}

@test "the hierarchy and the mask decide how the tiles of a Max are listed" {
    export ZEALIGN_SIM=pvc
    same "$(cards)" "3:131072(3.0:65536 3.1:65536)"
    same "$(cards ZE_FLAT_DEVICE_HIERARCHY=FLAT)" "3:65536 3:65536"
    same "$(cards ZE_FLAT_DEVICE_HIERARCHY=COMBINED)" "3.0:65536 3.1:65536"
    export ZEALIGN_SIM_CARDS=2
    same "$(cards ZE_AFFINITY_MASK=0.1,1)" "3:65536 4:131072(4.0:65536 4.1:65536)"
    same "$(cards ZE_FLAT_DEVICE_HIERARCHY=FLAT ZE_AFFINITY_MASK=1,2,1.1)" "3:65536 4:65536"
}

@test "a bad count or size is named, and the default is used" {
    for count in 0 17 two -1 2x; do
        run --separate-stderr cards ZEALIGN_SIM_CARDS=$count
        same "$output $stderr" "3:24576 zealign: warning: ZEALIGN_SIM_CARDS=$count: it is not a number from 1 to 16; using 1"
    done
    for size in 24 big 99999T; do
        run --separate-stderr cards ZEALIGN_SIM_MEMORY=$size
        has "$output $stderr" "3:24576 zealign: warning: ZEALIGN_SIM_MEMORY=$size: "
        has "$stderr" "; using 24G"
    done
}

@test "each card and each tile has an account of its own" {
    ZEALIGN_SIM_CARDS=2 ZEALIGN_SIM_MEMORY=64M "$T/sim_cards" accounts
    ZEALIGN_SIM=pvc ZE_FLAT_DEVICE_HIERARCHY=FLAT ZEALIGN_SIM_MEMORY=128M "$T/sim_cards" accounts
}

@test "one card copies from another, and opens its memory in another process" {
    ZEALIGN_SIM_CARDS=2 "$T/sim_cards" peers
}

@test "a test can run out of a small card, and its report has each card's account" {
    ZEALIGN_SIM_CARDS=2 ZEALIGN_SIM_MEMORY=64M run "$ZEALIGN" run --sim --log logs -- "$T/sim_cards" accounts
    same "$(report_of '[.memory.devices[].card] | sort' logs)" '["0","1"]'
    has "$output" "[out-of-memory]"
}

@test "shared memory fills the card, of which the driver offers 95%" {
    bare bmg "repeat 5 hold shared 20G"
    has "$output" OUT_OF_DEVICE_MEMORY
    bare bmg "hold shared 20G; hold device 5G; hold shared 100G; hold device 23G"
    same "$(outcome)" "alloc OUT_OF_DEVICE_MEMORY,alloc UNSUPPORTED_SIZE,alloc UNSUPPORTED_SIZE"
    bare bmg "repeat 47 hold device 500M"
    same "$(outcome)" ""
    same "$("$T/sim_cards" offered)" 24481312768
}

@test "a process of a run that has the simulator without the library leaves the run without a verdict" {
    run -2 "$ZEALIGN" run --sim --check -- sh -c "'$T/play' 'cycle 2M'; LD_PRELOAD= '$T/play' 'cycle 2M'"
    has "$output" play
    run -0 "$ZEALIGN" run --sim --check -- sh -c "'$T/play' 'cycle 2M'; '$ZEALIGN' probe --sim"
}

@test "SIGTERM ends a process while the engine builds, and a handler of the program's gets it" {
    export OCL_ICD_FILENAMES=$T/stuck_engine.so
    run -143 timeout -s KILL 120 "$T/sim_modules" binary
    run -15 timeout -s KILL 120 "$T/sim_modules" handled
}

@test "the engine is found beside zealign, although the simulator runs from a copy" {
    mkdir -p "my venv"/{bin,lib} home
    cp "$ZEALIGN" "my venv/bin" && cp "$LIB" "$SIM" "my venv/lib"
    cp "$T/stuck_engine.so" "my venv/lib/libintelocl.so"
    HOME=$PWD/home OCL_ICD_VENDORS=none run -15 timeout -s KILL 120 "my venv/bin/zealign" run --sim -- "$T/sim_modules" handled
}

@test "a copy to memory that was freed says where it was freed" {
    local source=$ROOT/tests/programs/sim_memory.c
    run -1 "$ZEALIGN" run --sim --check --log logs -- "$T/sim_memory" copy "write freed"
    has "$output" "That lies in the 256 MiB at 0x"
    has "$output" "that the program has freed, in freed_allocation at $source:$(grep -n zeMemFree "$source" | cut -d: -f1)."
    has "$("$ZEALIGN" report logs)" "Stack of the free:"
}
