# The screen and the console, on the emulated machine. Sourced by busybox sh, with $BIN,
# `check DESCRIPTION COMMAND...` and `screenshot NAME`.
# The pictures named screen-*-game show red and green under blue and white, at the bottom left.

screen_probe=$BIN/examples/screen_probe
screen_log=/tmp/screen.log

screen_state_is() { [ "$("$screen_probe" state)" = "$1" ]; }
screen_active_is() { [ "$(cat /sys/class/tty/tty0/active)" = "$1" ]; }
screen_frames() { wc -l <$screen_log; }
screen_drew_past() { [ "$(screen_frames)" -gt "$1" ]; }

screen_soon() {
    for screen_try in $(seq 150); do
        "$@" && return
        sleep 1
    done
    false
}

# screen_start DISPLAY [stall]
screen_start() {
    : >$screen_log
    PALMLIGHT_DISPLAY=$1 "$screen_probe" play $2 >>$screen_log &
    screen_game=$!
    screen_soon screen_drew_past 0
}

screen_stop() {
    kill "-$1" $screen_game
    wait $screen_game 2>/dev/null
}

screen_goes_on() { screen_soon screen_drew_past $(($(screen_frames) + 1)); }
screen_switches_to() { timeout 60 chvt "$1" && screen_active_is "tty$1"; }

# screen_pixel_is X Y BLUE_GREEN_RED, in /dev/fb0, from the top left.
screen_pixel_is() {
    screen_at=$(($2 * $(cat /sys/class/graphics/fb0/stride) + $1 * 4))
    [ "$(dd if=/dev/fb0 bs=1 skip=$screen_at count=3 2>/dev/null | xxd -p)" = "$3" ]
}
screen_shows_red() { screen_pixel_is 10 470 0000ff; }
screen_shows_no_red() { ! screen_shows_red; }

screen_is_refused() {
    ! PALMLIGHT_DISPLAY=$1 "$screen_probe" end return 2>/tmp/screen.error &&
        grep -q "(screen_probe) holds the display" /tmp/screen.error
}

# screen_ends DISPLAY HOW STATUS
screen_ends() {
    PALMLIGHT_DISPLAY=$1 "$screen_probe" end "$2" >$screen_log 2>/dev/null </dev/null
    [ $? = "$3" ] && grep -qx "graphics process keys" $screen_log && screen_state_is "text auto keys"
}

for screen_kind in kms fbdev; do
    check "$screen_kind: the game starts" screen_start $screen_kind
    screenshot screen-$screen_kind-game
    check "$screen_kind: a second game is refused" screen_is_refused auto
    check "$screen_kind: the console switches away" screen_switches_to 2
    echo "The second console" >/dev/tty2
    check "$screen_kind: the game runs on meanwhile" screen_goes_on
    check "$screen_kind: the other console is not drawn on" screen_shows_no_red
    screenshot screen-$screen_kind-away
    check "$screen_kind: the console switches back" screen_switches_to 1
    check "$screen_kind: the game runs on after that" screen_goes_on
    [ $screen_kind = kms ] || check "fbdev: the picture is back" screen_shows_red
    screenshot screen-$screen_kind-back-game
    screen_stop TERM
    check "$screen_kind: SIGTERM puts the console back" screen_state_is "text auto keys"
done

check "a game starts and stalls" screen_start kms stall
check "a stalled game lets the console switch" screen_switches_to 2
check "another game can take the card there" screen_ends kms return 0
check "a stalled game lets the console switch back" screen_switches_to 1
screen_stop KILL
check "SIGKILL leaves the keyboard working" screen_state_is "graphics process keys"
check "SIGKILL leaves switching working" screen_switches_to 2
screen_switches_to 1
check "a switch mends the console after SIGKILL" screen_state_is "text auto keys"

for screen_case in kms:exit:3 fbdev:panic:101 kms:abort:134 fbdev:10:138 kms:fault:139 fbdev:overflow:134; do
    check "the console comes back after $screen_case" screen_ends $(echo $screen_case | tr : ' ')
done
# SDL turns the keyboard off only if the console is its own terminal.
screen_ends_on_sdl() {
    PALMLIGHT_DISPLAY=sdl setsid -c "$screen_probe" end "$1" <>/dev/tty1 >$screen_log 2>/dev/null
    screen_soon grep -q "^graphics process" $screen_log && screen_soon screen_state_is "text auto keys"
}
for screen_case in return exit abort; do
    check "the keyboard comes back after sdl:$screen_case" screen_ends_on_sdl $screen_case
done
echo "The first console" >/dev/tty1
screenshot screen-text

export PALMLIGHT_COLOR_BITS=16
check "kms: 16-bit colour starts" screen_start kms
screenshot screen-kms-16-bit-game
screen_stop KILL
unset PALMLIGHT_COLOR_BITS
screen_restore() { "$BIN/palmlight" doctor --restore >/dev/null && screen_state_is "text auto keys"; }
check "doctor --restore mends the console after SIGKILL" screen_restore
