#!/usr/bin/env bash
# Unpacks two HIP toolchains under build/tools on Debian 12, whose own hipcc is too old. Needs micromamba.
# The presets hip-amd and hip-nvidia use them; with an ordinary ROCm install none of this is needed.
#   build/tools/amd      HIP's runtime and device libraries from conda-forge, with headers from Debian testing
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
