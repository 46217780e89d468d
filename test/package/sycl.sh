#!/usr/bin/env bash
# Builds and runs sycl/ against the installed package. It needs a SYCL compiler, and a device such as its CPU device.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tool/prerequisites.sh
source test/package/checks.sh
compiler=$(sycl_compiler) || die "there is no SYCL compiler: run tool/sycl-toolchain.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# configure FOLDER COMPILER OPTION...
configure() {
    cmake -S test/package/sycl -B "$scratch/$1" -DCMAKE_CXX_COMPILER="$2" -DCMAKE_PREFIX_PATH="$scratch/prefix" \
        -DCMAKE_DISABLE_FIND_PACKAGE_{MPI,OpenMP,TBB}=ON -DCMAKE_CXX_FLAGS="-O1 -Werror" "${@:3}"
}
runs() { quietly cmake --build "$scratch/$1" && same "$("$scratch/$1/$2" || echo failed)" "21 1"; }

quietly cmake -S . -B "$scratch/package" -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_{MPI,OpenMP,TBB}=ON
quietly cmake --install "$scratch/package" --prefix "$scratch/prefix"

quietly configure libraries "$compiler" -DFERRY_SYCL_FLAGS=-fsycl-targets=spir64
runs libraries through_archive
quietly cmake --install "$scratch/libraries" --prefix "$scratch/prefix"
fails_with FERRY_SYCL_FLAGS configure libraries "$compiler" -DMISTAKE=flags
! has nvcc || fails_with "both sycl and cuda" configure libraries "$compiler" -DMISTAKE=cuda

quietly configure same "$compiler" -DINSTALLED="$scratch/prefix" -DLIBRARY=archive
runs same user
quietly configure other g++ -DINSTALLED="$scratch/prefix" -DLIBRARY=shared
runs other user
fails_with -DCMAKE_CXX_COMPILER=icpx configure other g++ -DLIBRARY=archive
echo "the package works with $compiler"
