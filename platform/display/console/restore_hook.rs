//! With `PALMLIGHT_RESTORE=1`, any game only puts back the console that a killed game left, and
//! exits. A package's launcher needs this, since the package holds no other program.

use super::{FreeConsole, mend};
use crate::platform::display::machine::Linux;
use std::ffi::CStr;

/// It runs before `main`, because whatever got the game killed may lie before `App::open`.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = restore_and_exit_if_asked;

extern "C" fn restore_and_exit_if_asked() {
    // SAFETY: the name is a C string, and no other thread exists yet to change the value.
    let is_asked = unsafe {
        // `palmlight package` looks for this name in the binary. An inlined `env::var` may split it.
        let value = libc::getenv(c"PALMLIGHT_RESTORE".as_ptr());
        !value.is_null() && CStr::from_ptr(value) == c"1"
    };
    if !is_asked {
        return;
    }
    let has_failed = match FreeConsole::find(&Linux) {
        Ok(FreeConsole { terminal: Some(terminal), mode_at_exit }) => {
            mend(&*terminal, mode_at_exit).is_err()
        }
        // It is another program's, or out of this user's reach, so the game never changed it.
        _ => false,
    };
    std::process::exit(has_failed.into());
}
