use std::rc::Rc;

use modcons::inline_union;

#[inline_union(size = 8)]
enum Json {
    Null,
    Int(i64),
    Float(f64),
    Text(String),
    Shared(Rc<str>),
}

#[inline_union(size = 2)]
enum Move {
    Step(#[bits(7)] u8, #[bits(7)] u8, #[bits(3)] u8),
    Place(u8),
    Pass,
}

#[inline_union(size = 8)]
enum Floats {
    Real(#[spill] f64),
    Imaginary(#[spill] f64),
}

#[inline_union(size = 4)]
enum Halves {
    Low(#[bits(31)] u32),
    High(#[bits(31)] u32),
    Neither,
}

fn main() {
    println!("{:?}", Move::Pass.tag());
}
