#!/bin/busybox sh
# Runs inside the emulated machine: starts the port in /out/ports as a firmware's menu does.

rm -f /out/last.png
HOME=/tmp PALMLIGHT_INPUT=/out/input.txt /sysroot/bin/bash-static /out/ports/*.sh &
launcher=$!
while [ ! -e /out/last.png ] && kill -0 $launcher; do sleep 1; done
echo @screenshot
read -r _
wait $launcher
