# shellcheck disable=SC2016 # the commands' own shells expand these
# What a site learns from its logs, and what they keep private. tests/install/slurm.bats has the rest.
load ../helpers

# job MODE SCRIPT [PROGRAM]: adds a log to ./site.
job() {
    ZEALIGN_RECORD=findings ZEALIGN_LOG=site ZEALIGN_FIX=$1 ZEALIGN_PRINT=none preloaded "${3:-$T/play}" "$2" >/dev/null || true
}

need() {
    rm -rf site
    job "$@"
    report_of '"\(.programs[0].needs_fix) \(.fix_can_be_retired)"' site
}

@test "each program has a line, with its users, jobs, dates and the most that was added at once" {
    mkdir a b && cp "$T/play" a/a.out && cp "$T/play" b/a.out
    USER=ann SLURM_JOB_ID=7 job grow "cycle 2112K 1000" a/a.out
    USER=bob SLURM_JOB_ID=9 SLURM_ARRAY_JOB_ID=8 SLURM_ARRAY_TASK_ID=2 job grow "cycle 4M" a/a.out
    USER=bob PBS_JOBID=5.head job grow "cycle 4M" b/a.out
    job auto llama "$T/callers"
    sed -i 's/"host":"[^"]*"/"host":"elsewhere"/' site/*
    for format in text junit html; do
        output=$("$ZEALIGN" report --format "$format" site)
        grep -E "Still needs the fix.*/a/a.out; 2 users \(ann, bob\); 2 jobs \(7, 8_2\); from 20.* to 20.*; at most 1.937 MiB added at once; grow for a.out" <<<"$output"
        grep -E "May need the fix.*/callers; .*query for callers" <<<"$output"
        grep -E "Does not need the fix.*/b/a.out; 1 user \(bob\); 1 job \(5.head\)" <<<"$output"
        lacks "$output" "The fix can be"
    done
    same "$(report_of '[.memory.peak_physical > 0, .programs[0].peak_added]' site)" "[true,2031616]"
}

