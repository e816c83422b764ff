//! Large unmarked values beneath a marked one, of which the guard's own frames hold copies.

#![expect(dead_code, reason = "the values are only read and dropped")]

use std::collections::BTreeMap;

use modcons::{Deep, stack_safe};
use serde::Deserialize;

use crate::serde_depth::nesting::{ABYSS, Nesting, read};
use crate::support::on_stack;

struct Padding<const SIZE: usize>([u8; SIZE]);

impl<const SIZE: usize> Default for Padding<SIZE> {
    fn default() -> Self {
        Self([0; SIZE])
    }
}

#[derive(Deserialize)]
struct Page<const SIZE: usize> {
    #[serde(skip)]
    padding: Padding<SIZE>,
    next: Option<Box<Self>>,
}

#[stack_safe]
#[derive(Deserialize)]
struct Book<const SIZE: usize> {
    boxed: Option<Box<Page<SIZE>>>,
    listed: Vec<Page<SIZE>>,
    named: BTreeMap<String, Box<Page<SIZE>>>,
    parts: Vec<Self>,
}

#[test]
fn they_are_read_on_any_thread_that_reads_the_plain_type() {
    let text = r#"{"boxed":{},"listed":[{}],"named":{"a":{}},"parts":[]}"#;
    for kib in [768, 1024, 2048] {
        on_stack(kib, || assert_eq!(read::<Book<{ 48 << 10 }>>(text), Ok(())));
    }
    for kib in [4096, 5120] {
        on_stack(kib, || assert_eq!(read::<Book<{ 256 << 10 }>>(text), Ok(())));
    }
}

#[test]
fn their_recursion_still_ends_with_its_stack() {
    let text = Nesting(r#"{"next":"#, "null", "}").to(ABYSS);
    let outcome = on_stack(128, || read::<Deep<Box<Page<5000>>>>(&text));
    assert_eq!(outcome.unwrap_err(), "the input is nested too deeply");
}
