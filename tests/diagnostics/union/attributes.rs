use modcons::{Pack, inline_union};

#[inline_union(bytes = 8)]
enum Option {
    One(#[bits(1)] u8),
}

#[inline_union]
struct NotAnEnum(u8);

#[inline_union]
enum Misplaced {
    #[bits(3)]
    OnVariant(u8),
    OnField(#[boxed] String),
    #[boxed]
    InCell(#[spill] u64),
    NotAnInteger(#[bits(3)] f32, #[spill] u8, #[canonical_nan] f32),
    Both(#[bits(3)] #[spill] u64),
    Malformed(#[bits] u8, #[pack(ptr)] u8),
}

#[inline_union]
#[derive(Clone, Copy)]
enum Copied {
    Large(#[spill] u64),
    Nothing,
}

#[inline_union]
enum Twins {
    Url,
    URL,
}

#[inline_union(size = 8)]
enum Generic<T> {
    One(T),
}

#[derive(Pack)]
union Bits {
    byte: u8,
}

// The enum is still there, so this sets off no second error.
fn main() {
    let Misplaced::OnVariant(_) = Misplaced::OnVariant(1) else { return };
}
