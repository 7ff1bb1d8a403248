#!/bin/bash
# What `verso conform` prints, and how it exits.
set -euo pipefail
verso=$1

expect_exit() {
    local status=0
    "$verso" conform "${@:2}" >/dev/null 2>&1 || status=$?
    [[ $status == "$1" ]] || { echo "conform ${*:2}: exit $status, not $1" && exit 1; }
}

"$verso" conform --backend soft --json --without compute --only sees_the_frame_before,compute.atomics |
    /usr/bin/python3 -c '
import json, sys
assert json.load(sys.stdin) == {"checks": [
    {"name": "readback.sees_the_frame_before", "result": "pass", "reason": ""},
    {"name": "compute.atomics_lose_no_update", "result": "skip", "reason": "the device lacks compute"},
]}'

expect_exit 0 --list
expect_exit 1 --adapter 'no such adapter'
expect_exit 2 --only 'no such check'
expect_exit 2 --without 'no such feature'
