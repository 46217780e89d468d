#!/usr/bin/env bash
# Each of ferry's atomics must use the atomic instructions, with their cache and scope bits, that HIP's own does: others
# may do nothing on mapped and managed memory. usage: amd_atomics.sh CLANG ROCM_FOLDER
set -euo pipefail
tree=$(cd "$(dirname "$0")/../.." && pwd)
for gpu in gfx90a gfx942; do
    "$1" -std=c++20 -O2 -x hip --offload-arch=$gpu --offload-device-only -nogpulib --rocm-path="$2" -isystem "$2/include" \
        -I"$tree/include" -S -o - "$tree/test/backend/amd_atomics.hip" |
        awk -v gpu=$gpu '
            /^(ferry|hip)_[A-Za-z0-9_]+:/ { kernel = $1; sub(/:.*/, "", kernel); used[kernel] = "" }
            /^\.Lfunc_end/ { kernel = "" }
            kernel != "" && $1 ~ /_atomic_/ {
                instruction = "[" $1
                for (i = 2; i <= NF; ++i) if ($i ~ /^(glc|slc|scc|sc0|sc1|nt)$/) instruction = instruction " " $i
                if (!index(used[kernel], instruction "]")) used[kernel] = used[kernel] instruction "]"
            }
            END {
                for (kernel in used) {
                    if (kernel !~ /^ferry_/) continue
                    name = substr(kernel, 7)
                    ++pairs
                    if (used[kernel] == "" || used[kernel] != used["hip_" name]) {
                        print gpu ": " name " uses " used[kernel] ", and HIP " used["hip_" name]
                        ++wrong
                    }
                }
                print gpu ": " pairs - wrong " of " pairs + 0 " atomics are as in HIP"
                exit wrong > 0 || pairs == 0
            }'
done
