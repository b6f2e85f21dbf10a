# Each format's whole output for three logs. That of release 1.2 has two processes, two cards, a fix, and
# text that needs escaping; that of 2.0 has sites, accounts, clues and an outcome; that of 3.0 has progress,
# Python's frames, a skipped kernel and the records of a run.
# After a change that is meant, run with UPDATE_GOLDEN=1 and read the difference.
load ../helpers

# golden STATUS FILE OPTION...
golden() {
    local release expected
    for release in 1.2 2.0 3.0; do
        expected=$ROOT/tests/golden/$release/$2
        rm -f got && cp "$ROOT/tests/logs/format-1-release-$release.jsonl" rich.jsonl
        run --separate-stderr "-$1" "$ZEALIGN" report --arguments "${@:3}" -o got rich.jsonl
        [[ $2 != *.json ]] || { jq . got >indented && mv indented got; }
        [ -z "${UPDATE_GOLDEN:-}" ] || cp got "$expected"
        diff "$expected" got
    done
}

@test "text" { golden 1 report.txt; }

@test "json" { golden 1 report.json --format json; }

@test "junit, where warnings fail too" { golden 1 report.xml --format junit --fail-on warning; }

@test "github" { golden 1 annotations.txt --format github; }

@test "html" { golden 1 report.html --format html; }

@test "suppressions" { golden 0 baseline.txt --format suppressions; }
