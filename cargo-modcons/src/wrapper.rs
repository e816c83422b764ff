//! Stands between `cargo check` and rustc, and has rustc write LLVM IR too.
//!
//! That needs no machine code and no linker, and reads the same for every platform. Flags in
//! `RUSTFLAGS` would do nearly as well, but would replace those in the user's configuration.

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

/// Set for cargo, and so for what cargo runs.
const ROLE: &str = "CARGO_MODCONS_WRAPS_RUSTC";

const FLAGS: [&str; 8] = [
    "--emit=llvm-ir",
    "-Copt-level=0",
    "-Ccodegen-units=1",
    // Not even `#[inline(always)]` is inlined, so a guard's check stays a call.
    "-Cno-prepopulate-passes",
    // Only full debug information says which trait a vtable is for.
    "-Cdebuginfo=2",
    // These symbols have their generic arguments.
    "-Csymbol-mangling-version=v0",
    "-Awarnings",
    // modcons then allows the functions of its own that could not be called.
    "--cfg=cargo_modcons_check",
];

pub fn install(cargo: &mut Command) -> Result<()> {
    let this = env::current_exe()?;
    cargo.env(ROLE, "1").env("RUSTC_WRAPPER", &this).env("RUSTC_WORKSPACE_WRAPPER", &this);
    Ok(())
}

pub fn is_called_by_cargo() -> bool {
    env::var_os(ROLE).is_some()
}

pub fn run() -> Result<ExitCode> {
    let this = env::current_exe()?;
    let mut arguments = env::args_os().skip(1).peekable();
    // For a member of the workspace, cargo has one wrapper run the other.
    let is_member = arguments.next_if(|first| *first == *this).is_some();
    let rustc = arguments.next().with_context(|| format!("`{ROLE}` is set outside a check"))?;
    let mut arguments: Vec<_> = arguments.collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    // Build scripts and procedural macros are built as usual.
    if has("--emit=dep-info,metadata") {
        // A library's derives and inline functions are otherwise compiled only where they are used.
        let keeps_unused = is_member && !has("--test");
        remove_remapping(&mut arguments);
        arguments.extend(FLAGS.iter().map(OsString::from));
        arguments.extend(keeps_unused.then(|| "-Clink-dead-code".into()));
    }
    let status = Command::new(&rustc).args(arguments).status();
    let status = status.with_context(|| format!("could not run `{}`", rustc.display()))?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The user's code is known by its paths.
fn remove_remapping(arguments: &mut Vec<OsString>) {
    const FLAG: &str = "--remap-path-prefix";
    let mut is_value = false;
    arguments.retain(|argument| {
        let is_flag = argument.to_string_lossy().starts_with(FLAG);
        !(std::mem::replace(&mut is_value, argument == FLAG) || is_flag)
    });
}
