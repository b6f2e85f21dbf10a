# Who holds the memory in Python programs that others wrote.
load real
load hosts

SCRIPT=$ROOT/tests/real/dpnp_holds.py

line_of() {
    grep -n -F "$2" "$1" | cut -d: -f1
}

on_dpnp() {
    needs "$REAL/dpnp/.complete"
    FIRST=$REAL/dpnp/lib PYTHONPATH=$(echo "$REAL"/dpnp/lib/python3*/site-packages) PRELOAD=$LIB \
        on_intel "$(python3 -c 'import sys; print(sys.executable)')" "$SCRIPT" "$@"
}

@test "a dpnp script that keeps 5 MiB from each step has growth at that line, also below an earlier peak" {
    line=$(line_of "$SCRIPT" history.append)
    for peak in "" 8; do
        on_dpnp 60 $peak
        same "$status $(report_of '[.findings[].rule] - ["leak"]' logs)" '0 ["growth"]'
        grep -E "Held by: +300 MiB in 60 objects, growing +_memory.so, from dpnp_holds.py:$line\$" <<<"$("$ZEALIGN" report logs)"
        has "$(GITHUB_WORKSPACE=$ROOT "$ZEALIGN" report --format github logs)" "::notice file=tests/real/dpnp_holds.py,line=$line,"
    done
    same "$(report_of '.memory.devices[0].sites[1] | "\(.function) \(.file):\(.line) \(.bytes / 1048576)"' logs)" \
        "load_weights $SCRIPT:$(line_of "$SCRIPT" "return dpnp") 300"
}

@test "a dpnp script that runs out has the line that asked, and the line that holds" {
    FAKE_CAPACITY=1000 on_dpnp 500
    same "$status" 1
    has "$stderr" ", growing"
    has "$stderr" "from dpnp_holds.py:$(line_of "$SCRIPT" history.append)"
    grep -E "out-of-memory.*, from dpnp_holds.py:[0-9]+\$" <<<"$stderr"
}

@test "cyllama's weights and its KV cache come out apart, each with its line" {
    script=$ROOT/tests/real/hosts/load_model.py
    PRELOAD=$LIB on_cyllama
    sites=$(report_of '.memory.devices[0].sites[] | "\(.file):\(.line) \(.native)"' logs)
    grep -F "$script:$(line_of "$script" "llama.LlamaModel(")" <<<"$sites" | grep load_tensors
    grep -F "$script:$(line_of "$script" "llama.LlamaContext(")" <<<"$sites" | grep llama_kv_cache
}

# decode_on PROFILE: cyllama on the simulator, which runs no kernels. Only a long prompt reaches oneDNN,
# which asks for the type.
decode_on() {
    needs "$HOSTS/cyllama/.complete" "$REAL/llama/.complete"
    sed 's/\[1, 70, 71\]/[1] + [70] * 127/' "$ROOT/tests/real/hosts/load_model.py" >long_prompt.py
    PYTHONHOME=$HOSTS/python-3.12 PYTHONPATH=$HOSTS/cyllama LD_LIBRARY_PATH=$REAL/llama/lib:$REAL/sycl-2025.3.2/lib \
        ZEALIGN_SIM_KERNELS=skip run timeout 300 "$ZEALIGN" run --sim="$1" -- "$HOSTS/python-3.12/bin/python3" \
        long_prompt.py "$REAL/llama/model.gguf" decode
}

@test "llama.cpp's abort on a map of unknown type is said first, and both remedies work" {
    decode_on bmg-2025
    [[ $status != 0 && $output == *"gave a mapped address the type UNKNOWN"*"zealign: no verdict"* ]]
    lacks "$output" "stopped short"
    GGML_SYCL_ENABLE_VMM=0 decode_on bmg-2025
    has "$status $output" "decoded 0"
    decode_on bmg
    has "$status $output" "decoded 0"
}
