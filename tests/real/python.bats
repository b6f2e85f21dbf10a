# Python's frames, on each CPython that setup-hosts has unpacked.
load real
load hosts

# check_frames VERSION
check_frames() {
    local python=("$HOSTS/python-$1/bin/python3" "$ROOT/tests/stacks/python_frames.py" "$T/stacks/libwalk.so")
    needs "$HOSTS/python-$1/.complete"
    run -0 timeout 120 "${python[@]}" compare
    [[ ${lines[-1]} =~ ^[1-9][0-9]{3}\ 0$ ]]
    for _ in {1..4}; do
        # glibc then overwrites what is freed.
        MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 run -0 timeout 120 "${python[@]}" exit
        same "$output" ending
    done
}

@test "the frames equal those of Python 3.9, and daemon threads survive its end" { check_frames 3.9; }

@test "likewise 3.10" { check_frames 3.10; }

@test "likewise 3.11" { check_frames 3.11; }

@test "likewise 3.12" { check_frames 3.12; }

@test "likewise 3.13" { check_frames 3.13; }

@test "likewise 3.14" { check_frames 3.14; }

@test "likewise 3.14 with free threads" { check_frames 3.14t; }

@test "likewise 3.15" { check_frames 3.15; }

# The Python frames of the log's sites.
script_frames() {
    jq -r 'select(.type == "site") | .stack[] | select(.module == "<python>") | "\(.file):\(.line) \(.function)"' logs/*
}

@test "the log has cyllama's weights and its KV cache on their own lines" {
    script=$ROOT/tests/real/hosts/load_model.py
    PRELOAD=$LIB on_cyllama
    for call in LlamaModel LlamaContext; do
        has "$(script_frames)" "$script:$(grep -n -F "llama.$call(" "$script" | cut -d: -f1) <module>"
    done
}

@test "the log has the user's line past dpnp's own" {
    needs "$REAL/dpnp/.complete"
    FIRST=$REAL/dpnp/lib PYTHONPATH=$(echo "$REAL"/dpnp/lib/python3*/site-packages) PRELOAD=$LIB \
        on_intel "$(python3 -c 'import sys; print(sys.executable)')" -c $'import dpnp\n\nkept = dpnp.empty(1 << 26)'
    has "$(script_frames | sed 's,.*/site-packages/,,; s,\.py:[0-9]*,,')" "dpnp/dpnp_iface_arraycreation empty <string>:3 <module>"
}
