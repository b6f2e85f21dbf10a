# shellcheck disable=SC2016 # the jobs' own shells expand these
# docs/sites.md, followed on a one-node Slurm that this file starts and stops, in a network namespace
# that has only loopback. The users are two of Debian's own accounts, and a third is the auditor.
load ../helpers

inside() {
    nsenter --net="/proc/$(cat "$SITE/holder.pid")/ns/net" "$@"
}

# as USER COMMAND...: with an environment like that of a login.
as() {
    inside setpriv --reuid "$1" --regid "$(id -g "$1")" --clear-groups env -i -C "$SITE/work" PATH=/usr/bin:/bin \
        USER="$1" HOME="$SITE/work" SLURM_CONF="$SITE/slurm.conf" MODULEPATH="$MODULES" "${@:2}"
}

# follow WORDS: runs the block of the page that has them.
follow() {
    (cd "$BUILD" && follow_page sites.md "$1")
}

start_slurm() {
    local host
    host=$(hostname -s)
    unshare --net sleep 600 3>&- &
    echo $! >holder.pid
    until [ "$(readlink "/proc/$!/ns/net")" != "$(readlink /proc/self/ns/net)" ]; do sleep 0.1; done
    inside ip link set lo up
    inside ip address add 127.0.0.2/8 dev lo # with only 127.0.0.1, glibc resolves no IPv4 address
    (umask 077 && head -c 128 /dev/urandom >munge.key)
    munged --force --key-file="$SITE/munge.key" --socket="$SITE/munge" --pid-file="$SITE/munge.pid" \
        --log-file="$SITE/munge.log" --seed-file="$SITE/munge.seed" 3>&-
    mkdir state spool
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$SITE/munge
StateSaveLocation=$SITE/state
SlurmdSpoolDir=$SITE/spool
SlurmctldPidFile=$SITE/slurmctld.pid
SlurmdPidFile=$SITE/slurmd.pid
SlurmctldLogFile=$SITE/slurmctld.log
SlurmdLogFile=$SITE/slurmd.log
ProctrackType=proctrack/linuxproc
MpiDefault=none
SchedulerParameters=batch_sched_delay=0,sched_interval=1
TaskProlog=$PREFIX/share/zealign/task-prolog
NodeName=$host NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=ALL Default=YES State=UP
END
    export SLURM_CONF=$SITE/slurm.conf
    inside slurmctld 3>&-
    inside slurmd 3>&-
}

teardown() {
    local file
    [ -n "${SITE:-}" ] || return 0
    for file in "$SITE"/*.pid; do kill "$(cat "$file")" 2>/dev/null || true; done
    sleep 1
    rm -rf "$SITE"
}

# submit USER LOAD OPTION...: loads the module by that command, and submits ./job.
submit() {
    as "$1" bash -c "eval \"\$($2 bash load zealign)\" && sbatch --parsable -o out-%j ${*:3} job"
}

drain() {
    for _ in {1..120}; do
        [ -n "$(inside squeue -h)" ] || return 0
        sleep 0.5
    done
    false
}

@test "an administrator follows the page from the tarball to removal" {
    local lmod=/usr/share/lmod/lmod/libexec/lmod
    needs slurmctld slurmd munged ip nsenter setpriv "$lmod"
    { [ "$(id -u)" = 0 ] && unshare --net true; } || skip "needs to be root"
    SITE=$(mktemp -d /tmp/zealign-site-XXXXXX)
    export PREFIX=$SITE/zealign AUDIT=$SITE/audit MODULES=$SITE/modules AUDITORS=backup
    cd "$SITE"
    chmod 755 . && mkdir -m 1777 work && mkdir modules gpu
    # The simulator stays out of the audit, so it stands in for a GPU under another name.
    cp -L "$T/play" "$DEPS_LIB/libze_loader.so.1" gpu/ 2>/dev/null || cp "$T/play" gpu/
    cp "$SIM" gpu/libze_intel_gpu.so.1
    cp -r "$BUILD/modules/usr" environment-modules
    modules="tclsh $(echo "$SITE"/environment-modules/lib/*/modulecmd.tcl)"
    chmod -R a+rX gpu environment-modules
    cat >work/job <<END
