use modcons::{InlineOption, Sentinel};

#[derive(Clone, Copy, Sentinel)]
enum Choice {
    Only(u8),
}

#[derive(Clone, Copy, Sentinel)]
union Either {
    byte: u8,
}

#[derive(Clone, Copy, Sentinel)]
struct Empty;

#[derive(Clone, Copy, Sentinel)]
struct Pair(u8, u8);

#[derive(Clone, Copy, Sentinel)]
#[repr(C, align(8))]
struct Aligned(u8);

#[derive(Clone, Copy, Sentinel)]
#[repr(packed)]
struct Packed(u32);

#[derive(Clone, Copy, Sentinel)]
#[sentinel(none = 0)]
struct Unknown(u8);

#[derive(Clone, Copy, Sentinel)]
#[sentinel]
struct Bare(u8);

#[derive(Clone, Copy, Sentinel)]
struct OnField(#[sentinel(crate = modcons)] u8);

// No second error follows from a use.
fn main() {
    let _ = InlineOption::some(Pair(1, 2));
}
