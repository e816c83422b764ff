//! `Universal` and `Embedding`.

#[path = "../support/mod.rs"]
mod support;

mod embeddings;
mod storage;

#[test]
#[cfg_attr(miri, ignore = "runs the compiler")]
fn misuse() {
    trybuild::TestCases::new().compile_fail("tests/universal/ui/*.rs");
}
