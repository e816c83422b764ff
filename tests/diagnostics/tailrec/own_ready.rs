use std::sync::Mutex;
use std::task::Poll;

use modcons::tailrec_mod_constr;

static LOCK: Mutex<()> = Mutex::new(());

macro_rules! ready {
    ($polled:expr) => {
        match (Mutex::lock(&LOCK), $polled).1 {
            Poll::Ready(value) => value,
            Poll::Pending => return Poll::Pending,
        }
    };
}

#[tailrec_mod_constr]
fn again(poll: fn() -> Poll<bool>) -> Poll<()> {
    match ready!(poll()) {
        true => again(poll),
        false => Poll::Ready(()),
    }
}

fn main() {}
