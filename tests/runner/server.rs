//! A stand-in device on 127.0.0.1: dropbear, with busybox for its shell and every tool. Its keys,
//! its user's home and the client's settings are all in a temporary folder.

use std::fs;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use tempfile::TempDir;

/// Known only to the client's own configuration.
pub const HOST: &str = "device.invalid";

pub struct Server {
    folder: TempDir,
    connections: Arc<Mutex<Vec<TcpStream>>>,
}

pub fn write_program(path: &Path, script: &str) {
    fs::write(path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

const SET_UP: &str = r#"
    mkdir -m 700 home home/.ssh bin
    busybox --install -s bin
    ssh-keygen -q -t ed25519 -N '' -f key
    install -m 600 key.pub home/.ssh/authorized_keys
    dropbearkey -t ed25519 -f host_key 2>/dev/null | sed -n 's/^ssh-/device &/p' >known_hosts
"#;

impl Server {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().to_owned();
        let set_up = Command::new("sh").args(["-ec", SET_UP]).current_dir(&root).status();
        assert!(set_up.unwrap().success(), "run `make test`, which installs the server");

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, at) = (listener.local_addr().unwrap().port(), root.display());
        let owner = root.metadata().unwrap();
        let (user, group) = (owner.uid(), owner.gid());
        let write = |name, text: String| fs::write(root.join(name), text).unwrap();
        write("passwd", format!("player:x:{user}:{group}::{at}/home:/bin/sh\n"));
        write("group", format!("player:x:{group}:\n"));
        write(
            "login",
            format!("echo Welcome; PATH={at}/bin; exec sh -c \"$SSH_ORIGINAL_COMMAND\""),
        );
        write(
            "config",
            format!(
                "HostName 127.0.0.1\nPort {port}\nUser player\nBatchMode yes\nHostKeyAlias device\n\
                 IdentityFile {at}/key\nIdentityAgent none\nUpdateHostKeys no\n\
                 UserKnownHostsFile {at}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
            ),
        );

        let connections = Arc::<Mutex<Vec<_>>>::default();
        let accepted = Arc::clone(&connections);
        // One dropbear a connection, as under inetd: no port is raced for, and none outlives the test.
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                accepted.lock().unwrap().push(stream.try_clone().unwrap());
                let mut dropbear = Command::new("/usr/sbin/dropbear");
                dropbear.args(["-i", "-s", "-j", "-k", "-r", "host_key", "-c", ". ../login"]);
                dropbear.current_dir(&root).env("LD_PRELOAD", "libnss_wrapper.so");
                dropbear.env("NSS_WRAPPER_PASSWD", root.join("passwd"));
                dropbear.env("NSS_WRAPPER_GROUP", root.join("group"));
                dropbear.stdin(OwnedFd::from(stream.try_clone().unwrap())).stdout(Stdio::null());
                dropbear.status().unwrap();
                let _ = stream.shutdown(Shutdown::Both);
            }
        });
        Self { folder, connections }
    }

    pub fn path(&self, within: &str) -> PathBuf {
        self.folder.path().join(within)
    }

    /// For `PALMLIGHT_SSH`.
    pub fn client(&self) -> String {
        format!("ssh -F '{}'", self.path("config").display())
    }

    pub fn connections(&self) -> usize {
        self.connections.lock().unwrap().len()
    }

    pub fn hang_up(&self) {
        self.connections.lock().unwrap().last().unwrap().shutdown(Shutdown::Both).unwrap();
    }
}
