use modcons::{Pack, inline_union};

#[derive(Clone, Copy)]
struct Id(u8);

#[inline_union]
enum Unpackable {
    Id(#[pack] Id),
}

#[inline_union]
enum TooManyBits {
    Byte(#[bits(9)] u8),
    Nothing,
}

#[derive(Clone, Copy, Pack)]
struct PointerAndMore(&'static u8, u8);

#[inline_union]
enum Holder {
    Both(#[pack] PointerAndMore),
}

fn main() {}
