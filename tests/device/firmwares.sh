# Stand-ins for firmwares: each one's variables, files and controls, as its sources give them. Sourced by boot.sh.
# The screen is wide, so each is told to turn the picture in the way that its portrait panel needs.

game=$BIN/examples/game_probe
console_is() { [ "$("$BIN/examples/screen_probe" state)" = "$1" ]; }

on_arkos() {
    mkdir -p /tmp/arkos && ln -sf /usr/lib/arm-linux-gnueabihf/libEGL.so.1 /tmp/arkos/libEGL.so
    echo 3 >/sys/class/graphics/fbcon/rotate
    LD_LIBRARY_PATH=/tmp/arkos SDL_VIDEO_EGL_DRIVER=libEGL.so PALMLIGHT_DISPLAY=kms \
        SDL_GAMECONTROLLERCONFIG=190000004b4800000111000000010000,retrogame_joypad,a:b1,b:b0,x:b2,y:b3 \
        "$game" handheld arkos
    local status=$?
    echo 0 >/sys/class/graphics/fbcon/rotate
    return $status
}
check "ArkOS: the game follows the console's rotation, with its buttons by position" on_arkos

on_muos() {
    SDL_ROTATION=1 PALMLIGHT_DISPLAY=fbdev \
        SDL_GAMECONTROLLERCONFIG=19000000010000000100000000010000,muOS-Keys,a:b3,b:b4,x:b6,y:b5,back:b9,start:b10 \
        "$game" handheld muos && console_is "text auto keys"
}
check "muOS: the game follows SDL_ROTATION, and the firmware keeps its volume keys" on_muos

on_the_pandora() {
    mkdir -p /etc && echo "-13868 53 54178276 43 -8681 32884616 65536 6 " >/etc/pointercal
    cat /dev/tty1 >/tmp/typed &
    local reader=$!
    PALMLIGHT_DISPLAY=fbdev PALMLIGHT_BACKEND=gles1 "$game" handheld pandora
    local status=$?
    sleep 1
    kill $reader
    rm /etc/pointercal
    [ $status = 0 ] && [ ! -s /tmp/typed ] && console_is "text auto keys"
}
check "the Pandora: touches are calibrated, brightness keys work, and typing stays from the shell" on_the_pandora

comes_back() {
    KILLED=1 on_muos
    for _ in $(seq 60); do console_is "text auto keys" && return; sleep 1; done
    false
}
check "a keyboard that was turned off comes back by itself after SIGKILL" comes_back
