#!/usr/bin/env bash
# Unpacks a SYCL toolchain into build/tools/sycl, for x86-64. Needs micromamba, and installs nothing in the system.
# `./run test sycl` and the preset sycl use it; with an ordinary oneAPI install none of this is needed.
# usage: sycl-toolchain.sh [--compiler]   That leaves out the last two parts, which come from Debian.
#   bin/icpx, bin/sycl-ls   DPC++ and a CPU device, under Intel's licence, with OpenMP and Level Zero's loader
#   include/level_zero      Level Zero's headers, for the mock driver
#   bin/ocloc               Intel's GPU compiler, for test/backend/sycl_gpus.sh
set -euo pipefail
cd "$(dirname "$0")/.."
source tool/prerequisites.sh
[[ $* =~ ^(--compiler)?$ ]] || die "usage: $0 [--compiler]"

root=$tools/sycl
mkdir -p "$root"/{bin,include}
exec 9>"$root/lock" && flock 9

# publish NAME COMMAND...: makes bin/NAME. It appears at once, and so marks its part as complete.
publish() {
    printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$root/new"
    chmod +x "$root/new"
    mv "$root/new" "$root/bin/$1"
}
works() { "$root/bin/$1" "${@:2}" >/dev/null 2>&1; }

# unpack FOLDER SUITE PACKAGE...
unpack() {
    rm -rf "$1"
    download "$1/debs" "${@:2}"
    for package in "$1"/debs/*.deb; do dpkg -x "$package" "$1"; done
    rm -r "$1/debs"
}

# conda's own bin stays off the PATH, since it has a linker and more.
if ! works icpx --version; then
    has micromamba || die "please install micromamba, or put oneAPI's icpx on the PATH: the SYCL compiler comes from conda-forge"
    say "unpacking DPC++ into build/tools/sycl"
    rm -rf "$root/dpcpp" "$root/bin/icpx"
    micromamba create -qy -p "$root/dpcpp" -c conda-forge dpcpp_impl_linux-64=2025.3.2 llvm-openmp level-zero=1.33.1 >/dev/null
    rm -rf "$root"/dpcpp/{x86_64-conda-linux-gnu,lib/gcc} # icpx takes the system's C and C++ libraries
    ln -s "$root/dpcpp/include/omp.h" "$root/dpcpp/opt/compiler/include/"
    publish sycl-ls "$root/dpcpp/bin/sycl-ls"
    [[ $(env -u ONEAPI_DEVICE_SELECTOR "$root/bin/sycl-ls") = *opencl:cpu* ]] || say "SYCL's CPU device does not start here"
    publish icpx "$root/dpcpp/bin/icpx"
fi
[ $# -eq 0 ] || exit 0

if [ ! -e "$root/include/level_zero" ]; then
    unpack "$root/level-zero" trixie libze-dev
    ln -sfn ../level-zero/usr/include/level_zero "$root/include/level_zero"
fi

# Debian 12's ocloc crashes on ferry's kernels, and the newer one needs the C library that it was built for.
if ! works ocloc --help; then
    rm -f "$root/bin/ocloc"
    unpack "$root/ocloc" forky intel-ocloc libigc2 libigdfcl2 libc6 libstdc++6 libgcc-s1 zlib1g
    libraries=$root/ocloc/usr/lib/x86_64-linux-gnu
    programs=("$root"/ocloc/usr/bin/ocloc*)
    publish ocloc "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "${programs[0]}"
fi
