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

struct Wide([u64; 4], bool);

// To box the first would gain nothing.
#[inline_union]
enum Either {
    Narrow(Kind),
    Wide(Wide),
}

#[inline_union]
enum Generic<T> {
    Known(Wide),
    Open(T),
}

fn main() {}
