//! A closure captures what it did, and drops it when it did.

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

    pub struct Holder {
        item: Item,
        other: Tracked,
    }

    fn pair(id: u32) -> Item {
        Item::Pair(Tracked::new(id), Tracked::new(id + 1))
    }

    #[as_written(Item)]
    pub fn move_takes_all_of_an_enum() {
        let item = pair(1);
        let closure = move || match item {
            Item::Pair(ref first, _) => effect(first.id()),
            _ => 0,
        };
        closure();
        drop(closure);
        effect(0);
    }

    #[as_written(Item)]
    pub fn move_takes_only_the_matched_field() -> u32 {
        let holder = Holder { item: pair(1), other: Tracked::new(3) };
        let closure = move || matches!(holder.item, Item::Pair(..));
        effect(closure().into());
        drop(closure);
        effect(holder.other.id())
    }

    #[as_written(Item)]
    pub fn a_rewritten_body_borrows_only_the_matched_field() -> (Item, Tracked) {
        let mut holder = Holder { item: Item::Int(1), other: Tracked::new(1) };
        let mut closure = || match &mut holder.item {
            Item::Int(n @ 0) | Item::Int(n) => *n += 1,
            _ => {}
        };
        holder.other = Tracked::new(2);
        closure();
        (holder.item, holder.other)
    }

    #[as_written(Item)]
    pub fn move_keeps_its_changes_between_calls() -> [i32; 2] {
        let mut item = Item::Int(1);
        let mut next = move || {
            let Item::Int(n) = &mut item else { return 0 };
            *n *= 2;
            *n
        };
        [next(), next()]
    }

    #[as_written(Item)]
    pub fn a_closure_sees_a_write_before_it() -> String {
        let mut item = Item::Int(1);
        let Item::Int(n) = &mut item else { return String::new() };
        *n += 1;
        let show = move || format!("{item:?}");
        show()
    }
}

compare! {
    move_takes_all_of_an_enum,
    move_takes_only_the_matched_field,
    a_rewritten_body_borrows_only_the_matched_field,
    move_keeps_its_changes_between_calls,
    a_closure_sees_a_write_before_it,
}
