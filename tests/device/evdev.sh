# The input layer's own tests against the real kernel. Sourced by boot.sh.

check "evdev devices made through uinput" "$UNIT_TESTS" --ignored uinput_tests --test-threads 1
