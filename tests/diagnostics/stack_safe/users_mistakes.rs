//! rustc's own errors still point at the user's code.

use modcons::stack_safe;

struct Opaque;

#[stack_safe]
#[derive(Clone, Debug, PartialEq)]
struct List(Opaque, Option<Box<List>>);

#[stack_safe]
fn wrong_type(n: u32) -> String {
    n
}

#[stack_safe]
fn dereferences(pointer: *const u8) -> u8 {
    *pointer
}

#[stack_safe]
fn escapes(n: u32) -> &'static u32 {
    &n
}

fn main() {}
