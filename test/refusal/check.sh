#!/usr/bin/env bash
# Compiles each case of mistakes.cpp, and reads its first error. usage: check.sh COMPILER OPTION...
set -uo pipefail
source=$(dirname "$0")/mistakes.cpp
compile=("$@" -std=c++20 -fsyntax-only "$source")
"${compile[@]}" || exit

status=0
while read -r name words; do
    output=$("${compile[@]}" "-D$name" 2>&1)
    if ! grep -m1 'error' <<<"$output" | grep -F 'ferry: ' | grep -qF -- "$words"; then
        echo "$name: the first error does not say '$words':" && head -c 3000 <<<"$output" && status=1
    elif [[ $name == HOST_BUFFER_IN_KERNEL && $1 != *clang* ]] && (($(wc -l <<<"$output") > 15 || ${#output} > 4000)); then
        echo "$name: more than 15 lines or 4,000 bytes:" && echo "$output" && status=1
    fi
done < <(sed -nE 's|^#(el)?if defined\((\w+)\) +// (.*)|\2 \3|p' "$source")
exit $status
