#!/usr/bin/env bash
# Builds a consumer outside the tree: of the installed package, through FetchContent, and through add_subdirectory.
# usage: check.sh [CMAKE_OPTION...]   With options that give a HIP compiler, CUDA and HIP also go into one executable.
set -euo pipefail
tree=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'wait; rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$tree/test/package" consumer
(cd "$tree" && source tool/prerequisites.sh && need_program clangd clangd && need_program pkg-config pkg-config &&
    need_program file file && need_clang)
gpu=$(command -v nvcc >/dev/null && echo cuda || true)

source consumer/checks.sh
configure() { cmake -S consumer -B "$1" -DWAY="${1%-*}" -DCMAKE_PREFIX_PATH="$scratch/moved" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}"; }
prints() { same "$("$1" || echo failed)" "$2"; }
refuses() { fails_with "$1" configure installed-refused -UTARGETS -UACCELERATORS "${@:2}"; }

quietly cmake -S "$tree" -B package -DBUILD_TESTING=OFF
(cd package && quietly cpack)
tar -xf package/ferry-*.tar.gz
mv ferry-* moved
dpkg -x package/libferry-dev_*_all.deb deb
diff -r moved deb/usr
export PKG_CONFIG_PATH=$scratch/deb/usr/share/pkgconfig

# What needs nothing of the rest runs beside it.
(
    # shellcheck disable=SC2046
    quietly g++ consumer/app.cpp -o by-pkg-config $(pkg-config --cflags --libs ferry | tr -d '\\')
    prints ./by-pkg-config "serial checked"
    [ $# -eq 0 ] || consumer/cases.sh cases-hip hip -DCMAKE_PREFIX_PATH="$scratch/deb/usr" "$@"
    [ -n "$gpu" ] || exit 0
    consumer/cases.sh cases-cuda cuda -DCMAKE_PREFIX_PATH="$scratch/deb/usr"
    export CXX=clang++-19 CMAKE_PREFIX_PATH=$scratch/deb/usr
    quietly cmake -S consumer/library -B library
    grep -q 'CMAKE_CUDA_HOST_COMPILER.*clang' library/CMakeCache.txt
    quietly cmake --build library
    quietly cmake --install library --prefix archive
    quietly cmake -S consumer/user -B user -DARCHIVE="$scratch/archive"
    quietly cmake --build user
    user/user
) &
beside=$!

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
refuses "known are serial" -DACCELERATORS=metal
refuses -DCMAKE_CXX_COMPILER=icpx -DACCELERATORS=sycl
wait $beside
echo "the package works with $(cmake --version | head -1)"
