# Installing with pip: from a checkout, from a git URL, and the wheel of `make dist`.
load ../helpers
load away

REAL=$BUILD/real
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

new_venv() {
    python3 -m venv "$1" || skip "needs Python's venv module"
}

# The wheel of `make dist`.
wheel() {
    echo "$BUILD"/zealign-*-manylinux_2_28_*.whl
}

# Every file and link under a folder.
files_in() {
    find "$1" ! -type d ! -name '*.pyc' | sort
}

# check_installed PREFIX: the command finds both libraries, and pip agrees with it on the version.
check_installed() {
    local zealign=$1/bin/zealign
    mkdir -p user
    cp "$BUILD/graph_pool" user/app
    cp "$(ldd user/app | awk '/libze_loader/ { print $3 }')" user/
    unset ZE_ENABLE_ALT_DRIVERS
    away test ! -e "$ROOT/Makefile"
    LD_LIBRARY_PATH=$PWD/user run -1 away "$zealign" run --sim -- user/app
    has "$output" "$LEGAL (184 MiB) would pass"
    LD_LIBRARY_PATH=$PWD/user run -0 away "$zealign" run --sim --fix=fit --check -- user/app
    has "$output" "read back $ASKED bytes"
    same "$("$zealign" --version)" "zealign $(sed -n 's/^Version: //p' "$1"/lib/*/site-packages/zealign-*/METADATA)"
    ls "$1"/share/{man/man1/zealign.1,modulefiles/zealign,bash-completion/completions/zealign}
}

@test "pip install . in a virtual environment, on a system without apt, by paths with spaces" {
    new_venv "my venv"
    git clone -q "file://$ROOT" "my clone"
    pip=(env -C "my clone" "$PWD/my venv/bin/python" -m pip)
    mkdir no-apt
    ln -s /usr/bin/* no-apt/
    rm -f no-apt/apt*
    if [ ! -e /usr/include/level_zero ]; then
        PATH=$PWD/no-apt run -1 "${pip[@]}" install .
        has "$output" oneapi-level-zero-devel
        lacks "$output" Traceback
    fi

    # As conda would have put them there.
    cp -rL "$(dirname "$("$CC" -isystem "$DEPS/usr/include" -M -include level_zero/ze_api.h -xc /dev/null |
        grep -o '[^ ]*/ze_api.h')")" "my venv/include/"
    before=$(files_in "my venv")
    PATH=$PWD/no-apt CFLAGS=-O0 LDFLAGS=-Wl,-rpath,/given "${pip[@]}" install -q .
    has "$(readelf -d "my venv/lib/libzealign.so")" /given
    same "$(git -C "my clone" status --short) $(find "my clone" -name '*.o')" " "
    check_installed "$PWD/my venv"
    run -2 "my venv/bin/zealign" --library
    has "$output" "LD_PRELOAD cannot hold the space"
    "${pip[@]}" uninstall -q -y zealign
    same "$(files_in "my venv")" "$before"
    same "$(find "my venv" -iname '*zealign*')" ""
}

@test "pip install --user git+URL" {
    export PYTHONUSERBASE=$PWD/home/.local PIP_BREAK_SYSTEM_PACKAGES=1
    python3 -m pip --version || skip "needs pip"
    python3 -m pip install -q --user "git+file://$ROOT"
    check_installed "$PYTHONUSERBASE"
    python3 -m pip uninstall -q -y zealign
    same "$(find home ! -type d -o -iname '*zealign*')" ""
}

