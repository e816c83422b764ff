use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

use modcons::{InlineOption, Sentinel};

#[derive(Clone, Copy, Sentinel)]
struct Local(u32, PhantomData<*const ()>);

fn send<T: Send>() {}
fn share<T: Sync>() {}
fn copy<T: Copy>() {}

fn main() {
    send::<InlineOption<Rc<u8>>>();
    send::<InlineOption<Local>>();
    share::<InlineOption<&Cell<u8>>>();
    copy::<InlineOption<&mut u8>>();
}
