use modcons::{Pack, Sentinel, inline_union, stack_safe, tailrec_mod_constr};

#[inline_union(tag = First, no_accessors, tag = Second)]
enum Renamed {
    One(#[bits(1)] u8),
}

#[inline_union(no_accessors = false)]
enum Valued {
    One(#[bits(1)] u8),
}

#[inline_union(size)]
enum Unvalued {
    One(#[bits(1)] u8),
}

#[derive(Pack)]
#[pack(crate = modcons)]
#[pack(crate = ::modcons)]
struct Packed(u8);

#[derive(Clone, Copy, Sentinel)]
#[sentinel(crate = modcons, crate = modcons)]
struct Reserving(u8);

#[stack_safe(crate = modcons, crate = modcons)]
fn guarded() {}

#[tailrec_mod_constr(strict, strict)]
fn looping() {}

fn main() {}
