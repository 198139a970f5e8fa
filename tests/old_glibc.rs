//! What a game may do that needs a glibc newer than the Pandora's. Built for that device, these
//! link and pass only through the library's stand-ins; elsewhere glibc itself gives the answers.

use palmlight as _;
use std::io::{Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::{fs, thread};

#[test]
fn a_thread_takes_its_name() {
    let own_name = || fs::read_to_string("/proc/thread-self/comm").unwrap();
    let thread = thread::Builder::new().name("loader".into()).spawn(own_name).unwrap();
    assert_eq!(thread.join().unwrap(), "loader\n");
}

#[test]
fn the_auxiliary_vector_has_the_page_size_and_zero_for_an_unknown_key() {
    // SAFETY: neither function has preconditions.
    unsafe {
        assert_eq!(
            libc::getauxval(libc::AT_PAGESZ),
            libc::sysconf(libc::_SC_PAGESIZE) as libc::c_ulong
        );
        assert_eq!(libc::getauxval(0xdead), 0);
    }
}

#[test]
fn a_listener_accepts_a_connection() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let listener = UnixListener::bind(&path).unwrap();
    UnixStream::connect(&path).unwrap().write_all(b"hello").unwrap();
    let mut heard = String::new();
    listener.accept().unwrap().0.read_to_string(&mut heard).unwrap();
    assert_eq!(heard, "hello");
}
