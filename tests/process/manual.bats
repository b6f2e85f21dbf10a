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

@test "the README lists every page, and every link leads somewhere" {
    mentions "$(cd "$ROOT" && ls docs/*.md)" README.md
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        while read -r link; do
            [ -e "$(dirname "$page")/$link" ] || same "$link" "a file, from $page"
        done < <(grep -o '](\([^)#:]*\)[)#]' "$page" | sed 's/^](//; s/.$//')
    done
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
