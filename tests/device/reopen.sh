# Opens and closes a game again and again, on each display of the console. Sourced by boot.sh.

# An emulated CPU starts softpipe sooner than llvmpipe.
for display in kms fbdev; do
    check "$display: opening a game $REOPENINGS times leaks no descriptor or thread" \
        env GALLIUM_DRIVER=softpipe PALMLIGHT_DISPLAY=$display \
        "$BIN/examples/game_probe" reopen "$REOPENINGS"
done
