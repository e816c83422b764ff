//! A variant needs no tag if a field of it has values that it never takes.

use crate::prelude::*;

fn non_zero(rng: &mut Rng) -> NonZero<usize> {
    NonZero::new(bits(rng) as usize).unwrap_or(NonZero::<usize>::MAX)
}

#[twice]
mod cases {
    #[inline_union(size = 16)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Origin {
        Any,
        Known(NonZero<usize>, NonZero<usize>),
        Line(u16),
        Unknown,
    }

    pub fn origin(rng: &mut Rng) -> Origin {
        let known = Origin::Known(non_zero(rng), non_zero(rng));
        [Origin::Any, known, Origin::Line(bits(rng) as u16), Origin::Unknown][rng.usize(..4)]
    }

    #[inline_union(size = 8)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Id {
        Full(u32, NonZero<u32>),
        Short(u16, u8),
        Letter(char),
        Missing,
    }

    pub fn id(rng: &mut Rng) -> Id {
        let generation = NonZero::new(bits(rng) as u32).unwrap_or(NonZero::<u32>::MIN);
        let full = Id::Full(bits(rng) as u32, generation);
        [full, Id::Short(bits(rng) as u16, rng.u8(..)), Id::Letter(letter(rng)), Id::Missing]
            [rng.usize(..4)]
    }

    #[inline_union]
    #[allow(deprecated, reason = "it gains nothing where an address has more bits")]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Counted {
        Both(Box<Tracked>, NonZero<u16>),
        Small(u32),
        Other(u32),
        Nothing,
    }

    pub fn counted(rng: &mut Rng) -> Counted {
        let count = NonZero::new(bits(rng) as u16).unwrap_or(NonZero::<u16>::MIN);
        match rng.u8(..4) {
            0 => Counted::Small(bits(rng) as u32),
            1 => Counted::Nothing,
            _ => Counted::Both(Box::new(Tracked::new(rng.u32(..3))), count),
        }
    }
}

use cases::marked::{Id, IdMut, Origin, OriginMut};

#[test]
fn they_behave_as_in_the_plain_enum() {
    has_size!(Origin, 16);
    has_size!(Id, 8);
    agrees!(cases::origin, prints, orders);
    agrees!(cases::id, prints, orders);
    agrees!(cases::counted, prints, orders);
    assert!(Origin::LAYOUT.to_string().contains("Known    no tag"), "{}", Origin::LAYOUT);
}

#[test]
fn the_field_that_tells_can_be_changed() {
    const ONE: NonZero<usize> = NonZero::<usize>::MIN;
    let (mut origin, mut id) =
        (const { Origin::Known(ONE, ONE) }, Id::Full(0, NonZero::<u32>::MAX));
    if let (OriginMut::Known(mut block, mut stamp), IdMut::Full(mut index, mut generation)) =
        (origin.view_mut(), id.view_mut())
    {
        (*block, *stamp) = (NonZero::<usize>::MAX, ONE.saturating_add(1));
        (*index, *generation) = (u32::MAX, NonZero::<u32>::MIN);
    }
    assert_eq!(origin.as_known(), Some((NonZero::<usize>::MAX, ONE.saturating_add(1))));
    assert_eq!(id.as_full(), Some((u32::MAX, NonZero::<u32>::MIN)));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_pointer_shares_its_word_with_that_field() {
    #[inline_union(size = 8)]
    enum Full {
        Both(Box<u8>, #[pack] Wide),
        Small(u32),
        Other(u32),
    }

    /// All 17 bits that an address leaves, less one value.
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Wide(u32);

    // SAFETY: the number is below the count, and is all there is to it.
    unsafe impl Pack for Wide {
        const SHAPE: modcons::pack::Shape = modcons::pack::Shape::values((1 << 17) - 1);

        fn into_raw(self) -> modcons::pack::Raw {
            modcons::pack::Raw::from_bits(self.0.into())
        }

        unsafe fn from_raw(raw: modcons::pack::Raw) -> Self {
            Self(raw.bits() as u32)
        }
    }

    for wide in [0, 1, (1 << 17) - 2].map(Wide) {
        assert_eq!(Full::Both(Box::new(7), wide).as_both(), Some((&7, wide)));
    }
    assert_eq!((Full::Small(!0).as_small(), Full::Other(0).as_other()), (Some(!0), Some(0)));
}
