#!/usr/bin/env bash
# Takes the examples and the manual's code of each commit in commits.txt out of the history, builds them against today's
# installed package, and runs them on the CPU back ends. Where there is nvcc, it compiles one of them too.
# usage: check.sh [PROGRAM...]   By default all; otherwise targets such as saxpy, docs_tutorial or saxpy_nvcc.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tool/prerequisites.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

quietly() { "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" && exit 1; }; }
known() { git cat-file -e "$1^{commit}" 2>/dev/null; }

need_commit() {
    if ! known "$1" && [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" = true ]; then
        say "fetching the history, for the released commit $1"
        git fetch -q --unshallow || say "the history could not be fetched"
    fi
    known "$1" || die "the history lacks the released commit $1: run this in a full clone (git fetch --unshallow)"
}

mapfile -t commits < <(grep -oE '^[0-9a-f]+' test/release/commits.txt)
[ ${#commits[@]} -gt 0 ] || die "test/release/commits.txt names no commit"
for commit in "${commits[@]}"; do need_commit "$commit"; done

quietly cmake -S . -B "$scratch/package" -DBUILD_TESTING=OFF
quietly cmake --install "$scratch/package" --prefix "$scratch/prefix"
chosen=$(IFS='|' && echo "${*/#docs_/docs.}")

for commit in "${commits[@]}"; do
    release=$scratch/$commit
    mkdir "$release"
    git archive "$commit" example docs test/example | tar -xC "$release"
    quietly cmake -S test/release -B "$release/build" -DRELEASE="$release" -DCMAKE_PREFIX_PATH="$scratch/prefix" \
        -DCMAKE_BUILD_TYPE=None -DWITH_CUDA="$(has nvcc && echo ON)"
    quietly cmake --build "$release/build" --parallel "$jobs" --target "${@:-all}"
    ctest --test-dir "$release/build" --output-on-failure --no-tests=error --parallel "$jobs" ${chosen:+-R "\.($chosen)(\.[0-9]+)?\$"}
    echo "the programs of ${commit:0:7} still work"
done
