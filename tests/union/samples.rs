//! Random field values, with the awkward ones made likely.

use fastrand::Rng;

/// Any 64 bits, mostly next to a power of two.
pub fn bits(rng: &mut Rng) -> u64 {
    let edge = (1_u64 << rng.u32(..64)).wrapping_add(rng.u64(..3)).wrapping_sub(1);
    [edge, edge.wrapping_neg(), rng.u64(..), rng.u64(..3)][rng.usize(..4)]
}

/// A signed number of `width` bits.
pub fn signed(rng: &mut Rng, width: u32) -> i64 {
    (bits(rng) as i64) << (64 - width) >> (64 - width)
}

pub fn unsigned(rng: &mut Rng, width: u32) -> u64 {
    bits(rng) & u64::MAX >> (64 - width)
}

/// What arithmetic makes on any target, R's NA, and each side of the NaNs that spill.
pub const NANS: [u64; 10] = [
    0x7FF8_0000_0000_0000,
    0xFFF8_0000_0000_0000,
    0x7FF0_0000_0000_07A2,
    0xFFF8_0000_0000_07A2,
    0x7FFF_FFFF_FFFF_FFFF,
    0xFFF0_0000_0000_0001,
    0xFFF8_FFFF_FFFF_FFFF,
    0xFFF9_0000_0000_0000,
    0xFFFC_1234_5678_9AB8,
    0xFFFF_FFFF_FFFF_FFFF,
];

pub fn float(rng: &mut Rng) -> f64 {
    match rng.u8(..3) {
        0 => f64::from_bits(NANS[rng.usize(..NANS.len())]),
        1 => [0.0, -0.0, 1.5, f64::INFINITY, f64::NEG_INFINITY, f64::MIN, 5e-324][rng.usize(..7)],
        _ => f64::from_bits(bits(rng)),
    }
}

pub fn letter(rng: &mut Rng) -> char {
    ['\0', 'a', '\u{D7FF}', '\u{E000}', char::MAX, rng.char(..)][rng.usize(..6)]
}

pub fn text(rng: &mut Rng) -> &'static str {
    ["", "a", "text", &"odd"[1..]][rng.usize(..4)]
}

pub fn maybe<T>(rng: &mut Rng, value: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| value(rng))
}
