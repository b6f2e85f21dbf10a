# Each device's account. tests/real/memory.bats has what needs Intel's driver or SYCL.
load ../helpers
load ../cases

on_driver() {
    play "$1"
}

# scene NAME NUMBER: tests/programs/holders.c under `zealign run`, with a fresh ./logs.
scene() {
    [ -e app ] || build_app "$ROOT/tests/programs/holders.c"
    rm -rf logs
    run "$ZEALIGN" run --log logs -- ./app "$@"
}

# Each site at the first card's peak: its function, MiB, objects, and whether it is growing.
sites() {
    report_of '[.memory.devices[0].sites[] | "\(.function) \(.bytes / 1048576) \(.objects) \(.growing)"] | join(", ")' logs
}

page() {
    "$ZEALIGN" report --format html logs || true
}

@test "a failed allocation names the card, the shortfall, the holders, and a remedy that works" {
    gives "hold device 10G; hold device 10G; create p 2G; hold device 3G" out-of-memory
    run -0 "$ZEALIGN" report logs
    has "$output" "card 0 (Simulated Arc Pro B60 (driver 26.27)) is 2.201 GiB short, in allocate_and at $ROOT/tests/programs/play_memory.c:"
    has "$output" "zeMemAllocDevice of 3221225472 bytes (3 GiB) failed"
    has "$output" "This process holds 22 GiB of 22.799 GiB."
    has "$output" "Held by: 20 GiB in 2 objects allocate_and at play_memory.c:"
    has "$output" "2 GiB in 1 object gpu_create at gpu.c:"
    has "$output" "Now: Free 2.201 GiB before this call, or ask for that much less."
    same "$(report_of '.findings[0] | [.card, .position, .missing, .holders[0].module, .sites[0].count]' logs)" \
        '["0","0.0",2362232832,"play",2]'
    gives "hold device 10G; hold device 10G; create p 2G; hold device 800M" ""
    gives "hold device 10G; hold device 8800M; create p 1G; hold device 3G" ""
}

@test "weights and a leak that share an allocator are two sites, and only the leak is growing" {
    scene train 60
    same "$status $(sites)" "0 load_weights 6144 24 false, step 2880 60 true, step 1024 1 false"
    has "$output" "Peak of card 0 (Simulated Arc Pro B60 (driver 26.27)): 9.812 GiB of 22.799 GiB"
    has "$output" "note [leak]: 8.812 GiB was never freed; 6 GiB by load_weights at holders.c:"
    has "$output" "when the work ended; 2.812 GiB by step at holders.c:"
    line=$(grep -n 'take(leaked)' "$ROOT/tests/programs/holders.c" | cut -d: -f1)
    same "$(report_of '.memory.devices[0].sites[1] | "\(.file):\(.line) \(.module)"' logs)" \
        "$ROOT/tests/programs/holders.c:$line $PWD/app"
    run -0 "$ZEALIGN" report logs
    has "$output" "8.812 GiB of ordinary allocations was never freed"
    has "$output" "1 GiB in 1 object step at holders.c:"
    lacks "$output" "Peak physical"
    lacks "$output" "another back end"
}

@test "a process that dies of a failed allocation has an error, on one screen" {
    scene train 1000
    same "$status" 1
    has "$output" "error [out-of-memory] once: card 0 (Simulated Arc Pro B60 (driver 26.27)) is 1.216 GiB short, in step at"
    has "$output" "17.015 GiB in 363 objects, growing step at holders.c:"
    has "$output" "6 GiB in 24 objects load_weights at holders.c:"
    [ "${#lines[@]}" -le 20 ]
    run -1 "$ZEALIGN" report logs

    rm -r logs
    ZEALIGN_LOG=logs run --separate-stderr preloaded ./app train 1000
    same "$(count "$stderr" ' in 363 objects, growing \| in 24 objects  ')" 2
    run -1 "$ZEALIGN" report logs
    scene train 363
    same "$status" 1
    scene train 362
    same "$status" 0
}

@test "a failed allocation stays a warning if the process passes, or a later allocation does" {
    for record in calls findings; do
        for row in "0|" "0|hold device 1G; die abort" "1|die abort" "1|hold device 1G; hold device 20G; die kill" "0|hold host 1G; die _exit" \
            "0|create p 2M; die abort"; do
            rm -rf logs
            ZEALIGN_RECORD=$record run "$ZEALIGN" run --log logs -- "$T/play" "hold device 20G; hold device 20G; ${row#*|}"
            same "$row $(report_of '[.findings[] | select(.severity == "error")] | length' logs)" "$row ${row%|*}"
        done
    done
}

