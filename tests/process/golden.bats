# Each format's whole output for one log: two processes, two cards, a fix, and text that needs escaping.
# After a change that is meant, run with UPDATE_GOLDEN=1 and read the difference.
load ../helpers

# golden FILE OPTION...
golden() {
    local expected=$ROOT/tests/golden/$1
    cp "$ROOT/tests/logs/format-1-release-1.2.jsonl" rich.jsonl
    run --separate-stderr -1 "$ZEALIGN" report --arguments "${@:2}" -o got rich.jsonl
    [[ $1 != *.json ]] || { jq . got >indented && mv indented got; }
    [ -z "${UPDATE_GOLDEN:-}" ] || cp got "$expected"
    diff "$expected" got
}

@test "text" { golden report.txt; }

@test "json" { golden report.json --format json; }

@test "junit, where warnings fail too" { golden report.xml --format junit --fail-on warning; }

@test "github" { golden annotations.txt --format github; }

@test "html" { golden report.html --format html; }

@test "suppressions" { golden baseline.txt --format suppressions; }
