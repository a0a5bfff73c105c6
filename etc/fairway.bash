# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Bash completion for fairway. Subcommands and options come from the program's own --help.

_fairway() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 subcommands words help
    COMPREPLY=()
    # Bash splits --user=NAME into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    subcommands=$("$program" --help 2>/dev/null |
        sed -n '/^Subcommands:/,/^$/s/^  *\([a-z][a-z-]*\).*/\1/p')

    if ((COMP_CWORD == 1)); then
        words="$subcommands --help --version"
    elif [[ $COMP_CWORD == 2 && $previous == help ]]; then
        words=$subcommands
    elif grep -qxF -- "${COMP_WORDS[1]}" <<<"$subcommands"; then
        help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed '/^Examples:/,$d')
        if [[ $current == -* ]]; then
            words=$(grep -E '^ {1,10}-' <<<"$help" | grep -oE -- '--[A-Za-z][A-Za-z0-9-]*')
        elif [[ $COMP_CWORD == 2 && $previous == import ]]; then
            words="htcondor maui"
        elif [[ $previous == --user || $previous == --versus ]]; then
            words=$(compgen -u -- "$current")
        fi
    fi
    # With no match, bash goes on to file names.
    mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current" | sort -u)
}

complete -o default -F _fairway fairway
