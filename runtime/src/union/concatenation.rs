//! Packs a type that has several fields or variants.

use super::Raw;
use super::codec::Codec;
use crate::layout::{Shape, low_bits};

/// The bits of several fields, one above the other.
pub struct Concatenation {
    bits: u128,
    width: u32,
}

impl Concatenation {
    /// The shape of a choice among variants with these fields. The variant's number lies on top.
    pub const fn shape(variants: &[&[Shape]]) -> Shape {
        let mut variant = 0;
        while variant < variants.len() {
            let mut field = 0;
            while field < variants[variant].len() {
                assert!(
                    !variants[variant][field].has_pointer(),
                    "only a struct with one field can pack a pointer; use `#[boxed]` in place of `#[pack]`"
                );
                assert!(
                    !variants[variant][field].is_whole,
                    "a field of this type cannot be packed; use `#[boxed]` in place of `#[pack]`"
                );
                field += 1;
            }
            variant += 1;
        }
        let (count, width) = (variants.len() as u128, Self::payload_bits(variants));
        match count.checked_shl(width) {
            Some(values) if values >> width == count => Shape::values(values),
            _ if count == 1 && width == u128::BITS => Shape::bits(width),
            _ => panic!("this type has more than 128 bits; use `#[boxed]` in place of `#[pack]`"),
        }
    }

    /// The bits of the widest variant.
    pub const fn payload_bits(variants: &[&[Shape]]) -> u32 {
        let (mut most, mut variant) = (0, 0);
        while variant < variants.len() {
            let (mut bits, mut field) = (0, 0);
            while field < variants[variant].len() {
                (bits, field) = (bits + variants[variant][field].bits, field + 1);
            }
            (most, variant) = (if bits > most { bits } else { most }, variant + 1);
        }
        most
    }

    /// Starts to write variant number `variant`, above `payload_bits`.
    #[inline(always)]
    pub fn writing(variant: u128, payload_bits: u32) -> Self {
        Self { bits: variant.checked_shl(payload_bits).unwrap_or(0), width: 0 }
    }

    /// Adds the next field. Panics if it does not fit its `#[bits]`.
    ///
    /// # Safety
    ///
    /// Each `Function` in `C` is of a `fn` pointer.
    #[inline(always)]
    pub unsafe fn push<C: Codec<Value: Copy>>(self, field: C::Value) -> Self {
        // SAFETY: the caller's promise, and the value is admitted.
        let bits =
            unsafe { C::into_raw(C::admit(field)) }.bits.checked_shl(self.width).unwrap_or(0);
        Self { bits: self.bits | bits, width: self.width + C::SHAPE.bits }
    }

    /// What was written.
    #[inline(always)]
    pub fn finish(self) -> Raw {
        Raw::from_bits(self.bits)
    }

    /// Starts to read, and gives the variant's number.
    #[inline(always)]
    pub fn reading(raw: Raw, payload_bits: u32) -> (u128, Self) {
        (raw.bits.checked_shr(payload_bits).unwrap_or(0), Self { bits: raw.bits, width: 0 })
    }

    /// # Safety
    ///
    /// The next field that was pushed had this codec.
    #[inline(always)]
    pub unsafe fn pull<C: Codec<Value: Copy>>(&mut self) -> C::Value {
        let bits = self.bits.checked_shr(self.width).unwrap_or(0) & low_bits(C::SHAPE.bits);
        self.width += C::SHAPE.bits;
        // SAFETY: these are the bits that `into_raw` gave.
        unsafe { C::from_raw(Raw::from_bits(bits)) }
    }
}
