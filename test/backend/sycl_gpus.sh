#!/usr/bin/env bash
# Compiles the kernel tests ahead of time, to the machine code of a Max and of an Arc GPU. Nothing runs.
# For the Arc, which has no double, the compiler leaves out the kernels that use it.
# usage: sycl_gpus.sh [FILE...]   More tests to compile beside those named below, such as test/kernel/complex.cpp.
set -euo pipefail
more=()
for file; do more+=("$(realpath -e "$file")"); done
cd "$(dirname "$0")/../.."
source tool/prerequisites.sh
compiler=$(sycl_compiler) || die "there is no SYCL compiler: run tool/sycl-toolchain.sh"
has ocloc || die "there is no ocloc: run tool/sycl-toolchain.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# As one file, and in few modules, since each costs a start of the compilers. A shared library needs no Catch2 to link.
sources=("$PWD"/test/kernel/{for_each,block,numerics,math,system_scope,short_floats}.cpp "${more[@]}")
printf '#include "%s"\n' "${sources[@]}" | awk '!seen[$0]++' >"$scratch/tests.cpp"
gpus=(intel_gpu_pvc intel_gpu_acm_g10)
"$compiler" -std=c++20 -O1 -Xarch_host -O0 -ffp-model=precise -fsycl -fno-sycl-id-queries-fit-in-int -fsycl-device-code-split=per_source \
    -fsycl-targets="${gpus[0]},${gpus[1]}" -fsycl-max-parallel-link-jobs="$jobs" -Iinclude -Itest -isystem "$tools/usr/include" \
    -fPIC -shared "$scratch/tests.cpp" -o "$scratch/tests.so" >"$scratch/log" 2>&1 || { cat "$scratch/log" && exit 1; }

if grep 'Undefined function' "$scratch/log"; then
    die "a kernel calls a function that the GPUs lack"
fi
for mark in "${gpus[@]}" '[.]text[.]_ZTS[A-Za-z0-9_]*'{ForEach,Block}Kernel; do
    grep -aq "$mark" "$scratch/tests.so" || die "the library has no machine code that matches $mark"
done
echo "$(grep -ao '[.]text[.]_ZTS' "$scratch/tests.so" | wc -l) kernels were compiled, for ${gpus[*]} together"
