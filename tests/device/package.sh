# The launcher of the Pi's package, which tools/test-machine made of screen_probe and unpacked.
# Sourced by boot.sh.

package=target/test-machine/screen_probe

package_state_is() { [ "$("$package/screen_probe" state)" = "$1" ]; }

package_starts() {
    : >/tmp/package.log
    "$package/run.sh" >>/tmp/package.log &
    package_launcher=$!
    for package_try in $(seq 150); do
        [ -s /tmp/package.log ] && break
        sleep 1
    done
    [ -s /tmp/package.log ] && package_state_is "graphics process keys"
}

# package_ends SIGNAL PROCESS STATUS
package_ends() {
    kill "-$1" "$2"
    wait $package_launcher
    [ $? = "$3" ] && package_state_is "text auto keys"
}

package_spares_a_running_game() {
    PALMLIGHT_RESTORE=1 "$package/screen_probe" && package_state_is "graphics process keys"
}

check "the package's launcher starts the game" package_starts
screenshot screen-packaged-game
check "restoring leaves a running game's console alone" package_spares_a_running_game
check "the launcher mends the console after SIGKILL" package_ends KILL "$(pidof screen_probe)" 137
check "the launcher starts the game again" package_starts
check "stopping the launcher stops the game" package_ends TERM $package_launcher 0
