//! A crate in a scratch folder, and what the command says of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

pub struct Project {
    pub folder: PathBuf,
    /// It keeps apart the crates of one name in the target folder that they share.
    version: String,
}

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A line of a manifest, with these further keys.
pub fn modcons(keys: &str) -> String {
    format!("modcons = {{ path = '{ROOT}/runtime', {keys} }}\n")
}

impl Project {
    /// A library named `fixture`. `manifest` follows its `[package]` table.
    pub fn new(name: &str, manifest: &str, source: &str) -> Self {
        let this = Self { folder: scratch().join(name), version: format!("0.0.0-{name}") };
        if this.folder.exists() {
            fs::remove_dir_all(&this.folder).unwrap();
        }
        let workspace = if manifest.contains("[workspace]") { "" } else { "\n[workspace]" };
        this.package(".", "fixture", &format!("{manifest}{workspace}"), source);
        // The project's versions of the dependencies.
        fs::copy(Path::new(ROOT).join("Cargo.lock"), this.folder.join("Cargo.lock")).unwrap();
        this
    }

    pub fn package(&self, folder: &str, name: &str, manifest: &str, source: &str) {
        let version = &self.version;
        let head = format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2024'");
        self.write(&format!("{folder}/Cargo.toml"), &format!("{head}\n{manifest}"));
        self.write(&format!("{folder}/src/lib.rs"), source);
    }

    pub fn write(&self, file: &str, text: &str) {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    pub fn check(&self, arguments: &str) -> Outcome {
        self.run(env!("CARGO_BIN_EXE_cargo-modcons"), &format!("modcons check {arguments}"))
    }

    /// The name in each report of a cycle. The exit status has to agree.
    pub fn reported(&self, arguments: &str) -> BTreeSet<String> {
        let outcome = self.check(&format!("--message-format json {arguments}"));
        let messages = outcome.messages();
        let names: Vec<_> = messages.iter().filter_map(|line| line["name"].as_str()).collect();
        assert_eq!(outcome.status, Some((!names.is_empty()).into()), "{}", outcome.stderr);
        let distinct: BTreeSet<_> = names.iter().map(|&name| name.to_owned()).collect();
        assert_eq!(distinct.len(), names.len(), "an item has two reports: {names:?}");
        distinct
    }

    pub fn run(&self, program: impl AsRef<Path>, arguments: &str) -> Outcome {
        let output = Command::new(program.as_ref())
            .args(arguments.split_whitespace())
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", target())
            .envs([("CARGO_TERM_COLOR", "never"), ("NO_COLOR", "1")])
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code(), stdout, stderr }
    }
}

impl Outcome {
    pub fn messages(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn expect(&self, status: i32, words: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        for words in words {
            assert!(self.stderr.contains(words), "no `{words}` in:\n{}", self.stderr);
        }
    }
}

pub fn target() -> PathBuf {
    scratch().join("target")
}

fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("check")
}

pub fn names<const N: usize>(names: [&str; N]) -> BTreeSet<String> {
    names.map(str::to_owned).into()
}
