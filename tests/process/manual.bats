# The manual keeps up with the declarations.
load ../helpers

# mentions NAMES FILE...
mentions() {
    local name file
    [ "$(wc -w <<<"$1")" -gt 3 ]
    for file in "${@:2}"; do
        for name in $1; do
            (cd "$ROOT" && sed 's/\\-/-/g; s/\\f[BR]//g' "$file") | grep -q -w -F -e "$name" || same "$file" "a mention of $name"
        done
    done
}

@test "every setting is in the manual" {
    mentions "$("$ZEALIGN" --help | grep -o '^  ZEALIGN_[A-Z_]*')" docs/settings.md "$BUILD/libzealign.7"
}

@test "every rule is in the manual" {
    mentions "$("$ZEALIGN" --help | sed '1,/^Rules:/d' | awk '{ print $1 }')" docs/rules.md "$BUILD/libzealign.7"
}

@test "every option is in the manual and the completion" {
    options=$(for command in run try report probe; do "$ZEALIGN" $command --help; done | grep -o -e '--[a-z][a-z-]*')
    mentions "$options" docs/command.md "$BUILD/zealign.1" tools/packaging/zealign.bash
}

@test "every field of the log is in the manual" {
    # shellcheck disable=SC2016 # Markdown's backquotes
    mentions "$(sed -n '/define FIELDS/,/^$/p' "$ROOT/shim/common/contract/fields.h" | grep -o 'X([a-z_]*)' |
        sed 's/X(\(.*\))/`\1`/')" docs/log-format.md
}

# anchors_of PAGE: as GitHub makes them from its headings.
anchors_of() {
    # shellcheck disable=SC2016 # Markdown's backquotes
    sed -n '/^```/,/^```$/!s/^##* //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

@test "the installed README lists every page, and every link leads to a file and a heading" {
    (cd "$ROOT" && tools/packaging/copy-manual "$BATS_TEST_TMPDIR")
    cp "$ROOT/LICENSE" .
    mentions "$(ls docs/*.md)" README.md
    dead=
    for page in *.md docs/*.md; do
        while IFS='#' read -r file anchor; do
            target=$(dirname "$page")/${file:-$(basename "$page")}
            [ -e "$target" ] && { [ -z "$anchor" ] || anchors_of "$target" | grep -q -x -e "$anchor"; } ||
                dead+="$page: $file#$anchor; "
        done < <(grep -o ']([^):]*)' "$page" | sed 's/^](//; s/.$//')
    done
    same "$dead" ""
}

# sample_of TYPE: that record's sample in the manual.
sample_of() {
    sed -n "/^## $1\$/,/^## /{/^\`\`\`json/,/^\`\`\`\$/{//!p}}" "$ROOT/docs/log-format.md"
}

@test "each type of record has a sample, with the log's own keys, which the reader accepts" {
    fields=$ROOT/shim/common/contract/fields.h
    types=$(sed -n '/define RECORD_TYPES/,/^$/p' "$fields" | grep -o 'X([a-z]*)' | sed 's/X(\(.*\))/\1/')
    has "$types" "start driver call"
    for type in $types; do
        same "$(sample_of "$type" | jq -r .type)" "$type"
        for key in $(sample_of "$type" | jq -r 'keys[]'); do has "$(<"$fields")" "X($key)"; done
        { sample_of start && sample_of "$type"; } >log
        same "$type $(report_of '[.skipped[]] | add' log)" "$type 0"
    done
    { sample_of start && sample_of call && sample_of finding; } >log
    same "$(report_of '[.findings[0].rule, .pairs[0].size]' log)" '["one-byte-query",6946816]'
}

# shown_in PAGE WORDS: the line of output that the page shows, indented, and that begins so.
shown_in() {
    sed -n "s/^    \($2\)/\1/p" "$ROOT/$1" | grep . || echo "$BROKEN $1 shows no $2>"
}

@test "the README's lines of a bare preload are among those of the guide, which is followed" {
    same "$(shown_in README.md 'zealign: #' | grep -c -x -F -f - "$ROOT/docs/explain.md")" 3
}

@test "the cluster's guide shows what a job and the audit print" {
    undated() { sed -E "s/20[0-9-]{8}T[0-9:]{8}Z/DATE/g; s/\(($(id -un)|you)\)/(USER)/; s,$PWD,/home/you,"; }
    # audit_of MODE SCRIPT
    audit_of() {
        rm -rf audit && mkdir -m 3773 audit
        SLURM_JOB_ID=7 ZEALIGN_LOG=audit/ ZEALIGN_RECORD=findings ZEALIGN_PRINT=findings ZEALIGN_FIX=$1 \
            preloaded ./app "$2" 2>&1
        "$ZEALIGN" report --since 30d audit | undated
    }
    cp "$T/play" app
    has "$(audit_of off "$BUG")" "$(shown_in docs/sites.md "Still needs" | undated)"
    has "$(audit_of grow "query 1; cycle 5M")" "$(shown_in docs/sites.md "zealign: ZEALIGN_FIX=grow")"
    has "$(audit_of grow "cycle 4M")" "$(shown_in docs/sites.md "The fix can be switched off" | undated)"
}

@test "the page on trouble quotes the command's own words for missing evidence" {
    # A message may be several string literals.
    words=$(cat "$ROOT"/tools/{analysis,cli,format}/*.c | tr -d '\n' | sed 's/" *"//g')
    # shellcheck disable=SC2016 # Markdown's backquotes
    mapfile -t quotes < <(sed -n '/^### Evidence/,/^### zealign/s/^|\([^|]*\)|.*/\1/p' "$ROOT/docs/trouble.md" |
        grep -o '`[^`]*`' | tr -d '`')
    [ "${#quotes[@]}" -gt 10 ]
    for quote in "${quotes[@]}"; do [[ $words == *"$quote"* ]] || same "$quote" "words of the command"; done
}

@test "the man pages have no markup errors" {
    needs groff
    run -0 groff -man -t -ww -z "$BUILD/zealign.1" "$BUILD/libzealign.7"
    same "$output" ""
}

@test "completion offers commands, options and their values" {
    # shellcheck source=tools/packaging/zealign.bash
    . "$ROOT/tools/packaging/zealign.bash"
    offers() {
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _zealign 2>/dev/null
        echo "${COMPREPLY[*]}"
    }
    same "$(offers zealign r)" "run report"
    same "$(offers zealign run --c)" "--check"
    same "$(offers zealign run --fix = g)" "grow"
    same "$(offers zealign report --format j)" "json junit"
}
