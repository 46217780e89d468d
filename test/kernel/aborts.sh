#!/usr/bin/env bash
# Passes where a command prints TEXT and is ended by SIGABRT, as by a check that fails under SYCL.
# usage: aborts.sh TEXT COMMAND...
ulimit -c 0
output=$("${@:2}" 2>&1)
status=$?
echo "$output"
[ $status -ne 77 ] || exit 77
[[ $status -eq 134 && $output == *"$1"* ]] || { echo "wanted '$1' and the status 134, and the status is $status" && exit 1; }
