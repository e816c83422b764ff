//! What the planner knows about one field.

use super::{Address, Size};

pub(crate) const WORD: u32 = usize::BITS;

/// The number whose `count` lowest bits are set.
pub(crate) const fn low_bits(count: u32) -> u128 {
    if count == 0 { 0 } else { u128::MAX >> (u128::BITS - count) }
}

#[derive(Clone, Copy)]
pub(crate) enum Pointer {
    None,
    Thin,
    /// With a length or a vtable, which takes the word after the address.
    Wide,
}

/// How a field may be made smaller than its bits.
#[derive(Clone, Copy)]
pub(crate) enum Slack {
    None,
    /// An integer that goes to the heap when it is large.
    Integer {
        is_signed: bool,
    },
    /// An `f64` that gives up a few NaNs, to the heap or altogether.
    Float {
        spills: bool,
    },
}

/// The room that a [`Pack`](crate::Pack) type needs: some bits, or a pointer.
#[derive(Clone, Copy)]
pub struct Shape {
    pub(crate) bits: u32,
    /// The first and last of a run of patterns of those bits that no value has.
    pub(crate) spare: Option<(u128, u128)>,
    pub(crate) pointer: Pointer,
    pub(crate) may_be_null: bool,
    /// How many low bits of the address are zero whatever it points to.
    pub(crate) zero_bits: u32,
    pub(crate) slack: Slack,
    /// Whether the type can be stored only as it is.
    pub(crate) is_whole: bool,
    /// That of a whole type, in bytes.
    pub(crate) alignment: usize,
    /// The storage of a whole type that is a union.
    pub(crate) nested: Size,
}

impl Shape {
    /// A value that is a number below 2 to the power of `count`.
    #[must_use]
    pub const fn bits(count: u32) -> Self {
        Self {
            bits: count,
            spare: None,
            pointer: Pointer::None,
            may_be_null: false,
            zero_bits: 0,
            slack: Slack::None,
            is_whole: count > u128::BITS,
            alignment: 1,
            nested: Size::UNPACKED,
        }
    }

    /// A value that is a number below `count`. An `Option` of it can use the next number.
    ///
    /// # Panics
    ///
    /// If `count` is zero.
    #[must_use]
    pub const fn values(count: u128) -> Self {
        let bits = u128::BITS - (count - 1).leading_zeros();
        let spare = if count.is_power_of_two() { None } else { Some((count, low_bits(bits))) };
        Self { spare, ..Self::bits(bits) }
    }

    /// A value that is a pointer to a `T`, and is never null.
    #[must_use]
    pub const fn pointer<T: ?Sized>() -> Self {
        let words = size_of::<*const T>() / size_of::<usize>();
        let pointer = if words == 1 { Pointer::Thin } else { Pointer::Wide };
        Self { pointer, is_whole: words > 2, ..Self::bits(0) }
    }

    /// A pointer whose allocation is aligned to a word, whatever it holds.
    pub(crate) const fn word_aligned(self) -> Self {
        Self { zero_bits: align_of::<usize>().ilog2(), ..self }
    }

    #[expect(clippy::cast_possible_truncation, reason = "it is capped first")]
    pub(crate) const fn whole<T>() -> Self {
        let bytes = if size_of::<T>() < 1 << 20 { size_of::<T>() as u32 } else { 1 << 20 };
        Self { is_whole: true, alignment: align_of::<T>(), ..Self::bits(8 * bytes) }
    }

    /// The size of a type whose shape came from `whole`.
    pub(crate) const fn bytes(self) -> usize {
        self.bits as usize / 8
    }

    /// The shape of a union with these fields as a number, if it is only a head and has no pointer.
    pub(crate) const fn of_head(size: Size, fields: &[Self]) -> Option<Self> {
        let mut field = 0;
        while field < fields.len() {
            if fields[field].is_whole || fields[field].has_pointer() {
                return None;
            }
            field += 1;
        }
        let spare = match size.vacancy {
            _ if !size.is_packed() || size.tail_words > 0 => return None,
            Some(vacancy) => Some((vacancy.start, vacancy.last())),
            None if size.has_niche => Some((0, 0)),
            None => None,
        };
        Some(Self { spare, ..Self::bits(size.room().head_bits) })
    }

    pub(crate) const fn has_pointer(self) -> bool {
        !matches!(self.pointer, Pointer::None)
    }

    /// The bits that stand for `None` in an `Option` of this. `None` if a null pointer does.
    pub(crate) const fn none(self) -> Option<u128> {
        match self.spare {
            _ if self.has_pointer() && !self.may_be_null => None,
            Some((first, _)) => Some(first),
            None => Some(low_bits(if self.is_whole { 0 } else { self.bits }).wrapping_add(1)),
        }
    }

    /// The shape of an `Option` of this.
    pub(crate) const fn optional(self) -> Self {
        match (self.none(), self.spare) {
            (None, _) => Self { may_be_null: true, ..self },
            (_, Some((first, last))) => {
                Self { spare: if first < last { Some((first + 1, last)) } else { None }, ..self }
            }
            _ if self.is_whole || self.bits == u128::BITS => {
                Self { bits: self.bits + 1, is_whole: true, ..self }
            }
            (Some(none), None) => {
                let spare = if none > 1 { Some((none + 1, low_bits(self.bits + 1))) } else { None };
                Self { bits: self.bits + 1, spare, ..self }
            }
        }
    }

    /// Whether a place that was planned for `planned` can hold this.
    pub(crate) const fn is_like(self, planned: Self) -> bool {
        let has_same_spare = match (self.spare, planned.spare) {
            (Some((first, last)), Some(planned)) => first == planned.0 && last >= planned.1,
            (_, planned) => planned.is_none(),
        };
        has_same_spare
            && self.bits == planned.bits
            && self.pointer as u8 == planned.pointer as u8
            && self.may_be_null == planned.may_be_null
            && self.is_whole == planned.is_whole
            && self.alignment == planned.alignment
    }
}

pub(super) const fn has_whole(shapes: &[Shape]) -> bool {
    let mut field = 0;
    while field < shapes.len() && !shapes[field].is_whole {
        field += 1;
    }
    field < shapes.len()
}

/// All the bits of these fields, with nothing left out.
pub(super) const fn total_bits(shapes: &[Shape]) -> u32 {
    let (mut bits, mut field) = (0, 0);
    while field < shapes.len() {
        let shape = shapes[field];
        let address = Address::without(shape.zero_bits).width();
        bits += shape.bits
            + match shape.pointer {
                Pointer::None => 0,
                Pointer::Thin => address,
                Pointer::Wide => address + WORD,
            };
        field += 1;
    }
    bits
}
