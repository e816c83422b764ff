//! What may have been moved out of each value, on each way to a point.
//!
//! This lists the uses that may have taken something. Whether they did depends on types, and is asked
//! in [`presence`](super::presence). A move that is wrongly left out can only fail the build, but a
//! use that may put something back must not be.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::body::pattern;
use crate::body::syntax::{Node, Projection, fields_of, overlap};
use crate::tailrec::flow::{Event, Flow, How, Join, Moment, Use, ValueId, replay};
use crate::tailrec::obstacle::MAX_ALIVE;

/// The most ways that are told apart.
const MAX_WAYS: usize = 12;
/// The most uses on one way that are followed.
const MAX_TAKINGS: usize = 64;

/// A use that may have taken something, and that nothing has undone.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Taking {
    /// All of the value was moved or copied.
    Whole,
    At(Moment),
    /// Anything may have happened.
    Lost,
}

/// For each way that leads to a point, the takings on it.
pub type Ways = Rc<Vec<Vec<Taking>>>;

#[derive(Clone, Default, PartialEq)]
pub struct State(BTreeMap<ValueId, Ways>);

impl State {
    pub fn ways(&self, value: ValueId) -> Ways {
        self.0.get(&value).cloned().unwrap_or_else(|| Rc::new(vec![Vec::new()]))
    }

    /// Whether all of the value has been moved or copied on every way.
    pub fn is_gone(&self, value: ValueId) -> bool {
        self.ways(value).iter().all(|way| way.contains(&Taking::Whole))
    }

    pub fn set(&mut self, value: ValueId, mut ways: Vec<Vec<Taking>>) {
        ways.sort();
        ways.dedup();
        if ways.len() > MAX_WAYS || ways.iter().any(|way| way.len() > MAX_TAKINGS) {
            ways = vec![vec![Taking::Lost]];
        }
        if ways.iter().all(Vec::is_empty) {
            self.0.remove(&value);
        } else {
            self.0.insert(value, Rc::new(ways));
        }
    }

    /// Follows the use at `moment`. Gives the earlier uses that it shows not to have moved.
    pub fn apply(&mut self, flow: &Flow, moment: Moment) -> Vec<Moment> {
        let used = flow.use_at(moment);
        let (fields, mut shown) = (fields_of(&used.path), Vec::new());
        let is_access =
            !matches!(used.how, How::Inspect | How::Match(_) | How::Base | How::Unknown);
        // rustc lets nothing be used that has been moved.
        let mut is_undone = |taking: &Taking| match *taking {
            Taking::Whole if matches!(used.how, How::Unknown) => may_write(flow, used),
            _ if !is_access => false,
            Taking::Whole => true,
            Taking::Lost => fields.is_empty(),
            Taking::At(earlier) => {
                let Use { path, how, .. } = flow.use_at(earlier);
                let (taken, takes_all) =
                    (fields_of(path), matches!(how, How::Move | How::Method(_) | How::Called));
                let is_undone =
                    taken.starts_with(&fields) || takes_all && fields.starts_with(&taken);
                if is_undone && !matches!(used.how, How::Assign) {
                    shown.push(earlier);
                }
                is_undone
            }
        };
        let taking = match used.how {
            _ if used.path.contains(&Projection::Index) => None,
            How::Move if used.path.is_empty() => Some(Taking::Whole),
            How::Borrow | How::Look | How::Inspect | How::Assign => None,
            _ => Some(Taking::At(moment)),
        };
        let ways = self.ways(used.value);
        let ways = ways
            .iter()
            .map(|way| way.iter().copied().filter(|own| !is_undone(own)).chain(taking).collect());
        self.set(used.value, ways.collect());
        shown
    }
}

impl Join for State {
    fn join(&mut self, other: Self) {
        let values: BTreeSet<_> = self.0.keys().chain(other.0.keys()).copied().collect();
        for value in values {
            let (own, others) = (self.ways(value), other.ways(value));
            if own != others {
                self.set(value, own.iter().chain(others.iter()).cloned().collect());
            }
        }
    }
}

/// All that is known at one point.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// The values in scope, oldest first.
    pub alive: Vec<ValueId>,
    pub state: State,
}

#[derive(Default)]
pub struct Moves {
    /// Before each call that may loop, and each use that may be rewritten.
    pub snapshots: HashMap<Moment, Snapshot>,
    /// The takings of the used value, before each use.
    pub before: HashMap<Moment, Ways>,
    /// The uses of each value.
    pub uses: Vec<Vec<Moment>>,
    /// The method calls whose receiver is used again, which therefore only borrow it.
    pub borrowing: HashSet<Moment>,
    /// The other uses whose place is used again, which therefore only copy it or borrow through it.
    pub copying: HashSet<Moment>,
    /// The uses whose place may have been filled again, so that they prove nothing to be gone.
    pub refilled: HashSet<Moment>,
    /// The values that are not followed all the way.
    pub lost: HashSet<ValueId>,
    /// The macro calls that have to diverge for this to be right.
    pub diverging: Vec<Node>,
}

