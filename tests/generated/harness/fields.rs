//! The values of the fields of generated enums. They favour the edges of their types.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;

use crate::trace::Tracked;

pub type Small = u8;

/// `width` bits, often all alike or around a power of two.
pub fn unsigned(rng: &mut Rng, width: u32) -> u128 {
    let power = 1_u128 << rng.u32(..width);
    let bits =
        [0, power, power - 1, power.wrapping_neg(), !power, u128::MAX, rng.u128(..), rng.u128(..)];
    bits[rng.usize(..bits.len())] & u128::MAX >> (128 - width)
}

pub fn signed(rng: &mut Rng, width: u32) -> i128 {
    (unsigned(rng, width) as i128) << (128 - width) >> (128 - width)
}

/// A float that `#[canonical_nan]` keeps.
pub fn canonical(rng: &mut Rng) -> f64 {
    f64::from_bits(f64::draw(rng).to_bits().min((0xFFF9 << 48) - 1))
}

pub trait Draw {
    fn draw(rng: &mut Rng) -> Self;
}

pub fn draw<T: Draw>(rng: &mut Rng) -> T {
    T::draw(rng)
}

macro_rules! draws {
    ($([$($generics:tt)*] $ty:ty = |$rng:pat_param| $value:expr;)*) => {$(
        impl<$($generics)*> Draw for $ty {
            fn draw($rng: &mut Rng) -> Self {
                $value
            }
        }
    )*};
    ($($integer:ty)*) => {$(draws! {
        [] $integer = |rng| unsigned(rng, Self::BITS) as Self;
        [] NonZero<$integer> = |rng| Self::new(draw(rng)).unwrap_or(Self::MAX);
    })*};
}

draws!(u8 i8 u16 i16 u32 i32 u64 i64 usize isize u128 i128);
draws! {
    [] () = |_| ();
    [] bool = |rng| rng.bool();
    [] char = |rng| ['\0', char::MAX, '\u{D7FF}', '\u{E000}', rng.char(..)][rng.usize(..5)];
    [] f32 = |rng| Self::from_bits(draw(rng));
    [] f64 = |rng| Self::from_bits(draw::<u64>(rng) ^ [0, 0x7FF8 << 48, 0xFFF9 << 48][rng.usize(..3)]);
    [] Tracked = |rng| Tracked::new(rng.u32(..1000));
    [] String = |rng| draw::<&str>(rng).to_owned();
    [] &str = |rng| ["", "é", &"text"[1..]][rng.usize(..3)];
    [] &u8 = |rng| &[1, 2, 3][rng.usize(..3)];
    [] &u64 = |rng| &[1, 2, 3][rng.usize(..3)];
    [] &() = |_| &();
    [] &[u16] = |rng| &[1, 2, 3][rng.usize(..4)..];
    [] &mut [u8] = |_| &mut [];
    [] fn(u8) -> u8 = |rng| [u8::reverse_bits, u8::isqrt][rng.usize(..2)];
    [] Box<str> = |rng| draw::<&str>(rng).into();
    [] Rc<str> = |rng| draw::<&str>(rng).into();
    [] Box<[Tracked]> = |rng| draw::<Vec<Tracked>>(rng).into();
    [] Arc<[Tracked]> = |rng| draw::<Vec<Tracked>>(rng).into();
    [] Box<dyn std::fmt::Debug> = |rng| Box::new(draw::<Tracked>(rng));
    [T: Draw] Vec<T> = |rng| (0..rng.u8(..3)).map(|_| draw(rng)).collect();
    [] Cow<'_, str> = |rng| if rng.bool() { Cow::Borrowed(draw(rng)) } else { Cow::Owned(draw(rng)) };
    [] Cow<'_, [u16]> = |rng| if rng.bool() { Cow::Borrowed(draw(rng)) } else { Cow::Owned(draw(rng)) };
    [] [u8; 3] = |rng| [draw(rng), draw(rng), draw(rng)];
    [T] PhantomData<T> = |_| PhantomData;
    [T: Draw] Option<T> = |rng| (rng.u8(..3) > 0).then(|| draw(rng));
    [T: Draw] Box<T> = |rng| Box::new(draw(rng));
    [T: Draw] Rc<T> = |rng| Rc::new(draw(rng));
    [T: Draw] Arc<T> = |rng| Arc::new(draw(rng));
}
