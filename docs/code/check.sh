#!/usr/bin/env bash
# A program must print what its page shows, on the best accelerator and on Checked. usage: check.sh PAGE PROGRAM
set -euo pipefail
for accelerator in auto checked; do
    printed=$("$2" $accelerator)
    echo "$printed"
    [[ $(<"$1") == *$'```text\n'"$printed"$'\n```'* ]] || { echo "$1 does not show this output" && exit 1; }
done
