use modcons::{Pack, inline_union};

#[inline_union]
#[repr(align(64))]
enum Aligned {
    Letter(char),
    Digit(u8),
}

#[inline_union]
enum Bare<T: Pack + Copy> {
    One(#[pack] T),
}

#[derive(Clone, Copy, Pack)]
enum Twice {
    Link(Option<Option<&'static u8>>),
}

const _: modcons::pack::Shape = Twice::SHAPE;

fn main() {}
