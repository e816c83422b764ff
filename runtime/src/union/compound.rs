//! Tuples, arrays and std's small types, each as the bits of its parts.

#![expect(clippy::cast_possible_truncation, reason = "each part is cut out of the bits on purpose")]

use core::array;
use core::cmp::Ordering;
use core::hint::assert_unchecked;
use core::net::{Ipv4Addr, Ipv6Addr, SocketAddrV4};
use core::time::Duration;

use super::codec::Packed;
use super::concatenation::Concatenation;
use super::{Pack, Raw};
use crate::layout::Shape;

macro_rules! tuples {
    ($(($($T:ident $at:tt),+))*) => {$(
        // SAFETY: `pull` reads the parts in the order in which `push` wrote them, and they are `Copy`.
        unsafe impl<$($T: Pack + Copy),+> Pack for ($($T,)+) {
            const SHAPE: Shape = Concatenation::shape(&[&[$($T::SHAPE),+]]);

            #[inline(always)]
            fn into_raw(self) -> Raw {
                let bits = Concatenation::writing(0, Self::SHAPE.bits);
                // SAFETY: `Packed` is no `Function`.
                unsafe { bits$(.push::<Packed<$T>>(self.$at))+.finish() }
            }

            #[inline(always)]
            unsafe fn from_raw(raw: Raw) -> Self {
                let (_, mut bits) = Concatenation::reading(raw, Self::SHAPE.bits);
                // SAFETY: `into_raw` pushed these.
                unsafe { ($(bits.pull::<Packed<$T>>(),)+) }
            }

            #[inline(always)]
            fn __fits(value: &Self) -> bool {
                $($T::__fits(&value.$at))&&+
            }

            fn __clamp(value: &mut Self) -> bool {
                $($T::__clamp(&mut value.$at))|+
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

// SAFETY: as for tuples. `from_fn` goes through the indices in order.
unsafe impl<T: Pack + Copy, const N: usize> Pack for [T; N] {
    const SHAPE: Shape = Concatenation::shape(&[&[T::SHAPE; N]]);

    #[inline(always)]
    fn into_raw(self) -> Raw {
        let bits = Concatenation::writing(0, Self::SHAPE.bits);
        // SAFETY: `Packed` is no `Function`.
        self.iter().fold(bits, |bits, item| unsafe { bits.push::<Packed<T>>(*item) }).finish()
    }

    #[inline(always)]
    unsafe fn from_raw(raw: Raw) -> Self {
        let (_, mut bits) = Concatenation::reading(raw, Self::SHAPE.bits);
        // SAFETY: `into_raw` pushed so many.
        array::from_fn(|_| unsafe { bits.pull::<Packed<T>>() })
    }

    #[inline(always)]
    fn __fits(value: &Self) -> bool {
        value.iter().all(T::__fits)
    }

    fn __clamp(value: &mut Self) -> bool {
        value.iter_mut().fold(false, |any, item| T::__clamp(item) | any)
    }
}

macro_rules! numbered {
    ($($ty:ty: $shape:expr, |$value:ident| $into:expr, |$bits:ident| $from:expr;)*) => {$(
        // SAFETY: the number is within the shape, and the value is made again from all that it held.
        unsafe impl Pack for $ty {
            const SHAPE: Shape = $shape;

            #[inline(always)]
            fn into_raw(self) -> Raw {
                let $value = self;
                Raw::from_bits($into)
            }

            #[inline(always)]
            unsafe fn from_raw(Raw { bits: $bits, .. }: Raw) -> Self {
                $from
            }
        }
    )*};
}

const NANOS_PER_SECOND: u128 = 1_000_000_000;

numbered! {
    Ordering: Shape::values(3),
        |order| u128::from(order.is_ge()) + u128::from(order.is_gt()),
        |bits| (bits as u8).cmp(&1);
    Duration: Shape::values(NANOS_PER_SECOND << 64),
        |time| u128::from(time.subsec_nanos()) << 64 | u128::from(time.as_secs()),
        |bits| {
            // SAFETY: these are the nanoseconds that were stored.
            unsafe { assert_unchecked(bits >> 64 < NANOS_PER_SECOND) };
            Duration::new(bits as u64, (bits >> 64) as u32)
        };
    Ipv4Addr: Shape::bits(32), |ip| ip.to_bits().into(), |bits| Ipv4Addr::from_bits(bits as u32);
    Ipv6Addr: Shape::bits(128), |ip| ip.to_bits(), |bits| Ipv6Addr::from_bits(bits);
    SocketAddrV4: Shape::bits(48),
        |socket| u128::from(socket.port()) << 32 | u128::from(socket.ip().to_bits()),
        |bits| SocketAddrV4::new(Ipv4Addr::from_bits(bits as u32), (bits >> 32) as u16);
}
