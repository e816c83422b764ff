//! Variants in arrays, which rustc drops in another order once an element may have moved.

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union]
    #[derive(Debug)]
    pub enum Item {
        Int(i32),
        #[boxed]
        Pair(Tracked, Tracked),
    }

    #[inline_union]
    #[derive(Debug)]
    pub enum Word {
        Number(i16),
        Letter(char),
    }

    fn pair(id: u32) -> Item {
        Item::Pair(Tracked::new(id), Tracked::new(id + 1))
    }

    #[as_written(Item)]
    pub fn a_test_or_a_copy_moves_no_element() -> i32 {
        let items = [pair(1), Item::Int(3), pair(4)];
        if let [Item::Pair(..), .., Item::Pair(_, _)] = [pair(6), pair(8), pair(10)] {
            effect(0);
        }
        match items {
            [Item::Pair(..), Item::Int(n), _] => n,
            _ => 0,
        }
    }

    #[as_written(Item)]
    pub fn a_whole_element_moves() -> Option<Item> {
        let items = [pair(1), pair(3), pair(5), Item::Int(7)];
        match items {
            [_, whole, _, Item::Int(7)] => Some(whole),
            _ => None,
        }
    }

    #[as_written(Item)]
    pub fn elements_are_borrowed() -> [Item; 3] {
        let mut items = [Item::Int(1), pair(2), Item::Int(4)];
        if let [Item::Int(first), Item::Pair(own, _), Item::Int(last)] = &mut items {
            std::mem::swap(first, last);
            *own = Tracked::new(5);
        }
        if let [_, Item::Pair(ref own, _), _] = items {
            effect(own.id());
        }
        items
    }

    #[as_written(Word)]
    pub fn a_harmless_element_is_taken_apart() -> String {
        let words = [Word::Letter('a'), Word::Number(1), Word::Letter('b')];
        match words {
            [Word::Letter(first), Word::Number(n), Word::Letter(last)] => {
                format!("{first}{n}{last}")
            }
            _ => String::new(),
        }
    }
}

compare! {
    a_test_or_a_copy_moves_no_element,
    a_whole_element_moves,
    elements_are_borrowed,
    a_harmless_element_is_taken_apart,
}
