//! The derives follow the discriminants and the order of fields, as rustc's do.

use crate::prelude::*;

/// Logs each comparison.
#[derive(Clone, Debug, Eq, PartialOrd, Ord)]
pub struct Watched(u32);

impl PartialEq for Watched {
    fn eq(&self, other: &Self) -> bool {
        effect(self.0) == other.0
    }
}

impl std::hash::Hash for Watched {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        effect(self.0).hash(state);
    }
}

#[twice]
mod cases {
    const BASE: i8 = -3;

    #[inline_union]
    #[allow(deprecated, reason = "it gains nothing on a 32-bit target")]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[repr(i8)]
    pub enum Ranked {
        High(u8) = 100,
        Low(Box<Watched>, bool) = BASE,
        Next(Rc<Watched>),
        #[boxed]
        Cell(Watched, u8, Tracked, Tracked) = 7,
    }

    pub fn ranked(rng: &mut Rng) -> Ranked {
        match (rng.u8(..4), Watched(rng.u32(..2))) {
            (0, _) => Ranked::High(rng.u8(..2)),
            (1, watched) => Ranked::Low(Box::new(watched), rng.bool()),
            (2, watched) => Ranked::Next(Rc::new(watched)),
            (_, watched) => Ranked::Cell(watched, rng.u8(..2), Tracked::new(1), Tracked::new(2)),
        }
    }
}

#[test]
fn explicit_discriminants_and_the_order_of_effects() {
    agrees!(cases::ranked, prints, orders);
    assert_eq!(cases::marked::RankedTag::ALL.map(|tag| tag as i8), [100, -3, -2, 7]);
}

#[test]
fn stack_safe_beside_it_changes_nothing() {
    #[modcons::stack_safe]
    #[inline_union]
    #[derive(Clone, Debug)]
    enum Above {
        End,
        #[boxed]
        More(Above),
    }

    #[inline_union]
    #[modcons::stack_safe]
    #[derive(Clone, Debug)]
    enum Below {
        End,
        #[boxed]
        More(Below),
    }

    let (AboveOwned::More(above), BelowOwned::More(below)) =
        (Above::More(Above::End).unpack(), Below::More(Below::End).unpack())
    else {
        panic!()
    };
    assert!(above.is_end() && below.is_end());
}
