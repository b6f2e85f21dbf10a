# Each way of installing, used with the checkout out of reach.
load ../helpers
load away

# A program with the bug, and the loader that it needs, as a user would have them.
bring_program() {
    mkdir -p user
    cp "$BUILD/graph_pool" user/app
    cp "$(ldd user/app | awk '/libze_loader/ { print $3 }')" user/
    unset ZE_ENABLE_ALT_DRIVERS
    export LD_LIBRARY_PATH=$PWD/user
}

# main_job PREFIX: diagnose, report, fix, and probe.
main_job() {
    bring_program
    away test ! -e "$ROOT/Makefile"
    run -1 away "$1/bin/zealign" run --sim --log logs -- user/app
    has "$output" "$LEGAL (184 MiB) would pass"
    run -1 away "$1/bin/zealign" report logs
    has "$output" "error [one-byte-query] once"
    run -0 away "$1/bin/zealign" run --sim --fix --check -- user/app
    has "$output" "read back $ASKED bytes"
    run -0 away "$1/bin/zealign" try --sim -- user/app
    has "$output" "Use ZEALIGN_FIX=fit"
    LD_LIBRARY_PATH='' run -0 away "$1/bin/zealign" probe --sim
    has "$output" EXPOSED
    grep -q "the zealign authors" "$1/share/doc/zealign/LICENSE"
    [ -e "$1/share/modulefiles/zealign" ]
    ls "$1"/share/man/man1/zealign.1* "$1"/share/man/man7/libzealign.7* "$1/share/bash-completion/completions/zealign"
}

@test "from the tarball" {
    tar -xf "$BUILD"/zealign-*-linux-*.tar.gz
    main_job "$PWD"/zealign-*
}

@test "from the Debian package, which can be removed again" {
    mkdir -p system/var/lib/dpkg
    dpkg=(dpkg --root="$PWD/system" --log=dpkg.log --force-not-root --force-depends --force-bad-path)
    "${dpkg[@]}" --install "$BUILD"/zealign_*.deb
    main_job "$PWD/system/usr"
    "${dpkg[@]}" --remove zealign
    [ ! -e system/usr/bin/zealign ]
}

@test "from a git URL, with DESTDIR and flags; the tree can be moved, and uninstalled" {
    git clone -q "file://$ROOT" clone
    away make -s -j2 -C clone install DESTDIR="$PWD/my stage" PREFIX=/opt/z CFLAGS="-O1 -g0" LDFLAGS=-Wl,-rpath,/given
    has "$(readelf -d "my stage"/opt/z/lib/libzealign.so)" /given
    lacks "$(readelf -S "my stage"/opt/z/bin/zealign)" .debug_info
    cp -r "my stage/opt/z" "moved tree"
    make -s -C clone uninstall DESTDIR="$PWD/my stage" PREFIX=/opt/z
    same "$(find "my stage" -type f)" ""
    rm -rf clone
    main_job "$PWD/moved tree"
}

@test "make install disturbs no program that is starting" {
    install=(make -s -C "$ROOT" -o all BUILD="$BUILD" PREFIX="$PWD/prefix" install)
    "${install[@]}"
    # shellcheck disable=SC2016 # that shell expands it
    LD_PRELOAD=$PWD/prefix/lib/libzealign.so timeout 120 sh -c \
        'until [ -e stop ]; do /bin/true || echo "status $?"; done; echo done' >starts 2>&1 3>&- &
    for _ in {1..40}; do "${install[@]}"; done
    touch stop
    wait $!
    same "$(cat starts)" "done"
}

