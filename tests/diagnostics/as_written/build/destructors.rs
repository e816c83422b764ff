//! What would be dropped at another time, or not at all.

#![allow(unused)]

use modcons::{as_written, inline_union};

struct Loud;

impl Drop for Loud {
    fn drop(&mut self) {}
}

struct Guard(u8);

impl Drop for Guard {
    fn drop(&mut self) {}
}

#[inline_union]
enum Item {
    Empty,
    #[boxed]
    Pair(Loud, Loud),
    #[boxed]
    Guarded(Loud, Guard),
}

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

#[as_written(Item)]
fn left_in_a_field(both: (Loud, Item)) {
    if let Item::Pair(first, _) = both.1 {}
}

#[as_written(Item)]
fn left_where_a_macro_assigns(mut item: Item) {
    if let Item::Pair(first, _) = item {}
    assign!(item, Item::Empty);
}

macro_rules! log {
    ($place:expr) => {
        $place = Item::Empty
    };
}

#[as_written(Item)]
fn left_where_a_look_alike_assigns(mut item: Item) {
    if let Item::Pair(first, _) = item {}
    log!(item);
}

#[as_written(Item)]
fn left_where_a_macro_declares(item: Item) {
    declare!(item = Item::Empty);
    if let Item::Pair(first, _) = item {}
}

#[as_written(Item)]
fn element_of_an_array(items: [Item; 3]) {
    if let [_, Item::Pair(first, second), _] = items {}
}

#[as_written(Item)]
fn field_with_a_destructor(item: Item) {
    if let Item::Guarded(loud, Guard(number)) = item {}
}

fn main() {
    left_in_a_field((Loud, Item::Empty));
    left_where_a_macro_assigns(Item::Empty);
    left_where_a_look_alike_assigns(Item::Empty);
    left_where_a_macro_declares(Item::Empty);
    element_of_an_array([Item::Empty, Item::Empty, Item::Empty]);
    field_with_a_destructor(Item::Empty);
}
