#![deny(deprecated)]

use modcons::inline_union;

#[derive(Clone, Copy)]
enum Kind {
    Plain,
}

#[inline_union]
enum Token {
    Word(Kind),
    End,
}

#[inline_union]
enum Number {
    Small(u8),
    Large(u64),
}

fn main() {}