@test "the fix is retired only where nothing speaks against it, and the report says on what grounds" {
    same "$(need grow "reserve r 5M; create p 6M; map r 6M p")" "yes false"
    same "$(ZEALIGN_SIM=dg2-2024 need grow "query 1; cycle 5M")" "maybe false"
    same "$(ZEALIGN_SIM=bmg-2025 need grow "reserve r 4M; create p 2M; create q 2M; map r 2M p; map r+2M 2M q; unmap r 4M")" "yes false"
    same "$(need fit "reserve r 8M; create p 2M; map r+1M 2M p")" "yes false"
    same "$(need grow "cycle 4M; die _exit")" "no true"
    same "$(need grow "cycle 4M; die kill")" "no true"
    same "$(need grow "cycle 5M; die kill")" "yes false"
    same "$(need off "$BUG")" "yes false"
    same "$(need off "cycle 4M")" "no false"
    same "$(USER=ann SLURM_JOB_ID=7 need grow "query 1; cycle 4M; reserve r 5M")" "no true"
    grep -E "switched off: 1 process ran with it.*1 user \($(id -un)\); 1 job \(7\); from 20.* to 20.*; driver 26.27" <<<"$("$ZEALIGN" report site)"
    jq -c 'select(.type != "memory") | del(.record)' site/* >release-1.0
    sed '1s/"lost":0/"lost":1/' site/* >lossy
    for log in release-1.0 lossy; do same "$(report_of .fix_can_be_retired site "$log")" false; done
}

@test "an async_malloc needs the fix only if the raised answer changed its size" {
    job query "query 1"
    jq -c 'if .type == "fix" then .asked_size = 5000000 else . end' site/* >graph.jsonl
    same "$(report_of '.programs[0].needs_fix' site) $(report_of '.programs[0].needs_fix' graph.jsonl)" "maybe yes"
}

@test "the counts are the same whatever is recorded" {
    for record in calls findings; do
        ZEALIGN_RECORD=$record run -0 "$ZEALIGN" run --fix=grow --log "$record" -- "$T/play" "cycle 5M"
        has "$output" "the fix rewrote 5"
        same "$(report_of '.memory | [.peak_physical, .peak_reserved, .peak_added]' "$record")" "[6291456,6291456,1048576]"
    done
}

@test "1,500 programs are 1,500 lines, and --since leaves out the older" {
    job grow "cycle 5M"
    jq -sc '. as $log | range(1500) as $i | $log[] | .executable = "/bin/p\($i)" |
        .time_ns = ((now - $i * 3600 - 1800) | floor | tostring) + "000000000"' site/* >many.jsonl
    same "$("$ZEALIGN" report many.jsonl | grep -c '^Still needs the fix')" 1500
    same "$(report_of '.programs | length' --since 12h many.jsonl) $(report_of .processes --since 2d many.jsonl)" "12 48"
    same "$(report_of .processes --since 2000-01-01 many.jsonl) $(report_of .status --since 2400-01-01 many.jsonl)" "1500 3"
    run -2 "$ZEALIGN" report --since yesterday many.jsonl
    has "$output" "as in 12h, 7d or 2026-12-01"
}

@test "a private log and its folders are closed to others" {
    umask 000
    ZEALIGN_PRIVATE=1 ZEALIGN_LOG=a/b/ preloaded "$T/play" "$BUG" 
    same "$(stat -c %a a a/b a/b/* | xargs)" "700 700 600"
    mkdir -m 2777 shared
    (umask 077 && ZEALIGN_PRIVATE=1 ZEALIGN_LOG=shared preloaded "$T/play" "query 2")
    same "$(stat -c %a shared/*)" 640
}

@test "a user who cannot make a log's folder is told why" {
    [ "$(id -u)" = 0 ] || skip "needs to be root"
    ZEALIGN_LOG=/zealign-audit/someone/ run -0 preloaded "$T/play" "become 65534; query 2"
    has "$output" "Permission denied"
}

# A site's settings, with the simulator under another name as its GPU.
set_up_site() {
    mkdir lib && cp "$LIB" "$ZEALIGN" lib/ && cp "$SIM" driver.so
    mkdir -m 3773 site
    printf '%s\n' ZEALIGN_FIX=grow ZEALIGN_PRIVATE=1 "ZEALIGN_LOG=$PWD/site/" >lib/zealign.conf
    chmod 644 lib/zealign.conf
    LIB=$PWD/lib/libzealign.so
    export ZE_ENABLE_ALT_DRIVERS=$PWD/driver.so
}

@test "a job is in the audit whatever its own logging, and without its arguments" {
    set_up_site
    export ZEALIGN_ARGUMENTS=1
    preloaded "$T/play" "cycle 5M"
    ZEALIGN_LOG=own ZEALIGN_PRIVATE=0 preloaded "$T/play" "cycle 5M"
    ZEALIGN_LOG=/dev/null preloaded "$T/play" "cycle 5M"
    preloaded "$ZEALIGN" run --log own -- "$T/play" "cycle 5M"
    preloaded "$ZEALIGN" run -- sh -c 'unset ZEALIGN_AUDIT && exec "$@"' sh "$T/play" "cycle 5M"
    run -1 lib/zealign run --check -- "$T/play" "cycle 5M"
    has "$output" "ZEALIGN_FIX=grow is on"
    has "$output" "in 1 process"
    same "$(report_of '[.processes, .complete, .programs[0].needs_fix]' site)" '[6,true,"yes"]'
    same "$(report_of '[.processes, .complete]' own) $(stat -c %a site/* | uniq)" "[2,true] 640"
    has "$(cat own/*)" "cycle 5M"
    lacks "$(cat site/*)" "cycle 5M"
    PYTEST_CURRENT_TEST='t.py::a[http://ann:hunter2@db] (call)' ZEALIGN_LOG=own preloaded "$T/play" "create p 100G"
    has "$(cat site/*)" "t.py::a[hash-"
    lacks "$(cat site/*)" hunter2
}

@test "trials, probes and the simulator stay out of the audit" {
    set_up_site
    ZE_ENABLE_ALT_DRIVERS=$SIM preloaded "$T/play" "cycle 5M"
    run -0 preloaded "$ZEALIGN" try -- "$T/play" "cycle 5M"
    has "$output" "ZEALIGN_FIX=grow is set"
    preloaded "$ZEALIGN" probe
    same "$(ls site)" ""
}

@test "the auditor is told of a settings file that users cannot read" {
    set_up_site
    preloaded "$T/play" "cycle 4M"
    run -0 lib/zealign report site
    chmod 600 lib/zealign.conf
    run -2 lib/zealign report site
    has "$output" "other users cannot read $PWD/lib/zealign.conf"
}

@test "a server that goes on needing the fix says so at least every ten minutes" {
    build_app -rdynamic -xc - -xnone <<'END'
#include "gpu.h"
#include <time.h>
#include <unistd.h>
static time_t now = 1000;
int clock_gettime(clockid_t clock, struct timespec *time) { *time = (struct timespec){now}; return 0; }
int main(void) {
    gpu_open(0);
    for (int i = 0; i <= 100; i++, now += i == 100 ? 86400 : 0) gpu_cycle(5 * MIB);
    _exit(0);
}
END
    job grow "" ./app
    has "$(jq 'select(.type == "count").time_ns / 1e9' site/* | tail -n 1)" 87400
}

# age DAYS CONDITION: makes those records of ./site's log that much older.
age() {
    jq -c "if $2 then .time_ns = ((now - $1 * 86400) | floor | tostring) + \"000000000\" else . end" site/*
}

@test "a server that started before --since counts while it has records, or lives" {
    job grow "cycle 4M; cycle 5M"
    age 60 '.record < 3' >long.jsonl
    age 70 true >over.jsonl
    has "$("$ZEALIGN" report --since 30d long.jsonl)" "Still needs the fix"
    same "$(cat over.jsonl long.jsonl | report_of '[.processes, .programs[0].needs_fix]' --since 30d -)" '[1,"yes"]'
    same "$(report_of .processes --since 30d over.jsonl)" 0

    mkdir -m 3773 audit
    ZEALIGN_FIX=grow ZEALIGN_LOG=audit start_server "gpu_cycle(5 * MIB);" ""
    same "$(report_of '[.status, .programs[0].needs_fix]' --since 2400-01-01 audit)" '[0,"yes"]'
    stop_server
    same "$(report_of .processes --since 2400-01-01 audit)" 0
}

@test "in the audit's folder a log is its owner's, a link is not followed, and junk is named" {
    [ "$(id -u)" = 0 ] || skip "needs to be root"
    play "$BUG"
    mkdir -m 3773 site
    USER=ann job grow "cycle 4M"
    ln -s "$PWD"/logs/* site/link.jsonl && ln -s "$PWD/logs" site/folder
    echo junk >site/junk.jsonl
    chown -h nobody site/*
    for operands in site "site/*"; do
        # shellcheck disable=SC2086
        run -0 "$ZEALIGN" report $operands
        has "$output" "site/link.jsonl, owned by nobody, is a link, and is not followed"
        has "$output" "site/junk.jsonl, owned by nobody, is not a zealign log"
        has "$output" "The fix can be switched off: 1 process ran with it, and none needed it. That rests on these logs alone; 1 user (nobody)"
    done
}

@test "whoever keeps the audit from a verdict is named" {
    job grow "cycle 4M"
    chmod 3773 site
    good=$(echo site/*)
    for damage in 2d '2s/.\{20\}$//' '1s/"format":1/"format":9/' d; do
        sed "$damage" "$good" >site/bad.jsonl
        run -2 "$ZEALIGN" report site
        grep -E "site/bad.jsonl.*owned by $(id -un)" <<<"$output"
        lacks "$output" "The fix can be"
    done
    rm site/bad.jsonl
    chmod 3753 site
    run -2 "$ZEALIGN" report site
    has "$output" "the members of its group cannot add their logs"
}

@test "a job's variable does not move the audit" {
    set_up_site
    ZEALIGN_AUDIT=0 preloaded "$T/play" "cycle 5M"
    ZEALIGN_AUDIT=0 lib/zealign run -- "$T/play" "cycle 5M"
    same "$(report_of .processes site)" 2
}

@test "a file that was damaged before --since does not keep the audit from a verdict" {
    job grow "cycle 4M"
    chmod 3773 site
    age 60 true | sed '2s/.\{20\}$//' >damaged
    mv damaged site/damaged.jsonl
    touch -d '60 days ago' site/{damaged,empty}.jsonl
    same "$(report_of '[.status, .fix_can_be_retired]' --since 30d site)" '[0,true]'
    same "$(report_of '[.status, .fix_can_be_retired]' --since 70d site)" '[2,false]'
}

# long_ago DAYS SCRIPT: adds to ./audit the log of a job that old, and prints its path.
long_ago() {
    local log
    mkdir -p audit && chmod 3773 audit && rm -rf site
    SLURM_JOB_ID=7 job grow "$2"
    log=$(mktemp audit/zealign-XXXX.jsonl)
    age "$1" true | sed 's/"host":"[^"]*"/"host":"node9"/' >"$log"
    touch -d "$1 days ago" "$log"
    echo "$log"
}

@test "a job that needed the fix and was not seen to end is named, until it is cleared" {
    long_ago 1 "cycle 4M" && long_ago 40 "cycle 5M" && long_ago 40 "cycle 4M; die kill"
    same "$(report_of '[.processes, .next_stage]' --since 30d audit)" '[1,"fix-off"]'
    LOG=$(long_ago 40 "cycle 5M; die kill")
    run -0 "$ZEALIGN" report --since 30d audit
    has "$output" "May need the fix: $T/play"
    grep -E "^Not seen to end: job 7, pid [0-9]+ on node9: .*; log $LOG\$" <<<"$output"
    lacks "$output" "The fix can be"
    same "$(report_of '[.fix_can_be_retired, (.process_list[] | select(.unended) | .host, .job, .log)]' --since 30d audit)" \
        "[false,\"node9\",\"7\",\"$LOG\"]"
    same "$(cat audit/* | report_of '.programs[0].needs_fix' --since 30d -)" maybe
    LOG=$LOG follow_page sites.md 'rm "$LOG"'
    same "$(report_of .next_stage --since 30d audit)" fix-off
}

@test "the guide's pruning keeps a log that may still matter, with or without working locks" {
    needs flock
    mkdir bin && printf '#!/bin/sh\necho "flock: Function not implemented" >&2; exit 65\n' >bin/flock && chmod +x bin/flock
    for path in "$PWD/bin:$PATH" "$PATH"; do
        rm -rf audit
        kept=$(long_ago 100 "cycle 5M; die kill" && long_ago 80 "cycle 4M")
        for script in "cycle 5M" "cycle 4M; die kill"; do long_ago 100 "$script"; done
        dates=$(xargs stat -c %Y <<<"$kept")
        PATH=$path AUDIT=audit follow_page sites.md -mtime
        same "$(find audit -type f | sort) $(xargs stat -c %Y <<<"$kept")" "$(sort <<<"$kept") $dates"
    done
    quiet=$(long_ago 100 "cycle 4M; die kill")
    (flock 9 && AUDIT=audit follow_page sites.md -mtime) 9<"$quiet"
    [ -e "$quiet" ]
}

@test "the audit advises the stage with the fix off, and removal only after that" {
    long_ago 1 "cycle 4M"
    run -0 "$ZEALIGN" report audit
    has "$output" "set ZEALIGN_FIX=off and keep the audit on"
    lacks "$output" retired
    rm -r audit site && job off "cycle 4M" && chmod 3773 site
    has "$("$ZEALIGN" report site)" "The fix can be retired: 1 process ran without it"
    job off "cycle 5M"
    run -1 "$ZEALIGN" report site
    has "$output" "Still needs the fix"
    lacks "$output" "The fix can be"
}

@test "a plugin under RTLD_DEEPBIND that passes only thanks to fit may need the fix" {
    set_up_site
    cp "$SIM" libze_intel_gpu.so && cp "$T/play.so" hidden.so
    export ZE_ENABLE_ALT_DRIVERS=$PWD/libze_intel_gpu.so ZEALIGN_FIX=fit
    DEEP_BIND=hidden.so run -0 preloaded "$T/plugin_host" "$T/play.so" "query 4M" ./hidden.so "cycle 5M"
    has "$output" "cycle SUCCESS"
    same "$(report_of '[.calls, .programs[0].needs_fix, .fix_can_be_retired]' site)" '[1,"maybe",false]'
    rm site/*
    DEEP_BIND=hidden.so run -0 preloaded "$T/plugin_host" "$T/play.so" "" ./hidden.so "cycle 5M"
    has "$output" "cycle SUCCESS"
    same "$(report_of '[.calls, .programs[0].needs_fix]' site)" '[0,"maybe"]'
}
