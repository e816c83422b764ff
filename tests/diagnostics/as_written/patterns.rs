//! Patterns that do not fit their type or their value.

#![allow(unused, non_camel_case_types)]

use modcons::{as_written, inline_union, tailrec_mod_constr};

#[inline_union]
enum Item {
    Empty,
    Flag(bool),
    Text(String),
    #[boxed]
    Link { id: u32, next: Item },
}

#[inline_union]
enum Odd {
    lower,
    Text(String),
}

mod types {
    pub struct Empty {}
}

#[as_written(Item)]
fn missing_variant(item: &Item) {
    match item {
        Item::Empty | Item::Flag(_) | Item::Link { .. } => {}
    }
}

#[as_written(Item)]
fn missing_value(item: Option<Item>) {
    match item {
        Some(Item::Flag(true) | Item::Empty | Item::Text(_) | Item::Link { .. }) | None => {}
    }
}

#[as_written(Item)]
fn refutable_let(item: Item) {
    let Item::Text(text) = item;
}

#[as_written(Item)]
fn missing_field(item: &Item) {
    if let Item::Link { id } = item {}
}

#[as_written(Item)]
fn another_type(number: u8) {
    if let Item::Empty = number {}
}

#[as_written(Odd)]
fn glob_misses_a_variant(odd: Odd) {
    use Odd::*;
    if let Text(_) = odd {}
}

#[as_written(Odd)]
fn glob_misses_the_only_pattern(odd: Odd) {
    use Odd::*;
    if let lower = odd {}
}

macro_rules! is_empty {
    ($item:expr) => {
        matches!($item, Empty)
    };
}

#[as_written(Item)]
fn import_that_a_macro_needs(item: Item) -> bool {
    use Item::Empty;
    is_empty!(item)
}

#[inline_union]
enum Only {
    #[boxed]
    Both(String, String),
}

#[as_written(Only)]
fn one_variant_in_a_move_closure(only: Only) -> impl Fn() -> bool {
    move || matches!(only, Only::Both(ref first, _) if first.is_empty())
}

#[as_written(Item)]
fn imported_type_of_a_variants_name(item: Item) {
    use Item::*;
    use types::Empty;
    if let Empty = item {}
}

#[as_written(Item)]
fn variable_in_capitals(item: Item) {
    if let Item::Flag(Set) = item {}
}

#[as_written(Item)]
fn moved_out_of_a_capture(item: Item) -> impl FnOnce() -> String {
    || if let Item::Text(text) = item { text } else { String::new() }
}

#[as_written(Item)]
#[tailrec_mod_constr]
fn fields_out_of_order(id: u32) -> Item {
    if id == 0 { Item::Empty } else { Item::Link { next: fields_out_of_order(id - 1), id: 0 } }
}

fn main() {}
