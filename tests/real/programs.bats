# Programs that others wrote, on Intel's real driver.
load real

LLAMA=$REAL/llama

# llama_cpp ARGUMENT...: loads the model and makes a context. It evaluates nothing, which spares the
# time in which the driver would compile its kernels.
llama_cpp() {
    needs "$LLAMA/.complete" "$REAL/sycl-2025.3.2/.complete"
    FIRST=$LLAMA/lib:$REAL/sycl-2025.3.2/lib on_intel "$LLAMA/bin/llama-cli" --model "$LLAMA/model.gguf" \
        --gpu-layers 99 --no-warmup --no-conversation --predict 0 --prompt hello "$@" </dev/null
}

# The lines in which llama.cpp gives the size of each buffer that it has on the card.
buffers() {
    grep -E 'SYCL0 .* buffer size' <<<"$stderr"
}

@test "llama.cpp gets the same buffers under the library, which counts every one of them" {
    llama_cpp --ctx-size 8192
    same "$status $(buffers | wc -l)" "0 3"
    bare=$(buffers)
    mebibytes=$(awk '{ sum += $(NF - 1) } END { print sum }' <<<"$bare")

    for mode in off fit; do
        ZEALIGN_FIX=$mode PRELOAD=$LIB llama_cpp --ctx-size 8192
        same "$status $(buffers)" "0 $bare"
        same "$(report_of '.findings' logs)" "[]"
        same "$(report_of "[.memory.devices[].peak / 1048576 - $mebibytes | fabs < 1]" logs)" "[true]"
    done
}

@test "llama.cpp's model and its KV cache are sites of their own, at the peak and when it runs out" {
    PRELOAD=$LIB llama_cpp --ctx-size 8192
    same "$(report_of '[.memory.devices[0].sites[] | (.function | split("(")[0]), (.bytes / 1048576 | floor)]' logs)" \
        '["ggml_backend_sched_reserve",260,"llama_model::load_tensors",95,"llama_kv_cache_init",64]'
    same "$(report_of '.memory.pinned[0].peak / 1048576 | floor' logs)" 144

    FAKE_CAPACITY=3000 PRELOAD=$LIB llama_cpp --ctx-size 524288
    has "$stderr" "refused 4 GiB, in "
    run -1 "$ZEALIGN" report logs
    has "$output" "refused 4 GiB, in llama_kv_cache_init in libllama.so"
    has "$output" "Held by: 95.541 MiB in 1 object llama_model::load_tensors in libllama.so"
}

@test "OpenMP's allocations are the program's, and not its runtime's" {
    needs "$LLAMA/.complete" "$REAL/sycl-2025.3.2/.complete"
    "$CC" -g -w -xc - -L"$LLAMA/lib" -Wl,-rpath-link,"$LLAMA/lib:$REAL/sycl-2025.3.2/lib" -lomptarget -liomp5 -o offload <<'END'
#include <stddef.h>
void *omp_target_alloc(size_t size, int device);
void __tgt_register_lib(void *images), __tgt_init_all_rtls(void);
void load_weights(void) { omp_target_alloc(192 << 20, 0); }
void make_grid(void) { omp_target_alloc(128 << 20, 0); }
int main(void) {
    static void *no_images[4];
    __tgt_register_lib(no_images);
    __tgt_init_all_rtls();
    load_weights();
    make_grid();
}
END
    FIRST=$LLAMA/lib:$REAL/sycl-2025.3.2/lib PRELOAD=$LIB on_intel ./offload
    same "$(report_of '[.memory.devices[0].sites[].function]' logs)" '["load_weights","make_grid"]'
}
