use modcons::{Pack, inline_union};

#[derive(Clone, Copy, Pack)]
struct Wrapper<T>(T);

#[inline_union]
enum Maybe<T: Pack + Copy> {
    Just(#[pack] Wrapper<T>, #[bits(3)] u8),
    Nothing,
}

fn main() {
    drop(Maybe::Just(Wrapper(1_u32), 1));
}
