# shellcheck shell=bash
# Ways to start the programs that setup-hosts has unpacked. Load it after real.bash.

HOSTS=$REAL/hosts

# on_python VERSION SCRIPT...: as on_intel.
on_python() {
    needs "$HOSTS/python-$1/.complete"
    PYTHONHOME=$HOSTS/python-$1 on_intel "$HOSTS/python-$1/bin/python3" "${@:2}"
}

# on_cyllama [decode]
on_cyllama() {
    needs "$HOSTS/cyllama/.complete" "$REAL/llama/.complete" "$REAL/sycl-2025.3.2/.complete"
    PYTHONPATH=$HOSTS/cyllama FIRST=$REAL/llama/lib:$REAL/sycl-2025.3.2/lib \
        on_python 3.12 "$ROOT/tests/real/hosts/load_model.py" "$REAL/llama/model.gguf" "$@"
}
