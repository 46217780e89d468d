#!/usr/bin/env bash
# Compiles each case of mistakes.cpp and newcomers.cpp, and reads its first error. The whole output of a newcomer's
# mistake has 20 lines at most. nvcc is given only those. CASES is a pattern that picks cases by name.
# usage: check.sh COMPILER OPTION...
set -uo pipefail
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
compile=("$@" -std=c++20)

if [[ $1 == *nvcc* ]]; then
    sources=(newcomers)
    compile+=(-x cu --extended-lambda --expt-relaxed-constexpr -ptx -o "$scratch/out.ptx")
    precompiled=()
else
    sources=(mistakes newcomers)
    echo '#include <ferry/algorithm.hpp>' >"$scratch/all.hpp"
    [[ $("$1" --version) == *clang* ]] && suffix=pch || suffix=gch
    "${compile[@]}" -x c++-header "$scratch/all.hpp" -o "$scratch/all.hpp.$suffix" || exit
    compile+=(-fsyntax-only)
    precompiled=(-include "$scratch/all.hpp")
fi

as_name='s/ferry::[a-z0-9_:]*GiveAllIndicesAtOnceInRoundBrackets/ferry: x(i, j)/'

# check SOURCE NAME WORDS [WORDS,WORDS...]
check() {
    local options=("${precompiled[@]}") output flat parts part
    [ "$2" != WITHOUT_HEADER ] || options=()
    output=$("${compile[@]}" "${options[@]}" "-D$2" "$here/$1.cpp" 2>&1 | grep -vF "$scratch/all.hpp")
    flat=$(sed -E 's/Argument<([0-9]+)>/Argument=\1/' <<<"$output" | tr -d ' ')
    IFS=, read -ra parts <<<"${4// /}"
    if ! grep -m1 -E '\berror\b.*:' <<<"$output" | sed "$as_name" | grep -F 'ferry: ' | grep -qF -- "$3"; then
        echo "$2: the first error does not say '$3':"
    elif [[ $1 == newcomers ]] && (($(wc -l <<<"$output") > 20)); then
        echo "$2: more than 20 lines:"
    elif [[ $2 == HOST_BUFFER_IN_KERNEL && $suffix == gch ]] && (($(wc -l <<<"$output") > 15 || ${#output} > 4000)); then
        echo "$2: more than 15 lines or 4,000 bytes:"
    else
        for part in "${parts[@]}"; do
            [[ $flat == *"$part"* ]] || { echo "$2: the output does not say '$part': $output" && return 1; }
        done
        return 0
    fi
    head -c 6000 <<<"$output"
    return 1
}

status=0
for source in "${sources[@]}"; do
    "${compile[@]}" "${precompiled[@]}" "$here/$source.cpp" || exit
    while IFS='|' read -r first others; do
        read -r name words <<<"$first"
        [[ ! $name =~ ${CASES:-.} ]] || check "$source" "$name" "$words" "$others" || status=1
    done < <(sed -nE 's|^#(el)?if defined\((\w+)\) +// (.*)|\2 \3|p' "$here/$source.cpp")
done
exit $status
