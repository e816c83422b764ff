//! Which of the function's own values another value borrows.
//!
//! A *visible* borrow is written, or suggested by a name. The arguments of a site are taken to have no
//! others, and rustc fails the build if they do. A *possible* borrow is any that was made while the
//! value was computed. A value is kept only if none of those would stand in the way.

use std::collections::HashSet;
use std::ops::Range;

use super::moves::Snapshot;
use crate::body::syntax::Projection;
use crate::tailrec::flow::{Event, Flow, Guess, How, Loan, Moment, Origin, ValueId};

/// The most borrows of one value that are told apart.
const MAX_BORROWS: usize = 16;

#[derive(Clone, PartialEq)]
pub struct Borrow {
    pub value: ValueId,
    pub path: Vec<Projection>,
    /// Whether only a method's name suggests it.
    pub is_guess: bool,
    /// Whether it was lent to a future, of which the value is only the output.
    pub is_awaited: bool,
    /// The use that made it, if that may have moved the place instead.
    pub unless_moved_by: Option<Moment>,
}

#[derive(Default)]
pub struct Borrows {
    /// For each value, what it may borrow. `None` if that is too much to list.
    possible: Vec<Option<Vec<Borrow>>>,
    /// The values whose types may have a closure of the function in them.
    closures: HashSet<ValueId>,
}

/// What a value with these loans visibly borrows, that may not outlive the round.
pub fn visible(flow: &Flow, loans: &[Loan]) -> Vec<Borrow> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = loans.iter().map(|loan| (loan, false)).collect();
    while let Some((loan, is_guess)) = pending.pop() {
        let (value, is_guess) = (&flow.values[loan.value], is_guess || loan.is_guess);
        if let Some(path) = loan.path.clone().filter(|_| value.kind != Guess::Reference) {
            let borrow = Borrow {
                value: loan.value,
                path,
                is_guess,
                is_awaited: false,
                unless_moved_by: None,
            };
            if !found.contains(&borrow) {
                found.push(borrow);
            }
        }
        if seen.insert(loan.value) {
            pending.extend(value.loans.iter().map(|loan| (loan, is_guess)));
        }
    }
    found
}

impl Borrows {
    pub fn of(flow: &Flow) -> Self {
        let mut borrows = Self::default();
        // A value may be given a younger one, whose borrows the first pass has yet to find.
        for id in (0..flow.values.len()).chain(0..flow.values.len()) {
            let own = borrows.gather(flow, id);
            match borrows.possible.get_mut(id) {
                Some(earlier) => *earlier = own,
                None => borrows.possible.push(own),
            }
            let has_closure = |source: &Range<Moment>| {
                let next = flow.closures.partition_point(|&made| made < source.start);
                flow.closures.get(next).is_some_and(|made| source.contains(made))
                    || flow.uses(source.clone()).any(|used| borrows.may_hold_closure(used.value))
            };
            if flow.values[id].sources.iter().any(has_closure) {
                borrows.closures.insert(id);
            }
        }
        borrows
    }

    pub fn may_hold_closure(&self, value: ValueId) -> bool {
        self.closures.contains(&value)
    }

    fn gather(&self, flow: &Flow, id: ValueId) -> Option<Vec<Borrow>> {
        let value = &flow.values[id];
        let mut found = visible(flow, &[value.loans.as_slice(), &value.stored].concat());
        let moments = |source: &Range<Moment>| source.clone().zip(std::iter::repeat(source.start));
        for (moment, start) in value.sources.iter().flat_map(moments) {
            let Event::Use(used) = &flow.events[moment] else { continue };
            let kind = flow.values[used.value].kind;
            let unless_moved_by = match used.how {
                How::Look | How::Assign => continue,
                How::Method(_) if kind == Guess::Scalar => continue,
                _ if kind == Guess::Reference => None,
                How::Method(_) => Some(Some(moment)),
                How::Borrow | How::Called | How::Unknown => Some(None),
                How::Match(matching)
                    if crate::body::pattern::has_ref(flow.matchings[matching].pattern) =>
                {
                    Some(None)
                }
                _ => used.is_captured.then_some(None),
            };
            let own = unless_moved_by.map(|unless_moved_by| Borrow {
                value: used.value,
                path: used.path.clone(),
                is_guess: true,
                is_awaited: false,
                unless_moved_by,
            });

            let inherited = match self.possible.get(used.value) {
                Some(older) => older.as_deref()?,
                None if used.value == id || kind == Guess::Scalar => &[],
                None => &visible(flow, &flow.values[used.value].loans),
            };
            let is_awaited = flow.is_awaited(moment, start);
            for borrow in own.iter().chain(inherited) {
                let borrow =
                    Borrow { is_awaited: is_awaited || borrow.is_awaited, ..borrow.clone() };
                // What is borrowed in passing has ended by the time that a variable begins.
                let is_passing =
                    flow.variable(borrow.value).is_none() && flow.variable(id).is_some();
                if !is_passing && !found.contains(&borrow) {
                    found.push(borrow);
                }
            }
            (found.len() <= MAX_BORROWS).then_some(())?;
        }
        found.retain(|borrow| borrow.value != id);
        Some(found)
    }

    /// What `value` may borrow of the values in `snapshot`. `None` if that may be any of them.
    pub fn possible(&self, value: ValueId, snapshot: &Snapshot) -> Option<Vec<&Borrow>> {
        let is_alive = |borrow: &&Borrow| snapshot.alive.binary_search(&borrow.value).is_ok();
        Some(self.possible[value].as_ref()?.iter().filter(is_alive).collect())
    }

    fn may_borrow(&self, value: ValueId, lender: ValueId) -> bool {
        self.possible[value].as_ref().is_none_or(|all| all.iter().any(|own| own.value == lender))
    }

    /// Whether an operand that waits in `snapshot` may borrow from `lender`.
    pub fn is_lent_to_operand(&self, flow: &Flow, lender: ValueId, snapshot: &Snapshot) -> bool {
        let mut operands = snapshot
            .alive
            .iter()
            .filter(|&&id| matches!(flow.values[id].origin, Origin::Operand(..)));
        operands.any(|&id| self.may_borrow(id, lender))
    }

    /// The values that are still there in `snapshot`, and may borrow from `lender`.
    pub fn borrowers(&self, flow: &Flow, lender: ValueId, snapshot: &Snapshot) -> Vec<ValueId> {
        let is_borrower = |&id: &ValueId| {
            let value = &flow.values[id];
            // An operand goes into the result, which cannot borrow from the function's own values.
            let is_apart =
                matches!(value.origin, Origin::Operand(..)) || value.kind == Guess::Scalar;
            id != lender && !is_apart && self.may_borrow(id, lender) && !snapshot.state.is_gone(id)
        };
        snapshot.alive.iter().copied().filter(is_borrower).collect()
    }
}
