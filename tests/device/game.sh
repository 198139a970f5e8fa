# Games on the bare console: pictures, keys, pads, quitting and the doctor. Sourced by boot.sh.

game=$BIN/examples/game_probe

for display in kms fbdev; do
    for backend in gles1 gles2; do
        check "a key reaches a game on $display with $backend" \
            env PALMLIGHT_DISPLAY=$display PALMLIGHT_BACKEND=$backend "$game" pictures $display-$backend
    done
done
for backend in gles1 gles2; do
    check "a key and a pad reach a game on sdl with $backend" \
        env PALMLIGHT_DISPLAY=sdl PALMLIGHT_BACKEND=$backend "$game" pictures-and-pad sdl-$backend
done
# The groups and modes are Debian's. The user has not logged in on the console.
plays_as_a_user() {
    chgrp 44 /dev/dri/* /dev/fb0 && chgrp 104 /dev/input/event* && chmod 660 /dev/dri/* /dev/fb0 /dev/input/event* &&
        cp "$game" /tmp/game && /tmp/game as-player pictures user
}
check "a user in the groups video and input can play" plays_as_a_user
check "a game runs turned" env PALMLIGHT_ROTATE=90 "$game" pictures turned
check "a pad works when plugged in and is released when pulled out, 100 times" \
    env GALLIUM_DRIVER=softpipe PALMLIGHT_DISPLAY=fbdev PALMLIGHT_SIZE=64x48 "$game" hot-plug

# The first half shows that the reader would have seen the keys.
keys_stay_from_the_shell() {
    cat /dev/tty1 >/tmp/typed &
    local reader=$!
    sleep 1
    for key in a ret; do echo "@monitor sendkey $key" && read -r _; done
    "$game" type
    sleep 1
    kill $reader
    [ "$(cat /tmp/typed)" = a ]
}
check "keys typed in a game never reach the console" keys_stay_from_the_shell

exits_with() {
    local status=$1 && shift
    "$@"
    [ $? = "$status" ]
}
for chord in ctrl-c start-select; do
    check "$chord ends a game's loop" "$game" $chord running
    check "$chord ends a game that has stalled" exits_with 130 "$game" $chord stalled
done

check "view runs on the display that auto picks" \
    "$BIN/palmlight" view tests/data/triangle.gltf --frames 2 --stats /out/view.json
doctor_reports() { "$BIN/palmlight" doctor && "$BIN/palmlight" doctor --json >/out/doctor.json; }
check "the doctor reports" doctor_reports
