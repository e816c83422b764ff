//! Puts values of a recursive type and of its plain twin through one script, and compares the traces.

use std::cmp::Ordering;
use std::fmt::{self, Debug, Write};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::{panic, thread};

pub use crate::parts::*;
use crate::trace::{Event, Trace, log};
use crate::{Counts, Verdict};

/// Set for a case that got a warning, and so promises nothing of deep values.
pub const WARNED: &str = "GENERATED_CASE_WARNED";

const DEPTH: usize = 200_000;

/// On the first no check passes, and on the second every check of a shallow value does.
const SMALL_STACK: usize = 128 << 10;
const USUAL_STACK: usize = 2 << 20;
const HUGE_STACK: usize = if usize::BITS < 64 { 1 << 30 } else { 2 << 30 };

type Comparison<T, R> = fn(&T, &T) -> R;

/// How to make the values of one cycle, and the traits that they have.
pub struct Subject<T> {
    end: fn(&Ids) -> T,
    /// Puts one more turn of the cycle above a value.
    turn: fn(T, &Ids) -> T,
    clone: Option<fn(&T) -> T>,
    eq: Option<Comparison<T, bool>>,
    cmp: Option<Comparison<T, [Option<Ordering>; 2]>>,
    hash: Option<fn(&T, &mut DefaultHasher)>,
}

impl<T> Subject<T> {
    pub fn new(end: fn(&Ids) -> T, turn: fn(T, &Ids) -> T) -> Self {
        Self { end, turn, clone: None, eq: None, cmp: None, hash: None }
    }

    pub fn with_clone(self) -> Self
    where
        T: Clone,
    {
        Self { clone: Some(T::clone), ..self }
    }

    pub fn with_eq(self) -> Self
    where
        T: PartialEq,
    {
        Self { eq: Some(T::eq), ..self }
    }

    pub fn with_ord(self) -> Self
    where
        T: Ord,
    {
        Self { cmp: Some(|a, b| [Some(a.cmp(b)), a.partial_cmp(b)]), ..self }
    }

    pub fn with_hash(self) -> Self
    where
        T: Hash,
    {
        Self { hash: Some(T::hash), ..self }
    }
}

pub trait Script: Sync {
    /// Logs each result among the effects, and `Returned` before each value is dropped.
    fn run(&self, turns: usize, odd_one: u32);
}

/// Takes in printed text.
struct Digest(DefaultHasher);

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write(text.as_bytes());
        Ok(())
    }
}

fn log_result(result: impl Hash) {
    let mut hasher = DefaultHasher::new();
    result.hash(&mut hasher);
    log(Event::Read(hasher.finish() as u32));
}

impl<T: Debug> Script for Subject<T> {
    fn run(&self, turns: usize, odd_one: u32) {
        let ids = [Ids::counting(0), Ids::counting(odd_one)];
        let [value, other] = ids
            .each_ref()
            .map(|ids| (0..turns).fold((self.end)(ids), |value, _| (self.turn)(value, ids)));
        let (copy, end) = (self.clone.map(|clone| clone(&value)), (self.end)(&Ids::default()));
        for right in copy.iter().chain([&other, &end]) {
            log_result(self.eq.map(|eq| eq(&value, right)));
            log_result(self.cmp.map(|cmp| cmp(&value, right)));
        }
        let (shown, mut digest) = (copy.as_ref().unwrap_or(&value), Digest(DefaultHasher::new()));
        self.hash.inspect(|hash| hash(shown, &mut digest.0));
        log_result((write!(digest, "{shown:?}").is_ok(), digest.0.finish()));
        for dropped in [Some(value), copy, Some(other)] {
            log(Event::Returned);
            drop(dropped);
        }
    }
}

pub struct Cycle<'a> {
    pub name: &'static str,
    /// The nodes in one turn.
    pub length: usize,
    /// Whether it passes through a marked type, a union or a `Deep`.
    pub is_guarded: bool,
    pub plain: &'a dyn Script,
    pub marked: &'a dyn Script,
}

