# However a program reaches the loader, each call is seen once and can be fixed.
load ../helpers

# With a start hint, which the oldest validation layer insists on.
NINE="query 1; reserve r 5M 4G; create p 5M; map r 5M p; set r 5M 2; get r 5M; unmap r 5M; destroy p
      ; free r 5M; state"
CLEAN="state reservations=0 physicals=0 maps=0 bytes=0 overlaps=0 rebinds=1"

# check_route COMMAND...
check_route() {
    ZEALIGN_FIX=auto ZEALIGN_LOG=logs run --separate-stderr -0 preloaded "$@" "$NINE"
    same "$(outcome)" "query SUCCESS 2097152,get SUCCESS 5242880,$CLEAN"
    same "$(logged call '.call | sub("ze(Virtual|Physical)Mem"; "")')" \
        "QueryPageSize Reserve Create Map SetAccessAttribute GetAccessAttribute Unmap Destroy Free"
}

@test "linked" { check_route "$T/play"; }

@test "linked inside an RTLD_LOCAL plugin" { check_route "$T/plugin_host" "$T/play.so"; }

@test "dlopen and dlsym" { check_route "$T/play_opened"; }

@test "dlsym with RTLD_DEFAULT" { ROUTE=global check_route "$T/play_opened"; }

@test "table getters alone, by dlsym" { ROUTE=tables check_route "$T/play_opened"; }

@test "table getters alone, linked" { ROUTE=tables check_route "$T/play"; }

@test "table getters, then dlsym" { ROUTE=both check_route "$T/play_opened"; }

@test "with the validation and tracing layers" {
    export ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 ZE_ENABLE_TRACING_LAYER=1
    check_route "$T/play"
    rm -r logs
    ROUTE=both check_route "$T/play_opened"
}

@test "with the library preloaded twice" {
    cp "$LIB" copy.so
    for program in play play_opened; do
        rm -rf logs
        LIB="$LIB:$PWD/copy.so:$LIB" check_route "$T/$program"
    done
}

@test "with two drivers, where Reserve comes before any device is named" {
    cp "$SIM" second.so
    export ZE_ENABLE_ALT_DRIVERS=$SIM,$PWD/second.so ZEALIGN_FIX=grow
    for route in dlsym both tables; do
        ROUTE=$route PLAY=$T/play_opened play "cycle 5M; driver 1; cycle 7M"
        same "$(outcome)" ""
        same "$(logged call 'select(.call == "zeVirtualMemReserve") | .sent_size')" "6291456 8388608"
    done
}

copy_loader() {
    cp "$(ldd "$T/play" | awk '/libze_loader/ { print $3 }')" "$1"
}

@test "with two loaders, each call goes to its own" {
    copy_loader other_loader.so
    ZEALIGN_FIX=grow PLAY=$T/play_opened play \
        "cycle 5M; switch-loader $PWD/other_loader.so; cycle 5M; switch-loader; cycle 5M"
    same "$status $(outcome)" "0 "
    same "$(logged call .seq | wc -w)" 18
}

@test "with two plugins that each bring their own loader" {
    # As Python wheels do it: the same library under another name. This one is never initialised
    # by the other plugin, so a call sent to the wrong loader fails.
    copy_loader libze_loadex.so.1
    cp "$T/play.so" other.so
    sed -i 's/libze_loader\.so\.1/libze_loadex.so.1/' libze_loadex.so.1 other.so
    mkdir second && cp "$SIM" second/ && echo ZEALIGN_SIM=dg2-2024 >second/zealign.conf
    ZEALIGN_LOG=logs LD_LIBRARY_PATH=$PWD:$DEPS_LIB run --separate-stderr -0 preloaded "$T/plugin_host" \
        "$T/play.so" "reserve r 7M; setenv ZE_ENABLE_ALT_DRIVERS $PWD/second/libzealign_sim.so" \
        ./other.so "reserve r 7M"
    same "$output" $'reserve SUCCESS\nreserve UNSUPPORTED_SIZE'
    same "$(logged call .seq)" "1 2"
}

@test "a loader that is closed and opened again, many times" {
    ZEALIGN_FIX=grow PLAY=$T/play_opened play "$(printf 'cycle 5M; reopen; %.0s' {1..30})"
    same "$status $(outcome)" "0 "
    same "$(logged call .seq | wc -w)" 180
    lacks "$stderr" warning
}

