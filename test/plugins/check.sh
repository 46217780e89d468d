#!/usr/bin/env bash
# Loads plug-ins that hold ferry into one process: in any order, of two versions, and with each other's queues.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Another version, in which every device and queue has another layout.
cp -r "$here/../../include" next
sed -i 's/^#define FERRY_VERSION_PATCH .*/#define FERRY_VERSION_PATCH 99/' next/ferry/version.hpp
sed -i 's/^    DeviceProperties properties;/    char added[200]{};\n&/' next/ferry/contract/driver.hpp
grep -q 'char added' next/ferry/contract/driver.hpp

flags=(-std=c++20 -pthread -Werror -Wall -Wextra -Wpedantic -Wshadow -I"$here/../../include")
plugin=("${flags[@]}" -fopenmp -fPIC -shared "$here/plugin.cpp")
{
    g++ "${plugin[@]}" -fvisibility=hidden -o hidden.so
    g++ -Inext "${plugin[@]}" -o next.so
} &
first=$!
clang++-19 "${plugin[@]}" -o clang.so
g++ "$here/loader.cpp" -o loader
g++ "${flags[@]}" -c "$here/program.cpp" -o program.o
g++ -pthread program.o -o plain
{ cmake -S "$here" -B cmake -DOBJECT="$PWD/program.o" && cmake --build cmake; } >log 2>&1 || { cat log && exit 1; }
wait $first
for name in hidden next clang; do cp $name.so $name-copy.so; done

status=0
works() {
    timeout 60 "$@" || { echo "failed: $*" && status=1; }
}
names_the_flag() {
    local output
    output=$(timeout 60 "$@") || true
    [[ $output == *'--export-dynamic-symbol=*ferry_state*'* ]] || { echo "no advice: $*: $output" && status=1; }
}

export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
for a in hidden next clang; do
    for b in hidden next clang; do
        for scope in local global; do
            for steps in 'lA wA lB uB wA uA' 'lA lB wB uB wA uA' 'lA lB wA uA wB uB' 'lA lB uA wB lA wA uB wA'; do
                # shellcheck disable=SC2086
                works ./loader ./$a.so ./$b-copy.so $scope $steps
            done
        done
    done
done

works ./loader ./hidden.so ./hidden-copy.so local lA lB qA qB
works ./loader ./next.so ./next-copy.so local lA lB qA qB
works ./loader ./clang.so ./hidden.so global lA lB qA qB
names_the_flag ./loader ./clang.so ./clang-copy.so local lA lB qA

for n in 1 2; do g++ "${flags[@]}" -fPIC -shared -DSETS=$n "$here/namesake.cpp" -o sets$n.so; done
g++ "$here/namesake.cpp" -o namesakes
works ./namesakes ./sets1.so ./sets2.so

works cmake/program ./hidden.so
works cmake/program ./hidden.so deep
works cmake/program ./clang.so
names_the_flag cmake/program ./clang.so deep
names_the_flag ./plain ./hidden.so
names_the_flag ./plain ./clang.so

# A variable that libraries share must have the tag by which programs export it. Each library may register its own handlers.
if nm -D --defined-only hidden.so | grep -E ' u _Z(GV)?Z?NK?5ferry' | grep -vE 'ferry_state|4nameE$|E10registered$'; then
    echo "these need FERRY_DETAIL_STATE" && status=1
fi
exit $status
