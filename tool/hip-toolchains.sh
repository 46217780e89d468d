#!/usr/bin/env bash
# Unpacks three HIP toolchains under build/tools on Debian 12, whose own hipcc is too old. Needs micromamba.
# The presets hip-amd and hip-nvidia and test/backend/amd_atomics.sh use them; with an ordinary ROCm install
# none of this is needed.
#   build/tools/amd      HIP's runtime and device libraries from conda-forge, with headers from Debian testing
#   build/tools/amd7     clang 22 from conda-forge, and the headers and device libraries of ROCm 7 or later: enough to compile
#   build/tools/nvidia   HIP 5.7's headers for the NVIDIA platform
#   build/tools/cuda12   CUDA 12, which those headers need
set -euo pipefail
cd "$(dirname "$0")/.."
source tool/prerequisites.sh

has micromamba || die "please install micromamba: these toolchains come from conda-forge"
need_clang
conda() { say "unpacking ${*:2}" && micromamba create -qy -p "$tools/$1" -c conda-forge "${@:2}" >/dev/null; }

if [ ! -e "$tools/amd/include/hipcub" ]; then
    conda amd hip-runtime-amd=6.3.3 rocm-device-libs=6.4.3
    download "$tools/debs/amd" forky libamdhip64-dev librocprim-dev libhipcub-dev
    for package in "$tools"/debs/amd/*.deb; do dpkg -x "$package" "$tools/debs/amd"; done
    cp -r "$tools/debs/amd/usr/share/hip" "$tools/amd/share/"
    cp -r "$tools/debs/amd/usr/include" "$tools/amd/"
fi

if [ ! -e "$tools/nvidia/usr/include/hip" ]; then
    conda cuda12 cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-profiler-api
    download "$tools/debs/nvidia" trixie libamdhip64-dev
    dpkg -x "$tools"/debs/nvidia/*.deb "$tools/nvidia"
fi

# A version moves from experimental through sid to testing, so the steadiest suite that has one is taken. The device
# libraries are those for clang 22.
unpack_hip7() {
    local suite debs=$tools/debs/amd7
    for suite in forky sid experimental; do
        rm -rf "$debs"
        if download "$debs" $suite libamdhip64-dev && dpkg --compare-versions "$(dpkg -f "$debs"/*.deb Version)" ge 7 &&
            download "$debs" $suite librocprim-dev libhipcub-dev rocm-device-libs-22; then
            for package in "$debs"/*.deb; do dpkg -x "$package" "$debs"; done
            mkdir -p "$tools/amd7/rocm"
            cp -r "$debs"/usr/{share,include} "$tools/amd7/rocm/"
            cp -r "$debs"/usr/lib/llvm-22/lib/clang/22/amdgcn "$tools/amd7/rocm/"
            return
        fi
    done
    die "none of Debian's forky, sid and experimental has ROCm 7 or later with rocm-device-libs-22"
}

[ -e "$tools/amd7/llvm/bin/clang-22" ] || conda amd7/llvm clang-22
[ -e "$tools/amd7/rocm/amdgcn" ] || unpack_hip7
