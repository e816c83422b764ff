use std::cell::Cell;

use modcons::fork;

fn share_a_cell(left: &Cell<u8>, right: &Cell<u16>) {
    fork(|| left.set(1), || ());
    fork(|| (), || right.set(2));
}

fn return_what_cannot_be_sent() {
    fork(std::ptr::null::<u8>, || ());
    fork(|| (), std::ptr::null::<u16>);
}

fn main() {}