impl Moves {
    pub fn of(flow: &Flow) -> Self {
        let mut moves = Self { uses: vec![Vec::new(); flow.values.len()], ..Self::default() };
        let (mut alive, mut ignored) = (BTreeSet::new(), HashSet::new());
        let diverging = replay(flow, |moment, event, state: &mut State| {
            let is_watched = match event {
                Event::Call(call) => flow.calls[*call].destination.is_ok(),
                Event::Use(used) if alive.len() <= MAX_ALIVE && !used.is_captured => {
                    matches!(used.how, How::Match(_))
                        || matches!(used.how, How::Move | How::Method(_)) && !used.path.is_empty()
                }
                _ => false,
            };
            if is_watched {
                let snapshot =
                    Snapshot { alive: alive.iter().copied().collect(), state: state.clone() };
                moves.snapshots.insert(moment, snapshot);
            }
            match event {
                Event::Begin(value) => {
                    if alive.len() >= MAX_ALIVE {
                        ignored.insert(*value);
                        moves.lost.insert(*value);
                    }
                    alive.insert(*value);
                    state.0.remove(value);
                }
                Event::End(value) => {
                    alive.remove(value);
                    state.0.remove(value);
                }
                Event::Label(_) => state.0.retain(|value, _| alive.contains(value)),
                Event::Repeat(end) => {
                    flow.uses(moment..*end).for_each(|used| moves.note_refills(flow, used, state));
                    forget_what_may_return(flow, moment..*end, state);
                }
                Event::Use(used) => {
                    moves.uses[used.value].push(moment);
                    if !flow.values[used.value].kind.has_nothing_to_drop()
                        && !ignored.contains(&used.value)
                    {
                        moves.follow(flow, moment, state);
                    }
                }
                _ => {}
            }
        });
        Self { diverging, ..moves }
    }

    /// Whether no use of `value` follows the taking at `moment`, until something undoes that.
    pub fn is_last_use(&self, value: ValueId, moment: Moment) -> bool {
        let mut later = self.uses[value].iter().filter_map(|own| self.before.get(own));
        !later.any(|ways| ways.iter().any(|way| way.contains(&Taking::At(moment))))
    }

    fn follow(&mut self, flow: &Flow, moment: Moment, state: &mut State) {
        let value = flow.use_at(moment).value;
        let before = state.ways(value);
        if before.iter().any(|way| way.contains(&Taking::Lost)) {
            self.lost.insert(value);
        }
        self.before.insert(moment, before);
        for earlier in state.apply(flow, moment) {
            match flow.use_at(earlier).how {
                How::Method(_) | How::Called if flow.use_at(moment).is_sealed => {}
                How::Method(_) | How::Called => drop(self.borrowing.insert(earlier)),
                _ => drop(self.copying.insert(earlier)),
            }
        }
        let was_refilled = self.refilled.contains(&moment);
        self.note_refills(flow, flow.use_at(moment), state);
        if !was_refilled {
            self.refilled.remove(&moment);
        }
    }

    /// Notes the takings in `state` that `used` may undo in part, or without showing it.
    fn note_refills(&mut self, flow: &Flow, used: &Use, state: &State) {
        if !may_write(flow, used) {
            return;
        }
        for taking in state.ways(used.value).iter().flatten() {
            let Taking::At(earlier) = *taking else { continue };
            if overlap(&fields_of(&flow.use_at(earlier).path), &fields_of(&used.path)) {
                self.refilled.insert(earlier);
            }
        }
    }
}

/// Whether the use may change what its value holds.
fn may_write(flow: &Flow, used: &Use) -> bool {
    // One without a place after its declaration may have been declared with no value.
    let is_writable =
        flow.variable(used.value).is_some_and(|own| own.is_mutable || own.declared.is_none());
    is_writable
        && match used.how {
            How::Match(id) => pattern::has_ref(flow.matchings[id].pattern),
            how => !matches!(how, How::Move | How::Look | How::Inspect | How::Base),
        }
}

/// At the start of a loop, loses track of the values that it may both take from and assign to.
fn forget_what_may_return(flow: &Flow, body: std::ops::Range<Moment>, state: &mut State) {
    let (mut assigned, mut taken) = (BTreeSet::new(), HashSet::new());
    for used in flow.uses(body) {
        match used.how {
            How::Assign => drop(assigned.insert(used.value)),
            How::Unknown if may_write(flow, used) => {
                assigned.insert(used.value);
                taken.insert(used.value);
            }
            How::Borrow | How::Look | How::Inspect => {}
            _ => drop(taken.insert(used.value)),
        }
    }
    for value in assigned {
        let is_followed = !flow.values[value].kind.has_nothing_to_drop();
        if is_followed && (taken.contains(&value) || state.0.contains_key(&value)) {
            state.set(value, vec![vec![Taking::Lost]]);
        }
    }
}
