load ../helpers

@test "by default each call is a line on stderr, with its size and page size" {
    run --separate-stderr -0 preloaded "$T/play" "query 1; cycle 4M"
    same "$(count "$stderr" '^zealign: #[1-7] ze')" 7
    has "$stderr" "#3 zePhysicalMemCreate size=4194304 page_size=2097152 physical=0x"
    same "$(ls)" "$(ls -d separate-stderr-* 2>/dev/null)"
}

@test "with a log, stderr gets findings only; none means none" {
    play "$BUG"
    lacks "$stderr" "#1"
    has "$stderr" one-byte-query
    ZEALIGN_PRINT=none ZEALIGN_FIX=grow play "$BUG; create p 1"
    same "$stderr" ""
}

@test "the log has the documented records" {
    PMI_RANK=3 play "query 1; reserve r 4M"
    same "$(logged start '.format, .rank, .host, .settings.ZEALIGN_FIX, .driver_version')" \
        "1 3 $(uname -n) off 1.3.39122"
    same "$(logged start .command)" "$T/play"
    has "$(logged start .loader_version)" "1."
    has "$(ls logs)" "-rank3-$(logged start .pid).jsonl"
    same "$(logged call '.seq, .size, .page_size, .result, .tid == .pid, (.time_ns | type)')" \
        "1 1 65536 ZE_RESULT_SUCCESS true number 2 4194304 2097152 ZE_RESULT_SUCCESS true number"
    has "$(logged call .address)" "null 0x"
    same "$(logged end '.calls, .status')" "2 0"
}

@test "ZEALIGN_RECORD=findings logs no calls, and still counts them" {
    ZEALIGN_RECORD=findings play "query 2; query 2; cycle 4M"
    same "$(logged call .seq)" ""
    same "$(report_of '.verdict, .calls' logs | xargs)" "clean 8"
}

@test "case and spaces do not matter, and the words for on and off work" {
    for value in 1 on Yes true; do
        ZEALIGN_FIX=$value play "query 1"
        same "$(logged start .settings.ZEALIGN_FIX)" fit
    done
    for value in " AUTO " Query; do
        ZEALIGN_FIX=$value play "query 1"
        same "$output" "query SUCCESS 2097152"
    done
    for value in 0 no False off ""; do
        ZEALIGN_FIX=$value play "query 1"
        same "$output$stderr" "query SUCCESS 65536"
    done
}

@test "an unknown value gets one warning with the right ones, and the default" {
    ZEALIGN_FIX=$'gorw\033[2J' play "query 1; query 1"
    same "$stderr" 'zealign: warning: ZEALIGN_FIX=gorw\x1b[2J is not one of off, fit, auto, query, grow; using off'
}

@test "zealign.conf is read beside the library as LD_PRELOAD names it, and the environment wins" {
    ln -s "$LIB" .
    echo "ZEALIGN_FIX=query" >zealign.conf
    LIB=./libzealign.so play "chdir /; query 1"
    same "$output" "query SUCCESS 2097152"
    LIB=./libzealign.so ZEALIGN_FIX=off play "query 1"
    same "$output" "query SUCCESS 65536"
}

@test "a host may set or clear the variables before its first call" {
    play "setenv ZEALIGN_FIX query; setenv ZEALIGN_LOG; query 1"
    same "$(logged call .sent_size)" 2097152
}

@test "a file pattern" {
    JOB=j7 OMPI_COMM_WORLD_RANK=2 ZEALIGN_LOG='out/%q{JOB}/%h-%r-%%.log' run -0 preloaded "$T/play" "query 1"
    [ -s "out/j7/$(uname -n)-2-%.log" ]
}

