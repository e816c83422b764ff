//! Forms that are refused by their spelling.

#![allow(unused)]

use modcons::{as_written, inline_union};

#[inline_union]
enum Item {
    Empty,
    Int(i32),
    #[boxed]
    Pair(String, String),
}

#[inline_union]
enum Other {
    Nothing,
    Text(String),
}

macro_rules! same {
    ($($tokens:tt)*) => { $($tokens)* };
}

#[as_written(Item)]
fn macro_in_a_pattern(item: Item) {
    if let Item::Int(same!(n)) = item {}
}

#[as_written(Item)]
fn let_in_a_guard(item: Item, limit: Option<i32>) {
    match item {
        Item::Int(n) if let Some(limit) = limit => {}
        _ => {}
    }
}

#[as_written(Item)]
fn too_many_alternatives(all: (Item, [(u8, u8); 10])) {
    #[rustfmt::skip]
    let (Item::Empty | Item::Int(_), [
        (a, 0) | (0, a), (b, 0) | (0, b), (c, 0) | (0, c), (d, 0) | (0, d), (e, 0) | (0, e),
        (f, 0) | (0, f), (g, 0) | (0, g), (h, 0) | (0, h), (i, 0) | (0, i), (j, 0) | (0, j),
    ]) = all else { return };
}

#[as_written(Item)]
fn parts_in_a_move_closure(both: (Item, String)) -> impl Fn() -> bool {
    move || matches!(both, (Item::Empty, _))
}

#[as_written(Item)]
fn temporary_in_a_temporary() {
    let (Item::Int(n), _) = (&Item::Int(1), &String::new()) else { return };
}

#[as_written(Item)]
fn borrowed_macro() {
    let Item::Int(n) = &same!(Item::Int(1)) else { return };
}

#[as_written(Item)]
fn missing_from_an_alternative(item: Item, n: i32) {
    if let Item::Int(n) | Item::Empty = item {}
}

#[as_written(Item)]
fn bound_twice(item: Item) {
    if let Item::Pair(text, text) = item {}
}

#[as_written(Item)]
fn alternatives_in_a_move_closure(both: (Item, String)) -> impl Fn() -> bool {
    move || matches!(both, (Item::Empty, _) | (Item::Int(_), _))
}

#[as_written(Item)]
fn glob_beside_another() {
    use Item::*;
    use std::cmp::Ordering::*;
    let _ = (Less, Greater);
}

#[as_written(Item)]
fn import_hidden_by_a_glob() {
    use Item::Empty;
    {
        use std::num::IntErrorKind::*;
        let _ = Empty;
    }
}

#[as_written(Item, Other)]
fn two_globs() {
    use Item::*;
    use Other::*;
    let _ = || Nothing;
}

#[as_written(Item)]
fn glob_in_unknown_tokens() {
    use Item::*;
    same!(let _empty: Item = Empty;);
}

#[as_written(Item)]
mod imports {
    use super::Item::*;

    #[cfg(any())]
    mod in_another_file;
}

fn main() {}
