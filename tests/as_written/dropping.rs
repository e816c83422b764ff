//! What a pattern binds, and what it leaves, is dropped when it was.

use std::cmp::Ordering;

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union]
    #[derive(Debug)]
    pub enum Item {
        Empty,
        #[boxed]
        Three(Tracked, Tracked, Tracked),
        #[boxed]
        Named {
            first: Tracked,
            second: Tracked,
            third: Tracked,
        },
        #[boxed]
        Nested(Tracked, Option<(Tracked, Tracked)>, u8),
    }

    #[stack_safe]
    #[derive(Debug)]
    pub enum Chain {
        End,
        Link(Tracked, Box<Chain>),
        Holds(Tracked, Item, Tracked),
    }

    #[stack_safe]
    #[derive(Debug)]
    pub struct Node {
        #[flat]
        label: Tracked,
        children: Vec<Node>,
        #[flat]
        note: Tracked,
    }

    #[stack_safe]
    #[derive(Debug)]
    pub struct Wrapper(#[flat] Tracked, Option<Box<Wrapper>>);

    fn t(id: u32) -> Tracked {
        Tracked::new(id)
    }

    fn three(id: u32) -> Item {
        Item::Three(t(id), t(id + 1), t(id + 2))
    }

    #[as_written(Item)]
    fn named(id: u32) -> Item {
        Item::Named { third: t(id + 2), first: t(id), second: t(id + 1) }
    }

    #[as_written(Item)]
    pub fn bindings_drop_last_first() {
        if let (before, Item::Three(a, b, c), after) = (t(1), three(2), t(5)) {
            effect(t(6).id() + before.id() + a.id() + b.id() + c.id() + after.id());
        }
        match named(10) {
            Item::Named { third, first, second } => t(third.id() + first.id() + second.id()).id(),
            _ => 0,
        };
    }

    #[as_written(Item)]
    pub fn what_is_left_drops_with_its_variable() {
        let (_older, item, _younger) = (t(1), three(2), t(5));
        let (other, _last) = (named(10), t(6));
        match item {
            Item::Three(_, _middle, _) => effect(0),
            _ => 0,
        };
        let Item::Named { second, .. } = other else { return };
        drop(second);
        effect(1);
    }

    #[as_written(Item)]
    pub fn what_is_left_drops_with_its_parameter() -> u32 {
        fn function(_before: Tracked, item: Item, mut after: Tracked) -> u32 {
            after.0 += 20;
            let _local = t(7);
            if let Item::Three(_first, ..) = item {
                effect(0);
            }
            t(8).id()
        }
        let closure = |item: Box<Item>, _after: Tracked| match *item {
            Item::Three(.., last) => effect(last.id()),
            _ => 0,
        };
        for (item, _after) in [(three(30), t(33))] {
            if let Item::Three(_, _, _last) = item {}
            effect(1);
        }
        function(t(1), three(2), t(5)) + closure(Box::new(three(10)), t(13))
    }

    #[as_written(Item)]
    pub fn what_is_left_drops_with_its_temporary() -> u32 {
        let sum = match three(t(9).id()) {
            Item::Three(_, middle, _) => middle.id(),
            _ => 0,
        } + effect(1);
        let Some(Item::Named { first: _kept, .. }) = Some(named(t(20).id())) else { return 0 };
        if let (Item::Three(_first, ..), _) = (three(30), t(33)) {
            effect(2);
        }
        if let Item::Named { first, .. } = three(t(40).id()) {
            first.id()
        } else {
            effect(3)
        };
        let _local = t(50);
        match (three(60), three(70)) {
            (Item::Three(_, a, _), Item::Three(b, _, _)) => sum + a.id() + b.id(),
            _ => 0,
        }
    }

    #[as_written(Chain)]
    pub fn what_is_left_drops_on_assignment() {
        let link = |id, rest| Chain::Link(t(id), Box::new(rest));
        let mut chain = link(1, link(2, link(3, Chain::End)));
        while let Chain::Link(_, rest) = chain {
            effect(0);
            chain = *rest;
            effect(1);
        }
    }

    #[as_written(Item, Chain)]
    pub fn what_is_left_drops_in_order_at_any_depth() {
        let item = Item::Nested(t(1), Some((t(2), t(3))), 0);
        let chain = Chain::Holds(t(4), three(5), t(8));
        if let Item::Nested(_, Some((_, _second)), 0) = item {
            effect(0);
        }
        if let Chain::Holds(_, Item::Three(_, _middle, _), _) = chain {
            effect(1);
        }
        match (three(10), Item::Empty) {
            (Item::Empty, Item::Three(_, _own, _)) | (Item::Three(_own, ..), Item::Empty) => {
                effect(2)
            }
            _ => 0,
        };
        effect(3);
    }

    #[as_written(Item)]
    pub fn nothing_moves_before_the_guard_has_passed() -> Item {
        let item = three(1);
        match item {
            Item::Three(a, _, _) if effect(a.id()) == 0 => Item::Empty,
            Item::Three(_, b, _) if effect(b.id()) == 0 => Item::Empty,
            _ => item,
        }
    }

    #[as_written(Node, Wrapper)]
    pub fn a_marked_struct_is_taken_apart() -> (Vec<Node>, Tracked) {
        let leaf = Node { label: t(1), children: Vec::new(), note: t(2) };
        let node = Node { label: t(3), children: vec![leaf], note: t(4) };
        let Node { children, .. } = node;
        let Wrapper(label, _) = Wrapper(t(5), Some(Box::new(Wrapper(t(6), None))));
        effect(0);
        (children, label)
    }

    #[as_written(Item)]
    pub fn what_is_left_drops_after_the_parts_before_it() {
        let three = |id| Item::Three(t(id), t(id + 1), t(id + 2));
        match (t(1), Ordering::Less, three(2), Some(t(5)), three(6), t(9)) {
            (_, Ordering::Less, Item::Three(..), Some(_), Item::Three(_, kept, _), _) => {
                effect(kept.id())
            }
            _ => 0,
        };
        effect(0);
    }
}

compare! {
    bindings_drop_last_first,
    what_is_left_drops_with_its_variable,
    what_is_left_drops_with_its_parameter,
    what_is_left_drops_with_its_temporary,
    what_is_left_drops_on_assignment,
    what_is_left_drops_in_order_at_any_depth,
    nothing_moves_before_the_guard_has_passed,
    a_marked_struct_is_taken_apart,
    what_is_left_drops_after_the_parts_before_it,
}
