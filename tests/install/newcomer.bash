# shellcheck shell=bash

needs_newcomers_tools() {
    needs micromamba g++ cmake
    python3 -c 'import ensurepip' || skip "needs Python's venv module"
}

# as_newcomer HOME [VARIABLE=VALUE...] COMMAND...: with no environment but that, the system's tools,
# and what pip and micromamba need to reach their packages.
as_newcomer() {
    local home=$1 name tool kept=()
    shift
    for name in $(compgen -e | grep -iE '^(PIP_|SSL_CERT_|(CURL|REQUESTS)_CA_BUNDLE$|(https?|no)_proxy$)'); do
        kept+=("$name=${!name}")
    done
    mkdir -p "$home/bin"
    for tool in "$(command -v micromamba)" "$(python3 -c 'import sys; print(sys.executable)')"; do
        ln -sf "$tool" "$home/bin/$(basename "$tool" | sed 's/^python.*/python3/')"
    done
    env -i "${kept[@]}" HOME="$home" PATH="$home/bin:/usr/bin:/bin" "$@" </dev/null
}
