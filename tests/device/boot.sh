#!/bin/busybox sh
# Runs inside the emulated machine. BIN is the armv7 build folder, UNIT_TESTS its library tests,
# and PARTS the scripts of this folder to run, separated by commas.

check() {
    local description=$1 && shift
    if "$@"; then echo "PASS $description ($(cut -d. -f1 /proc/uptime) s)"; else echo "FAIL $description"; fi
}

screenshot() {
    echo "@screenshot $1"
    read -r _
}

for part in $(echo "$PARTS" | tr , ' '); do
    . "tests/device/$part.sh"
done
