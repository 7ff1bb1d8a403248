#!/bin/sh
# Usage: compare_test.sh VERSO, from the project's root.
set -eu
verso=$1 a=tests/goldens/panes.png b=tests/goldens/spheres.png
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# expect STATUS TEXT ARGUMENTS...
expect() {
    wanted=$1 text=$2 status=0
    shift 2
    "$verso" compare "$@" > "$scratch/said" 2>&1 || status=$?
    [ "$status" = "$wanted" ] && grep -qF "$text" "$scratch/said" && return
    echo "verso compare $*: exit $status, not $wanted with \"$text\":"
    cat "$scratch/said"
    exit 1
}

expect 0 'pictures match' $a $a --tolerance exact
expect 0 '"psnr": null' $a $a --json
expect 1 '"matches": false' $a $b --json --diff "$scratch/diff.png"
expect 1 'pictures differ' $a "$scratch/diff.png"
expect 1 '192x128 and 192x192' $a tests/goldens/sample.png
expect 1 absent.png $a absent.png
expect 2 overwrite $a "$scratch/diff.png" --diff "$scratch/./diff.png"
expect 2 tolerance $a $a --tolerance loose
printf '#?RADIANCE\n\n-Y 1 +X 1\n\200\200\200\203' > "$scratch/four.hdr"
printf '#?RADIANCE\n\n-Y 1 +X 1\n\200\200\200\204' > "$scratch/eight.hdr"
expect 1 'holds floats' "$scratch/four.hdr" "$scratch/eight.hdr"
expect 1 'pictures differ' "$scratch/four.hdr" "$scratch/eight.hdr" --tolerance exact
