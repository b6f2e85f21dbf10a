# Each device's account, on Intel's driver and through SYCL.
load real

@test "ordinary allocations and a pool together overfill the card, which is said once" {
    gives "hold device 11G; hold device 11G; create p 2G; create q 2G; hold device 1G" out-of-memory \
        "more device memory is now held than there is"
    gives "create p 2G; hold device 11G; hold device 11G; hold device 1G" out-of-memory "zeMemAllocDevice of"
}

@test "of two cards, the overfull one is named, and each has its peak" {
    FAKE_CARDS=b60,a770 gives "hold device 4G; driver 1; repeat 6 hold device 3G" out-of-memory "card 1 (Intel(R) Arc(TM) A770 Graphics) is overfull by"
    same "$(report_of '[.memory.devices[] | .card, .position, .peak / 1073741824]' logs)" '["0","0.0",4,"1","1.0",18]'
}

@test "an allocation and a MakeMemoryResident that the kernel refuses are explained" {
    FAKE_CAPACITY=23000 gives "hold device 20G; hold device 3G" out-of-memory "Device memory has run out."
    FAKE_BINDABLE=100 gives "hold device 1G; resident held 1G" out-of-memory "zeContextMakeMemoryResident of"
}

@test "memory that is made resident on a second card is shown as such, until it is freed" {
    export FAKE_CARDS=b60,b60
    gives "hold device 2G; device 1; resident held 2G; create p 100G" out-of-memory "Another 2 GiB is one card's memory"
    has "$stderr" "issue 968"
    same "$(report_of '[.memory.devices[].borrowed]' logs)" "[0,2147483648]"
    gives "hold device 2G; device 1; resident held 2G; release; create p 100G" out-of-memory
    lacks "$stderr" Another
}

@test "residency that a peer refuses is named, and with one card to a process there is none" {
    export FAKE_CARDS=b60,b60 FAKE_BINDABLE=100
    build_app -xc - -xnone <<'END'
#include "gpu.h"
int main(void) {
    void *held;
    ze_device_handle_t cards[2];
    uint32_t count = 2;
    gpu_open(0);
    MUST(zeDeviceGet(gpu.driver, &count, cards));
    MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, GIB, 0, gpu.device, &held));
    return count > 1 && zeContextMakeMemoryResident(gpu.context, cards[1], held, GIB);
}
END
    PRELOAD=$LIB on_intel ./app
    has "$status $stderr" "1 zealign: warning [out-of-memory]: card 1 (Intel(R) Arc(TM) Pro B60 Graphics) could not take 1 GiB of another card's memory"
    has "$stderr" "Give each process one card, with ZE_AFFINITY_MASK"
    ZE_AFFINITY_MASK=0 PRELOAD=$LIB on_intel ./app
    same "$status $stderr" "0 "
}

@test "memory that was freed while shared is named, and closing the handles mends it" {
    build_app "$ROOT/tests/programs/holders.c"
    FAKE_CAPACITY=23347 PRELOAD=$LIB on_intel ./app share-and-forget 59
    has "$stderr" "refused 2 GiB, after 22.009 GiB was freed while shared"
    has "$stderr" "Have each opener call zeMemCloseIpcHandle"
    FAKE_CAPACITY=23347 PRELOAD=$LIB on_intel ./app share-and-close 59
    same "$status $stderr" "0 "
    FAKE_CAPACITY=1500 PRELOAD=$LIB on_intel ./app share-and-close 59
    has "$stderr" "zealign does not know why"
}

@test "memory that another thread has in mid-call is not blamed on other processes" {
    for moment in "zeMemAllocDevice after" "zeMemFree before" "zePhysicalMemCreate after" "zePhysicalMemDestroy before"; do
        # shellcheck disable=SC2086 # two words
        FAKE_CAPACITY=23347 PRELOAD="$LIB $T/stall.so" on_intel "$T/rivals" $moment
        same "$moment: $status $output $(logged finding .cause)" "$moment: 0 OUT_OF_DEVICE_MEMORY rest_is_the_drivers"
    done
}

@test "two processes that hold a card at once overfill it, and on two cards they do not" {
    build_app "$ROOT/tests/programs/holders.c"
    mkfifo turn
    export FAKE_CARDS=b60,b60
    serve="${ON_INTEL[*]} ./app serve 15"
    run -0 "$ZEALIGN" run -- sh -c "$serve <turn | { read -r _ && $serve </dev/null; } 4>turn"
    has "$output" "card 0 (Intel(R) Arc(TM) Pro B60 Graphics) is overfull by 7.201 GiB"
    run -0 "$ZEALIGN" run -- sh -c "$serve <turn | { read -r _ && ZE_AFFINITY_MASK=1 $serve </dev/null; } 4>turn"
    lacks "$output" overfull
    same "$(count "$output" 'Peak of card 0 .*as seen by pid.*: 15 GiB')" 2
}

