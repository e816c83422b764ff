use modcons::{Pack, inline_union};

#[derive(Clone, Copy, Pack)]
struct Wrapper<T>(T);

#[inline_union]
#[allow(deprecated)]
enum Odd<T: Pack + Copy> {
    One(#[pack] Wrapper<T>),
    Bytes(u8, u8),
}

fn main() {
    drop(Odd::One(Wrapper(1_u64)));
}
