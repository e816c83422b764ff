//! Runs both copies of a generated function. Only `#[tailcall]` allows them to differ.

use std::collections::BTreeMap;
use std::fmt::Debug;

use allocation_counter::opt_out;
use bumpalo::Bump;

use crate::rounds::{Calls, Round};
use crate::trace::{self, Event, Trace, log};
use crate::values::{Sample, Source};
use crate::{Counts, Verdict};

/// Enough levels for the record of a path to leave its inline word.
const DEEP: u32 = 90;

/// How many buffers one loop may have.
const FEW_BUFFERS: u64 = 4;

/// The fuel of each run, and how many of its events at most are each made to panic.
const RUNS: [(u32, usize); 8] = [
    (1, usize::MAX),
    (2, usize::MAX),
    (3, usize::MAX),
    (4, usize::MAX),
    (5, 8),
    (7, 8),
    (12, 8),
    (DEEP, 3),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Exact,
    /// Under `#[tailcall]`, what is alive is dropped before the call.
    DropsMove,
    /// So too, and operands after the call run before it.
    OperandsMove,
}

/// What a successful call may allocate beyond the original.
#[derive(Clone, Copy, PartialEq)]
pub enum Buffers {
    /// Nothing with a destructor is left over at a call.
    None,
    /// All rounds are in one loop, whose buffers double.
    Few,
    /// Each call that stays a call begins a loop with buffers of its own. Or the function may exit
    /// early, from cells that the original had yet to make.
    Any,
}

/// What the first call is made from.
pub struct Start<'a> {
    pub round: Round,
    pub arena: &'a Bump,
    pub inputs: Inputs,
    pub lent: Lent,
}

/// What the first call borrows mutably.
#[derive(Debug, Default)]
pub struct Lent {
    pub counter: u32,
    pub slots: [u32; 2],
    pub stack: Vec<u32>,
}

pub struct Inputs(Source, u32);

impl Inputs {
    pub fn make<T: Sample>(&mut self) -> T {
        T::sample(&mut self.0, self.1)
    }
}

pub type Show<'a> = &'a mut dyn FnMut(&dyn Debug);

/// Calls one copy, and shows what it gave.
pub type Entry = fn(Start, Show);

pub struct Pair {
    pub plain: Entry,
    /// `None` if the attributes are off.
    pub marked: Option<Entry>,
    pub order: Order,
    pub buffers: Buffers,
}

struct Run {
    value: Option<String>,
    trace: Trace,
    calls: Calls,
}

impl Run {
    fn of(entry: Entry, seed: u32, fuel: u32, panic_at: Option<usize>) -> Self {
        let (mut value, arena) = (None, Bump::with_capacity(1 << 16));
        let trace = Trace::record(panic_at, || {
            let inputs = Inputs(Source::new(trace::id(0, fuel, 2 * seed)), fuel + seed % 2);
            entry(
                Start {
                    round: Round::first(seed, fuel),
                    arena: &arena,
                    inputs,
                    lent: Lent::default(),
                },
                &mut |result| {
                    log(Event::Returned);
                    opt_out(|| value = Some(format!("{result:?}")));
                },
            );
        });
        Self { value, trace, calls: Calls::take() }
    }

    fn has(&self, event: Event) -> bool {
        self.trace.events.contains(&event)
    }

    fn has_panic_in_destructor(&self) -> bool {
        let mut pairs = self.trace.events.windows(2);
        pairs.any(|pair| pair[0].is_drop() && pair[1] == Event::InjectedPanic)
    }

    fn sorted(&self) -> Vec<Event> {
        let mut events = self.trace.events.clone();
        events.sort_unstable();
        events
    }

    fn effects(&self) -> impl Iterator<Item = &Event> {
        self.trace.events.iter().filter(|event| !event.is_drop())
    }

    /// The indices of the events from the first call to its return, or `most` of them.
    fn places_to_panic(&self, most: usize) -> impl Iterator<Item = usize> {
        let events = &self.trace.events;
        let first = events.iter().position(|event| matches!(event, Event::Entered { .. }));
        let end = events.iter().position(|event| *event == Event::Returned);
        let all = first.unwrap_or(0)..end.unwrap_or(0);
        let step = all.len().div_ceil(most).max(1);
        all.rev().step_by(step)
    }
}

