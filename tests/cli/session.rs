//! Runs the binary in a scratch folder that holds the modules beside this file.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

pub const SAMPLE: &str = include_str!("sample.ll");

pub struct Session(tempfile::TempDir);

impl Session {
    pub fn new() -> Self {
        let session = Self(tempfile::tempdir().unwrap());
        session.write("sample.ll", SAMPLE);
        session.write("names.ll", include_str!("names.ll"));
        session.write("deep.ll", include_str!("deep.ll"));
        session.write("spoiled.ll", include_str!("spoiled.ll"));
        session
    }

    pub fn path(&self, name: impl AsRef<std::path::Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in the folder.
    pub fn files(&self) -> BTreeSet<OsString> {
        fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name()).collect()
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = crate::common::command();
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Outcome {
        self.write("piped", input);
        Outcome::of(self.command(arguments).stdin(File::open(self.path("piped")).unwrap()))
    }

    /// Runs a shell script, in which `$0` is the binary.
    pub fn shell(&self, script: &str) -> Outcome {
        Outcome::of(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_ascribe")]).current_dir(&self.0))
    }
}

pub struct Outcome {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub output: Vec<u8>,
    pub errors: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let done = command.output().unwrap();
        Self { status: done.status.code(), output: done.stdout, errors: String::from_utf8_lossy(&done.stderr).into() }
    }

    /// The output of a run that has to succeed.
    #[track_caller]
    pub fn bytes(&self) -> &[u8] {
        assert_eq!(self.status, Some(0), "{}", self.errors);
        &self.output
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        str::from_utf8(self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn prints(&self, expected: &str) -> &Self {
        assert!(self.text().contains(expected), "no `{expected}` in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn omits(&self, unexpected: &str) -> &Self {
        assert!(!self.text().contains(unexpected), "`{unexpected}` in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn warns(&self, message: &str) -> &Self {
        assert_eq!(self.status, Some(0), "{}", self.errors);
        assert!(self.errors.starts_with("warning: ") && self.errors.contains(message), "{}", self.errors);
        self
    }

    #[track_caller]
    pub fn fails(&self, status: i32, message: &str) {
        assert_eq!(self.status, Some(status), "{}", self.errors);
        assert!(self.errors.contains(message), "no `{message}` in:\n{}", self.errors);
        assert_eq!(self.output, b"");
    }
}
