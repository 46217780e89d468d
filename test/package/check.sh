#!/usr/bin/env bash
# Builds a consumer outside the tree: of the installed package, through FetchContent, and through add_subdirectory.
# usage: check.sh [CMAKE_OPTION...]   With options that give a HIP compiler, CUDA and HIP also go into one executable.
set -euo pipefail
tree=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$tree/test/package" consumer
gpu=$(command -v nvcc >/dev/null && echo cuda || true)

quietly() { "$@" >log 2>&1 || { cat log && exit 1; }; }
configure() { cmake -S consumer -B "$1" -DWAY="${1%-*}" -DCMAKE_PREFIX_PATH="$scratch/moved" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}"; }
prints() { [ "$("$1" | xargs)" = "$(xargs <<<"$2")" ] || { echo "$1 does not print '$2'" && exit 1; }; }
refuses() { ! configure installed-refused "${@:2}" >log 2>&1 && tr -s ' \n' ' ' <log | grep -qF "$1" && rm -r installed-refused || { cat log && exit 1; }; }

quietly cmake -S "$tree" -B package -DBUILD_TESTING=OFF
quietly cmake --install package --prefix prefix
mv prefix moved
cmp "$tree/tool/gdb/ferry_printers.py" moved/share/ferry/gdb/ferry_printers.py
quietly configure installed -DTARGETS="ferry::openmp;ferry::tbb" -DACCELERATORS="$gpu;openmp" -DEXAMPLES="$tree/example" \
    -DPER_ACCELERATOR="${1:+hip;$gpu;serial}" "$@"
quietly cmake --build installed --parallel 2
prints installed/plain "openmp tbb serial checked"
prints installed/enabled "$gpu openmp serial checked"
[ $# -eq 0 ] || quietly installed/one_binary

mkdir repository
cp -r "$tree"/{CMakeLists.txt,cmake,include} repository
quietly git -C repository init -b main
quietly git -C repository add .
quietly git -C repository -c user.name=test -c user.email=test@localhost commit -m copy
quietly configure fetched -DSOURCE="file://$scratch/repository" -DACCELERATORS=tbb
quietly configure subdirectory -DSOURCE="$tree" -DTARGETS=ferry::openmp
quietly cmake --build fetched --target enabled
quietly cmake --build subdirectory
prints fetched/enabled "tbb serial checked"
prints subdirectory/plain "openmp serial checked"
if grep -E -- '-Wall|-Werror|saxpy|test_cpu' {fetched,subdirectory}/compile_commands.json; then
    echo "a consumer got ferry's own flags or targets" && exit 1
fi

refuses libtbb-dev -DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON -DTARGETS=ferry::tbb
refuses libtbb-dev -DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON -DACCELERATORS=tbb
refuses "known are serial" -DACCELERATORS=sycl
echo "the package works with $(cmake --version | head -1)"
