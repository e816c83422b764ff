#![allow(unused)]

use std::cell::Cell;

use modcons::{as_written, inline_union};

#[inline_union]
#[derive(Clone)]
enum Local<T> {
    Nil,
    #[shared]
    One(T),
}

#[inline_union]
#[derive(Clone)]
enum Atomic<T> {
    Nil,
    #[shared(sync)]
    One(T),
}

fn is_send(_: impl Send) {}

fn unpacked<T>(list: Local<T>) {
    list.unpack();
}

#[as_written(Local)]
fn written_to<T>(list: &mut Local<T>) {
    if let Local::One(item) = list {}
}

fn main() {
    is_send(Local::One(1));
    is_send(Atomic::One(Cell::new(1)));
}
