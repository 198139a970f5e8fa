# A tone through ALSA to the USB sound card. Sourced by boot.sh.

plays_a_tone() {
    # Reading through 9p for the first time would stall the only CPU.
    cp "$BIN/palmlight" /out/tone.wav /tmp && /tmp/palmlight doctor | grep "ALSA default" &&
        /tmp/palmlight play /tmp/tone.wav
}
check "a tone plays on the sound card" plays_a_tone
