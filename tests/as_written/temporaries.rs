//! A temporary lasts as long as it did: to the end of its statement, or of the block if a `let` extends it.

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union]
    #[derive(Debug)]
    pub enum Item {
        Empty,
        Int(i32),
        #[boxed]
        Pair(Tracked, Tracked),
    }

    #[stack_safe]
    #[derive(Debug)]
    pub enum Borrowing<'a> {
        One { tracked: &'a Tracked },
        More(Option<Box<Borrowing<'a>>>),
    }

    fn t(id: u32) -> Tracked {
        Tracked::new(id)
    }

    fn pair(id: u32) -> Item {
        Item::Pair(t(id), t(id + 1))
    }

    #[as_written(Item)]
    pub fn a_borrowed_one_lasts_to_the_end_of_the_block() -> u32 {
        let _older = t(1);
        let Item::Pair(first, _) = &pair(t(2).id()) else { return 0 };
        let Item::Pair(_, second) = &mut pair(4) else { return 0 };
        let Item::Pair(ref third, _) = pair(6) else { return 0 };
        let _younger = t(8);
        *second = t(9);
        effect(first.id() + third.id())
    }

    #[as_written(Item)]
    pub fn all_of_it_lasts_if_a_field_is_borrowed() -> u32 {
        let Item::Pair(first, _) = &(t(1), pair(2)).1 else { return 0 };
        let Item::Pair(_, ref second) = (pair(4), t(6)).0 else { return 0 };
        effect(first.id() + second.id())
    }

    #[as_written(Item)]
    pub fn it_lasts_though_nothing_is_bound() {
        let Item::Pair(..) = &pair(1) else { return };
        effect(0);
        let Item::Pair(..) = pair(3) else { return };
        effect(1);
    }

    #[as_written(Item)]
    pub fn it_is_dropped_before_the_else_block() -> u32 {
        'borrowed: {
            let Item::Int(_n) = &pair(1) else {
                effect(0);
                break 'borrowed;
            };
        }
        let Item::Int(ref _n) = pair(3) else { return effect(1) };
        0
    }

    #[as_written(Item)]
    pub fn an_argument_ends_with_the_statement() -> u32 {
        fn pass<'a>(item: &'a Item, _: &Tracked) -> &'a Item {
            item
        }
        let item = pair(1);
        let Item::Pair(first, _) = pass(&item, &t(3)) else { return 0 };
        effect(first.id())
    }

    #[as_written(Borrowing)]
    pub fn a_variant_with_braces_extends_its_fields() -> String {
        let one = Borrowing::One { tracked: &t(1) };
        effect(0);
        format!("{one:?}")
    }

    #[as_written(Item)]
    pub fn that_of_a_condition_lasts_through_its_block() {
        if let Item::Int(n) = Item::Int(t(1).id() as i32) {
            effect(n as u32);
        }
        if let Item::Empty = pair(t(2).id()) {
            effect(0);
        } else {
            effect(1);
        }
        let mut items = vec![Item::Empty, pair(4)];
        while let (Some(Item::Pair(first, _)), _) = (items.pop(), t(6)) {
            effect(first.id());
        }
    }
}

compare! {
    a_borrowed_one_lasts_to_the_end_of_the_block,
    all_of_it_lasts_if_a_field_is_borrowed,
    it_lasts_though_nothing_is_bound,
    it_is_dropped_before_the_else_block,
    an_argument_ends_with_the_statement,
    a_variant_with_braces_extends_its_fields,
    that_of_a_condition_lasts_through_its_block,
}
