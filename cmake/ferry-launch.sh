#!/usr/bin/env bash
# Starts a GPU compiler, and adds the flags that the project has set for C++ alone, in the form that this compiler takes.
# usage: ferry-launch.sh nvcc|clang HOST_COMPILER FLAG_FILES LANGUAGE [LAUNCHER...] -- COMPILER ARGUMENT...
# FLAG_FILES.CXX and FLAG_FILES.LANGUAGE hold the target's options for each language, one a line.
set -euo pipefail
kind=$1 host=$2 files=$3 language=$4
shift 4
command=()
while [ "$1" != -- ]; do command+=("$1") && shift; done
command+=("$2")
shift 2

flags=()
while IFS= read -r line; do
    case $line in
    '' | -D | -I) ;;
    SHELL:*) eval "flags+=(${line#SHELL:})" ;; # as the shell would read it on the host compiler's command line
    *) flags+=("$line") ;;
    esac
done < <(grep -vxFf "$files.$language" "$files.CXX")

# The host compiler of GPU sources may be another than the one that the flags were written for.
known() { "$host" -Werror "$@" -fsyntax-only -x c++ /dev/null 2>/dev/null; }

# nvcc splits its options at commas, and hands them to a shell.
to_host() {
    local quoted
    printf -v quoted %q "$1"
    command+=("-Xcompiler=${quoted//\\/\\\\}")
    command[-1]=${command[-1]//\\\\,/\\,}
}

# Adds a flag that is meant for the host compiler.
add() {
    case $kind:$1 in
    *:-std=* | *:-flto* | *:-ffat-lto-objects) ;; # CMake sets the standard, and link-time optimisation breaks embedded GPU code
    nvcc:-Wpedantic | nvcc:-Werror=pedantic | nvcc:-pedantic* | nvcc:-Wold-style-cast | nvcc:-Wuseless-cast) ;; # nvcc's own code fails these
    nvcc:-[DUI]*) command+=("${1//,/\\,}") ;;
    nvcc:*) to_host "$1" ;;
    clang:-m* | clang:-fopenmp* | clang:-fsanitize* | clang:-fcf-protection* | clang:-fstack-*) command+=(-Xarch_host "$1") ;;
    *) command+=("$1") ;;
    esac
}

for ((i = 0; i < ${#flags[@]}; ++i)); do
    flag=${flags[i]}
    case $flag in
    -include | -isystem | -[DUI]) command+=("$flag" "${flags[++i]}") ;;
    -isystem*) command+=(-isystem "${flag#-isystem}") ;;
    --param | -idirafter | -iquote | -imacros | -isysroot | --sysroot | -target | -mllvm | -X*)
        value=${flags[++i]:-}
        if ! known "$flag" "$value"; then
            echo "ferry: $host does not take $flag $value, so GPU sources are compiled without it" >&2
        elif [ "$kind" = nvcc ]; then
            to_host "$flag" && to_host "$value"
        else
            command+=("$flag" "$value")
        fi
        ;;
    -[DUIOg]* | -Wall | -Wextra | -Werror) add "$flag" ;;
    -W*) if known "$flag"; then add "$flag"; fi ;;
    *) if known "$flag"; then add "$flag"; else echo "ferry: $host does not take $flag, so GPU sources are compiled without it" >&2; fi ;;
    esac
done

# Options for all languages are on the command line already. nvcc passes most of them on, and misreads these.
while [ $# -gt 0 ]; do
    case $kind:$1 in
    nvcc:-Xcompiler | nvcc:--compiler-options | nvcc:-Xptxas | nvcc:-Xcudafe) command+=("$1" "$2") && shift ;;
    nvcc:-Werror | nvcc:-Werror=*)
        [ "$1" = -Werror ] && value=${2:-} || value=${1#*=}
        case ${value%%,*} in
        all-warnings | cross-execution-space-call | reorder | default-stream-launch | missing-launch-bounds | ext-lambda-captures-this | \
            deprecated-declarations) command+=("$1") ;;
        *) add "$1" ;;
        esac
        ;;
    nvcc:-Wpedantic | nvcc:-pedantic* | nvcc:-Wold-style-cast | nvcc:-Wuseless-cast | nvcc:-Ofast | nvcc:-O[sgz] | nvcc:-march=* | \
        nvcc:-mtune=* | nvcc:-f*,* | nvcc:-Wp,* | nvcc:-g[0-9g]* | nvcc:-gdwarf*) add "$1" ;;
    *) command+=("$1") ;;
    esac
    shift
done
exec "${command[@]}"
