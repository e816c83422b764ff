use modcons::inline_union;
use oracle::shouting;
use serde::Serialize;

#[inline_union(size = 4)]
#[shouting]
#[derive(Serialize)]
enum BeforeTheDerive {
    Low(u8),
}

#[inline_union(size = 4)]
#[derive(Serialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(all(), oracle::unchanged)]
enum AmongHelpers {
    Low(#[cfg(all())] u8),
}

#[shouting]
#[inline_union(size = 4)]
#[derive(Serialize)]
#[rustfmt::skip]
enum Above {
    Low(u8),
}

fn main() {}
