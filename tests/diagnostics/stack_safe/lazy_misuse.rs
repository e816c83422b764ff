use std::pin::{Pin, pin};
use std::rc::Rc;

use modcons::{Deep, stack_safe};

#[stack_safe]
async fn mistyped(n: u32) -> u32 {
    if n == 0 { "zero" } else { mistyped(n - 1).await }
}

#[stack_safe]
async fn local(n: u32) {
    let shared = Rc::new(n);
    local(n - 1).await;
    drop(shared);
}

fn send(_: impl Send) {}

fn is_not_send() {
    send(local(1));
}

fn stays_pinned() {
    let deep = pin!(Deep::new(async {}));
    let _ = Pin::into_inner(deep);
}

fn main() {}