@test "auditwheel finds that the wheel needs no more than its name says" {
    new_venv venv
    venv/bin/pip install -q auditwheel==6.8.2
    run -0 venv/bin/auditwheel show "$(wheel)"
    [[ ${output//$'\n'/ } =~ consistent\ with\ the\ following\ platform\ tag:\ \"manylinux_2_([0-9]+)_ ]]
    [ "${BASH_REMATCH[1]}" -le 28 ]
}

@test "the wheel holds the tarball's files, and a settings file outlasts an upgrade and the uninstall" {
    new_venv venv
    venv/bin/pip install -q "$(wheel)"
    check_installed "$PWD/venv"
    mkdir tarball
    tar -xf "$BUILD"/zealign-*-linux-*.tar.gz --strip-components=1 -C tarball
    while read -r file; do cmp "$file" "venv/${file#tarball/}"; done < <(files_in tarball)

    printf '%s\n' ZEALIGN_FIX=fit ZEALIGN_PRINT=findings >venv/lib/zealign.conf
    venv/bin/pip install -q --force-reinstall "$(wheel)"
    # shellcheck disable=SC1091
    . venv/bin/activate
    ZE_ENABLE_ALT_DRIVERS=$VIRTUAL_ENV/lib/libzealign_sim.so LD_PRELOAD=$(zealign --library) run -0 user/app
    has "$output" "read back $ASKED bytes"
    pip uninstall -q -y zealign
    same "$(find venv -iname '*zealign*')" venv/lib/zealign.conf
}

@test "the wheel works under --prefix, through a link like pipx's; --target's fault is named" {
    new_venv venv
    venv/bin/pip install -q --prefix prefix "$(wheel)"
    ln -s "$(find "$PWD/prefix" -path '*/bin/zealign')" .
    LD_LIBRARY_PATH='' run -0 ./zealign probe --sim
    has "$output" EXPOSED
    same "$(./zealign --library)" "$(find "$PWD/prefix" -name libzealign.so)"
    venv/bin/pip install -q --target target "$(wheel)"
    run -2 target/bin/zealign probe --sim
    has "$output" "--target leaves it out; use --prefix"
}

@test "without Python, make dist leaves the wheel out and says so" {
    mkdir bin build
    ln -s "$(command -v rm)" bin/
    touch build/zealign-0.1-py3-none-manylinux_2_28_x86_64.whl
    run -0 env PATH="$PWD/bin" "$ROOT/tools/packaging/make-wheel" build "$BUILD/dist/stage"/* manylinux_2_28_x86_64
    has "$output" "no wheel was written"
    same "$(ls build)" ""
}

@test "beside intel-sycl-rt, the wheel explains and cures a SYCL program, on the simulator and on Intel's driver" {
    needs g++ "$REAL/fake_drm.so" "$REAL/sycl-2025.3.2/.complete"
    new_venv venv
    venv/bin/pip install -q "$(wheel)[kernels]" intel-sycl-rt==2026.2.1
    has "$(venv/bin/pip freeze)" intel-opencl-rt==2026.2.1
    cp "$ROOT/tests/real/sycl/granularity.cpp" .
    g++ -std=c++17 -g -w -isystem venv/include granularity.cpp -Lvenv/lib -Wl,-rpath,"$PWD/venv/lib" -lsycl -o app
    # pip has no Level Zero loader, and Debian 12's is too old for this SYCL.
    mkdir loader
    cp -a "$REAL"/sycl-2025.3.2/lib/lib{ze_loader,stdc++,gcc_s}.so* loader/
    unset ZE_ENABLE_ALT_DRIVERS
    export LD_LIBRARY_PATH=$PWD/loader

    away test ! -e "$ROOT/Makefile"
    run -1 away venv/bin/zealign run --sim -- ./app --use "$ASKED"
    has "$output" UR_RESULT_ERROR_INVALID_VALUE
    has "$output" "$LEGAL (184 MiB) would pass"
    has "$output" "in allocate at $PWD/granularity.cpp:"
    run -0 away venv/bin/zealign run --sim --fix=fit --check -- ./app --use "$ASKED"
    same "$(count "$output" '^ok$')" 1

    on_intel=("$ROOT/tests/real/on-intel" "$REAL" ./app "$ASKED")
    run -1 venv/bin/zealign run -- "${on_intel[@]}"
    has "$output" "$LEGAL (184 MiB) would pass"
    run -0 venv/bin/zealign run --fix=fit --check -- "${on_intel[@]}"
    same "$(count "$output" '^ok$')" 1
}
