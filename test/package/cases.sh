#!/usr/bin/env bash
# Builds cases/ for one GPU compiler, and checks who compiled what. It needs no GPU.
# usage: cases.sh BUILD_FOLDER cuda|hip CMAKE_OPTION...   The options say where ferry is installed.
set -euo pipefail
cases=$(cd "$(dirname "$0")/cases" && pwd)
build=$1
source "$cases/../checks.sh"

quietly cmake -S "$cases" -B "$build" -DGPU="$2" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}"
quietly cmake --build "$build"
"$build/sources" | sort >"$build/printed"
same "$(cat "$build/printed")" "configured:gpu expression:gpu generated:gpu kept:host late:gpu library:gpu"
same "$("$build/on_host" | sort)" "configured:host library:host"
same "$("$build/folders")" configured:gpu
same "$(ldd "$build/sources" | grep -cE 'libg?omp')" 1
fails_with "shadow]" cmake --build "$build" --target shadow
same "$(grep -cE '"file": .*/ferry\.[a-z]+/' "$build/compile_commands.json")" 0
quietly clangd --compile-commands-dir="$build" --check="$cases/flags.cpp" --check-lines=1
fails_with "TARGET_PROPERTY:on_host,SOURCES" cmake "$build" -DUNKNOWN_SOURCES=ON
