#!/usr/bin/env bash
# Compiles cut.cpp with the oldest and the newest of each compiler, and runs it where it is for a CPU; checks the message
# for those that are too old, and that other people's macros do no harm. Arguments name the checks, by default all.
# Run tool/hip-toolchains.sh and tool/other-toolchains.sh first.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tool/prerequisites.sh
source test/package/checks.sh
work=build/toolchain
cut=test/toolchain/cut.cpp
flags=(-std=c++20 -Iinclude -isystem "$work/include")
warnings=(-Wall -Wextra -Wpedantic -Wshadow -Werror)
nvcc=(-ccbin g++ -x cu --extended-lambda --expt-relaxed-constexpr)

gcc() { "$tools/gcc$1/bin/x86_64-conda-linux-gnu-g++" "${@:2}"; }
clang() { "$tools/clang$1/bin/clang-$1" --driver-mode=g++ --gcc-toolchain=/usr "${@:2}"; }
clang22() { "$tools/amd7/llvm/bin/clang-22" --driver-mode=g++ --no-default-config --target=x86_64-linux-gnu --gcc-toolchain=/usr "$@"; }

runs() { "${@:1:2}" "${flags[@]}" "${warnings[@]}" "${@:3}" -pthread $cut -o "$work/$name" && "$work/$name"; }

install_package() {
    export CMAKE_PREFIX_PATH=$PWD/$work/$name/prefix
    rm -rf "${work:?}/$name"
    quietly cmake -S . -B "$work/$name/ferry" -DBUILD_TESTING=OFF
    quietly cmake --install "$work/$name/ferry" --prefix "$CMAKE_PREFIX_PATH"
}

# builds PROJECT FOLDER CMAKE_OPTION...
builds() { quietly cmake -S "$1" -B "$work/$name/$2" "${@:3}" && quietly cmake --build "$work/$name/$2"; }

# refuses WORDS COMPILER...: the #error is the only one, and a program that uses ferry stops at once.
refuses() {
    local output
    echo '#include <ferry/algorithm.hpp>' >"$work/door.cpp"
    output=$("${@:2}" -Iinclude -c "$work/door.cpp" -o /dev/null 2>&1) && die "${*:2} compiled ferry"
    [[ $(grep -c 'error:' <<<"$output") == 1 && $output == *"ferry needs $1"* ]] || die "${*:2} said: $output"
    output=$("${@:2}" -Iinclude -c docs/code/first.cpp -o /dev/null 2>&1) && die "${*:2} compiled ferry"
    [[ $(grep 'error:' <<<"$output" | grep -vc 'stopping here') == 1 ]] || die "${*:2} said: $output"
}

