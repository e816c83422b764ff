#![allow(unused)]

use modcons::inline_union;

#[inline_union]
enum NoClone {
    #[shared]
    Pair(u64, u64),
}

#[inline_union]
#[derive(Clone)]
enum Misspelt {
    #[shared(atomic)]
    Pair(u64, u64),
    #[boxed]
    #[shared]
    Twice(u64, u64),
    #[shared]
    Wide(u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8),
}

fn main() {}