@test "a site that is reached by 243 call paths is one, and comes first" {
    scene many-paths 243
    same "$(sites)" "tensor 24300 243 true, table 200 1 false"
    scene many-paths 244
    same "$(report_of '[.findings[0].sites[] | .stack[0].function, .count]' logs)" '["tensor",243,"table",1]'
}

@test "a leak of small allocations below an earlier peak is traced" {
    scene drip 3000
    same "$(report_of '.findings[0].sites[0] | [.stack[0].function, .growing, .count > 2400]' logs)" '["step",true,true]'
}

@test "past its limit the library merges call paths, keeps every byte, and the report says so" {
    scene countless-paths 20000
    has "$(sites)" "crumb 78.125 20000 "
    run "$ZEALIGN" report logs
    has "$output" "calls came by more call paths than the library keeps"
    same "$(report_of '.memory.merged_calls | . > 15000 and . < 20000' logs)" true
    scene countless-paths 100
    same "$(report_of .memory.merged_calls logs)" 0
}

@test "a pool beside ordinary allocations meets the same exhaustion" {
    gives "hold device 22G; create p 4G" out-of-memory "This process holds 22 GiB of 22.799 GiB"
    gives "hold device 22G; release; create p 4G" ""
}

@test "where the card has room, it gives the figures, and blames neither others nor the fix" {
    ZEALIGN_FIX=grow gives "create p 5M; hold device 1G; fail 1 OUT_OF_DEVICE_MEMORY; resident held 1G" out-of-memory \
        "zealign does not know why"
    has "$stderr" "zeContextMakeMemoryResident of 1073741824 bytes"
    lacks "$stderr" "other processes"
    gives "hold device 1G; fail 1 INVALID_ARGUMENT; resident held 1G" call-failed "is not known to give that result"
    gives "hold device 1G; fail 1 INVALID_ARGUMENT; resident held 2G" call-failed "does not lie in one allocation"
}

@test "host memory that runs out is named as such, with its holders" {
    ulimit -v $((6 << 20))
    gives "hold host 3G; hold device 1G; hold host 3G" out-of-memory "the host refused 3 GiB"
    has "$stderr" "This process holds 3 GiB of pinned memory. Held by: 3 GiB in 1 object"
}

@test "a card and its tiles are one account, and a tile that is full is named" {
    export ZEALIGN_SIM=pvc
    gives "hold device 1G; sub-device 1; hold device 60G; hold device 60G" out-of-memory "tile 1 of card 0 (Simulated Max 1550"
    same "$(report_of '[.memory.devices[] | .card, .peak / 1073741824]' logs)" '["0",61]'
}

@test "a healthy program gets no output and no call records, but its peak" {
    play "hold host 1G; hold device 3G; release; repeat 1000 alloc device 1M; hold shared 10G; hold shared 10G"
    same "$stderr$(logged call .seq)" ""
    [ "$(cat logs/* | wc -l)" -lt 20 ]
    run -0 "$ZEALIGN" report logs
    has "$output" "Peak of card 0 (Simulated Arc Pro B60 (driver 26.27)): 20 GiB of 22.799 GiB 20 GiB in 2 objects"
    has "$output" "Peak of pinned host memory: 1 GiB"
    has "$output" "no calls to virtual memory in 1 process; 1004 ordinary allocations watched"
    ZEALIGN_RECORD=findings play "hold device 1G"
    run -0 "$ZEALIGN" report logs
    ZEALIGN_RECORD=findings play "hold device 1G; query 1; die _exit"
    run -0 "$ZEALIGN" report logs
    play "hold device 12G; release"
    same "$(report_of '[.findings, .memory.devices[0].peak / 1073741824]' logs)" "[[],12]"
}

@test "what a library's destructor frees is no leak" {
    "$CC" -shared -fPIC -w -xc - -o liblate.so <<'END'
void (*at_unload)(void);
__attribute__((destructor)) static void unload(void) { at_unload(); }
END
    build_app -xc - -xnone "$PWD/liblate.so" <<'END'
#include "gpu.h"
extern void (*at_unload)(void);
static void *held[100];
static void release(void) { for (int i = 0; i < 100; i++) MUST(zeMemFree(gpu.context, held[i])); }
int main(void) {
    gpu_open(0);
    at_unload = release;
    for (int i = 0; i < 100; i++)
        MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, 8 * MIB, 0, gpu.device, &held[i]));
}
END
    ZEALIGN_RECORD=findings ZEALIGN_LOG=logs preloaded ./app
    same "$(jq -r .type logs/* | tail -n 1) $(report_of '[.findings[].rule]' logs)" 'memory ["growth"]'
}

