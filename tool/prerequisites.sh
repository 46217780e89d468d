# Sourced from the top of the tree. Each need_ function installs one thing if it is missing. What the system's package
# sources lack is unpacked under build/tools, and those sources are never changed.
tools=$PWD/build/tools
memory_jobs=$(awk '/MemAvailable/ { print int($2 / 2000000) + 1 }' /proc/meminfo)
jobs=${FERRY_JOBS:-$(($(nproc) < memory_jobs ? $(nproc) : memory_jobs))}
export PATH=$tools/cmake/bin:$PATH:$tools/sycl/bin

say() { echo "run: $*" >&2; }
die() { say "$*" && exit 1; }
has() { command -v "$1" >/dev/null; }
has_header() { echo "#include <$1>" | "${CXX:-g++}" -std=c++20 -E -x c++ -I"$tools/usr/include" - >/dev/null 2>&1; }
optionally() { ("$@") || say "going on without it"; }

install() {
    has apt-get || die "please install: $*"
    local sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    say "installing $*"
    if [ -z "${updated:-}" ]; then
        "${sudo[@]}" apt-get update -qq >&2 || say "some package lists could not be updated"
        updated=1
    fi
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null ||
        die "could not install $*"
}

need_program() { has "$1" || install "${@:2}"; }
need_header() { has_header "$1" || install "${@:2}"; }

# download FOLDER SUITE PACKAGE...: fetches from another Debian suite, through package lists of its own.
download() {
    local folder=$1 suite=$2 lists=$tools/apt/$2 mirror
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') ||
        die "the packages ${*:3} come from Debian, and no Debian mirror is configured"
    mkdir -p "$folder" "$lists"/{lists/partial,cache/archives/partial}
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$lists/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$lists/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$lists/lists" -o "Dir::Cache=$lists/cache" -o "APT::Sandbox::User=$(id -un)")
    say "fetching ${*:3} from Debian's $suite into ${folder#"$PWD/"}"
    "${apt[@]}" update && (cd "$folder" && "${apt[@]}" download "${@:3}")
}

need_compiler() {
    need_program "${CXX:-g++}" g++
    need_program make make
    need_program cmake cmake
    if ! printf '3.25\n%s\n' "$(cmake --version | awk '{ print $3; exit }')" | sort -CV; then
        install python3-pip
        say "this CMake is older than 3.25; putting a newer one into build/tools"
        python3 -m pip install -q --target "$tools/cmake-wheel" cmake
        ln -sfn "$tools/cmake-wheel/cmake/data" "$tools/cmake"
        hash -r
    fi
    need_header boost/mp11/list.hpp libboost-dev
}

need_catch2() {
    has_header catch2/catch_session.hpp && return
    local release
    release=$(. /etc/os-release && echo "${VERSION_CODENAME:-}")
    if [ "$release" = bookworm ]; then # its own Catch2 is version 2
        download "$tools/catch2" bookworm-backports libcatch2-dev
        dpkg -x "$tools"/catch2/libcatch2-dev_*.deb "$tools"
    elif [[ $release =~ ^(jammy|focal|bullseye)$ ]]; then
        need_program git git ca-certificates
        say "building Catch2 3 into build/tools"
        rm -rf "$tools/catch2"
        git clone -q --depth 1 --branch v3.7.1 https://github.com/catchorg/Catch2.git "$tools/catch2"
        cmake -S "$tools/catch2" -B "$tools/catch2/build" -DBUILD_TESTING=OFF -DCMAKE_CXX_STANDARD=20 -DCMAKE_INSTALL_PREFIX="$tools/usr"
        cmake --build "$tools/catch2/build" --parallel "$jobs" --target install
    else
        install catch2
        has_header catch2/catch_session.hpp || install libcatch2-dev
    fi
}

need_tbb() { need_header oneapi/tbb/version.h libtbb-dev; }
need_benchmark() { need_header benchmark/benchmark.h libbenchmark-dev; }
need_gdb() { need_program gdb gdb; }
need_mpi() { need_program mpicxx libopenmpi-dev openmpi-bin; }

# Prints the SYCL compiler: CXX if it is one, or else icpx.
sycl_compiler() {
    local compiler
    for compiler in "${CXX:-}" icpx; do
        "$compiler" -fsycl -fsyntax-only -x c++ -include sycl/version.hpp /dev/null 2>/dev/null && command -v "$compiler" && return
    done
    return 1
}

need_sycl() {
    sycl_compiler >/dev/null || tool/sycl-toolchain.sh --compiler
    [[ $(sycl_compiler) != "$tools"/* ]] || optionally tool/sycl-toolchain.sh
}

need_actionlint() {
    PATH=$PATH:$tools/actionlint/bin
    has actionlint && return
    has micromamba || die "please install actionlint, or micromamba to fetch it from conda-forge"
    say "unpacking actionlint into build/tools"
    rm -rf "${tools:?}/actionlint"
    micromamba create -qy -p "$tools/actionlint" -c conda-forge actionlint >/dev/null || die "could not fetch actionlint"
}

# From version 21 on it passes over the system's headers, which takes half the time.
need_clang_tidy() {
    [ ! -x "$tools/tidy/bin/clang-tidy" ] || return 0
    has micromamba || die "please install micromamba, to fetch clang-tidy 22 from conda-forge"
    say "unpacking clang-tidy into build/tools"
    rm -rf "${tools:?}/tidy"
    micromamba create -qy -p "$tools/tidy" -c conda-forge clang-tools=22 clang-22 llvm-openmp >/dev/null || die "could not fetch clang-tidy"
}

need_python() {
    need_header dlpack/dlpack.h libdlpack-dev
    { /usr/bin/python3 -c 'import numpy' 2>/dev/null && [ -x /usr/bin/python3-config ]; } || install python3-dev python3-numpy
}

need_clang() {
    { has clang++-19 && has clang-format-19 && has ld.lld-19 && has clang-offload-bundler-19 &&
        [ -e /usr/lib/llvm-19/lib/libarcher.so ] && [ -d "$(clang++-19 -print-resource-dir)/lib/linux" ]; } ||
        install clang-19 clang-format-19 clang-tools-19 lld-19 libomp-19-dev libclang-rt-19-dev
}
