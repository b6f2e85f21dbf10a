# shellcheck shell=bash
# apt with all its state in a folder of ours: no root needed, and the system is left as it is.

# private_apt_init DIR [SETTING...]: afterwards apt-get and apt-cache use DIR.
private_apt_init() {
    local dir=$1
    shift
    mkdir -p "$dir/lists/partial" "$dir/cache/archives/partial" "$dir/empty"
    apt_options=(-qq -c "$dir/apt.conf")
    {
        echo "Dir::State::Lists \"$dir/lists\"; Dir::Cache \"$dir/cache\";"
        echo 'Debug::NoLocking "true"; APT::Sandbox::User "root"; Acquire::Retries "3";'
        # These hooks would touch the system's own caches.
        printf '#clear %s;\n' APT::Update::Pre-Invoke APT::Update::Post-Invoke \
            APT::Update::Post-Invoke-Success
        printf '%s\n' "$@"
    } >"$dir/apt.conf"
}

private_apt() {
    apt-get "${apt_options[@]}" "$@"
}
