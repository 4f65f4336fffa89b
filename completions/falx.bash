# Completion for falx, falx-cc and falx-c++. Commands and options are read from --help.
# shellcheck shell=bash

_falx_devices() {
    echo gpu cpu
    "$1" ls --json 2>/dev/null | sed -n '/"hidden"/q; s/.*"selector": "\(.*\)".*/\1/p'
}

# Usage: _falx_choices PROGRAM COMMAND PREVIOUS_WORD WORD. With no output, files are completed.
_falx_choices() {
    local program=$1 command=$2
    case ${program##*/},$command,$3,$4 in
    *,--device,*) _falx_devices "$program" ;;
    *,--target,*) echo cpu x86-64 x86-64-v{2,3,4} aarch64{,-v8.1} ptx spirv opencl gfx90a gfx942 gfx1100 ;;
    *,--vectorise,*) echo auto always never ;;
    falx-cc,*,-* | falx-c++,*,-*) [[ $4 == -* ]] && "$program" --help | grep -oE -- '--[a-z-]+' ;;
    falx,,*,-*) echo --help --version ;;
    falx,,*) "$program" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p' ;;
    falx,*,-*) [[ $4 == -* ]] && echo --help && "$program" "$command" --help | grep -oE -- '--[a-z-]+' ;;
    falx,cache,cache,*) echo info clear ;;
    falx,trace,trace,*) echo summary merge ;;
    esac 2>/dev/null
}

_falx() {
    # bash cuts words at ':' and '=', so they are taken from the line itself.
    local line=${COMP_LINE:0:COMP_POINT} words word command='' choices
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=('')
    word=${words[-1]}
    local previous=${words[-2]}
    [ ${#words[@]} -gt 2 ] && command=${words[1]}
    if [[ $word == --*=* ]]; then
        previous=${word%%=*} word=${word#*=}
    fi
    choices=$(_falx_choices "${1/#\~/$HOME}" "$command" "$previous" "$word" | sort -u)
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    if [[ $word == *:* && $COMP_WORDBREAKS == *:* ]]; then
        COMPREPLY=("${COMPREPLY[@]#"${word%:*}:"}")
    fi
}

complete -o default -F _falx falx falx-cc falx-c++