fn first_of<const N: usize>(problems: [(bool, &'static str); N]) -> Option<&'static str> {
    problems.into_iter().find_map(|(is_found, what)| is_found.then_some(what))
}

fn difference(order: Order, plain: &Run, marked: &Run) -> Option<&'static str> {
    if plain.has(Event::OtherPanic) || marked.has(Event::OtherPanic) {
        return Some("an unexpected panic");
    }
    let has_panic = plain.has(Event::InjectedPanic) || marked.has(Event::InjectedPanic);
    let stop_apart = match order {
        Order::Exact => false,
        Order::DropsMove => has_panic,
        Order::OperandsMove => has_panic || plain.has(Event::Failed),
    };
    if stop_apart {
        let (alive, may_leak) = (marked.trace.alive(), marked.has_panic_in_destructor());
        return first_of([
            (alive.values().any(|count| *count < 0), "a value is dropped twice"),
            (!may_leak && (marked.trace.has_leak || !alive.is_empty()), "a leak"),
        ]);
    }
    let is_in_order = match order {
        Order::Exact => marked.trace.follows(&plain.trace),
        Order::DropsMove => marked.effects().eq(plain.effects()),
        Order::OperandsMove => true,
    };
    let has_other_events =
        (order != Order::Exact || !is_in_order) && marked.sorted() != plain.sorted();
    first_of([
        (marked.value != plain.value, "the result differs"),
        (has_other_events, "other effects or drops happen"),
        (!is_in_order, "the order of effects and drops differs"),
        (marked.trace.has_leak && !plain.trace.has_leak, "a leak"),
    ])
}

fn waste(buffers: Buffers, fuel: u32, plain: &Run, marked: &Run) -> Option<&'static str> {
    let allowed = match buffers {
        _ if plain.has(Event::Failed) => None,
        Buffers::None if fuel < DEEP => Some(0),
        Buffers::None | Buffers::Few => Some(FEW_BUFFERS * u64::from(fuel.ilog2() + 2)),
        Buffers::Any => None,
    };
    let extra = marked.trace.allocations.saturating_sub(plain.trace.allocations);
    first_of([
        (marked.calls.has_broken_promise(), "calls that must loop use up stack"),
        (allowed.is_some_and(|allowed| extra > allowed), "too many allocations"),
    ])
}

fn describe(what: &str, fuel: u32, panic_at: Option<usize>, runs: [&Run; 2]) -> String {
    let ending = match panic_at.map(|index| (index, runs[0].has_panic_in_destructor())) {
        Some((index, true)) => format!("on a panic in a destructor, at event {index}"),
        Some((index, false)) => format!("on a panic, at event {index}"),
        None if runs[0].has(Event::Failed) => "on an early exit".to_owned(),
        None => "on return".to_owned(),
    };
    let [plain, marked] = runs.map(|Run { value, trace, .. }| {
        format!(
            "{} allocations, {:.300}",
            trace.allocations,
            value.as_deref().unwrap_or("no result")
        )
    });
    let traces = runs[0].trace.beside(&runs[1].trace);
    format!("{what} {ending}, with fuel {fuel}\n{traces}plain:  {plain}\nmarked: {marked}")
}

pub fn compare(counts: &mut Counts, pair: &Pair) -> Verdict {
    let order = if pair.marked.is_some() { pair.order } else { Order::Exact };
    let both = |seed, fuel, panic_at| {
        let entries = [pair.plain, pair.marked.unwrap_or(pair.plain)];
        let [plain, marked] = entries.map(|entry| Run::of(entry, seed, fuel, panic_at));
        let is_whole = pair.marked.is_some() && panic_at.is_none();
        let problem = difference(order, &plain, &marked)
            .or_else(|| is_whole.then(|| waste(pair.buffers, fuel, &plain, &marked))?);
        match problem {
            Some(what) => Err(describe(what, fuel, panic_at, [&plain, &marked])),
            None => Ok((plain, marked)),
        }
    };
    // A difference with no panic is easier to read, so those runs come first.
    let mut whole_runs = Vec::new();
    for (seed, (fuel, _)) in (0..).zip(RUNS) {
        whole_runs.push(both(seed, fuel, None)?);
    }
    // For each call in the source that ran, whether it ever looped.
    let mut sites = BTreeMap::<_, bool>::new();
    for ((seed, (fuel, panics)), (plain, marked)) in (0..).zip(RUNS).zip(whole_runs) {
        counts.add("runs", 1);
        let has_reused = marked.trace.allocations < plain.trace.allocations;
        counts.add("runs that reused a cell", has_reused.into());
        for (site, has_looped) in marked.calls.sites() {
            *sites.entry(site).or_default() |= has_looped;
        }
        for index in plain.places_to_panic(panics) {
            let is_in_destructor = both(seed, fuel, Some(index))?.0.has_panic_in_destructor();
            counts.add("runs with a panic", 1);
            counts.add("runs with a panic in a destructor", is_in_destructor.into());
        }
    }
    counts.add("call sites reached", sites.len() as u64);
    counts.add("call sites reached that looped", sites.into_values().map(u64::from).sum());
    Ok(())
}
