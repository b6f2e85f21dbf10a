# shellcheck disable=SC2016 # the commands' own shells expand these
# A program's arguments are in nothing that zealign writes, unless they are asked for.
load ../helpers

FORMATS=(text json junit github html suppressions)

# old_log COMMAND: the kept log of release 1.2, as if of this command.
old_log() {
    jq -c --arg command "$1" 'if .type == "start" then .command = $command else . end' \
        "$ROOT/tests/logs/format-1-release-1.2.jsonl" >old.jsonl
}

@test "no format shows the arguments in an older log, unless asked" {
    old_log "./app --hf-token=hunter2"
    for format in "${FORMATS[@]}"; do
        run -1 "$ZEALIGN" report --format "$format" old.jsonl
        lacks "$output" hunter2
    done
    has "$("$ZEALIGN" report --arguments old.jsonl)" "./app --hf-token=hunter2"
    has "$(ZEALIGN_ARGUMENTS=1 "$ZEALIGN" report old.jsonl)" "./app --hf-token=hunter2"
}

@test "an interpreter's script is named, and neither its code nor an option's value" {
    while IFS='|' read -r command shown; do
        old_log "$command"
        same "$(report_of '.findings[0].command' old.jsonl)" "$shown"
    done <<'END'
python3 train.py --token X|python3 train.py
/usr/bin/python3.13t -u -X dev -Wignore train.py X|/usr/bin/python3.13t train.py
python -um vllm.server --api-key X|python -m vllm.server
python -mpytest X|python -m pytest
python -c login('X') a.py|python
python - X|python
python -m|python
python -X|python
julia --threads 4 run.jl X|julia run.jl
node --token X|node
perl -e X a.pl|perl
bash job X|bash job
pythonic X|pythonic
./app X.py|./app
END
}
