//! A macro's pattern needs the import, and would match anything without it.

#![allow(unused)]

use modcons::{as_written, inline_union};

#[inline_union]
enum Item {
    Empty,
    Text(String),
}

macro_rules! is_empty {
    ($item:expr) => {
        matches!($item, Empty)
    };
}

#[as_written(Item)]
fn glob_that_a_macro_needs(item: Item) -> bool {
    use Item::*;
    is_empty!(item)
}

fn main() {}
