//! What the compiler prints: the error messages of each part, and one expansion.
//!
//! `TRYBUILD=overwrite cargo test --package diagnostics` rewrites the expected messages.

mod expand;

#[test]
fn bad_code_gets_its_message() {
    let mut parts = vec!["fork", "option", "reuse", "stack_safe", "tailrec", "universal"];
    // The messages about unions give this target's sizes.
    if cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        parts.extend(["as_written", "union"]);
    }
    let checked = trybuild::TestCases::new();
    parts.iter().for_each(|part| checked.compile_fail(format!("{part}/*.rs")));
    drop(checked);

    // With a case that passes, trybuild builds the others, and so meets the errors of an instance.
    let built = trybuild::TestCases::new();
    built.pass("cures.rs");
    parts.iter().for_each(|part| built.compile_fail(format!("{part}/build/*.rs")));
}