@test "the tarball works under glibc 2.28, where libdl and libpthread are apart" {
    sysroot=$(echo "$BUILD"/sysroot/*-conda-linux-gnu/sysroot)
    loader=$BUILD/real/loader-1.9.9/lib
    needs "$sysroot" "$loader/libze_loader.so.1"
    tar -xf "$BUILD"/zealign-*-linux-*.tar.gz --strip-components=1
    old_cc=("$CC" --sysroot="$sysroot" -B"$sysroot/usr/lib64" -L"$sysroot/usr/lib64" -L"$sysroot/lib64"
        -idirafter /usr/include)
    make -s -j2 -C "$ROOT" BUILD="$PWD/old" CC="${old_cc[*]}" "$PWD"/old/tests/{play_opened,dlsym/{scopes,plugin.so,driver.so,loader.so}}
    old=("$sysroot"/lib64/ld-2.28.so --library-path "$sysroot/lib64:$loader")
    export ZE_ENABLE_ALT_DRIVERS=$PWD/lib/libzealign_sim.so

    ZEALIGN_LOG=logs run -0 env LD_PRELOAD="$PWD/lib/libzealign.so" "${old[@]}" old/tests/play_opened "$BUG"
    has "$output" "cycle UNSUPPORTED_SIZE"
    run -1 "${old[@]}" bin/zealign report logs
    has "$output" "$LEGAL (184 MiB) would pass"
    has "$(logged finding '.stack[].module')" "$sysroot/lib64/libc.so.6"
    export ZEALIGN_FIX=auto
    run -0 env LD_PRELOAD="$PWD/lib/libzealign.so" "${old[@]}" old/tests/play_opened "$BUG; cycle 5M"
    same "$(count "$output" "cycle SUCCESS")" 2
    run -0 env LD_PRELOAD="$PWD/lib/libzealign.so" "${old[@]}" old/tests/dlsym/scopes "$PWD/old/tests/dlsym"
    has "$output" "page 4096"
}

@test "the README's commands work in a fresh clone" {
    git clone -q "file://$ROOT" clone
    bring_program
    mv user/app clone/
    # `make test` has run already, so here it only has to be a target. The GPU is the simulator.
    # shellcheck disable=SC2016 # Markdown's backquotes
    sed -n '/^```sh$/,/^```$/p' clone/README.md | grep -v '^```' | sed 's/^make test\b/make -n test/' >commands
    [ "$(wc -l <commands)" -gt 5 ]
    python3 -m venv venv || skip "needs Python's venv module"
    export PATH=$PWD/venv/bin:$PATH ZE_ENABLE_ALT_DRIVERS=$SIM
    cd clone
    while IFS= read -r command; do
        echo "$command"
        run bash -c "$command" </dev/null
        if [[ $command == *"# explains"* ]]; then
            same "$status" 1
            has "$output" one-byte-query
        else
            same "$status" 0
        fi
    done <../commands
}

# check_module COMMAND...: what `module` runs. Loaded, the bug is fixed in silence; unloaded, all is
# as before.
check_module() {
    tar -xf "$BUILD"/zealign-*-linux-*.tar.gz --strip-components=1
    mkdir site
    ln -s "$PWD/share/modulefiles/zealign" site/
    export MODULEPATH=$PWD/site HOME=$PWD USER=someone
    eval "$("$@" bash load zealign)"
    run -0 "$BUILD/graph_pool"
    same "$(count "$output" "^zealign") $(count "$output" "ZEALIGN_FIX=grow is")" "1 1"
    ZEALIGN_LOG=logs run -0 "$T/play" "hold device 1G"
    [ ! -e logs ]
    eval "$("$@" bash unload zealign)"
    same "$(env | grep -E '^(ZEALIGN|LD_PRELOAD=.)')" ""

    # The job's own mode outlasts a second load, and the command and its pages come along.
    export ZEALIGN_FIX=auto
    for _ in 1 2; do eval "$("$@" bash load zealign)"; done
    same "$ZEALIGN_FIX $ZEALIGN_PRIVATE $(command -v zealign)" "auto 1 $PWD/bin/zealign"
    has "$MANPATH" "$PWD/share/man"
    echo 'const char *__asan_default_options(void) { return ""; } int main(void) {}' | "$CC" -fsanitize=address -xc - -o asan
    setarch -R ./asan
    eval "$("$@" bash unload zealign)"
    same "$ZEALIGN_FIX" auto

    # So does one that happens to be the module's.
    export ZEALIGN_FIX=grow
    eval "$("$@" bash load zealign)"
    eval "$("$@" bash unload zealign)"
    same "$(env | grep ^ZEALIGN)" ZEALIGN_FIX=grow
    unset ZEALIGN_FIX

    echo "ZEALIGN_FIX = fit" >lib/zealign.conf
    eval "$("$@" bash load zealign)"
    same "${ZEALIGN_FIX:-unset} $ZEALIGN_PRINT" "unset findings"
    has "$("$BUILD/graph_pool" 2>&1)" "ZEALIGN_FIX=fit is"
    eval "$("$@" bash unload zealign)"

    if [ "$(id -u)" = 0 ]; then
        chmod 600 lib/zealign.conf
        has "$("$@" bash load zealign 2>&1)" "users cannot read $PWD/lib/zealign.conf"
    fi

    rm site/zealign && cp share/modulefiles/zealign site/
    run "$@" bash load zealign
    has "$output" "link to the module file, do not copy it"
    lacks "$output" "LD_PRELOAD="
}

@test "the module file, under Lmod" {
    needs /usr/share/lmod/lmod/libexec/lmod
    check_module /usr/share/lmod/lmod/libexec/lmod
}

@test "the module file, under Environment Modules" {
    modules=$(echo "$BUILD"/modules/usr/lib/*/modulecmd.tcl)
    needs tclsh "$modules"
    check_module tclsh "$modules"
}