fn on_stack<T: Send>(bytes: usize, body: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(bytes).spawn_scoped(scope, body);
        thread.expect("a thread").join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

fn judge(plain: &Trace, marked: &Trace, has_order: bool, place: impl Fn() -> String) -> Verdict {
    let what = match () {
        () if marked.events.contains(&Event::OtherPanic) => "an unexpected panic",
        () if !has_order => "the results, effects or drops differ",
        () if marked.has_leak && !plain.has_leak => "a leak",
        () => return Ok(()),
    };
    Err(format!("{what}, {}\n{}", place(), plain.beside(marked)))
}

impl Cycle<'_> {
    /// The number of panics that were injected.
    fn compare_shallow(&self, turns: usize) -> Result<u64, String> {
        let odd_one = turns as u32 + 1;
        let record = |script: &dyn Script, at| Trace::record(at, || script.run(turns, odd_one));
        let count = record(self.plain, None).events.len();
        for panic_at in [None].into_iter().chain((0..count).map(Some)) {
            let [plain, marked] = [self.plain, self.marked].map(|script| record(script, panic_at));
            judge(&plain, &marked, marked.events == plain.events, || {
                format!("in {turns} turns of {} with a panic at {panic_at:?}", self.name)
            })?;
        }
        Ok(count as u64)
    }

    /// Whether the drops came in another order.
    fn compare_deep(&self, may_reorder: bool) -> Result<bool, String> {
        let turns = DEPTH.div_ceil(self.length);
        let record = |script: &dyn Script| Trace::record(None, || script.run(turns, 1));
        // It shows only if the process dies.
        eprintln!("going deep along {}", self.name);
        let limited = || modcons::with_stack_limit(HUGE_STACK, || record(self.marked));
        let (plain, marked) = on_stack(HUGE_STACK, || {
            thread::scope(|scope| {
                let marked = scope.spawn(|| on_stack(SMALL_STACK, limited));
                (record(self.plain), marked.join().expect("a trace"))
            })
        });
        let is_same = marked.events == plain.events;
        let has_order = is_same || may_reorder && is_barely_reordered(&plain, &marked);
        judge(&plain, &marked, has_order, || format!("deep along {}", self.name))?;
        Ok(!is_same)
    }
}

/// Whether the only difference is that some drops have moved, at the few nodes where a stack ends.
fn is_barely_reordered(plain: &Trace, marked: &Trace) -> bool {
    let [plain, marked] = [plain, marked]
        .map(|trace| trace.events.split(|event| *event == Event::Returned).collect::<Vec<_>>());
    let is_permuted = |(plain, marked): (&&[Event], &&[Event])| {
        let mut places: HashMap<_, _> = plain.iter().zip(0_usize..).collect();
        let places: Option<Vec<_>> = marked.iter().map(|event| places.remove(event)).collect();
        places.is_some_and(|places| {
            let jumps = places.windows(2).filter(|pair| pair[0] + 1 != pair[1]).count();
            places.len() == plain.len() && jumps < DEPTH / 100
        })
    };
    plain.len() == marked.len()
        && plain[0] == marked[0]
        && plain.iter().zip(&marked).skip(1).all(is_permuted)
}

/// `may_reorder` is whether a marked type has a link that cannot be taken in order.
pub fn compare(counts: &mut Counts, cycles: &[Cycle], may_reorder: bool) -> Verdict {
    for cycle in cycles {
        for (stack, turns) in [(SMALL_STACK, 1), (SMALL_STACK, 3), (USUAL_STACK, 3)] {
            let panics = on_stack(stack, || cycle.compare_shallow(turns))?;
            counts.add("panics injected into shallow values", panics);
        }
    }
    if std::env::var_os(WARNED).is_some() {
        return Ok(());
    }
    let mut has_reordered = false;
    for cycle in cycles.iter().filter(|cycle| cycle.is_guarded) {
        has_reordered |= cycle.compare_deep(may_reorder)?;
        counts.add("cycles that were followed 200,000 deep", 1);
    }
    counts.add("types that may reorder drops where a stack ends", may_reorder.into());
    counts.add("types that reordered drops where a stack ends", has_reordered.into());
    Ok(())
}
