//! Records what a program does, with a panic at a chosen event, and compares two records.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::panic::{self, AssertUnwindSafe};

use allocation_counter::{measure, opt_out};

/// Says where a value or an effect comes from: the number at that place in the source, and the
/// fuel of the round. The low bits tell apart those that share both.
pub(crate) fn id(site: u32, fuel: u32, noise: u32) -> u32 {
    fuel << 24 | (site & 0x3FF) << 14 | noise & 0x3FFF | 1
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Event {
    Entered {
        function: u32,
        fuel: u32,
    },
    Effect(u32),
    /// A digest of what was read through a reference.
    Read(u32),
    /// The same, by a destructor.
    ReadOnDrop(u32),
    Made(u32),
    Dropped(u32),
    /// The `Drop` impl of the node that holds this value.
    Closed(u32),
    /// An `Err` is made.
    Failed,
    Returned,
    InjectedPanic,
    OtherPanic,
}

impl Event {
    pub(crate) fn is_drop(self) -> bool {
        matches!(self, Self::Dropped(_) | Self::Closed(_) | Self::ReadOnDrop(_))
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let placed = |verb, id: u32| {
            format!("{verb} site {} fuel {} ~{:04x}", id >> 14 & 0x3FF, id >> 24, id & 0x3FFF)
        };
        f.pad(&match *self {
            Self::Entered { function, fuel } => format!("ENTER f{function} fuel {fuel}"),
            Self::Effect(id) => placed("effect", id),
            Self::Read(digest) => format!("read {digest:08x}"),
            Self::ReadOnDrop(digest) => format!("drop that reads {digest:08x}"),
            Self::Made(id) => placed("make", id),
            Self::Dropped(id) => placed("drop", id),
            Self::Closed(id) => placed("drop node of", id),
            Self::Failed => "FAIL".to_owned(),
            Self::Returned => "RETURN".to_owned(),
            Self::InjectedPanic => "INJECTED PANIC".to_owned(),
            Self::OtherPanic => "UNEXPECTED PANIC".to_owned(),
        })
    }
}

thread_local! {
    static EVENTS: RefCell<Vec<Event>> = const { RefCell::new(Vec::new()) };
    static PANIC_AT: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Injected;

fn push(event: Event) {
    opt_out(|| EVENTS.with_borrow_mut(|events| events.push(event)));
}

/// Records `event`, or panics if its turn was chosen. A drop does both, as it cannot be undone.
pub(crate) fn log(event: Event) {
    let is_chosen = PANIC_AT.get() == Some(EVENTS.with_borrow(Vec::len));
    if !is_chosen || event.is_drop() {
        push(event);
    }
    if is_chosen && !std::thread::panicking() {
        push(Event::InjectedPanic);
        // Unlike `panic!`, this prints nothing and keeps no buffers.
        panic::resume_unwind(Box::new(Injected));
    }
}

pub(crate) fn effect(id: u32) -> u32 {
    log(Event::Effect(id));
    id
}

/// A value that logs its making and its drop. Either may panic.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tracked(pub u32);

impl Tracked {
    pub fn new(id: u32) -> Self {
        log(Event::Made(id));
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
    }
}

pub(crate) struct Trace {
    pub events: Vec<Event>,
    pub allocations: u64,
    /// Whether a block was not freed, or was freed with another size than it had.
    pub has_leak: bool,
}

impl Trace {
    /// Runs `body`, with a panic at the event that has the index `panic_at`.
    pub fn record(panic_at: Option<usize>, body: impl FnOnce()) -> Self {
        PANIC_AT.set(panic_at);
        let counts = measure(|| {
            let outcome = panic::catch_unwind(AssertUnwindSafe(body));
            if outcome.is_err_and(|payload| !payload.is::<Injected>()) {
                push(Event::OtherPanic);
            }
        });
        PANIC_AT.set(None);
        let has_leak = (counts.count_current, counts.bytes_current) != (0, 0);
        Self { events: EVENTS.take(), allocations: counts.count_total, has_leak }
    }

    /// For each id, how many more times it was made than dropped.
    pub fn alive(&self) -> BTreeMap<u32, i32> {
        let mut alive = BTreeMap::new();
        for event in &self.events {
            match *event {
                Event::Made(id) => *alive.entry(id).or_default() += 1,
                Event::Dropped(id) => *alive.entry(id).or_default() -= 1,
                _ => {}
            }
        }
        alive.retain(|_, count| *count != 0);
        alive
    }

    /// Whether this has the events of `plain`, in their order.
    ///
    /// When a destructor panics on the way out of a function, rustc leaks the value that was being
    /// returned. What `plain` leaks so may be dropped here, once.
    pub fn follows(&self, plain: &Self) -> bool {
        if self.events == plain.events {
            return true;
        }
        let (mut leaked, mut expected) = (plain.alive(), plain.events.iter().peekable());
        let is_explained = |event: &Event| {
            expected.next_if_eq(&event).is_some()
                || match event {
                    Event::Closed(id) => leaked.get(id).is_some_and(|count| *count > 0),
                    Event::Dropped(id) => leaked.get_mut(id).is_some_and(|count| {
                        *count -= 1;
                        *count >= 0
                    }),
                    _ => false,
                }
        };
        self.events.iter().all(is_explained) && expected.next().is_none()
    }

    /// The two traces in columns, around the first event in which they differ.
    pub fn beside(&self, marked: &Self) -> String {
        let alike = self.events.iter().zip(&marked.events).take_while(|(a, b)| a == b).count();
        let end = self.events.len().max(marked.events.len()).min(alike + 24);
        let mut table = format!("{:6} {:40} marked\n", "", "plain");
        for index in alike.saturating_sub(16)..end {
            let [left, right] = [self, marked]
                .map(|trace| trace.events.get(index).map(Event::to_string).unwrap_or_default());
            let mark = if index == alike { '>' } else { ' ' };
            table += &format!("{mark}{index:5} {left:40} {right}\n");
        }
        table
    }
}