@test "processes are added up only while they hold their memory at once" {
    build_app "$ROOT/tests/programs/holders.c"
    for record in calls findings; do
        export ZEALIGN_RECORD=$record
        # The second starts once the first holds, and the first ends once the second has.
        rm -f turn && mkfifo turn
        run -0 "$ZEALIGN" run -- sh -c './app serve 15 <turn | { read -r _ && ./app serve 15 </dev/null; } 4>turn'
        has "$output" "warning [out-of-memory] once in 2 processes: card 0 (Simulated Arc Pro B60 (driver 26.27)) is overfull by 7.201 GiB"
        has "$output" "30 GiB of 22.799 GiB, by 2 processes at once"
        run -0 "$ZEALIGN" run -- sh -c "./app serve 15 </dev/null; '$T/play' 'hold device 15G; die kill'; ./app serve 15 </dev/null"
        has "$output" ": 15 GiB of 22.799 GiB"
        lacks "$output" overfull
    done
}

@test "a failure on a card that another process of the run has filled is put down to that" {
    build_app "$ROOT/tests/programs/holders.c"
    mkfifo turn
    run "$ZEALIGN" run -- sh -c "./app serve 15 <turn |
        { read -r _ && '$T/play' 'hold device 1G; fail 1 OUT_OF_DEVICE_MEMORY; create p 10G'; } 4>turn"
    has "$output" "is 3.201 GiB short"
    has "$output" "Other processes of these logs held at least 15 GiB there at that moment"
}

@test "a forked child's inheritance is neither added to its parent's memory nor its leak" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <stdlib.h>
#include <unistd.h>
int main(void) {
    void *held;
    gpu_open(0);
    MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, 15 * GIB, 0, gpu.device, &held));
    if (fork() == 0)
        exit(gpu_cycle(2 * MIB));
    wait(NULL);
    return zeMemFree(gpu.context, held);
}
END
    ZEALIGN_LOG=logs preloaded ./app
    same "$(report_of '[.processes, .findings, .memory.devices[0].sharers]' logs)" "[2,[],1]"
}

@test "a fix that a script sets after its first allocation is still taken" {
    play "hold device 1G; setenv ZEALIGN_FIX fit; cycle 5M"
    same "$(outcome) $(report_of '.process_list[0].fix' logs)" " fit"
}

@test "holders are given as they were at the peak" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <dlfcn.h>
int main(int argc, char **argv) {
    void *mine;
    gpu_open(0);
    MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, 5 * GIB, 0, gpu.device, &mine));
    int (*play)(int, char **) = dlsym(dlopen(argv[1], RTLD_NOW), "play_main");
    play(2, (char *[]){"play", "hold device 2G"});
    MUST(zeMemFree(gpu.context, mine));
    return play(2, (char *[]){"play", "hold device 1G"});
}
END
    ZEALIGN_LOG=logs preloaded ./app "$T/play.so"
    same "$(report_of '.memory.devices[] | [.position, .size, .peak, (.holders[] | .module, .bytes)] |
        map(numbers |= (. / 1073741824 | floor))' logs)" '["0.0",22,7,"app",5,"play.so",2]'
}

@test "a long job's log stays short" {
    play "repeat 100000 alloc device 1G"
    [ "$(cat logs/* | wc -l)" -lt 1000 ]
}

@test "a leak names its call sites" {
    play "repeat 20 create p 2M; cycle 64M"
    squeezed "$("$ZEALIGN" report logs)" output
    [[ $output == *"40 MiB in 20 objects"*" gpu_create at gpu.c:"[0-9]* ]]
}

