# shellcheck disable=SC2016 # the commands' own shells expand these
load ../helpers

TWO="query 1; cycle 5M; reserve r 4M; create p 4M; map r 4M p; destroy p"

# left LINE...: the rules that stand under these suppressions, and those set aside.
left() {
    printf '%s\n' "$@" >known
    report_of '[.findings, .suppressed | map(select(.severity != "note").rule) | join(",")] | join(" / ")' \
        --suppress known logs
}

@test "a pattern matches a module, a function or a source file of the failing call" {
    needs addr2line
    play "$TWO"
    for pattern in play '^play$' 'pl*y' gpu_create programs/gpu.c '*' 'gpu_create & gpu_cycle'; do
        same "$(left "one-byte-query:$pattern")" "destroy-while-mapped / one-byte-query"
    done
    for pattern in '^query$' 'gpu_create & absent' '^lay' 'pla$' 'pla?' '[p]lay' "$T/play"; do
        same "$(left "one-byte-query:$pattern")" "one-byte-query,destroy-while-mapped / "
    done
    same "$(left '*:gpu_create')" "destroy-while-mapped / one-byte-query"
    same "$(left '# ours' '' ' one-byte-* : play  # for now' '*-mapped:play')" " / one-byte-query,destroy-while-mapped"
}

@test "what is suppressed passes, is never clean, and shows in every format, as do unused lines" {
    play "$BUG"
    echo one-byte-query:play >first
    printf '# none yet\noverlap:libfoo.so\n' >second
    for format in text json junit github html; do
        run -0 "$ZEALIGN" report --format "$format" --suppress first --suppress second logs
        has "$output" "first:1: one-byte-query:play"
        has "$output" "second:2: overlap:libfoo.so"
        lacks "$output" "zealign: clean"
    done
    run -0 "$ZEALIGN" run --check --suppress first --suppress second -- "$T/play" "$BUG"
    has "$output" "no errors, with 1 suppressed finding"
    has "$output" "suppressed error [one-byte-query] in play, once, by first:1"
    has "$output" "Unused suppression: second:2"
    run -0 "$ZEALIGN" try --suppress first -- "$T/play" "$BUG"
    has "$output" "No fix is needed"
}

@test "a baseline outlasts a rebuild, and lets a new finding through" {
    needs addr2line
    printf '%s\n' '#include "gpu.h"' 'static void old(void) { ze_physical_mem_desc_t d = {.size = 5 * MIB};' \
        'zePhysicalMemCreate(gpu.context, gpu.device, &d, &(ze_physical_mem_handle_t){0}); }' \
        'static void new(void) { zeVirtualMemReserve(gpu.context, 0, 5000, &(void *){0}); }' \
        'int main(int count, char **words) { gpu_open(0); old(); if (count > 1) new(); }' >app.c
    build_app -O0 app.c
    run -1 "$ZEALIGN" run --check --log logs -- ./app
    run -0 "$ZEALIGN" report --format suppressions -o baseline logs
    same "$(grep -v '^#' baseline)" 'misaligned = zePhysicalMemCreate < old < main in app'
    sed -i '1s/^/\n\n/' app.c
    build_app -O2 app.c
    run -0 "$ZEALIGN" run --check --suppress baseline -- ./app
    run -1 "$ZEALIGN" run --check --suppress baseline -- ./app more
    has "$output" "findings: 1 error, 1 suppressed finding"
}

@test "a baseline covers findings without names, without stacks, and with awkward names" {
    name=$'a #b\n[c]\xff'
    cp "$T/play" "$name"
    PLAY=./$name play "$TWO"
    rm "$name"
    "$ZEALIGN" report --format suppressions --fail-on note -o baseline logs || true
    same "$(report_of '[.status, .findings, (.suppressed | length), .unused_suppressions]' --suppress baseline logs)" \
        "[0,[],4,[]]"
}

@test "a bad line is named by file and line, before the command runs" {
    while IFS='|' read -r line complaint; do
        printf '# first\n%s\n' "$line" >known
        run -2 "$ZEALIGN" run --suppress known -- touch ran
        has "$output" "known:2"
        has "$output" "$complaint"
    done <<'END'
libfoo.so|not RULE:PATTERN
one-byte-qeury:libfoo.so|unknown rule 'one-byte-qeury'
race*:libfoo.so|unknown rule
:libfoo.so|unknown rule
overlap:|the pattern is missing
overlap=libfoo.so|neither a baseline
END
    [ ! -e ran ]
    run -2 "$ZEALIGN" report --suppress absent .
    has "$output" "absent: No such file"
}

