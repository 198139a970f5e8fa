//! The part that every launch script shares: run the game, outlive it, and mend the console.

use super::Game;

pub const FILE: &str = "run.sh";

/// A script that lies beside the game. `before` and `after` are the device's own lines.
pub fn beside_the_game(game: &Game, before: &str, after: &str) -> String {
    let enter = r#"cd "$(dirname "$(readlink -f "$0")")" || exit"#;
    format!("#!/bin/sh\n{enter}\n{before}{}", run_and_exit(game, &game.name, after))
}

/// POSIX shell, to be run in the game's folder. `name` is the shell's word for the binary.
pub fn run_and_exit(game: &Game, name: &str, after: &str) -> String {
    let title = quote(&game.title);
    let arguments: String = game.arguments.iter().map(|word| quote(word) + " ").collect();
    let export = |(variable, value): &(String, String)| {
        format!("[ \"${variable}\" ] || export {variable}={}\n", quote(value))
    };
    let variables: String = game.variables.iter().map(export).collect();
    let restore = if game.can_restore() {
        format!(
            "# Asked like this, the game only puts back a console that a SIGKILL left.\n\
             PALMLIGHT_RESTORE=1 ./{name}\n"
        )
    } else {
        String::new()
    };
    format!(
        r#"{variables}
# A shell answers signals only while it waits for a background job. That job would lose its
# input, and ignores SIGINT, so it is stopped with SIGTERM.
{{ ./{name} {arguments}"$@" <&3 3<&- & }} 3<&0
game=$!
trap 'waiting=yes; kill "$game" 2>/dev/null' HUP INT QUIT TERM
trap : PIPE
waiting=yes
while [ "$waiting" ]; do
    waiting=
    wait "$game"
    status=$?
done

{restore}{after}[ "$status" = 0 ] || printf '%s ended with status %s\n' {title} "$status" >&2
exit "$status"
"#
    )
}

fn quote(text: &str) -> String {
    shlex::try_quote(text).expect("no argument or checked text holds a NUL").into_owned()
}
