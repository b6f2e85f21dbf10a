# Each device's account, on Intel's driver and through SYCL.
load real

@test "ordinary allocations and a pool together overfill the card, which is said once" {
    gives "hold device 11G; hold device 11G; create p 2G; create q 2G; hold device 1G" out-of-memory \
        "more device memory is now held than there is"
    gives "create p 2G; hold device 11G; hold device 11G; hold device 1G" out-of-memory "zeMemAllocDevice of"
}

@test "of two cards, the overfull one is named, and each has its peak" {
    FAKE_CARDS=b60,a770 gives "hold device 4G; driver 1; repeat 6 hold device 3G" out-of-memory "Card 1.0, Intel(R) Arc(TM) A770"
    same "$(report_of '[.memory.devices[] | .position, .peak / 1073741824]' logs)" '["0.0",4,"1.0",18]'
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
            has "$(report_of '.findings[0].message' logs)" "2 GiB in 2 objects from main at $ROOT/tests/real/sycl/hog.cpp:"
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