@test "a file as Windows saves it" {
    play "$BUG"
    printf '\xef\xbb\xbfone-byte-query:play\r\n' >marked
    iconv -f UTF-8 -t UTF-16 <<<$'one-byte-query:play\r' >wide
    for file in marked wide; do run -0 "$ZEALIGN" report --suppress "$file" logs; done
}

@test "a vendor's query does not get the program's own refusal suppressed" {
    cp "$T/play.so" libvendor.so
    cp "$T/play.so" libmine.so
    echo one-byte-query:libvendor.so >known
    run -1 "$ZEALIGN" run --check --suppress known -- "$T/plugin_host" ./libvendor.so "query 1" ./libmine.so "create p 7M"
    run -0 "$ZEALIGN" run --check --suppress known -- "$T/plugin_host" ./libvendor.so "query 1; create p 7M"
}

@test "a plugin that is loaded where a closed one was has its own name" {
    cp "$T/play.so" libfirst.so
    cp "$T/play.so" libother.so
    CLOSE=1 ZEALIGN_LOG=logs preloaded "$T/plugin_host" ./libfirst.so "create p 7M" ./libother.so "create p 7M"
    same "$(report_of '[.findings[].owner]' logs)" '["libfirst.so","libother.so"]'
}

@test "a suppression can name a test, and case does not matter in a rule" {
    play "setenv ZEALIGN_TEST old; create p 5M; setenv ZEALIGN_TEST new; create p 5M"
    same "$(left 'Unaligned-*:^old$')" "unaligned-size / "
    same "$(report_of '.findings[0].tests' --suppress known logs)" '["new"]'
    same "$(left 'misaligned:^old$' 'misaligned:gpu_create & ^new$')" " / unaligned-size"
    same "$(left 'one-byte-query:*')" "unaligned-size / "
    "$ZEALIGN" report --format JSON logs | jq -e .findings >/dev/null
    ZEALIGN_PRINT=off run -0 preloaded "$T/play" "create p 5M"
    same "$output" "create UNSUPPORTED_SIZE"
}

@test "a baseline gets past a shared allocator, and says where it is wide" {
    needs addr2line
    printf '%s\n' '#include "gpu.h"' 'static ze_physical_mem_handle_t p;' \
        'static void old(void) { gpu_create(5 * MIB, 0, &p); }' 'static void new(void) { gpu_create(5 * MIB, 0, &p); }' \
        'int main(int count, char **words) { gpu_open(0); old(); if (count > 1) new(); }' >app.c
    build_app app.c
    run -1 "$ZEALIGN" run --check --log logs -- ./app
    run -0 "$ZEALIGN" report --format suppressions -o baseline logs
    same "$output$(grep -v '^#' baseline)" 'misaligned = zePhysicalMemCreate < gpu_create < old < main in app'
    run -1 "$ZEALIGN" run --check --suppress baseline -- ./app more
    strip app
    run -0 "$ZEALIGN" report --format suppressions logs
    has "$output" 'misaligned x1 = zePhysicalMemCreate in app  # wide'
    has "$output" "can hide a new finding"
}

@test "a baseline of 1,001 findings is exact, and one line can cover them all" {
    play "create p 5M"
    jq -c 'if .type == "finding" then range(1001) as $i | .stack = [{module: "/lib", offset: $i, function: "f\($i)"}]
        else . end | select(.type != "memory" and .type != "site") | del(.record)' logs/* >many.jsonl
    run -0 "$ZEALIGN" report --format suppressions -o baseline many.jsonl
    same "$(grep -c '^misaligned = zePhysicalMemCreate < f[0-9]* in lib$' baseline)" 1001
    echo 'unaligned-size:^f' >known
    run -0 "$ZEALIGN" report --suppress known many.jsonl
}

# engine BODY: builds ./app, whose engine_init has one known refusal and then does this.
engine() {
    printf '%s\n' '#include "gpu.h"' \
        '#define REFUSED zeVirtualMemReserve(gpu.context, 0, 5000, &(void *){0});' \
        'static void helper(void) { REFUSED }' 'static void engine_init(void) { REFUSED' "$1 }" \
        'int main(void) { gpu_open(0); engine_init(); }' >app.c
    build_app app.c
}

make_baseline() {
    rm -rf logs
    run -1 "$ZEALIGN" run --check --log logs -- ./app
    run -0 "$ZEALIGN" report --format suppressions -o baseline logs
}

@test "a baseline hides no new finding in a function that the old one calls, nor in the same one" {
    needs addr2line
    engine ""
    make_baseline
    for new in "helper();" REFUSED; do
        engine "$new"
        run -1 "$ZEALIGN" run --check --suppress baseline -- ./app
    done
    make_baseline
    has "$(cat baseline)" "misaligned x2 = zeVirtualMemReserve < engine_init < main in app"
    run -0 "$ZEALIGN" run --check --suppress baseline -- ./app
    engine "helper();"
    echo 'misaligned:^engine_init$' >typed
    run -0 "$ZEALIGN" run --check --suppress typed -- ./app
}

