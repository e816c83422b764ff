//! Runs both copies of a generated function, and allows only the differences that the manual lists.

use std::collections::BTreeMap;
use std::fmt::Debug;

use allocation_counter::opt_out;
use bumpalo::Bump;

use crate::Counts;
use crate::rounds::{FRAMES, Round};
use crate::support::{Event, assert_no_leak, counting_allocations, failing_at, logged};
use crate::values::{Role, Sample, Source};

/// Enough levels for the record of a path to leave its inline word.
const DEEP: u32 = 90;
const FUELS: [u32; 8] = [1, 2, 3, 4, 5, 7, 12, DEEP];
const PANICS_PER_RUN: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Exact,
    /// A `?` on an `Option` may exit early, and leaves no mark in the log.
    MayExit,
    /// `#[tailcall]` lets effects and drops move.
    Consented,
}

/// What the first call is made from.
pub struct Start<'a> {
    pub round: Round,
    pub arena: &'a Bump,
    seed: u32,
    fuel: u32,
}

impl Start<'_> {
    pub fn input<T: Sample>(&self) -> T {
        T::sample(&mut Source::new(self.seed, Role::Input), self.fuel + self.seed % 2)
    }
}

/// Calls one copy, and shows what it gave.
pub type Entry = fn(Start, &mut dyn FnMut(&dyn Debug));

struct Run {
    value: Option<String>,
    events: Vec<Event>,
    allocations: u64,
}

fn run(entry: Entry, seed: u32, fuel: u32, panic_at: usize) -> Run {
    let (mut value, mut allocations, arena) = (None, 0, Bump::with_capacity(1 << 17));
    FRAMES.with_borrow_mut(Vec::clear);
    let events = logged(|| {
        assert_no_leak(|| {
            let start = Start { round: Round::new(None, 0, seed, fuel), arena: &arena, seed, fuel };
            let mut show = |result: &dyn Debug| opt_out(|| value = Some(format!("{result:?}")));
            allocations =
                counting_allocations(|| failing_at(panic_at, || entry(start, &mut show))).1;
        });
    });
    Run { value, events, allocations }
}

impl Run {
    fn has_failure(&self) -> bool {
        self.events
            .iter()
            .any(|event| matches!(event, Event::Made(id) if Role::of(*id) == Role::Failure))
    }

    /// The events that keep their order, and the drops of `loose` roles with the number of those before.
    /// For the roles that may move `among_drops`, only effects are counted.
    fn split(&self, loose: &[Role], among_drops: &[Role]) -> (Vec<Event>, Vec<(u32, usize)>) {
        let (mut fixed, mut drops, mut effects) = (Vec::new(), Vec::new(), 0);
        for &event in &self.events {
            match event {
                Event::Dropped(id) if loose.contains(&Role::of(id)) => {
                    drops.push((
                        id,
                        if among_drops.contains(&Role::of(id)) { effects } else { fixed.len() },
                    ));
                }
                _ => fixed.push(event),
            }
            effects += usize::from(matches!(event, Event::Effect(_)));
        }
        drops.sort_unstable();
        (fixed, drops)
    }

    fn sorted(&self) -> Vec<Event> {
        let mut events = self.events.clone();
        events.sort_unstable();
        events
    }

    /// The values that were not dropped once for each time that they were made.
    fn unbalanced(&self) -> BTreeMap<u32, i32> {
        let mut alive = BTreeMap::new();
        for event in &self.events {
            match *event {
                Event::Made(id) => *alive.entry(id).or_default() += 1,
                Event::Dropped(id) => _ = alive.entry(id).and_modify(|count| *count -= 1),
                Event::Effect(_) => {}
            }
        }
        alive.retain(|_, count| *count != 0);
        alive
    }
}

fn difference(
    order: Order,
    has_closure: bool,
    plain: &Run,
    marked: &Run,
    is_deep: bool,
) -> Option<&'static str> {
    let may_have_exited = order == Order::MayExit || plain.value.is_none() || plain.has_failure();
    if order == Order::Consented && may_have_exited {
        // The two copies stop at different points.
        return (!marked.unbalanced().is_empty()).then_some("what is dropped");
    }
    let loose: &[_] = if may_have_exited { &[Role::Input, Role::Field] } else { &[Role::Input] };
    // Whether rustc drops a finished field before a temporary depends on how the constructor is nested.
    // A panic may drop an input that an `Option` closure captured with the function, not the closure.
    let among_drops = if has_closure && plain.value.is_none() { loose } else { &[Role::Field] };
    let [(expected, expected_drops), (actual, drops)] =
        [plain, marked].map(|run| run.split(loose, among_drops));
    let is_on_time = |(&(id, position), &(_, expected)): (&(u32, usize), &(u32, usize))| {
        position == expected || position < expected && Role::of(id) == Role::Input
    };
    let is_in_order = actual == expected && drops.iter().zip(&expected_drops).all(is_on_time);
    let problems = [
        (marked.value != plain.value, "the result"),
        (marked.sorted() != plain.sorted(), "which effects and drops happen"),
        (order != Order::Consented && !is_in_order, "the order of effects and drops"),
        (!may_have_exited && !is_deep && marked.allocations > plain.allocations, "allocations"),
    ];
    problems.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

pub fn compare(counts: &mut Counts, order: Order, has_closure: bool, plain: Entry, marked: Entry) {
    // For each call in the source that ran, whether it ever looped.
    let mut sites = BTreeMap::new();
    for (seed, fuel) in (0..).zip(FUELS) {
        let both = |panic_at| {
            let (expected, actual) =
                (run(plain, seed, fuel, panic_at), run(marked, seed, fuel, panic_at));
            if let Some(what) = difference(order, has_closure, &expected, &actual, fuel == DEEP) {
                let alike =
                    expected.events.iter().zip(&actual.events).take_while(|(a, b)| a == b).count();
                let [expected, actual] =
                    [expected, actual].map(|Run { value, events, allocations }| {
                        let (value, events) = (
                            value.unwrap_or_default(),
                            &events[alike..events.len().min(alike + 30)],
                        );
                        format!("{allocations} allocations, {events:x?}, {value:.300}")
                    });
                panic!(
                    "{what}, with fuel {fuel} and a panic at {panic_at}. After {alike} events:\nplain:  {expected}\nmarked: {actual}"
                );
            }
            (expected, actual)
        };
        let (expected, actual) = both(usize::MAX);
        counts.add("runs", 1);
        counts.add("runs that reused a cell", (actual.allocations < expected.allocations).into());
        for frame in FRAMES.take() {
            let Some(has_looped) = frame.has_looped else { continue };
            counts.add("calls made", 1);
            counts.add("calls made that looped", has_looped.into());
            *sites.entry(frame.site).or_default() |= has_looped;
        }
        let effects =
            expected.events.iter().filter(|event| !matches!(event, Event::Dropped(_))).count();
        let panics = if fuel == DEEP { 1 } else { PANICS_PER_RUN };
        // The last effects are the deepest, and the first only make the input.
        for panic_at in (0..effects).rev().step_by(1 + effects / (2 * PANICS_PER_RUN)).take(panics)
        {
            both(panic_at);
            counts.add("runs with a panic", 1);
        }
    }
    counts.add("call sites reached", sites.len() as u64);
    counts.add(
        "call sites reached that looped",
        sites.into_values().filter(|looped| *looped).count() as u64,
    );
}
