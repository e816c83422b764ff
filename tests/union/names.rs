//! No trait or item beside a union changes what it does.

use crate::prelude::*;

#[twice]
mod cases {
    among_hostile_names! {
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, modcons::Pack, serde::Serialize)]
        pub enum Shade {
            Clear,
            Mixed(u8, bool),
        }

        #[derive(Clone, Debug, PartialEq, PartialOrd, modcons::Pack, serde::Serialize)]
        pub struct Name(pub Rc<char>);

        #[inline_union(size = 16)]
        #[derive(Clone, Debug, PartialEq, PartialOrd, serde::Serialize)]
        pub enum Node {
            End,
            Large(#[spill] u64),
            Shared(Rc<u8>),
            Maybe(Option<Box<u8>>),
            Own(#[pack] Shade, #[pack(pointer)] Name),
            #[boxed]
            More(u8, Box<Node>),
        }

        #[inline_union(size = 64)]
        #[derive(Clone, Debug, PartialEq, PartialOrd)]
        pub enum Loose {
            Items(Vec<Loose>),
            Count(Tracked),
        }

        #[inline_union(size = 8)]
        pub enum Labelled {
            Small { #[bits(5)] draft: u8, this: bool, value: char },
            Maybe(Option<Box<u8>>),
        }

        pub fn node(rng: &mut Rng) -> Node {
            match rng.u8(..6) {
                0 => Node::End,
                1 => Node::Large(crate::samples::bits(rng)),
                2 => Node::Shared(Rc::new(rng.u8(..))),
                3 => Node::Maybe(maybe(rng, |rng| Box::new(rng.u8(..)))),
                4 => Node::Own(Shade::Mixed(rng.u8(..), rng.bool()), Name(Rc::new(letter(rng)))),
                _ => Node::More(rng.u8(..), Box::new(node(rng))),
            }
        }

        pub fn loose(rng: &mut Rng) -> Loose {
            let count = Loose::Count(Tracked::new(rng.u32(..3)));
            if rng.bool() { count } else { Loose::Items(vec![count]) }
        }
    }
}

macro_rules! tests {
    ($($module:ident)*) => {$(
        #[test]
        fn $module() {
            mod copies {
                pub use super::cases::{marked::$module as marked, plain::$module as plain};
            }
            use copies::marked::{Labelled, LabelledMut, LabelledOwned};

            agrees!(copies::node, prints, serialises);
            agrees!(copies::loose, prints);

            let mut node = Labelled::Small(1, true, 'a');
            if let LabelledMut::Small { mut draft, .. } = node.view_mut() {
                *draft = 31;
            }
            assert_eq!(node.as_small(), Some((31, true, 'a')));
            node.update(|owned| *owned = LabelledOwned::Maybe(Some(Box::new(1))));
            if let LabelledMut::Maybe(Some(byte)) = node.view_mut() {
                *byte += 1;
            }
            assert!(node.is_maybe() && node.as_maybe() == Some(Some(&2)));
        }
    )*};
}

tests!(by_value by_reference by_mutable_reference);
