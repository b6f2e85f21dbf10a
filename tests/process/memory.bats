# Each device's account. tests/real/memory.bats has what needs Intel's driver or SYCL.
load ../helpers
load ../cases

on_driver() {
    play "$1"
}

@test "a failed allocation names the call, the size, the card, and who holds what from where" {
    gives "hold device 10G; hold device 10G; create p 2G; hold device 3G" out-of-memory
    run -0 "$ZEALIGN" report logs
    has "$output" "zeMemAllocDevice of 3221225472 bytes (3 GiB) failed"
    has "$output" "Card 0.0, Simulated Arc Pro B60 (driver 26.27), has 24 GiB. This process holds 22 GiB there"
    has "$output" "22 GiB by play"
    squeezed "$output" output
    [[ $output == *"20 GiB in 2 objects from allocate_and at $ROOT/tests/programs/play_memory.c:"[0-9]* ]]
    has "$output" "2 GiB in 1 object from gpu_create at $ROOT/tests/programs/gpu.c:"
    lacks "$output" "too little"
    same "$(report_of '.findings[0] | [.position, .result, .holders[0].module, .sites[0].count]' logs)" \
        '["0.0","ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY","play",2]'
}

@test "a pool beside ordinary allocations meets the same exhaustion" {
    gives "hold device 23G; create p 2G" out-of-memory "This process holds 23 GiB there"
    gives "hold device 23G; release; create p 2G" ""
}

@test "where the process holds too little, it says so and does not blame the fix" {
    ZEALIGN_FIX=grow gives "create p 5M; hold device 1G; fail 1 OUT_OF_DEVICE_MEMORY; resident held 1G" out-of-memory \
        "holds too little to explain that"
    has "$stderr" "zeContextMakeMemoryResident of 1073741824 bytes"
}

@test "a sub-device is named by its position" {
    ZEALIGN_SIM=pvc gives "sub-device 1; hold device 60G; hold device 60G" out-of-memory "Card 0.0.1, Simulated Max 1550"
}

@test "a healthy program gets no output and no call records, but its peak; the status stays" {
    play "hold host 1G; hold device 3G; release; repeat 1000 alloc device 1M; hold shared 20G; hold shared 20G"
    same "$stderr$(logged call .seq)" ""
    [ "$(cat logs/* | wc -l)" -lt 20 ]
    run -3 "$ZEALIGN" report logs
    has "$output" "Card: Simulated Arc Pro B60 (driver 26.27) (0.0): peak 40 GiB of 24 GiB, 40 GiB by play"
    has "$output" "saw no calls to virtual memory; 1004 ordinary allocations watched"
    ZEALIGN_RECORD=findings play "hold device 1G"
    run -3 "$ZEALIGN" report logs
    ZEALIGN_RECORD=findings play "hold device 1G; query 1; die _exit"
    run -0 "$ZEALIGN" report logs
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
        map(numbers /= 1073741824)' logs)" '["0.0",24,7,"app",5,"play.so",2]'
}

@test "a long job's log stays short" {
    play "repeat 100000 alloc device 1G"
    [ "$(cat logs/* | wc -l)" -lt 1000 ]
}

@test "a leak names its call sites" {
    play "repeat 20 create p 2M; cycle 64M"
    squeezed "$("$ZEALIGN" report logs)" output
    [[ $output == *"40 MiB in 20 objects from gpu_create at $ROOT/tests/programs/gpu.c:"[0-9]* ]]
}

@test "the page charts each card by holder against its size, and marks the failure" {
    play "hold device 10G; hold device 10G; hold device 10G"
    run -0 "$ZEALIGN" report --format html logs
    has "$output" "<path class='holder1' d='M90 176V106.0"
    has "$output" ">24 GiB</text>"
    has "$output" ">memory ran out</text>"
    has "$output" "height='12'/></svg>play</span>"
    play "hold device 10G"
    lacks "$("$ZEALIGN" report --format html logs)" "memory ran out"
}

@test "address-taken comes before the map, and only where the range is in use" {
    script="reserve r 4M; create p 2M host; map r 2M p; unmap r 2M"
    gives "$script; map r 2M p" ""
    gives "$script; squat r+1M; map r 2M p" address-taken "such as its heap"
    same "$(jq -r 'select(.seq == 5).type' logs/* | xargs)" "finding call"
}

@test "an import that is too large is not taken for a full card" {
    gives "hold device 64K; export held; reserve r 2M; import r 2M" call-failed "the import is too large"
}

@test "when the command fails and no memory call explains it, run says so" {
    run -7 "$ZEALIGN" run -- "$T/play" "cycle 4M; die _exit"
    has "$output" "The command failed, and no memory call explains it"
    run -7 "$ZEALIGN" run -- "$T/play" "create p 100G; die _exit"
    lacks "$output" "no memory call explains"
}
