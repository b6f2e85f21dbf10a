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
