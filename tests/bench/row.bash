# shellcheck shell=bash disable=SC2034 # the scripts end with $missed
# row LABEL OURS OTHER UNIT MOST: the two figures, and their ratio against its target.
row() {
    awk -v label="$1" -v a="$2" -v b="$3" -v unit="$4" -v most="$5" 'BEGIN {
        printf "%-52s %9s / %-9s %-4s %6.2f", label, a, b, unit, a / b
        if (most == "") { print "  no target"; exit }
        printf "  at most %-5s %s\n", most, a / b <= most ? "ok" : "MISSED"
        exit a / b > most }' || missed=1
}
