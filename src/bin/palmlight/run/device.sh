# The device's half of `palmlight run`, for any POSIX shell with busybox's tools. The desktop's half
# sets $token, sends this, and calls these functions.

# Ends a reply.
mark() { printf '\036%s' "$token"; }

# enter FOLDER: replies twice, with whatever logging in printed and with the list of what is here.
enter() {
    mark
    mkdir -p -- "$1" && CDPATH= cd -- "$1" || exit
    cat .palmlight/contents 2>/dev/null
    mark
}

# receive BYTES STALE...: replies when it is ready for a tar archive, and when it has unpacked it.
# A folder stays while it holds a file that no run put there.
receive() {
    bytes=$1
    shift
    rm -rf .palmlight || exit
    for stale; do
        if [ -d "./$stale" ]; then rmdir "./$stale" 2>/dev/null; else rm -f "./$stale" || exit; fi
    done
    mark
    head -c "$bytes" | tar -xof - && mv .palmlight/arriving .palmlight/contents || exit
    mark
}

# The game puts the console back on SIGTERM.
stop() { kill "$game" && sleep 5 && kill -9 "$game"; }

# The desktop sends a line every few seconds while it wants the game. A cut cable sends no end of
# file, so silence counts too.
watch() {
    # A timer that has only just been forked would still catch SIGTERM.
    trap 'kill -9 $!; exit' TERM
    while :; do
        (sleep "$patience" && stop) &
        read -r _ || break
        kill -9 $!
    done
    kill -9 $!
    stop
}

# play PATIENCE PROGRAM ARGS...: replies twice, with the game's output and with its status.
play() {
    patience=$1
    shift
    # This shell has to outlive the connection, to end the watcher.
    trap : PIPE
    exec 3<&0
    "$@" </dev/null 3<&- &
    game=$!
    (exec <&3 >/dev/null 2>&1 && watch) &
    watcher=$!
    wait "$game"
    status=$?
    kill "$watcher" 2>/dev/null
    mark
    printf %s "$status"
    mark
}

# restore PROGRAM: has it put back a console that a SIGKILL left.
restore() { [ "$status" != 137 ] || PALMLIGHT_RESTORE=1 "$1" </dev/null >&2; }

# send FILE: replies with it, or with nothing if the game did not write it.
send() {
    [ ! -e "$1" ] || cat "$1" || exit
    mark
}
