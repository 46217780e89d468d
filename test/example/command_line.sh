#!/usr/bin/env bash
# Bad options and bad pictures get one line and a status that is not 0. usage: command_line.sh FOLDER_OF_THE_EXAMPLES
set -euo pipefail
examples=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# refused WORDS COMMAND...
refused() {
    if "${@:2}" >/dev/null 2>message || [ "$(wc -l <message)" != 1 ] || ! grep -qF -- "$1" message; then
        echo "expected one line with '$1' from: ${*:2}" && cat message && exit 1
    fi
}

for name in saxpy devices together planted_bugs fft rotate all_devices histogram monte_carlo matrix_product nbody conjugate_gradients one_binary; do
    "$examples/$name" --help | grep -- --accelerator >/dev/null
    refused "unknown option" "$examples/$name" --nonsense
    refused "unknown accelerator" "$examples/$name" --accelerator nonsense
done
for value in 0 -1 1x "" 99999999999999999999; do refused "whole number" "$examples/nbody" --steps "$value"; done
refused "needs a value" "$examples/nbody" --steps
refused "from 7 to" "$examples/particles" --width 6

rotate=("$examples/rotate" --accelerator serial --input in.ppm --output out.ppm --degrees 180 --percent 100)
for picture in 'P6 2 1 255\nabcdef' 'P6\r\n# note\r\n2\t1\r\n255\r\nabcdef' 'P6#a\n2#b\n 1\n\n255\nabcdef\n' \
    'P3 2 1 255 97 98 99 # note\n100 101 102' 'P6 2 1 65535\naabbccddeeff'; do
    printf '%b' "$picture" >in.ppm
    "${rotate[@]}" >/dev/null
    printf 'P6\n2 1\n255\ndefabc' | cmp - out.ppm
    rm out.ppm
    printf '%b' "$picture" | "${rotate[@]/#in.ppm//dev/stdin}" >/dev/null
    printf 'P6\n2 1\n255\ndefabc' | cmp - out.ppm
    mv out.ppm expected.ppm
done

# What stands at the output's path is written through, and stays what it is.
for link in "ln -s" ln; do
    echo old >target.ppm
    $link target.ppm out.ppm
    "${rotate[@]}" >/dev/null
    cmp expected.ppm target.ppm
    rm out.ppm target.ppm
done
mkfifo out.ppm
timeout 60 cat out.ppm >piped.ppm &
"${rotate[@]}" >/dev/null
[ -p out.ppm ]
wait $!
cmp expected.ppm piped.ppm
rm out.ppm

bad() { printf '%b' "$2" >in.ppm && refused "$1" "${rotate[@]}" && [ ! -e out.ppm ]; }
bad truncated 'P6 2 1 255\nabcde'
bad truncated 'P3 2'
bad truncated 'P6 16000 16000 255\nabc'
bad oversized 'P6 99999999999999999999 1 255\n'
bad "whole number" 'P6 -2 1 255\n'
bad "no PPM" 'GIF89a'
refused "cannot be written" "$examples/rotate" --accelerator serial --output missing/out.ppm
