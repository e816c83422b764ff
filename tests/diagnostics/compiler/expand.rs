//! `MODCONS_EXPAND` prints the expansion of the function that it names.

use std::path::Path;
use std::process::Command;

/// The lines of code, without comments and indentation.
fn code(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")).collect()
}

/// The macros read the variable when they are compiled, so this builds them again, apart.
#[test]
fn map_expands_to_its_annotated_copy() {
    let output = Command::new(env!("CARGO"))
        .args([
            "check",
            "--quiet",
            "--offline",
            "--package",
            "strict-2024",
            "--features",
            "std",
            "--target-dir",
        ])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("expand"))
        .env("MODCONS_EXPAND", "map")
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{printed}");
    let annotated = code(include_str!("../map.expanded.rs"));
    assert_eq!(code(&printed), annotated, "it printed:\n{printed}");
    assert!(annotated.len() <= 60, "{} lines are too many to audit", annotated.len());
}