@test "settings are ignored in a setuid program" {
    [ "$(id -u)" = 0 ] || skip "needs root, to make a setuid program"
    # LD_PRELOAD does not reach such a program, so it is linked to the library.
    place=$(mktemp -d /var/tmp/zealign-test-XXXXXX)
    cp "$LIB" "$T/dlsym/loader.so" "$place"
    echo ZEALIGN_FIX=query >"$place/zealign.conf"
    $CC -xc - -o "$place/app" -L"$place" -Wl,--no-as-needed,-rpath,"$place" -lzealign -l:loader.so <<<'
        int printf(const char *, ...), zeVirtualMemQueryPageSize(void *, void *, long, long *);
        int main(void) { long page; zeVirtualMemQueryPageSize(&page, &page, 1, &page); printf("%ld", page); }'
    chmod 777 "$place"
    plain=$(ZEALIGN_PRINT=none "$place/app")
    chown 65534 "$place/app" && chmod u+s "$place/app"
    secure=$(ZEALIGN_FIX=query ZEALIGN_LOG=$place/logs "$place/app" 2>&1)
    files=$(ls "$place")
    rm -r "$place"
    same "$plain $secure" "4096 16"
    lacks "$files" logs
}

@test "deep binding gets a warning where an adapter is opened, and not where they are linked in" {
    UR_ADAPTERS_DEEP_BIND=1 play "adapter; adapter; query 1"
    same "$(count "$stderr" 'warning: UR_ADAPTERS_DEEP_BIND is set')" 1
    UR_ADAPTERS_DEEP_BIND=1 play "query 1"
    same "$stderr" ""
}

@test "a mistyped name or value gets a warning that names the nearest, and other names get none" {
    while IFS='|' read -r setting warning; do
        run -0 env "$setting" LD_PRELOAD="$LIB" "$T/play" "query 2"
        has "$output" "$warning"
        run -0 env "$setting" "$ZEALIGN" run -- true
        has "$output" "$warning"
    done <<'END'
ZEALIGN_PRIVAT=1|ZEALIGN_PRIVAT is no setting (did you mean ZEALIGN_PRIVATE?)
ZEALIGN_FIX_MODE=fit|(did you mean ZEALIGN_FIX?)
ZEALIGN_LOG_DIR=x|(did you mean ZEALIGN_LOG?)
ZEALIGN_PRIVATE=ye|(did you mean yes?); using 1
END
    ZEALIGN_DIR=/opt ZEALIGN_PREFIX=/opt ZEALIGN_VERSION=2 ZEALIGN_TEST=t play "query 2"
    same "$stderr" ""
    ZEALIGN_PRIVATE=ye "$ZEALIGN" run --log closed -- "$T/play" "query 2"
    same "$(stat -c %a closed closed/* | xargs)" "700 600"
}

@test "run keeps the logs that a personal settings file asks for" {
    mkdir mine && cp "$ZEALIGN" "$LIB" "$SIM" mine/
    printf '%s\n' "ZEALIGN_LOG=$PWD/logs/" ZEALIGN_PRIVATE=1 >mine/zealign.conf
    for _ in 1 2; do mine/zealign run --sim -- "$T/play" "query 2"; done
    mine/zealign try --sim -- "$T/play" "query 2"
    same "$(report_of .processes logs)" 2
}

@test "a script that sets ZEALIGN_LOG before its first allocation gets a log" {
    run -0 preloaded "$T/play" "first setenv ZEALIGN_LOG logs; hold device 1G"
    has "$(logged memory .peak)" $((1 << 30))
}

@test "a quoted value ends before a comment that has quotes too" {
    cp "$LIB" .
    printf '%s\n' 'ZEALIGN_LOG="logs/"  # was "old"' "ZEALIGN_FIX='grow' # not 'fit'" >zealign.conf
    LD_PRELOAD=$PWD/libzealign.so run -0 "$T/play" "$BUG"
    same "$(logged fix .mode | cut -d' ' -f1)" grow
}

@test "run passes on a folder whose name looks like a quote and a comment" {
    run -0 "$ZEALIGN" run --log 'a" # b' -- env -u ZEALIGN_LOG "$T/play" "query 2"
    same "$(jq -r 'select(.type == "call").size' 'a" # b'/*)" 2
}
