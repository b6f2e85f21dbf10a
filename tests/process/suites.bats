# shellcheck disable=SC2016 # the commands' own shells expand these
# Whose finding it is, and the formats that CI systems read.
load ../helpers

@test "a finding lists its commands and tests, with a cap and a count" {
    run "$ZEALIGN" run --arguments --log logs -- bash -c 'for i in {1..40}; do
        PYTEST_CURRENT_TEST="t.py::test_$((i % 3)) (call)" "$1" "query 1; cycle 5M" "$i"; done &>/dev/null' sh "$T/play"
    has "$output" $'Tests (3):\n      t.py::test_0\n      t.py::test_1\n      t.py::test_2'
    has "$output" "Commands (40):"
    has "$output" "and 30 more"
    same "$(report_of '.findings[] | [(.commands | length), .command_count, .test_count]' --arguments logs)" "[32,40,3]"
}

@test "one test's repeats use up neither the log nor the stderr of a later one" {
    play "setenv PYTEST_CURRENT_TEST first; repeat 20 cycle 5M; setenv PYTEST_CURRENT_TEST second; cycle 5M"
    same "$(count "$stderr" 'error \[unaligned-size\]')" 4
    same "$(report_of '.findings[] | [.count, .tests]' logs)" '[21,["first","second"]]'
}

@test "the owner is the library that made the call, with no debug information too" {
    needs strip addr2line
    strip -o libtheirs.so "$T/play.so"
    run -1 "$ZEALIGN" run --check --log logs -- "$T/plugin_host" ./libtheirs.so "$BUG"
    has "$output" "Owner: libtheirs.so"
    same "$(report_of '.findings[].owner' logs)" libtheirs.so
    run -1 "$ZEALIGN" report --format github logs
    has "$output" "::error title="
    lacks "$output" libc.so
}

@test "an annotation's path is tidy" {
    needs addr2line
    mkdir src out
    echo '#include "gpu.h"
        int main(void) { gpu_open(0); zeVirtualMemReserve(gpu.context, 0, 5000, &(void *){0}); }' >src/t.c
    (cd out && build_app .././src//t.c)
    run "$ZEALIGN" run --log logs -- out/app
    GITHUB_WORKSPACE=$PWD/ run -1 "$ZEALIGN" report --format github logs
    has "$output" "::error file=src/t.c,line=2,"
    has "$output" "in main at $PWD/src/t.c:2"
    GITHUB_WORKSPACE=$PWD/sr run -1 "$ZEALIGN" report --format github logs
    has "$output" "::error file=$PWD/src/t.c,line=2,"
}

@test "10,000 ranks and 50 findings stay within GitHub's limits, errors first" {
    RANK=0 ZEALIGN_RECORD=findings play "$BUG; reserve r 4M; create p 4M; map r 4M p; unmap r 2M"
    jq -c --slurp '. as $log | range(0; 10000; 2) as $rank | $log[] | .pid = $rank | if .type == "start"
        then .rank = $rank | .command = "app \($rank) " + "é" * 300 elif .stack then .stack[0].offset = $rank % 50 else . end' \
        logs/* >ranks
    run -1 "$ZEALIGN" report --arguments --format github ranks
    same "$(grep -o '^::[a-z]*' <<<"$output" | uniq -c | xargs)" "10 ::error 10 ::warning 10 ::notice"
    has "$output" "16 more errors are left out"
    has "$output" "cut short"
    same "$(LC_ALL=C awk 'length > 4096' <<<"$output")" ""
    iconv -f UTF-8 -t UTF-8 <<<"$output" >/dev/null
    run -1 "$ZEALIGN" report ranks
    has "$output" "200 times, ranks 0,50,100,150,200,250,300,350 and 192 more"
}

@test "JUnit's names are the same whatever the order and the counts" {
    play "create p 5M; cycle 7M; reserve r 5000"
    "$ZEALIGN" report --format junit logs | grep '<testcase' | sort >first
    RANK=3 play "reserve r 7000; cycle 9M 4; create p 5M"
    "$ZEALIGN" report --format junit logs | grep '<testcase' | sort >second
    diff first second
    same "$(uniq first | wc -l)" 4
}

@test "the page says once what failed, where, and the remedy" {
    needs addr2line
    play "$BUG"
    run -1 "$ZEALIGN" report --format html logs
    has "${output%%</pre>*}" "the GPU driver refused 182.625 MiB, in gpu_create at $ROOT/tests/programs/gpu.c:"
    same "$(count "$output" "Run with ZEALIGN_FIX=fit") $(count "$output" "For good:")" "1 1"
}

@test "a C++ name loses its namespaces, template arguments and parameters" {
    play "create p 5M"
    while IFS='|' read -r name short; do
        jq -c --arg name "$name" 'if .stack then .stack = [{module: "/none/app", offset: 1, function: $name}] else . end' logs/* >named.jsonl
        has "$(report_of '.findings[0].message' named.jsonl)" "5 MiB, in $short in app"
    done <<'END'
engine::memory::Pool<float, (Kind)2>::alloc(unsigned long) const|Pool::alloc
sycl::_V1::ext::oneapi::experimental::get_mem_granularity(sycl::_V1::device const&)|get_mem_granularity
std::vector<int> (anonymous namespace)::make<int>(int)|make
run(int)::{lambda(char)#2}::operator()(char) const|run::operator()
Size::operator<(Size const&)|Size::operator<
END
}

@test "the launcher nearest to the process gives its rank" {
    PMIX_RANK=0 RANK=7 play "query 1"
    same "$(logged start .rank)" 7
    SLURM_PROCID=0 PMI_ID=2 play "query 1"
    same "$(logged start .rank)" 2
    PMIX_RANK=0 PMI_RANK=1 play "query 1"
    same "$(logged start .rank)" 1
}

@test "deep binding is on only where Unified Runtime takes it to be" {
    UR_ADAPTERS_DEEP_BIND=on play "adapter; query 1"
    same "$stderr" ""
    UR_ADAPTERS_DEEP_BIND=Yes play "adapter; query 1"
    has "$stderr" "UR_ADAPTERS_DEEP_BIND is set"
}

@test "gdb stops at zealign_on_finding, inside the call" {
    needs gdb
    run -0 timeout 60 gdb -q -nx -batch -iex 'set debuginfod enabled off' -ex "set environment LD_PRELOAD $LIB" \
        -ex 'set breakpoint pending on' -ex 'break zealign_on_finding' -ex run -ex backtrace --args "$T/play" "$BUG"
    grep -E 'zealign_on_finding \(rule=.*"one-byte-query", call=.*"zePhysicalMemCreate", size=191496192' <<<"$output"
    has "$output" gpu_create
    lacks "$output" "cycle UNSUPPORTED_SIZE"
}

@test "one faulty line gets one annotation, however many stacks lead to it" {
    needs addr2line
    play "create p 5M; cycle 5M; blocks 0; repeat 2 create p 7M"
    same "$(report_of '[.findings[] | select(.severity == "error")] | length > 1' logs)" true
    same "$("$ZEALIGN" report --format github logs | grep -c '^::error file=')" 1
}
