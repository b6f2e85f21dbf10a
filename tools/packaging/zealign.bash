# shellcheck shell=bash
# Completion for zealign(1).

_zealign_offer() {
    mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_zealign() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} joined='' options='' i
    COMPREPLY=()
    if [ "$COMP_CWORD" -eq 1 ]; then
        _zealign_offer "$word" -W "run try report probe --help --version --library"
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [ "${COMP_WORDS[i]}" = -- ]; then
            [ "$i" -lt $((COMP_CWORD - 1)) ] || _zealign_offer "$word" -c
            return
        fi
    done

    # Readline makes a word of its own of the = in --fix=grow.
    if [ "$word" = = ]; then
        word='' joined='='
    elif [ "$option" = = ]; then
        option=${COMP_WORDS[COMP_CWORD - 2]} joined='='
    fi
    case ${COMP_WORDS[1]} in
    run) options="--fix --log --sim --arguments --check --fail-on --max-memory --suppress --help" ;;
    try) options="--sim --fix --timeout --json --suppress --help" ;;
    report) options="--format --output --since --arguments --fail-on --max-memory --suppress --help" ;;
    probe) options="--json --sim --self-test --help" ;;
    esac
    case $option$joined in
    --fix=) _zealign_offer "$word" -W "fit auto query grow off" ;;
    --sim=) _zealign_offer "$word" -W "bmg bmg-2025 dg2-2024 pvc bmg-26.22 pvc-25.18 wsl bmg-next" ;;
    --format | --format=) _zealign_offer "$word" -W "text json junit github html suppressions" ;;
    --fail-on | --fail-on=) _zealign_offer "$word" -W "error warning note" ;;
    *) [[ $word != -* ]] || _zealign_offer "$word" -W "$options" ;;
    esac
}

complete -o default -F _zealign zealign
