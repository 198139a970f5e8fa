//! One ssh connection to a shell on the device, which does a whole run: a password is asked once.

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::{consts::SIGINT, iterator::Signals};
use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::{self, Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{mem, thread};

const HEARTBEAT: Duration = Duration::from_secs(3);
/// How long the device goes without a heartbeat before it stops the game.
pub const PATIENCE: Duration = Duration::from_secs(15);

/// ssh ignores Ctrl+C, so that the game's last output and its files still come back.
const START_SSH: &str = r#"trap '' INT; eval "exec ${PALMLIGHT_SSH:-ssh}" '"$@"'"#;

/// Commands for the device's shell, in which every word stays text.
#[derive(Default)]
pub struct Script(Vec<u8>);

impl Script {
    pub fn call<W: AsRef<OsStr>>(&mut self, name: &str, words: impl IntoIterator<Item = W>) {
        self.0.extend(name.as_bytes());
        for word in words {
            let quoted = shlex::bytes::try_quote(word.as_ref().as_bytes());
            self.0.push(b' ');
            self.0.extend(&*quoted.expect("no argument, variable or path holds a NUL"));
        }
        self.0.push(b'\n');
    }
}

pub struct SshConnection {
    ssh: Child,
    replies: BufReader<ChildStdout>,
    /// What ends a reply. Its first byte occurs in it only once.
    mark: Vec<u8>,
    /// The heartbeat lasts while this holds a sender.
    playing: Arc<Mutex<Option<Sender<()>>>>,
}

impl SshConnection {
    /// Goes to `folder` on the device, and returns the list of what the last run left there.
    pub fn open(host: &OsStr, folder: &OsStr) -> io::Result<(Self, Vec<u8>)> {
        let mut interrupts = Signals::new([SIGINT])?;
        let mut ssh = Command::new("sh")
            .args(["-c", START_SSH, "sh", "-T", "-oServerAliveInterval=5", "--"])
            .args([host, "sh".as_ref()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (pid, token) =
            (Pid::from_child(&ssh), format!("{:016x}", RandomState::new().hash_one(0)));
        let mut connection = Self {
            replies: BufReader::new(ssh.stdout.take().expect("it is piped")),
            ssh,
            mark: format!("\x1e{token}").into(),
            playing: Arc::default(),
        };
        let playing = Arc::clone(&connection.playing);
        thread::spawn(move || {
            for _ in &mut interrupts {
                if playing.lock().unwrap().take().is_none() {
                    // Unlike `Child::kill`, this lets a password prompt turn the echo back on.
                    let _ = kill_process(pid, Signal::TERM);
                    process::exit(128 + SIGINT);
                }
            }
        });

        let mut script = Script(format!("token={token}\n{}", include_str!("device.sh")).into());
        script.call("enter", [folder]);
        connection.run(&script)?;
        connection.reply()?;
        let contents = connection.reply()?;
        Ok((connection, contents))
    }

    /// As one group, which the shell reads to its end before it acts. A shell reads ahead, so no
    /// data may follow until it has replied.
    pub fn run(&mut self, script: &Script) -> io::Result<()> {
        self.send(b"{\n".chain(&script.0[..]).chain(&b"}\n"[..]))
    }

    pub fn send(&mut self, mut data: impl Read) -> io::Result<()> {
        io::copy(&mut data, self.ssh.stdin.as_mut().expect("the game has not begun")).map(drop)
    }

    pub fn reply(&mut self) -> io::Result<Vec<u8>> {
        let mut reply = Vec::new();
        copy_until(&self.mark, &mut self.replies, &mut reply).map(|()| reply)
    }

    /// Streams the game's output until it ends, which Ctrl+C asks it to do.
    pub fn play(&mut self, output: &mut impl Write) -> io::Result<()> {
        let (sender, receiver) = mpsc::channel();
        *self.playing.lock().unwrap() = Some(sender);
        let mut input = self.ssh.stdin.take().expect("a link plays one game");
        thread::spawn(move || {
            while receiver.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout)
                && input.write_all(b"\n").is_ok()
            {}
        });
        copy_until(&self.mark, &mut self.replies, output)
    }
}

impl Drop for SshConnection {
    /// Waits for ssh, so that the last of stderr is out before the prompt returns.
    fn drop(&mut self) {
        drop((self.ssh.stdin.take(), self.playing.lock().unwrap().take()));
        let _ = io::copy(&mut self.replies, &mut io::sink());
        let _ = self.ssh.wait();
    }
}

/// Passes on each byte as soon as it cannot be a part of `mark`.
fn copy_until(mark: &[u8], input: &mut impl BufRead, output: &mut impl Write) -> io::Result<()> {
    let (mut matched, mut passed) = (0, Vec::new());
    while matched < mark.len() {
        let bytes = input.fill_buf()?;
        if bytes.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut used = 0;
        while used < bytes.len() && matched < mark.len() {
            if bytes[used] != mark[matched] {
                passed.extend(&mark[..mem::take(&mut matched)]);
            }
            match bytes[used] {
                byte if byte == mark[matched] => matched += 1,
                byte => passed.push(byte),
            }
            used += 1;
        }
        input.consume(used);
        output.write_all(&passed)?;
        output.flush()?;
        passed.clear();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_ends_at_the_whole_mark_however_the_bytes_arrive() {
        for capacity in 1..20 {
            let mut input = BufReader::with_capacity(capacity, &b"a#en##end#enda#e"[..]);
            let mut reply = || {
                let mut reply = Vec::new();
                copy_until(b"#end", &mut input, &mut reply).ok().map(|()| reply)
            };
            assert_eq!([reply(), reply(), reply()], [Some(b"a#en#".into()), Some(vec![]), None]);
        }
    }
}
