# Sourced by the scripts beside it.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" && echo "failed: $*" && exit 1; }
}

# same ACTUAL EXPECTED: compares words.
same() { [ "$(xargs <<<"$1")" = "$(xargs <<<"$2")" ] || { echo "expected '$2', but got '$1'" && exit 1; }; }

# fails_with TEXT COMMAND...
fails_with() {
    local output
    if output=$("${@:2}" 2>&1) || [[ $(tr -s ' \n' ' ' <<<"$output") != *"$1"* ]]; then
        echo "$output" && echo "did not fail with '$1': ${*:2}" && exit 1
    fi
}
