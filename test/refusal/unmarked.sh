#!/usr/bin/env bash
# A GPU's compiler must name every callable of unmarked.cpp, and none where they run on a CPU.
# usage: unmarked.sh COMPILER OPTION...
set -uo pipefail
source=$(dirname "$0")/unmarked.cpp
compile=("$@" -std=c++20 -c -o /dev/null "$source")
"${compile[@]}" || exit

errors=$("${compile[@]}" -DON_GPU 2>&1)
[[ $1 != *nvcc* ]] || errors=$(grep 'error' <<<"$errors") # clang names the callee in the notes of its errors
status=0
for name in $(grep -oE 'unmarked[A-Z]\w+' "$source" | sort -u); do
    grep -qw "$name" <<<"$errors" || { echo "no error names $name" && status=1; }
done
exit $status
