//! Child processes: those that run to their end, and servers.

use std::fs::{self, File};

use std::io::{Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};
use tempfile::NamedTempFile;

use crate::eventually;

/// A command for an outside program on `PATH`.
#[track_caller]
pub fn program(name: &str) -> Command {
    let path = std::env::var_os("PATH").unwrap_or_default();
    match std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file()) {
        Some(file) => Command::new(file),
        None => panic!("this test needs `{name}` on PATH; tests/run installs it"),
    }
}

/// What a command left behind.
#[derive(Debug)]
pub struct Finished {
    /// The exit code, or none if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "the command failed:\n{}{}", self.stdout, self.stderr);
        self.stdout
    }
}

/// Runs a command to its end.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    run_with_input(command, "")
}

/// Runs a command to its end, with `input` as its standard input.
#[track_caller]
pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    // A file, since a pipe would block once the child's own output is not being read.
    let mut stdin = tempfile::tempfile().expect("cannot create a temporary file");
    stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).expect("cannot write the input");
    let output =
        command.stdin(stdin).output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    Finished {
        code: output.status.code(),
        stdout: String::from_utf8(output.stdout).expect("standard output is not UTF-8"),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// A running child. It is killed when dropped, and a failing test shows the end of its log.
#[derive(Debug)]
pub struct Process {
    name: String,
    child: Child,
    log: NamedTempFile,
}

impl Process {
    /// Starts a command with both of its outputs going to one log.
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        let name = command.get_program().to_string_lossy().into_owned();
        let log = NamedTempFile::with_prefix("labelgraft-test-").expect("cannot create a log file");
        let output = || File::options().append(true).open(log.path()).expect("cannot open the log file");
        let child = command
            .stdin(Stdio::null())
            .stdout(output())
            .stderr(output())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
        Self { name, child, log }
    }

    /// The process id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// All that it has printed so far.
    pub fn logs(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap_or_default()).into_owned()
    }

    /// Sends a signal.
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).expect("cannot signal the child");
    }

    /// Waits until `holds` says yes, and fails at once if the process ends first.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut() -> bool) {
        eventually(what, || {
            if let Some(status) = self.status() {
                panic!("{} ended ({status}) before {what}", self.name);
            }
            holds()
        });
    }

    /// Waits for it to end, and gives its exit code, or none if a signal ended it.
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("the process ends", || self.status().is_some());
        self.status().and_then(|status| status.code())
    }

    /// Resident memory now, in bytes.
    pub fn memory(&self) -> u64 {
        self.status_bytes("VmRSS:")
    }

    /// The most resident memory that it ever had, in bytes.
    pub fn peak_memory(&self) -> u64 {
        self.status_bytes("VmHWM:")
    }

    /// Its peak without the pages of its own code, for comparing two processes. How many of those pages the
    /// kernel maps differs by several MiB from one start to the next.
    pub fn peak_data(&self) -> u64 {
        let code = self.status_bytes("RssFile:");
        self.peak_memory() - code
    }

    /// How many file descriptors it has open.
    pub fn open_files(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.pid())).expect("cannot read /proc").count()
    }

    fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("cannot ask after the child")
    }

    fn status_bytes(&self, field: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).expect("cannot read /proc");
        let kibibytes = status
            .lines()
            .find_map(|line| line.strip_prefix(field)?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
        kibibytes.unwrap_or_else(|| panic!("{} has ended", self.name)) * 1024
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the child has already ended and been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let logs = self.logs();
            eprintln!("--- the end of the log of {} ---", self.name);
            for line in logs.lines().skip(logs.lines().count().saturating_sub(15)) {
                eprintln!("{line:.400}");
            }
        }
    }
}