@test "a command that fails once it is out of descriptors has zeMemGetIpcHandle named" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <unistd.h>
int main(void) {
    void *held;
    gpu_open(0);
    MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, GIB, 0, gpu.device, &held));
    while (dup(2) >= 0)
        continue;
    return zeMemGetIpcHandle(gpu.context, held, &(ze_ipc_mem_handle_t){0}) != 0;
}
END
    ulimit -n 256
    run -1 "$ZEALIGN" run -- "${ON_INTEL[@]}" ./app
    has "$output" "The last memory call that failed: zeMemGetIpcHandle, with ZE_RESULT_ERROR_"
}

@test "a map of an import that is too large says so" {
    gives "create p 64K; size-of p export; reserve r 2M; import r 2M" call-failed "import is probably too large"
}

@test "a map of host memory over what has since landed in its range is foretold" {
    script="reserve r 4M; create p 2M host; map r 2M p; unmap r 2M"
    gives "$script; map r 2M p" ""
    gives "$script; squat r+1M; map r 2M p" address-taken
}

@test "through SYCL the holder is the program, on both adapters" {
    for version in 2025.3.2 2026.2.1; do
        for adapter in 1 2; do
            use_runtime "$version" "$adapter"
            FAKE_CAPACITY=3000 PRELOAD=$LIB on_intel "$REAL/hog-$version" device 1024 1024 1024
            same "$status $(report_of '.findings[0].holders[0] | .module, .bytes' logs | xargs)" "1 hog-$version 2147483648"
            has "$(report_of '.findings[0].message' logs)" "2 GiB in 2 objects main at hog.cpp:"
            PRELOAD=$LIB on_intel "$REAL/hog-$version" device 1 1024
            same "$status $stderr" "0 "
        done
    done
}

@test "whatever allocation-limit advises for SYCL works, for each kind of memory on each adapter" {
    export FAKE_CARDS=a770
    refused=
    for adapter in 1 2; do
        use_runtime 2025.3.2 "$adapter"
        for kind in device shared host; do
            PRELOAD=$LIB on_intel "$REAL/hog-2025.3.2" "$kind" 5120
            [ "$status" != 0 ] || continue # the adapter has lifted the limit itself
            refused+="$adapter:$kind "
            read -ra advised < <(tr -s ' \n' ' ' <<<"$stderr" | grep -o 'lift the limit: \([A-Za-z0-9_]*=1 \)*' | cut -d: -f2)
            env "${advised[@]}" "${ON_INTEL[@]}" "$REAL/hog-2025.3.2" "$kind" 5120
        done
    done
    same "$refused" "1:device 1:host 2:host "
}

@test "a card that small objects have filled has a shortfall, and the growing site is pointed to" {
    FAKE_CAPACITY=23347 on_driver "hold device 22G; repeat 20000 hold device 40000"
    has "$stderr" "short, with what the driver holds"
    has "$stderr" "If the growing site is a leak"
}

@test "what the validation layer refuses does no harm, and a free that fails leaves its memory held" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
int main(void) {
    const ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_device_handle_t garbage = (void *)0x1234;
    char *kept, *freed;
    gpu_open(0);
    REQUIRE(zeMemAllocDevice(gpu.context, &desc, 0, 0, garbage, &kept));
    REQUIRE(zeMemAllocHost(gpu.context, &(ze_host_mem_alloc_desc_t){ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, garbage}, 0, 0, &kept));
    REQUIRE(zeContextMakeMemoryResident(gpu.context, garbage, NULL, MIB));
    MUST(zeMemAllocDevice(gpu.context, &desc, 2 * GIB, 0, gpu.device, &kept));
    MUST(zeMemAllocDevice(gpu.context, &desc, GIB, 0, gpu.device, &freed));
    REQUIRE(zeMemFreeExt(gpu.context, NULL, kept));
    return zeMemFree(gpu.context, freed + 4096);
}
END
    ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 PRELOAD=$LIB on_intel ./app
    same "$status $(report_of '.findings[-1].held_ordinary' logs)" "0 2147483648"
}

@test "the driver's rounding is not blamed where the card counts far more than that" {
    FAKE_CAPACITY=10000 FAKE_OTHERS=13000 on_driver "repeat 1500 hold device 1100000; hold device 20G"
    has "$stderr" "held outside this process"
    lacks "$stderr" "with what the driver holds"
}
