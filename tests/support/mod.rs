//! What the behaviour tests share: a log of effects, allocation counts, a small stack.

#![allow(dead_code, reason = "each test binary uses its own part")]

pub mod polling;

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::thread::{self, LocalKey};

use allocation_counter::AllocationInfo;

/// A size for a test: `usual`, or `in_miri` under Miri, which runs thousands of times slower.
pub const fn scaled<T: Copy>(usual: T, in_miri: T) -> T {
    if cfg!(miri) { in_miri } else { usual }
}

/// Has `around` run `body`, and gives its value if it returned. What `around` calls is then compiled
/// once, and not for each case.
fn through<T>(around: impl FnOnce(&mut dyn FnMut()), body: impl FnOnce() -> T) -> Option<T> {
    let (mut body, mut value) = (Some(body), None);
    around(&mut || value = Some(body.take().unwrap()()));
    value
}

/// Runs `body` on a thread with `kib` KiB of stack.
pub fn on_stack<T: Send>(kib: usize, body: impl FnOnce() -> T + Send) -> T {
    fn spawn(kib: usize, body: &mut (dyn FnMut() + Send)) {
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(kib << 10);
            let outcome = thread.spawn_scoped(scope, body).unwrap().join();
            outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        });
    }

    let (mut body, mut value) = (Some(body), None);
    spawn(kib, &mut || value = Some(body.take().unwrap()()));
    value.unwrap()
}

fn measure(body: &mut dyn FnMut()) -> AllocationInfo {
    allocation_counter::measure(body)
}

/// Runs `body`, and counts the allocations that it makes on this thread.
pub fn counting_allocations<T>(body: impl FnOnce() -> T) -> (T, u64) {
    let mut count = 0;
    (through(|body| count = measure(body).count_total, body).unwrap(), count)
}

/// Asserts that `body` frees all that it allocates, each block with the size that it had.
#[track_caller]
pub fn assert_no_leak(body: impl FnOnce()) {
    let mut counts = AllocationInfo::default();
    through(|body| counts = measure(body), body);
    assert_eq!((counts.count_current, counts.bytes_current), (0, 0), "(blocks, bytes) left");
}

/// Something that a test function did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Effect(u32),
    Made(u32),
    Dropped(u32),
}

thread_local! {
    static LOG: RefCell<Vec<Event>> = const { RefCell::new(Vec::new()) };
    static FUSE: Cell<Option<usize>> = const { Cell::new(None) };
    static DROP_FUSE: Cell<Option<usize>> = const { Cell::new(None) };
}

pub fn log(event: Event) {
    allocation_counter::opt_out(|| LOG.with_borrow_mut(|log| log.push(event)));
}

/// Runs `body`, and returns the events that it logs on this thread.
pub fn logged(body: impl FnOnce()) -> Vec<Event> {
    fn clear() {
        allocation_counter::opt_out(|| drop(LOG.take()));
    }

    clear();
    body();
    LOG.take()
}

/// Logs an effect and returns `id`, or panics if this is the effect that `failing_at` chose.
pub fn effect(id: u32) -> u32 {
    burn(&FUSE);
    log(Event::Effect(id));
    id
}

/// How many more steps pass before one panics.
type Fuse = LocalKey<Cell<Option<usize>>>;

struct Injected;

fn burn(fuse: &'static Fuse) {
    let left = fuse.get();
    fuse.set(left.and_then(|left| left.checked_sub(1)));
    if left == Some(0) {
        // Unlike `panic!`, this prints nothing and keeps no buffers.
        panic::resume_unwind(Box::new(Injected));
    }
}

/// Runs `body` with a panic in place of its effect number `position`. `None` if it got that far.
pub fn failing_at<T>(position: usize, body: impl FnOnce() -> T) -> Option<T> {
    through(|body| with_fuse(&FUSE, position, body), body)
}

/// Runs `body` with a panic at the end of its drop number `position` of a [`Tracked`].
pub fn failing_in_drop<T>(position: usize, body: impl FnOnce() -> T) -> Option<T> {
    through(|body| with_fuse(&DROP_FUSE, position, body), body)
}

fn with_fuse(fuse: &'static Fuse, position: usize, body: &mut dyn FnMut()) {
    fuse.set(Some(position));
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    fuse.set(None);
    match outcome {
        Err(payload) if !payload.is::<Injected>() => panic::resume_unwind(payload),
        _ => {}
    }
}

/// A value that logs its making and its drop. Making one is an effect.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tracked(pub u32);

impl Tracked {
    pub fn new(id: u32) -> Self {
        log(Event::Made(effect(id)));
        Self(id)
    }

    pub fn id(&self) -> u32 {
        self.0
    }
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        log(Event::Dropped(self.0));
        if !thread::panicking() {
            burn(&DROP_FUSE);
        }
    }
}