@test "a plugin that is closed and opened again" {
    CLOSE=1 ZEALIGN_FIX=grow run --separate-stderr -0 preloaded "$T/plugin_host" \
        "$T/play.so" "cycle 5M" "$T/play.so" "cycle 5M"
    same "$output" $'cycle SUCCESS\ncycle SUCCESS'
}

@test "calls from a constructor and a static destructor" {
    ZEALIGN_FIX=grow ZEALIGN_LOG=logs run --separate-stderr -0 \
        env LD_PRELOAD="$LIB $T/early_and_late.so" "$T/plugin_host"
    same "$output" $'early SUCCESS\nlate SUCCESS'
    same "$(logged call .sent_size)" "6291456 6291456"
    same "$(report_of '[.verdict, .complete, .findings]' logs)" '["clean",true,[]]'
}

@test "Python's ctypes" {
    needs python3
    ZEALIGN_FIX=query run --separate-stderr -0 preloaded python3 -c '
from ctypes import *
ze = CDLL("libze_loader.so.1")
one, page = c_uint32(1), c_size_t()
driver, device, context = c_void_p(), c_void_p(), c_void_p()
assert not ze.zeInit(0) and not ze.zeDriverGet(byref(one), byref(driver))
assert not ze.zeDeviceGet(driver, byref(one), byref(device))
assert not ze.zeContextCreate(driver, (c_uint64 * 3)(13), byref(context))
assert not ze.zeVirtualMemQueryPageSize(context, device, c_size_t(1), byref(page))
print(page.value)'
    same "$output" 2097152
}

@test "async_malloc, taken by ctypes from a libsycl that is RTLD_LOCAL" {
    needs python3
    ZEALIGN_FIX=query ZEALIGN_LOG=logs run -0 preloaded python3 -c "
from ctypes import *
CDLL('$T/dlsym/libsycl.so')['$(grep 'async_mallocERNS0_7handler' "$ROOT/tests/exports.txt")'](1, 0, 100)"
    same "$(logged call '.size, .sent_size')" "1 100"
}

@test "calls that are not wrapped are the loader's own, with not one instruction added" {
    names=(zeDeviceGetCommandQueueGroupProperties zeKernelGetProperties zeImageGetProperties zeDeviceGet)
    run -0 "$T/unwrapped" "${names[@]}"
    bare=$output
    run -0 preloaded "$T/unwrapped" "${names[@]}"
    same "$output" "$bare"
    same "$(count "$output" 'libze_loader.so.1 libze_loader.so.1')" 4
    run -0 preloaded "$T/unwrapped" zeVirtualMemMap
    has "$output" "zeVirtualMemMap libzealign.so libzealign.so"
}

@test "a loader that comes back while its slot is being reclaimed keeps it" {
    sed 's/4096/8192/' "$ROOT/tests/programs/dlsym/tiny_loader.c" |
        "$CC" -shared -fPIC -DIS_LOADER -isystem "$DEPS/usr/include" -xc - -o other.so
    "$CC" -w -D_GNU_SOURCE -rdynamic -DLOADER="\"$T/dlsym/loader.so\"" -xc - -ldl -o app <<'END'
#include <dlfcn.h>
#include <stdio.h>
#define QUERY "zeVirtualMemQueryPageSize"
static int (*real)(const void *, Dl_info *), (*query)(void *, void *, size_t, size_t *), is_gone;
/* Just as the library learns that the loader has gone, it is opened again, as by another thread. */
int dladdr(const void *address, Dl_info *info) {
    const int found = real(address, info);
    if (!found && is_gone) { is_gone = 0; query = dlsym(dlopen(LOADER, RTLD_NOW), QUERY); }
    return found;
}
int main(void) {
    size_t page;
    real = dlsym(RTLD_NEXT, "dladdr");
    void *other = dlopen("./other.so", RTLD_NOW), *loader = dlopen(LOADER, RTLD_NOW);
    dlsym(loader, QUERY);
    is_gone = dlclose(loader) == 0;
    dlsym(other, QUERY);
    query(&page, &page, 4096, &page);
    printf("%zu\n", page);
}
END
    same "$(ZEALIGN_PRINT=none preloaded ./app)" 4096
}
