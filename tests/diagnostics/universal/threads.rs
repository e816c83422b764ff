use std::cell::Cell;

use modcons::{Embedding, SyncUniversal, Universal};

struct OnlySync(*const ());
unsafe impl Sync for OnlySync {}

fn inject() {
    let _ = Embedding::shared().inject_sync(Cell::new(1));
    let _ = Embedding::shared().inject_sync(OnlySync(&()));
}

fn promote(value: Universal) -> SyncUniversal {
    value
}

fn main() {}