check() {
    case $name in
    gcc11) runs gcc 11 -fsanitize=undefined -fsanitize-undefined-trap-on-error ;; # which can upset a loop's pragma
    gcc16) runs gcc 16 ;;
    widening) # g++ 13.3 may pass floats through the stack, and stall
        gcc 13.3 "${flags[@]}" "${warnings[@]}" -O2 -S test/toolchain/widening.cpp -o "$work/$name.s"
        grep -q cvtps2pd "$work/$name.s" || die "the sums are not vectorised"
        ! grep -Pzq 'movhps\t%xmm\d+, (\S+)\n(.*\n){0,8}\t(movaps|cvtps2pd)\t\1,' "$work/$name.s" ||
            die "half a register is stored, and a whole one loaded"
        ;;
    narrow-loops)
        gcc 16 "${flags[@]}" "${warnings[@]}" -O2 -S test/toolchain/narrow_loops.cpp -o "$work/$name.s"
        for instruction in sqrtpd cvtdq2pd sqrtps cvtdq2ps; do
            grep -q $instruction "$work/$name.s" || die "roots or coordinates are not vectorised: there is no $instruction"
        done
        for level in -O2 -O3; do test/backend/speculation.sh "$tools/gcc16/bin/x86_64-conda-linux-gnu-g++" "${flags[@]}" $level; done
        test/backend/short_loops.sh "$tools/gcc16/bin/x86_64-conda-linux-gnu-g++" "${flags[@]}" -O2
        test/backend/look_ups.sh "$tools/gcc16/bin/x86_64-conda-linux-gnu-g++" "${flags[@]}" -O2
        ;;
    interior) # Debian's g++ is too old for these loops, and for some second and third copies
        need_catch2
        test/backend/interior.sh "$tools/gcc16/bin/x86_64-conda-linux-gnu-g++" "${flags[@]}"
        local catch2=(-Itest -isystem "$tools/usr/include" -DFERRY_INTERIOR_LOOPS -fopenmp)
        gcc 16 "${flags[@]}" "${catch2[@]}" "${warnings[@]}" -O3 \
            --include=test/backend/{borrowed,bypass,copy_trials,look_ups,output_proof,separation,tile_copies,wide,without_errno}.cpp -c test/backend/interior.cpp -o "$work/$name.o"
        gcc 16 "${flags[@]}" "${catch2[@]}" "$work/$name.o" test/support/{support,main}.cpp -L"$tools/usr/lib" -lCatch2 \
            -static-libstdc++ -o "$work/$name"
        OMP_NUM_THREADS=3 "$work/$name" --accelerator openmp
        ;;
    edges)
        gcc 16 "${flags[@]}" "${warnings[@]}" -O3 -flto=1 -flto-partition=one -fstack-protector-strong -static-libstdc++ \
            test/toolchain/interior.cpp -o "$work/$name"
        local wrong
        wrong=$("$work/$name" && FERRY_TUNING=off "$work/$name")
        [ -z "$wrong" ] || die "$wrong"
        ;;
    outputs)
        nvcc "${nvcc[@]}" "${flags[@]}" --Werror=all-warnings -O2 test/toolchain/outputs.cpp -o "$work/$name"
        "$work/$name" || die "under nvcc no output is found"
        g++ "${flags[@]}" "${warnings[@]}" -O2 -masm=intel test/toolchain/outputs.cpp -o "$work/$name"
        "$work/$name" || die "with Intel's syntax no output is found"
        ;;
    wide) # in a shared library, with the options of Ubuntu and Fedora, and a tuning that reserves room for arguments
        gcc 16 "${flags[@]}" "${warnings[@]}" -O2 -fPIC -shared -fstack-protector-strong -fstack-clash-protection -fcf-protection \
            -fno-omit-frame-pointer -mtune=intel -D_GLIBCXX_ASSERTIONS -static-libstdc++ test/toolchain/wide.cpp -o "$work/libwide.so"
        cc "$PWD/$work/libwide.so" -o "$work/$name"
        local wrong
        wrong=$("$work/$name")
        [ -z "$wrong" ] || die "$wrong"
        gcc 16 "${flags[@]}" -O2 -fstack-protector-strong -S test/toolchain/widening.cpp -o "$work/$name.s"
        awk '/^_Z.*:$/ { wide = /TileCopies.*4wide/ } wide && /ymm/ { found = 1 } wide && /\tcall/ { calls = 1 } END { exit calls || !found }' \
            "$work/$name.s" || die "a sum's copy for AVX2 is missing, or has a call"
        ;;
    clang10 | clang11) runs clang "${name#clang}" -Wno-gnu-zero-variadic-macro-arguments ;;
    no-openmp) clang 11 "${flags[@]}" -O2 test/toolchain/no_openmp.cpp -o "$work/$name" && "$work/$name" ;;
    clang22) runs clang22 -O0 ;;
    cuda12.4) "$tools/cuda12.4/bin/nvcc" "${nvcc[@]}" "${flags[@]}" -arch=sm_50 --Werror=all-warnings -c $cut -o /dev/null ;;
    clang-cuda)
        local options=(-DCMAKE_CUDA_COMPILER=clang++-19 -DCUDAToolkit_ROOT="$tools/cuda12.4" -DCMAKE_CUDA_FLAGS=-Wno-unknown-cuda-version)
        need_clang && need_program clangd clangd
        install_package
        builds test/toolchain cut "${options[@]}"
        test/package/cases.sh "$work/$name/cases" cuda "${options[@]}"
        ;;
    gcc16-nvcc) # nvcc refuses this host compiler, which then links what another has compiled
        export CXX=$tools/gcc16/bin/x86_64-conda-linux-gnu-g++
        install_package
        builds test/package/library library
        quietly cmake --install "$work/$name/library" --prefix "$CMAKE_PREFIX_PATH"
        builds test/package/user user -DARCHIVE="$CMAKE_PREFIX_PATH"
        "$work/$name/user/user"
        ;;
    rocm7) # there is no linker for it
        local hip=(-x hip --offload-arch=gfx942 --rocm-path="$tools/amd7/rocm" -isystem "$tools/amd7/rocm/include")
        clang22 "${hip[@]}" "${flags[@]}" "${warnings[@]}" --offload-host-only -fsyntax-only $cut
        clang22 "${hip[@]}" "${flags[@]}" "${warnings[@]}" --offload-device-only -O1 -S $cut -o /dev/null
        ;;
    macros)
        for header in algorithm interop/{dlpack,format,mdspan,profiling}; do echo "#include <ferry/$header.hpp>"; done >"$work/doors.hpp"
        for compiler in g++ "clang 11"; do
            $compiler "${flags[@]}" -std=gnu++20 -isystem "$tools/macros/usr/include" -I"$work" -DHEADER='"doors.hpp"' \
                -fsyntax-only test/toolchain/macros.cpp
        done
        ;;
    refusals)
        refuses "g++ 11" gcc 10 -std=c++20
        refuses "clang 10" clang 10 -std=c++20 -U__clang_major__ -D__clang_major__=9 # which has no -std=c++20
        refuses "nvcc 12.4" "$tools/cuda12.0/bin/nvcc" "${nvcc[@]}" -std=c++20
        refuses C++20 g++ -std=c++17
        refuses C++20 clang22 -std=c++17
        refuses C++20 nvcc "${nvcc[@]}" -std=c++17
        refuses exceptions g++ -std=c++20 -fno-exceptions
        refuses exceptions clang22 -std=c++20 -fno-exceptions
        refuses "a GPU" clang 11 -std=c++20 -x cuda --cuda-gpu-arch=sm_35 --cuda-device-only -nocudainc -nocudalib
        ;;
    *) die "there is no check named $name" ;;
    esac
}

if [ "${1:-}" = --one ]; then
    name=$2
    check
    say "$name passed after $SECONDS s"
    exit
fi
mkdir -p "$work/include"
ln -sfn /usr/include/boost "$work/include/boost" # conda's compilers do not look in /usr/include
[ $# != 0 ] || set -- cuda12.4 clang-cuda rocm7 gcc16-nvcc gcc11 gcc16 widening narrow-loops interior edges outputs wide clang10 clang22 no-openmp macros refusals
printf '%s\n' "$@" | xargs -P "$jobs" -n1 test/toolchain/check.sh --one