@test "the page draws each site in its colour over time, and the refused request over the limit" {
    scene train 1000
    output=$(page)
    same "$(grep -o "<path class='site[0-9]'" <<<"$output" | xargs)" "<path class=site0 <path class=site2 <path class=site1"
    has "$output" "<td>load_weights at holders.c:"
    has "$output" ">the card has 22.799 GiB</text>"
    has "$output" ">1 GiB refused</text>"
    [[ $output =~ \>0\ m?s\</text\> ]]
    same "$(count "$output" '<svg viewBox')" 1

    play "hold device 3G; hold device 22G"
    [[ $(page) =~ class=\'limit\'\ d=\'M72\ ([0-9]+).*class=\'refused\'\ x=\'[0-9.]+\'\ y=\'([0-9]+) ]]
    [ "${BASH_REMATCH[2]}" -lt "${BASH_REMATCH[1]}" ]
    play "hold device 10G"
    lacks "$(page)" "refused</text>"
}

@test "the page has no empty chart, and draws the process that failed" {
    play "query 1"
    lacks "$(page)" "<svg viewBox"
    play "reserve r 4M"
    has "$(page)" ">reserved</text>"
    lacks "$(page)" ">physical</text>"
    rm -r logs
    for script in "hold device 20G" "hold device 3G; hold device 22G" "hold device 21G"; do
        ZEALIGN_LOG=logs preloaded "$T/play" "$script" &>/dev/null
    done
    has "$(page)" "One of its 3 processes: pid $(logged finding .pid) "
}

@test "the picture of a refused address shows that its start is off" {
    play "reserve r 16M; create p 4M; map r+64K 4M p"
    has "$(page)" "it starts 64 KiB past a line of the grid of 2 MiB pages"
    has "$(page)" "where it would pass"
    lacks "$(page)" "what it lacks to pass"
}

@test "address-taken comes before the map, and only where the range is in use" {
    script="reserve r 4M; create p 2M host; map r 2M p; unmap r 2M"
    gives "$script; map r 2M p" ""
    gives "$script; squat r; map r 2M p" address-taken "such as its heap"
    same "$(jq -r 'select(.seq == 5).type' logs/* | xargs)" "finding call"
}

@test "an import that is too large is not taken for a full card" {
    gives "hold device 64K; export held; reserve r 2M; import r 2M" call-failed "the import is too large"
}

@test "when the command fails and no memory call has, run says so, with the peaks and their holders" {
    run -7 "$ZEALIGN" run -- "$T/play" "hold device 21G; hold host 12800M; die _exit"
    has "$output" "The command failed, but no call that zealign watches failed"
    has "$output" "21 GiB of 22.799 GiB 21 GiB in 1 object allocate_and at play_memory.c:"
    has "$output" "Peak of pinned host memory: 12.5 GiB 12.5 GiB in 1 object allocate_and at"
    run -7 "$ZEALIGN" run -- "$T/play" "create p 100G; die _exit"
    lacks "$output" "no call that"
}

@test "when the command fails, the last memory call that failed is named" {
    for row in "zeMemFree|mem-free r" "zeMemFreeExt|mem-free r ext" "zeMemGetIpcHandle|share r" "zeMemGetAddressRange|range r" \
        "zeMemGetIpcHandle|repeat 100 mem-free r; share r" "zeMemFree|repeat 100 mem-free r; share r; mem-free r"; do
        rm -rf logs
        run -7 "$ZEALIGN" run --log logs -- "$T/play" "reserve r 2M; ${row#*|}; die _exit"
        has "$output" "that failed: ${row%|*}, with ZE_RESULT_ERROR_INVALID_ARGUMENT"
        lacks "$output" "no call that"
        same "$(report_of '[.process_list[].clues[].call]' logs)" "[\"${row%|*}\"]"
    done
    scene open-nothing 10000
    has "$output" "The last memory call that failed: zeMemOpenIpcHandle, with ZE_RESULT_ERROR_INVALID_ARGUMENT, in open_nothing at"
    has "$("$ZEALIGN" report logs)" "zeMemOpenIpcHandle"
    run -7 "$ZEALIGN" run -- "$T/play" "reserve r 2M; mem-free r; create p 5M; die _exit"
    lacks "$output" "The last memory call"
}

@test "probes that fail in a healthy run cause no finding, no word, and few records" {
    play "cycle 4M; reserve r 2M; repeat 10000 range r; mem-free r; free r 2M"
    same "$stderr" "$(grep '^zealign: #' <<<"$stderr")"
    same "$(report_of '[.verdict, .findings, .process_list[0].clues]' logs)" '["clean",[],[]]'
    [ "$(logged clue .call | wc -w)" -le 12 ]
}

@test "a missed start hint and a map of unknown type are mentioned if the command then fails" {
    run -7 "$ZEALIGN" run -- "$T/play" "reserve r 2M; reserve s 2M 0x1000; die _exit"
    has "$output" "zeVirtualMemReserve gave another address than its start hint"
    script="reserve r 4M; create p 2M; map r 2M p; type r+2M; type r"
    ZEALIGN_SIM=pvc-25.18 run -7 "$ZEALIGN" run -- "$T/play" "$script; die _exit"
    has "$output" "zeMemGetAllocProperties gave a mapped address the type UNKNOWN"
    ZEALIGN_SIM=pvc-25.18 run -0 "$ZEALIGN" run -- "$T/play" "$script"
    lacks "$output" UNKNOWN
    run -7 "$ZEALIGN" run -- "$T/play" "$script; die _exit"
    lacks "$output" UNKNOWN
}

@test "an older log's shortage gets its shortfall and its holders, and loses its guess" {
    old=$ROOT/tests/logs/format-1-release-1.2.jsonl
    has "$("$ZEALIGN" report "$old")" "card 0 (Intel(R) Arc(TM) Pro B60 Graphics) is overfull by 1.207 GiB"
    same "$(report_of '[.memory.devices[] | .card, .sites[0].bytes]' "$old" | cut -d, -f1-2)" '["0",25777143808'
    jq -c 'if .cause == "device_overfilled" then .cause = "device_full_elsewhere" | .held_physical = 1 else . end' "$old" >guess.jsonl
    has "$("$ZEALIGN" report guess.jsonl)" "zealign does not know why"
}

@test "a program that keeps reloading a plugin has its own lines named, and no paths merged" {
    echo 'int unused;' | "$CC" -shared -fPIC -xc - -o plugin.so
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <dlfcn.h>
#include <stdlib.h>
#define TAKE(size) MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, size, 0, gpu.device, &held))
int main(int argc, char **argv) {
    void *held;
    gpu_open(0);
    for (int i = atoi(argv[1]); i--; dlclose(dlopen("./plugin.so", RTLD_NOW))) {
        TAKE(128 * MIB);
        MUST(zeMemFree(gpu.context, held));
    }
    TAKE(4 * GIB);
}
END
    for steps in 70 250 600 7000; do
        rm -rf logs
        ZEALIGN_LOG=logs preloaded ./app "$steps"
        same "$steps $(report_of '.memory | [.devices[0].sites[0].line, .merged_calls]' logs)" "$steps [12,0]"
    done
}

@test "a plugin that is loaded where another lay is named as itself, also in a forked worker" {
    for name in first other; do
        echo "int ${name}_take(int (*take)(void)) { return take() + 1; }" | "$CC" -shared -fPIC -xc - -o $name.so
    done
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static int take(void) {
    void *held;
    return zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, 60 * GIB, 0, gpu.device, &held);
}
int main(int argc, char **argv) {
    void *functions[2];
    int status;
    if (argc > 1 && !pthread_create(&(pthread_t){0}, NULL, (void *)pause, NULL) && fork())
        return wait(&status) < 0 || status;
    gpu_open(0);
    take();
    for (int i = 0; i < 2; i++) {
        void *plugin = dlopen(i ? "./other.so" : "./first.so", RTLD_NOW);
        functions[i] = dlsym(plugin, i ? "other_take" : "first_take");
        ((int (*)(void *))functions[i])(take);
        dlclose(plugin);
    }
    return functions[0] != functions[1];
}
END
    for forked in "" yes; do
        rm -rf logs
        ZEALIGN_LOG=logs preloaded ./app $forked
        same "$(logged finding '.stack[1].function // empty | select(endswith("_take"))')" "first_take other_take"
    done
}

@test "a pointer into an allocation frees it, as on Intel's drivers" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
int main(void) {
    char *held;
    gpu_open(0);
    MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, GIB, 0, gpu.device, &held));
    return zeMemFree(gpu.context, held + 4096) != ZE_RESULT_SUCCESS;
}
END
    ZEALIGN_LOG=logs preloaded ./app
    same "$(report_of '[.memory.devices[0].peak, .findings]' logs)" "[1073741824,[]]"
}

@test "memory that passes from one thread to another in mid-call is counted once" {
    for call in zePhysicalMemDestroy zeMemFree; do
        rm -rf logs
        ZEALIGN_LOG=logs LD_PRELOAD="$LIB $T/stall.so" "$T/rivals" "$call" after >said
        same "$(cat said) $(report_of '[.findings[].rule, .memory.devices[0].peak] | join(" ")' logs)" "SUCCESS $((16 << 30))"
        lacks "$("$ZEALIGN" report --format json logs)" $((32 << 30))
    done
}

@test "a memory record that another thread's has overtaken is not taken for the latest" {
    play "hold device 8G; release; hold device 4G"
    jq -sc '(map(.type == "memory" and .bytes == 0) | index(true)) as $late | .[:$late] + .[$late + 1:-1] + [.[$late], .[-1]] | .[]' \
        logs/* >overtaken.jsonl
    same "$(jq -s 'map(select(.type == "memory")) | last.bytes' overtaken.jsonl)" 0
    same "$(report_of '.findings[] | "\(.rule) \(.held_ordinary)"' overtaken.jsonl)" "leak $((4 << 30))"
}
