//! Compiles a batch of cases as one program, and runs it.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use harness::Counts;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The builds of the harness and of modcons that programs link to.
pub struct Toolchain {
    directory: PathBuf,
    /// The target, if they are built with the address sanitizer.
    sanitized: Option<String>,
}

const SANITIZER: &str = "-Zsanitizer=address";

fn succeed(command: &mut Command) -> Outcome {
    let status = command.status()?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}

impl Toolchain {
    pub fn build(has_sanitizer: bool) -> Outcome<Self> {
        let root =
            Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).ok_or("no workspace")?;
        // In one directory, each kind of build would replace the other's macros.
        let directory =
            root.join(if has_sanitizer { "target/sanitized" } else { "target/generated" });
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(root).args(["build", "--quiet", "--lib", "-pgenerated", "-pmodcons"]);
        cargo.arg("--target-dir").arg(&directory).env("CARGO_PROFILE_DEV_DEBUG", "false");
        let mut sanitized = None;
        if has_sanitizer {
            let host = Command::new("rustc").args(["--print", "host-tuple"]).output()?.stdout;
            let host = sanitized.insert(String::from_utf8(host)?.trim().to_owned());
            cargo.args(["--features", "corosensei/sanitizer", "--target", host]);
            cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", SANITIZER);
        }
        succeed(&mut cargo)?;
        Ok(Self { directory, sanitized })
    }

    /// Each case is the name and the source of a module. The files stay only if something fails.
    pub fn run(
        &self,
        name: &str,
        edition: &str,
        cases: &[(String, String)],
        counts: &mut Counts,
    ) -> Outcome {
        let folder = self.directory.join(name);
        fs::create_dir_all(&folder)?;
        let (mut modules, mut list) = (String::new(), String::new());
        for (module, source) in cases {
            fs::write(
                folder.join(format!("{module}.rs")),
                format!("use harness::prelude::*;\n\n{source}"),
            )?;
            modules += &format!("mod {module};\n");
            list += &format!("(\"{module}\", {module}::compare),\n");
        }
        let main = format!(
            "{modules}fn main() -> std::process::ExitCode {{ harness::run(&[\n{list}]) }}\n"
        );
        fs::write(folder.join("main.rs"), main)?;
        self.compile(&folder, edition)?;

        let output = Command::new(folder.join("main"))
            .env("RUST_BACKTRACE", "0")
            .stderr(Stdio::inherit())
            .output()?;
        let printed = String::from_utf8(output.stdout)?;
        if !output.status.success() {
            let last = printed.lines().rfind(|line| !line.contains('=')).unwrap_or("none");
            return Err(format!(
                "{} ended with {}; the last case to start was {last}",
                folder.display(),
                output.status
            )
            .into());
        }
        for (name, count) in printed.lines().filter_map(|line| line.split_once('=')) {
            counts.add(name, count.parse()?);
        }
        Ok(fs::remove_dir_all(folder)?)
    }

    fn compile(&self, folder: &Path, edition: &str) -> Outcome {
        let libraries = self.directory.join(self.sanitized.as_deref().unwrap_or("")).join("debug");
        let mut rustc = Command::new("rustc");
        rustc.arg(folder.join("main.rs")).arg("--out-dir").arg(folder);
        rustc.args(["--edition", edition, "--cap-lints=allow", "-Ccodegen-units=1"]);
        for name in ["harness", "modcons"] {
            rustc.arg(format!("--extern={name}={}/lib{name}.rlib", libraries.display()));
        }
        for built in [libraries, self.directory.join("debug")] {
            rustc.arg(format!("-Ldependency={}/deps", built.display()));
        }
        if let Some(target) = &self.sanitized {
            rustc.args([SANITIZER, "--target", target]).env("RUSTC_BOOTSTRAP", "1");
        }
        succeed(&mut rustc)
    }
}