@test "without addr2line or the binary, a baseline gives no verdict, and says why" {
    needs addr2line
    engine ""
    make_baseline
    run -2 env PATH=/none "$ZEALIGN" run --check --suppress baseline -- ./app
    has "$output" "addr2line is not installed"
    lacks "$output" Unused
    run -2 env PATH=/none "$ZEALIGN" report --format suppressions -o other logs
    has "$output" "addr2line is not installed"
    rm app
    run -2 "$ZEALIGN" report --suppress baseline logs
    has "$output" "/app is missing, or has been rebuilt"
}

@test "a baseline that exists is only added to" {
    play "$TWO"
    mkdir empty
    printf '# see ticket 12\r\none-byte-query:play  # theirs\r\noverlap:libfoo.so' >typed
    cp typed baseline && chmod 640 baseline && ln -s baseline link
    run -3 "$ZEALIGN" report --format suppressions -o link empty
    cmp typed baseline
    for _ in 1 2; do run -0 "$ZEALIGN" report --format suppressions -o link logs; done
    cmp -n "$(wc -c <typed)" typed baseline
    same "$(tail -n +4 baseline | cut -d' ' -f1,2) $(grep -c $'\r$' baseline) $(stat -c %a baseline)" "destroy-while-mapped = 4 640"
    run -0 "$ZEALIGN" report --suppress link logs
}

