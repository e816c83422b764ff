//! Macros that assign, declare or stand for a place, and code that a macro wrote.

use crate::prelude::*;

macro_rules! assign {
    ($place:expr, $value:expr) => {
        $place = $value
    };
}

macro_rules! declare {
    ($name:ident = $value:expr) => {
        let $name = $value;
    };
}

macro_rules! quoted {
    ($value:expr) => {
        stringify!($value)
    };
}

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

#[twice]
mod cases {
    #[inline_union]
    #[derive(Debug)]
    pub enum Item {
        Empty,
        Int(i32),
        Small(u8, u8),
        #[boxed]
        Pair(Tracked, Tracked),
    }

    fn pair(id: u32) -> Item {
        Item::Pair(Tracked::new(id), Tracked::new(id + 1))
    }

    #[as_written(Item)]
    pub fn a_macro_assigns_to_the_matched_variable() -> Item {
        let mut item = pair(1);
        if let Item::Pair(_first, _second) = item {
            effect(0);
        }
        assign!(item, pair(3));
        effect(1);
        item
    }

    #[as_written(Item)]
    pub fn a_macro_assigns_while_a_field_is_lent() -> Item {
        let mut item = Item::Int(1);
        if let Item::Int(n) = &mut item {
            *n += 1;
            assign!(item, Item::Small(3, 4));
        }
        item
    }

    #[as_written(Item)]
    pub fn a_macro_declares_a_value_over_a_reference() -> u32 {
        fn shadowed(item: &Item) -> u32 {
            effect(matches!(item, Item::Empty).into());
            declare!(item = pair(1));
            if let Item::Pair(_first, _second) = item {
                effect(2);
            }
            declare!(item = Item::Int(3));
            let Item::Int(n) = item else { return 0 };
            effect(n as u32) + u32::from(matches!(item, Item::Int(3)))
        }
        shadowed(&Item::Empty)
    }

    #[as_written(Item)]
    pub fn a_macro_that_is_a_place_is_not_moved() -> (i32, Item, Item) {
        let (number, both) = (Item::Int(1), pair(1));
        let n = match same!(number) {
            Item::Int(n) => n,
            _ => 0,
        };
        if let Item::Pair(ref first, _) = same!(both) {
            effect(first.id());
        }
        (n, number, both)
    }

    #[as_written(Item)]
    pub fn a_known_macro_is_a_temporary() -> u32 {
        match vec![pair(1), pair(3)].pop() {
            Some(Item::Pair(_, second)) => effect(second.id()),
            _ => 0,
        }
    }

    #[as_written(Item)]
    pub fn a_format_string_sees_what_was_written() -> String {
        let mut item = Item::Int(1);
        match &mut item {
            Item::Int(n) => {
                *n += 1;
                format!("{item:?}")
            }
            _ => String::new(),
        }
    }

    macro_rules! with_callers_name {
        ($theirs:ident) => {
            #[as_written(Item)]
            pub fn two_bindings_of_one_name() -> (u8, u8) {
                match Item::Small(1, 2) {
                    Item::Small(x, $theirs) if x < $theirs => (x, $theirs),
                    _ => (0, 0),
                }
            }

            #[as_written(Item)]
            pub fn two_variables_of_one_name() {
                let x = pair(1);
                let _between = Tracked::new(3);
                let $theirs = pair(4);
                if let Item::Pair(_first, _) = x {
                    effect(0);
                }
                if let Item::Pair(_, _second) = $theirs {
                    effect(1);
                }
            }
        };
    }

    with_callers_name!(x);

    #[as_written(Item)]
    pub fn texts() -> [String; 2] {
        let item = Item::Int(1);
        let failure =
            std::panic::catch_unwind(|| assert!(matches!(Item::Int(1), Item::Empty))).unwrap_err();
        let message = failure.downcast_ref::<&str>().map(|text| text.to_string());
        let message = message.or(failure.downcast_ref::<String>().cloned()).unwrap();
        [message, quoted!(matches!(&item, Item::Empty)).to_owned() + &format!("{item:?}")]
            // `#[twice]` changes the spaces.
            .map(|text| text.replace(' ', ""))
    }
}

compare! {
    a_macro_assigns_to_the_matched_variable,
    a_macro_assigns_while_a_field_is_lent,
    a_macro_declares_a_value_over_a_reference,
    a_macro_that_is_a_place_is_not_moved,
    a_known_macro_is_a_temporary,
    a_format_string_sees_what_was_written,
    two_bindings_of_one_name,
    two_variables_of_one_name,
}

/// Not by `compare!`, as the panic's report allocates for good.
#[test]
fn a_macro_sees_the_text_that_was_written() {
    assert_eq!(cases::marked::texts(), cases::plain::texts());
}
