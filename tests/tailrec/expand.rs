//! `MODCONS_EXPAND` prints the expansion of the function that it names.

use std::path::Path;
use std::process::Command;

/// The macros read the variable when they are compiled, so this builds them again, apart.
#[test]
#[cfg_attr(miri, ignore = "runs the compiler")]
fn prints_one_function_formatted() {
    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--package", "strict-2024", "--target-dir"])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("expand"))
        .env("MODCONS_EXPAND", "named_first")
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{printed}");
    let functions: Vec<_> = printed.lines().filter(|line| line.starts_with("pub fn")).collect();
    assert_eq!(functions, ["pub fn named_first(n: u32) -> Link {"], "{printed}");
    assert!(printed.lines().any(|line| line.starts_with("    ") && line.contains("loop {")));
}
