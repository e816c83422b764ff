use std::cell::Cell;
use std::rc::Rc;

use modcons::inline_union;

#[inline_union]
enum Value {
    Int(i32),
    Text(Rc<String>),
    Pair(u8, u8),
}

#[inline_union]
enum Slot<'a> {
    Full(&'a Cell<&'a u8>),
    Empty(u8),
}

fn send(value: Value) {
    std::thread::spawn(move || drop(value));
}

fn outlive() -> usize {
    let value = Value::Text(Rc::default());
    let text = value.as_text().unwrap();
    drop(value);
    text.len()
}

fn shorten<'short>(slot: Slot<'static>, _: &'short u8) -> Slot<'short> {
    slot
}

fn read_while_writing(mut value: Value) {
    let ValueMut::Int(mut int) = value.view_mut() else { return };
    *int += value.as_int().unwrap();
}

#[inline_union]
enum Bytes {
    Pair(u8, #[bits(7)] u8),
    Nothing,
}

fn write_one_word_on_two_threads(mut bytes: Bytes) {
    let BytesMut::Pair(mut first, mut second) = bytes.view_mut() else { return };
    std::thread::scope(|scope| {
        scope.spawn(move || *first += 1);
        *second += 1;
    });
}

fn main() {}
