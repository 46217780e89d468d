#!/usr/bin/env bash
# Unpacks under build/tools the oldest and newest compilers that ferry supports, those just too old, and the g++ of
# Ubuntu 24.04, for test/toolchain/check.sh. Needs micromamba. It installs nothing in the system, so it can run beside
# other steps.
set -euo pipefail
cd "$(dirname "$0")/.."
source tool/prerequisites.sh

has micromamba || die "please install micromamba: these toolchains come from conda-forge"
conda() {
    [ -e "$tools/$1/unpacked" ] && return
    say "unpacking ${*:2}"
    rm -rf "${tools:?}/$1"
    micromamba create -qy -p "$tools/$1" -c conda-forge "${@:2}" >/dev/null
    touch "$tools/$1/unpacked"
}

for version in 10 11 13.3 16; do conda gcc$version gxx_impl_linux-64=$version; done
conda clang10 clang=10
conda clang11 clang-11
conda cuda12.0 cuda-version=12.0 cuda-nvcc-impl cuda-cudart-dev
conda cuda12.4 cuda-version=12.4 cuda-nvcc-impl cuda-cudart-dev libcurand-dev

# As the CUDA compiler, clang includes a header of cuRAND, and expects the folders of NVIDIA's own toolkit.
target=$tools/cuda12.4/targets/x86_64-linux
ln -sf ../../../bin/{ptxas,fatbinary} "$target/bin/"
ln -sfn lib "$target/lib64"

# The system's headers whose macros have to leave ferry alone.
if [ ! -e "$tools/macros/usr/include/term.h" ]; then
    download "$tools/debs/macros" bookworm libx11-dev x11proto-dev libncurses-dev
    for package in "$tools"/debs/macros/*.deb; do dpkg -x "$package" "$tools/macros"; done
fi
