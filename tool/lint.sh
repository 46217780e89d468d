#!/usr/bin/env bash
# Checks the format, the manual, the GitHub workflow, each public header alone, and clang-tidy. With --fix it only formats.
# clang-tidy reads the compile commands of build/{auto,benchmark,hip-amd,sycl}, so configure those first.
set -euo pipefail
cd "$(dirname "$0")/.."
source tool/prerequisites.sh
need_clang

mapfile -t sources < <(find include test example benchmark docs -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh')
[ "${1:-}" != --fix ] || exec clang-format-19 -i "${sources[@]}"
say "checking the format"
clang-format-19 --dry-run --Werror "${sources[@]}"
python3 tool/check_docs.py
need_actionlint
actionlint .github/workflows/*.yml
if grep -rnP '^\s*namespace ferry\b(?!::inline FERRY_DETAIL_ABI\b| \{\})' include; then
    say "these must open ferry::inline FERRY_DETAIL_ABI"
    exit 1
fi

say "compiling each public header alone"
need_mpi
need_tbb
flags="-std=c++20 -fsyntax-only -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Iinclude"
flags+=" -fopenmp -DOMPI_SKIP_MPICXX $(mpicxx --showme:incdirs | sed -E 's/(^| )/ -isystem /g')"
export flags
is_internal() { grep -q '^namespace ferry.*::detail' "$1" && ! grep -qP '^namespace ferry(?!.*::detail)' "$1"; }
for header in $(cd include && find ferry -name '*.hpp'); do
    is_internal "include/$header" || printf '%s %s\n' g++ "$header" clang++-19 "$header"
done | xargs -P "$jobs" -L1 sh -c 'echo "#include <$1>" | $0 $flags -x c++ -'

say "running clang-tidy"
need_clang_tidy
python3 tool/tidy.py "$jobs" build/auto build/benchmark build/hip-amd build/sycl
