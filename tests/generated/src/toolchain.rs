//! Builds what generated programs link to, and calls rustc with it.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::options::Options;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The builds of the harness and of modcons that programs link to.
pub struct Toolchain {
    pub directory: PathBuf,
    /// The target, if they are built with the address sanitizer.
    sanitized: Option<String>,
    is_optimized: bool,
}

const SANITIZER: &str = "-Zsanitizer=address";

fn succeed(command: &mut Command) -> Outcome {
    let status = command.status()?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}

impl Toolchain {
    pub fn build(&Options { has_sanitizer, is_optimized, .. }: &Options) -> Outcome<Self> {
        let root =
            Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).ok_or("no workspace")?;
        // In one directory, each kind of build would replace the other's macros.
        let directory =
            root.join(if has_sanitizer { "target/sanitized" } else { "target/generated" });
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(root).args(["build", "--quiet", "--lib", "-pgenerated", "-pmodcons"]);
        // The nursery's first page would count as a leak, and would hide a cell that is one.
        cargo.arg("--no-default-features");
        cargo.arg("--target-dir").arg(&directory).env("CARGO_PROFILE_DEV_DEBUG", "false");
        // Deep values make millions of events and allocations.
        for package in ["generated", "allocation-counter"] {
            cargo.arg(format!("--config=profile.dev.package.{package}.opt-level=2"));
        }
        let mut sanitized = None;
        if has_sanitizer {
            let host = Command::new("rustc").args(["--print", "host-tuple"]).output()?.stdout;
            let host = sanitized.insert(String::from_utf8(host)?.trim().to_owned());
            cargo.args(["--features", "corosensei/sanitizer", "--target", host]);
            cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", SANITIZER);
        }
        succeed(&mut cargo)?;
        Ok(Self { directory, sanitized, is_optimized })
    }

    pub fn rustc(&self) -> Command {
        let libraries = self.directory.join(self.sanitized.as_deref().unwrap_or("")).join("debug");
        let mut rustc = Command::new("rustc");
        rustc.args(["--cap-lints=allow", "--force-warn=deprecated", "-Ccodegen-units=1"]);
        rustc.args(self.is_optimized.then_some("-O"));
        for name in ["harness", "modcons"] {
            rustc.arg(format!("--extern={name}={}/lib{name}.rlib", libraries.display()));
        }
        for built in [libraries, self.directory.join("debug")] {
            rustc.arg(format!("-Ldependency={}/deps", built.display()));
        }
        if let Some(target) = &self.sanitized {
            rustc.args([SANITIZER, "--target", target]).env("RUSTC_BOOTSTRAP", "1");
        }
        rustc
    }
}
