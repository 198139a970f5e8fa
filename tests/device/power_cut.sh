#!/bin/busybox sh
# Runs inside the emulated machine, which loses its power when this ends. BIN is the armv7 build folder.
# With WAIT, it ends so many seconds after both disks are being written. Without, it fills and locks them.

cp "$BIN/examples/save_probe" /tmp
for disk in /dev/vd?; do
    for type in exfat vfat; do mkdir -p /$type && mount -t $type "$disk" /$type 2>/dev/null && break; done
done
for folder in /vfat/saves /exfat/saves; do
    if [ "$WAIT" ]; then
        /tmp/save_probe $folder | tee "/tmp/$(echo $folder | tr / _)" &
        continue
    fi
    cat /dev/zero >"$folder/../filler" 2>/dev/null
    /tmp/save_probe $folder once
    mount -o remount,ro "$(dirname $folder)"
    /tmp/save_probe $folder once
    /tmp/save_probe $folder once
done 2>&1
[ "$WAIT" ] || exit 0
until [ "$(grep -l stored /tmp/_* | wc -l)" = 2 ]; do sleep 0.1; done 2>/dev/null
sleep "$WAIT"
