#![deny(deprecated)]

use std::iter::{Peekable, empty};

use modcons::stack_safe;

trait Named {}
impl<T> Named for T {}

type Ids = Box<dyn Iterator<Item = u32>>;

// These recurse, so they are errors.

#[stack_safe]
fn bounded(n: u32) -> impl Iterator<Item = u32> + Named {
    (0..n).flat_map(|n| Box::new(bounded(n)) as Ids)
}

#[stack_safe]
fn fixed(n: u32) -> impl IntoIterator<Item = u32, IntoIter = Ids> {
    Box::new((0..n).flat_map(fixed)) as Ids
}

#[stack_safe]
fn own_result(n: u32) -> impl Iterator<Item = u32> {
    if n > 9 { own_result(9) } else { Box::new((0..n).flat_map(own_result)) as Ids }
}

#[stack_safe]
async fn awaited(n: u32) -> impl Iterator<Item = u32> {
    if n > 9 {
        return Box::pin(awaited(9)).await;
    }
    Box::new(Box::pin(awaited(n + 1)).await) as Ids
}

// These may not, so they are warnings.

#[stack_safe]
fn held(n: u32) -> Vec<Box<dyn Iterator<Item = u32>>> {
    (0..n).flat_map(held).collect()
}

struct Bag;

#[stack_safe]
impl Bag {
    fn named(&self) -> impl Iterator<Item = u32> + Named {
        empty()
    }

    fn peekable(&self) -> Peekable<impl Iterator<Item = u32>> {
        empty().peekable()
    }

    fn unwind_safe(&self) -> Box<dyn Iterator<Item = u32> + std::panic::UnwindSafe> {
        Box::new(empty())
    }

    #[allow(deprecated)]
    fn excused(&self) -> impl Iterator<Item = u32> + Named {
        empty()
    }
}

fn main() {
    drop((bounded(1), fixed(1), own_result(1), awaited(1), held(1)));
    drop((Bag.named(), Bag.peekable(), Bag.unwind_safe(), Bag.excused()));
}
