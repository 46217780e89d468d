#!/usr/bin/env bash
# Prints the values of values.cpp in gdb. usage: check.sh PROGRAM [PRINTERS]
set -euo pipefail
here=$(dirname "$0")
gdb=(gdb -nx -batch -iex 'set auto-load off' -iex 'set debuginfod enabled off')
"${gdb[@]}" -ex 'python pass' >/dev/null 2>&1 || { echo "skipped: no gdb with Python" && exit 77; }

mapfile -t cases < <(sed -n 's|^ *// \(print .*\)|\1|p' "$here/values.cpp")
commands=(-ex "source ${2:-$here/../../tool/gdb/ferry_printers.py}" -ex 'break stopHere' -ex run -ex up)
for case in "${cases[@]}"; do
    commands+=(-ex 'echo \n@@' -ex "${case%% -> *}")
done
output=$("${gdb[@]}" "${commands[@]}" "$1" 2>&1) || true
if grep 'ptrace: Operation not permitted' <<<"$output"; then
    echo "skipped: gdb may not trace a program here" && exit 77
fi

mapfile -t printed < <(sed -n 's/^@@\(\$[0-9]* = \)\?//p' <<<"$output")
status=$((${#cases[@]} == 0))
for i in "${!cases[@]}"; do
    # shellcheck disable=SC2053
    [[ ${printed[i]:-} == ${cases[i]#* -> } ]] || { echo "${cases[i]}, but got: ${printed[i]:0:300}" && status=1; }
done
! grep -E 'Python Exception|Traceback' <<<"$output" || status=1
exit $status