#!/bin/sh
export LD_LIBRARY_PATH=$SITE/gpu ZE_ENABLE_ALT_DRIVERS=$SITE/gpu/libze_intel_gpu.so.1
umask 077
$SITE/gpu/play "cycle 5M" --api-key=secret
END
    mkdir -p "$PREFIX/bin" && touch "$PREFIX/bin/other-tool"
    for step in "tar -xf" "install -d" "task-prolog"; do (umask 077 && follow "$step"); done
    start_slurm

    # At first the site only audits, and a job without virtual memory leaves no trace.
    printf '%s\n' '#!/bin/sh' "$(sed -n 2p work/job)" "$SITE/gpu/play 'hold device 1G'" >work/ordinary
    as daemon bash -c "eval \"\$($lmod bash load zealign)\" && sbatch -o ordinary-out ordinary"
    drain
    same "$(cat work/ordinary-out)$(ls "$AUDIT")" "alloc SUCCESS"
    audited=$(submit daemon "$lmod")
    drain
    has "$(cat "work/out-$audited")" "cycle UNSUPPORTED_SIZE"
    has "$(follow "report --since")" "Still needs the fix: $SITE/gpu/play"
    rm "work/out-$audited" "$AUDIT"/*
    follow 'nZEALIGN_FIX=grow'

    # A job with a pool is told what to set, and then passes.
    sed 's/"cycle 5M"/"reserve r 64M; create p 3M; create q 3M; map r 3M p; map r+3M 3M q"/' work/job >work/pool
    run as daemon bash -c "eval \"\$($lmod bash load zealign)\" && sh pool"
    has "$output" "Run with ZEALIGN_FIX=fit"
    has "$(follow "report --since")" "Still needs the fix: $SITE/gpu/play"
    sed -i "1a $(grep '^export ZEALIGN_FIX' "$ROOT/docs/sites.md")" work/pool
    run -0 as daemon bash -c "eval \"\$($lmod bash load zealign)\" && sh pool"
    same "$(count "$output" '^map SUCCESS')" 2
    rm "$AUDIT"/*

    first=$(submit daemon "$lmod")
    second=$(submit nobody "$modules" --array=3)
    bare=$(as nobody sbatch --parsable -o out-%j --export=NONE job)
    drain
    same "$(cat work/out-* | grep -c '^cycle SUCCESS')" 3
    lacks "$(cat "$AUDIT"/*)" secret
    own=$(find "$AUDIT" -user daemon)
    as daemon cat "$own" >/dev/null
    run ! as nobody cat "$own"
    run ! as nobody rm -f "$own"
    run ! as nobody ls "$AUDIT"
    run -0 as backup "$PREFIX/bin/zealign" report --format json "$AUDIT"
    same "$(jq -c '.programs[] | [.path, (.users | sort), (.jobs | sort), .needs_fix, .peak_added]' <<<"$output")" \
        "[\"$SITE/gpu/play\",[\"daemon\",\"nobody\"],[\"$first\",\"${second}_3\",\"$bare\"],\"yes\",1048576]"
    has "$(follow "report --since")" "Still needs the fix: $SITE/gpu/play; 2 users"

    # An auditor's own job counts too, whatever its logging, and under its true user.
    run -1 as backup bash -c "eval \"\$($lmod bash load zealign)\" && USER=daemon zealign run --check --log mine -- sh job"
    has "$output" "zealign: needs the fix"
    same "$(as backup "$PREFIX/bin/zealign" report --format json "$AUDIT" | jq -c '.programs[0].users | sort')" \
        '["backup","daemon","nobody"]'
    touch -d "100 days ago" "$own"
    flock "$own" bash -c "$(declare -f follow follow_page); ROOT='$ROOT' follow -mtime"
    [ -e "$own" ]
    follow "-mtime"
    same "$(find "$AUDIT" -type f | wc -l)" 3

    # An upgrade and the way back, again and again, while a job starts one process after another.
    printf '%s\n' '#!/bin/sh' 'touch started' \
        'until [ -e stop ]; do /bin/true || echo "status $?"; n=$((n + 1)); done; echo "$n starts"' >work/starter
    starter=$(as daemon bash -c "eval \"\$($lmod bash load zealign)\" && sbatch --parsable -o starts-%j starter")
    timeout 60 sh -c 'until [ -e work/started ]; do sleep 0.1; done'
    earlier=$(follow "--version" | cut -d: -f1)
    for _ in {1..50}; do
        follow "tar -xf"
        [ ! "$earlier/lib/libzealign.so" -ef "$PREFIX/lib/libzealign.so" ]
        EARLIER=$earlier follow EARLIER\"
    done
    [ "$earlier/lib/libzealign.so" -ef "$PREFIX/lib/libzealign.so" ]
    touch work/stop
    drain
    [[ $(cat "work/starts-$starter") =~ ^[0-9]{3,}\ starts$ ]]

    queued=$(submit daemon "$lmod" --hold)
    chosen=$(submit daemon "$modules" --hold --export=ALL,ZEALIGN_FIX=grow)
    printf 'export ZEALIGN_FIX="fit"' >>"$PREFIX/lib/zealign.conf"
    follow 'nZEALIGN_FIX=off'
    outliving=$(as nobody "$PREFIX/bin/zealign" run --fix -- sbatch --parsable --hold -o out-%j job)
    follow 'rm "$MODULES'
    inside scontrol release "$queued,$chosen,$outliving"
    drain
    has "$(cat "work/out-$queued")" "cycle UNSUPPORTED_SIZE"
    has "$(cat "work/out-$chosen")" "cycle SUCCESS"
    has "$(cat "work/out-$outliving")" "cycle SUCCESS"
    same "$(grep -l "\"job\":\"$outliving\"" "$AUDIT"/* | wc -l)" 1
    follow "rm -r"
    same "$(find "$PREFIX" ! -type d)" "$PREFIX/bin/other-tool"
    [ ! -e "$AUDIT" ]
}
