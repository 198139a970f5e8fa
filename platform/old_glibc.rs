//! The functions that Rust's standard library calls and the Pandora's glibc 2.9 lacks. Every
//! program that links this crate for the soft-float ABI gets them.

use libc::{c_char, c_int, c_ulong, pthread_t, sockaddr, socklen_t};
use std::{fs::File, io::Read};

/// It allocates nothing, since allocators call it.
#[unsafe(no_mangle)]
extern "C" fn getauxval(kind: c_ulong) -> c_ulong {
    let find = || {
        let mut file = File::open("/proc/self/auxv").ok()?;
        let mut word = || {
            let mut bytes = [0; size_of::<c_ulong>()];
            file.read_exact(&mut bytes).ok().map(|()| c_ulong::from_ne_bytes(bytes))
        };
        std::iter::from_fn(|| word().zip(word())).find(|&(key, _)| key == kind)
    };
    find().map_or(0, |(_, value)| value)
}

/// A thread can name only itself, which is all that the standard library asks.
#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_setname_np(thread: pthread_t, name: *const c_char) -> c_int {
    // SAFETY: the caller passes a C string, of which the kernel reads at most 16 bytes.
    let is_named =
        unsafe { thread == libc::pthread_self() && libc::prctl(libc::PR_SET_NAME, name) == 0 };
    if is_named { 0 } else { libc::EINVAL }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accept4(
    socket: c_int,
    address: *mut sockaddr,
    length: *mut socklen_t,
    flags: c_int,
) -> c_int {
    // SAFETY: the system call asks of its arguments what the C function does.
    unsafe { libc::syscall(libc::SYS_accept4, socket, address, length, flags) as c_int }
}