@test "a report replaces only a report, and one that fails leaves the old file" {
    play "$BUG"
    mv logs/* first.jsonl
    play "$BUG"
    echo one-byte-query:play >known
    echo "my notes" >notes
    iconv -t UTF-16 <<<overlap:x >wide
    before=$(cksum known notes wide first.jsonl)
    for format in text json junit github html suppressions; do
        run -2 "$ZEALIGN" report --format "$format" --suppress known -o ./known logs
        for file in notes wide first.jsonl; do run -2 "$ZEALIGN" report --format "$format" -o "$file" logs; done
    done
    same "$(cksum known notes wide first.jsonl)" "$before"
    for format in text json junit github html html; do run -1 "$ZEALIGN" report --format "$format" -o out logs; done
    before=$(cksum out && ls -A)
    # shellcheck disable=SC2016 # that shell expands it
    run -2 sh -c 'ulimit -f 1 && exec "$@"' sh "$ZEALIGN" report --format json -o out logs
    same "$(cksum out && ls -A)" "$before"
}

@test "a finding is compared with a few lines of a long baseline, and not with each" {
    needs addr2line
    play "create p 5M"
    printf '%s\n' '#include <stdio.h>' '#include <dlfcn.h>' 'static int calls;' \
        'int fnmatch(const char *p, const char *s, int f) { calls++;' \
        'return ((int (*)(const char *, const char *, int))dlsym(RTLD_NEXT, "fnmatch"))(p, s, f); }' \
        '__attribute__((destructor)) static void tell(void) { if (calls) fprintf(stderr, "%d\n", calls); }' |
        "$CC" -D_GNU_SOURCE -shared -fPIC -xc - -o count.so -ldl
    jq -c 'if .type == "finding" then range(2000) as $i | .test = "t\($i)" else . end |
        select(.type != "memory" and .type != "site") | del(.record)' logs/* >many.jsonl
    run -0 "$ZEALIGN" report --format suppressions -o generated many.jsonl
    printf 'misaligned:^gpu_create$ & ^t%s$\n' {0..1999} >of-1.2
    for file in generated of-1.2; do
        LD_PRELOAD=$PWD/count.so run --separate-stderr -0 "$ZEALIGN" report --suppress "$file" many.jsonl
        [ "$stderr" -lt 100000 ]
    done
}

@test "notes and saved output are no report, though their last line starts as a verdict does" {
    play "$BUG"
    printf '%s\n' "To do" "zealign: ask the vendor" >notes
    { echo "Building" && "$ZEALIGN" run -- "$T/play" "query 2"; } &>saved
    before=$(cksum notes saved)
    for file in notes saved; do run -2 "$ZEALIGN" report -o "$file" logs; done
    same "$(cksum notes saved)" "$before"
    mkdir none && play "cycle 4M"
    for format in text github text; do
        for _ in 1 2; do run -3 "$ZEALIGN" report --format "$format" -o out none; done
        for _ in 1 2; do run -0 "$ZEALIGN" report --format "$format" -o out logs; done
    done
}

@test "a link to a baseline that does not exist yet is followed, and kept" {
    play "$BUG"
    ln -s shared.supp link.supp
    run -0 "$ZEALIGN" report --format suppressions -o link.supp logs
    same "$(readlink link.supp)" shared.supp
    run -0 "$ZEALIGN" report --suppress shared.supp logs
}

@test "a line for the last test that met a finding does not hide it in the others" {
    play "setenv ZEALIGN_TEST first; create p 5M; setenv ZEALIGN_TEST last; create p 5M"
    for test in first last; do
        echo "misaligned:^$test\$" >known
        run -1 "$ZEALIGN" report --suppress known logs
    done
}

@test "a baseline hides no second bad call in a Release build, a stripped one or a lambda" {
    needs addr2line strip
    for finish in "strip -g" strip; do
        build_app -O2 "$ROOT/tests/programs/refusals.c" && $finish app
        rm -f baseline && make_baseline
        run -0 "$ZEALIGN" run --check --suppress baseline -- ./app
        build_app -O2 -DSECOND "$ROOT/tests/programs/refusals.c" && $finish app
        run -1 "$ZEALIGN" run --check --suppress baseline -- ./app
        make_baseline
        run -0 "$ZEALIGN" run --check --suppress baseline -- ./app
    done
    jq -c 'if .type == "finding" then .stack = [{module: "/none/app", offset: .seq, function: "main"}] |
        .stack = [.stack[0] | .function = "operator()()"] + [.stack[0] | .offset = 9] else . end' \
        "$(find logs -type f)" >lambda.jsonl
    has "$("$ZEALIGN" report --format suppressions lambda.jsonl)" "misaligned x2 = zeVirtualMemReserve < main in app"
}

@test "a stored line that names no function still covers any number of places" {
    needs addr2line strip
    build_app -DSECOND "$ROOT/tests/programs/refusals.c" && strip app
    echo "misaligned = zeVirtualMemReserve in app" >stored
    run -0 "$ZEALIGN" run --check --suppress stored -- ./app
}

@test "a baseline of one script hides nothing in another, and holds in another checkout" {
    needs python3 addr2line
    mkdir -p one/.git one/sub
    for script in old.py new.py sub/old.py; do cp "$ROOT/tests/programs/play.py" "one/$script"; done
    cp -r one two
    run -1 "$ZEALIGN" run --check --log logs -- python3 one/old.py "$T/play.so" "create p 5M"
    run -0 "$ZEALIGN" report --format suppressions -o baseline logs
    grep ' from old.py$' baseline
    run -0 env -C two/sub "$ZEALIGN" run --check --suppress ../../baseline -- python3 ../old.py "$T/play.so" "create p 5M"
    for script in new.py sub/old.py; do
        run -1 "$ZEALIGN" run --check --suppress baseline -- python3 "one/$script" "$T/play.so" "create p 5M"
    done
    sed 's/ from old.py$//' baseline >of-2.0
    run -0 "$ZEALIGN" run --check --suppress of-2.0 -- python3 one/new.py "$T/play.so" "create p 5M"
}

@test "writing a baseline passes, unless evidence is missing" {
    play "$BUG"
    sh -ec '"$1" report --format suppressions -o baseline logs; touch went-on' sh "$ZEALIGN"
    [ -e went-on ]
    sed -i 2d logs/*
    run -2 "$ZEALIGN" report --format suppressions -o baseline logs
    has "$output" "no verdict"
}

@test "-o replaces no merged JUnit file, no job's output, no annotated report and no huge file" {
    play "$BUG"
    for format in text junit github json; do run -1 "$ZEALIGN" report --format "$format" -o "$format" logs; done
    sed 's,^</testsuites>,  <testsuite name="unit"><testcase name="a"/></testsuite>\n&,' junit >merged-suites
    sed 's,^  </testsuite>,    <testcase classname="unit" name="a"/>\n&,' junit >merged-cases
    for format in text github; do { echo "[100%] Built target app" && cat "$format"; } >"job-$format"; done
    sed '3i Ask the vendor about this.' text >annotated
    cat json json >joined
    truncate -s 2G huge
    files=(merged-* job-* annotated joined)
    before=$(cksum "${files[@]}")
    for file in "${files[@]}" huge; do
        run -2 "$ZEALIGN" report -o "$file" logs
        has "$output" "is not a report of zealign's"
    done
    run -2 "$ZEALIGN" report --format suppressions -o huge logs
    same "$(cksum "${files[@]}") $(stat -c %s huge)" "$before 2147483648"
}

@test "a report of any kept log is replaced by the next" {
    for log in "$ROOT"/tests/logs/*; do
        for format in text github junit; do
            run -1 "$ZEALIGN" report --format "$format" -o out "$log"
        done
    done
    for stored in "$ROOT"/tests/golden/*/{report.{txt,xml,html},annotations.txt}; do
        cp "$stored" out
        run -1 "$ZEALIGN" report -o out "$log"
    done
}
