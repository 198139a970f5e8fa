//! Turns the console's keyboard off, for keys that cannot be grabbed because the firmware reads them too.
//!
//! Unlike a grab, that outlives a SIGKILL, and would leave no way to type. So a shell waits on a pipe
//! from the game, and if that closes without a word it has the game's own program mend the console.

use crate::platform::display::device::vt::{K_OFF, Vt};
use crate::platform::rescue::Rescue;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{env, io};

/// A dying process may close the pipe before it lets go of the console's lock, so this tries until it has gone.
const WATCHDOG: &str = r#"read -r _ && exit
for _ in 1 2 3 4 5; do kill -0 "$PPID" || break; "$GAME"; sleep 1; done
exec "$GAME""#;

/// The keyboard is off for as long as this lives.
pub(crate) struct Mute(Option<(Rescue, Child)>);

impl Mute {
    pub fn new() -> io::Result<Self> {
        let terminal = Vt::on_the_screen()?;
        let mode = terminal.keyboard_mode()?;
        if mode == K_OFF {
            return Ok(Self(None));
        }
        // It tells whether this user may, before anything is started.
        terminal.set_keyboard_mode(mode)?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCHDOG]).env("GAME", env::current_exe()?).env("PALMLIGHT_RESTORE", "1");
        let mut watchdog = shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let (pipe, own) = (watchdog.stdin.take().expect("it was asked for"), Vt::on_the_screen()?);
        // SAFETY: the action makes two system calls, on descriptors that it owns.
        let rescue = unsafe {
            Rescue::new(move || {
                own.set_keyboard_mode(mode).ok();
                libc::write(pipe.as_raw_fd(), c"\n".as_ptr().cast(), 1);
            })
        };
        let mute = Self(Some((rescue, watchdog)));
        terminal.set_keyboard_mode(K_OFF).map(|()| mute)
    }
}

impl Drop for Mute {
    fn drop(&mut self) {
        if let Some((rescue, mut watchdog)) = self.0.take() {
            drop(rescue);
            watchdog.wait().ok();
        }
    }
}
