# The driving game on the bare console, by keys and then by a pad. Sourced by boot.sh.

# Compiling llvmpipe's shaders would take an emulated CPU longer than interpreting them does.
plays_the_game() {
    mkfifo /tmp/screens /tmp/buttons
    GALLIUM_DRIVER=softpipe "$BIN/palmlight" demo --display fbdev --size 160x120 \
        --record /out/demo.recording >/tmp/screens &
    local game=$! screen
    "$BIN/examples/game_probe" pad </tmp/buttons &
    exec 7</tmp/screens 8>/tmp/buttons
    comes() { read -r screen <&7 && echo "the game is at: $screen" && [ "$screen" = "$1" ]; }
    key() { echo "@monitor sendkey $1" && read -r _; }
    comes Title && key ret && comes Racing && key esc && comes Paused && screenshot demo &&
        echo south >&8 && comes Racing && echo start >&8 && comes Paused
    local status=$?
    exec 8>&-
    kill $game && wait
    return $status
}
check "the game starts, and responds to keys and to a pad" plays_the_game
