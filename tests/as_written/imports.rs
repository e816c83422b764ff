//! Under `use Type::*`, each name means what it did.

use crate::prelude::*;

mod other {
    pub const LIMIT: i32 = 7;

    pub struct Meters(pub i32);
}

#[twice]
mod cases {
    #[inline_union]
    #[derive(Debug)]
    pub enum Item {
        Empty,
        Int(i32),
        Flag(bool),
        Text(String),
    }

    #[inline_union]
    #[derive(Debug)]
    #[allow(non_camel_case_types)]
    pub enum Odd {
        lower,
        None,
        Int(#[bits(24)] i32),
    }

    fn samples() -> [Item; 4] {
        [Item::Empty, Item::Int(7), Item::Int(8), Item::Flag(true)]
    }

    #[as_written(Item)]
    pub fn a_glob_hides_an_item_outside_its_block() -> [u8; 4] {
        struct Empty;
        samples().map(|item| {
            use Item::*;
            match item {
                Empty => 1,
                _ => 0,
            }
        })
    }

    #[as_written(Item)]
    pub fn an_item_beside_the_glob_hides_a_variant() -> i32 {
        use Item::*;
        struct Int(i32, i32);
        let Int(a, b) = Int(1, 2);
        if let Flag(true) = Flag(a < b) { a } else { b }
    }

    #[as_written(Item)]
    pub fn a_type_does_not_hide_a_variant() -> [u8; 4] {
        use Item::*;
        struct Empty {
            size: u8,
        }
        let Empty { size } = Empty { size: 3 };
        samples().map(|item| match item {
            Empty => size,
            Int(_) | Flag(_) | Text(_) => 0,
        })
    }

    #[as_written(Item)]
    pub fn constants_and_imports_are_no_variants() -> [i32; 4] {
        use crate::imports::other::{LIMIT, Meters};
        use Item::*;
        const ONE_MORE: i32 = LIMIT + 1;
        samples().map(|item| match (item, Meters(5)) {
            (Int(LIMIT), Meters(n)) => n,
            (Int(ONE_MORE), _) => 2,
            _ => 0,
        })
    }

    #[as_written(Item)]
    pub fn a_const_parameter_is_no_variant() -> Item {
        fn scale<const N: i32>(item: Item) -> Item {
            use Item::*;
            if let Int(n) = item { Int(n * N) } else { Empty }
        }
        scale::<3>(Item::Int(2))
    }

    #[as_written(Odd)]
    pub fn odd_names_are_imported_by_name() -> [i32; 3] {
        use Odd::{Int, None, lower};
        [lower, None, Int(3)].map(|odd| match odd {
            lower => 1,
            None => 2,
            Int(n) => n,
        })
    }

    #[as_written(Item)]
    pub fn an_inner_module_has_its_own_names() -> (i32, Item) {
        use Item::*;
        mod inner {
            pub fn parse() -> i32 {
                use std::num::Wrapping as Int;
                let Int(n) = Int(i32::MAX) + Int(1);
                n
            }
        }
        (inner::parse(), Int(1))
    }

    #[as_written(Item)]
    mod outer {
        use super::Item::*;

        pub mod inner {
            pub fn is_empty(item: &super::super::Item) -> bool {
                #[allow(unused_imports, reason = "its variants are spelled out")]
                use super::*;
                matches!(item, Empty)
            }
        }
    }

    pub fn an_inner_module_imports_its_parents_variants() -> [bool; 4] {
        samples().each_ref().map(outer::inner::is_empty)
    }

    #[inline_union]
    #[derive(Debug)]
    pub enum List<'a, K: Ord, V> {
        Nil,
        #[boxed]
        Cons(&'a K, V, Box<List<'a, K, V>>),
    }

    #[as_written(List)]
    pub fn a_generic_type_is_only_built() -> List<'static, u8, char> {
        use List::*;
        Cons(&1, 'a', Box::new(Nil))
    }
}

compare! {
    a_glob_hides_an_item_outside_its_block,
    an_item_beside_the_glob_hides_a_variant,
    a_type_does_not_hide_a_variant,
    constants_and_imports_are_no_variants,
    a_const_parameter_is_no_variant,
    odd_names_are_imported_by_name,
    an_inner_module_has_its_own_names,
    an_inner_module_imports_its_parents_variants,
    a_generic_type_is_only_built,
}
