#!/usr/bin/env bash
# Runs the MPI tests with MPICH, on two local ranks and the simulated device. With --fetch it only unpacks MPICH into
# build/tools. That comes from conda-forge, since Debian's would take the place of Open MPI as mpicxx.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tool/prerequisites.sh
mpich=$tools/mpich

if [ ! -x "$mpich/bin/mpiexec" ]; then
    has micromamba || die "please install micromamba: MPICH comes from conda-forge"
    say "unpacking MPICH"
    micromamba create -qy -p "$mpich" -c conda-forge mpich >/dev/null
fi
[ "${1:-}" != --fetch ] || exit 0
need_catch2

mkdir -p build/mpich
compiler=${CXX:-g++}
flags=(-std=c++20 -O0 -pthread -Wall -Wextra -Werror -Wno-subobject-linkage -DFERRY_TEST_SIMULATED -DFERRY_DETAIL_CHECK_LOCKS
    -Iinclude -Itest -isystem "$tools/usr/include" -idirafter "$mpich/include")
"$compiler" "${flags[@]}" -c test/support/support.cpp -o build/mpich/support.o &
support=$!
"$compiler" "${flags[@]}" -c test/interop/mpi.cpp -o build/mpich/mpi.o
wait $support
catch2=$(find "$tools/usr" -name libCatch2.a 2>/dev/null | head -1) || true
"$compiler" -pthread build/mpich/{mpi,support}.o "${catch2:--lCatch2}" "$mpich/lib/libmpi.so" -Wl,-rpath,"$mpich/lib" -o build/mpich/test_mpi

# Simulated device memory is the host's underneath, so MPICH can also be given it directly.
for path in auto direct; do
    FERRY_MPI_DEVICE_MEMORY=$path UCX_TLS=self,sm FI_PROVIDER=shm timeout 120 \
        "$mpich/bin/mpiexec" -launcher fork -localhost 127.0.0.1 -n 2 build/mpich/test_mpi --accelerator simulated --reporter compact
done
