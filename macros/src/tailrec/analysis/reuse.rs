//! Finds the cells that a function empties and makes, and whether it has to open the stock.
//!
//! A pointer whose whole value is moved out is simply emptied. A box that is taken apart needs an
//! [opening](super::opening) or a [split](super::split).

use std::collections::{HashMap, HashSet};

use syn::ItemFn;

use super::Facts;
use crate::body::syntax::{Node, Projection};
use crate::tailrec::flow::{Emptying, Event, Filling, How, Moment, ValueId};
use crate::tailrec::group::signature;
use crate::tailrec::known;
use crate::tailrec::markers::Marker;
use crate::tailrec::plan::{Call, Emptied, Reuse, Scope, SpareId, Split};

/// The moments at which cells are emptied.
pub type Sources = HashMap<Moment, SpareId>;

impl Facts<'_> {
    /// Also gives a spare to each of `splits` that takes a box apart.
    pub(super) fn plan_reuse(&self, splits: &mut [(Moment, Split)]) -> (Reuse, Sources) {
        let (mut reuse, at_sites) = (Reuse::default(), self.values_at_sites());
        let mut sources: Sources = self.plan_openings(&mut reuse, &at_sites).into_iter().collect();
        for (moment, split) in splits.iter_mut().filter(|(_, split)| split.dereference.is_some()) {
            if let Some(slots) = split.slots.as_mut().filter(|_| !self.flow.has_unsafe) {
                slots.spare = Some(SpareId(*moment));
                sources.insert(*moment, SpareId(*moment));
            }
        }
        for (moment, event) in self.flow.events.iter().enumerate() {
            match *event {
                Event::Empty { node, emptying, variable, is_captured }
                    if !variable.is_some_and(|id| self.has_to_stay(id)) =>
                {
                    // The use of the variable comes straight before a dereference.
                    let is_dereference = matches!(emptying, Emptying::Dereference);
                    if is_dereference && self.moves.copying.contains(&(moment - 1)) {
                        continue;
                    }
                    let is_last_use = is_dereference
                        && variable.is_some_and(|id| {
                            !at_sites.contains(&id) && self.is_only_dereferenced(id)
                        });
                    let spare = SpareId(moment);
                    sources.insert(moment, spare);
                    reuse
                        .emptied
                        .insert(node, Emptied { emptying, spare, is_captured, is_last_use });
                }
                Event::Fill(node, filling) => drop(reuse.filled.insert(node, filling)),
                _ => {}
            }
        }
        (reuse, sources)
    }

    /// The values that are alive at a call that may loop.
    fn values_at_sites(&self) -> HashSet<ValueId> {
        let mut at_sites = HashSet::new();
        for (&moment, snapshot) in &self.moves.snapshots {
            let Event::Call(call) = self.flow.events[moment] else { continue };
            if !matches!(self.flow.calls[call].marker, Some(Marker::Refusal)) {
                at_sites.extend(&snapshot.alive);
            }
        }
        at_sites
    }

    /// Whether each use of a local is `*variable`, outside any loop or closure that the local is not in.
    fn is_only_dereferenced(&self, variable: ValueId) -> bool {
        let value = &self.flow.values[variable];
        let mut uses = self.moves.uses[variable].iter().map(|&moment| self.flow.use_at(moment));
        !value.is_input
            && !self.flow.has_unsafe
            && !self.flow.sees_addresses
            && !self.moves.lost.contains(&variable)
            && uses.all(|used| {
                matches!((used.how, &used.path[..]), (How::Move, [Projection::Deref]))
                    && used.node.is_some()
                    && !used.is_captured
                    && used.loop_depth == value.loop_depth
            })
    }

    /// Completes the plan, now that the calls are judged.
    pub(super) fn finish_reuse(&mut self, mut sources: Sources, calls: &mut [Call]) {
        // These calls have code of their own.
        let is_strict = self.group.members[self.member].is_strict;
        let edited = calls
            .iter()
            .filter(|call| call.outcome.is_ok() || is_strict && call.is_against_strict());
        for emptied in edited.filter_map(|call| self.reuse.emptied.remove(&call.node?)) {
            sources.remove(&emptied.spare.0);
        }
        self.reuse.holding = self.plan_holding(&sources, calls);
        self.reuse.scoped_closures = self.scoped_closures(&sources);

        self.reuse.scope = self.scope(calls, !sources.is_empty());
        let is_filled = |filling: &Filling| !matches!(filling, Filling::Variant { .. });
        let is_unpacked = |own: &Emptied| matches!(own.emptying, Emptying::Unpack);
        let mut emptied = self.reuse.emptied.values();
        self.reuse.is_only_of_unions = emptied.len() == sources.len()
            && !sources.is_empty()
            && emptied.all(is_unpacked)
            && !self.reuse.filled.values().any(is_filled);
        self.reuse.is_of_use = !sources.is_empty()
            && (self.has(|event| matches!(event, Event::OtherCall { .. }))
                || self.reuse.filled.values().any(is_filled)
                || self.reuse.emptied.values().any(is_unpacked));
    }

    fn has(&self, test: impl Fn(&Event) -> bool) -> bool {
        self.flow.events.iter().any(test)
    }

    /// A scope costs a few instructions for each call, which a small evaluator would feel.
    fn scope(&self, calls: &[Call], may_empty: bool) -> Scope {
        let member = &self.group.members[self.member];
        // The function that `map` is given has little to do with the cells of its list.
        let has_other_call = self.has(|event| {
            matches!(*event, Event::OtherCall { is_parameter } if !is_parameter || !member.may_loop)
        });
        let only_repeats =
            calls.iter().all(|call| call.outcome.is_ok() && call.callee == self.member);
        let makes_cells =
            self.reuse.filled.values().any(|own| matches!(own, Filling::New | Filling::Mapped));
        let ItemFn { sig, block, .. } = &member.function;
        let is_driver = if calls.iter().any(|call| member.may_loop || call.callee == self.member) {
            (may_empty || !member.may_loop)
                && signature::has_unique_reference(sig)
                && known::may_take_through_reference(block)
        } else {
            !signature::is_query(sig)
        };
        if !has_other_call && only_repeats && !self.reuse.holding.may_run_short {
            Scope::Never
        } else if makes_cells || has_other_call && is_driver {
            Scope::Always
        } else {
            Scope::IfGivenCells
        }
    }

    /// The closures that pass spares to other code. They may run after the function has returned.
    fn scoped_closures(&self, sources: &Sources) -> HashSet<Node> {
        let (mut scoped, mut around) = (HashSet::new(), Vec::new());
        let holding = &self.reuse.holding;
        for (moment, event) in self.flow.events.iter().enumerate() {
            let is_passed_on = match *event {
                Event::EnterClosure(node) => {
                    around.push(node);
                    false
                }
                Event::LeaveClosure => {
                    around.pop();
                    false
                }
                Event::Start(node) => holding.released.contains_key(&node),
                _ => sources.get(&moment).is_some_and(|spare| !holding.held.contains(spare)),
            };
            scoped.extend(around.last().filter(|_| is_passed_on));
        }
        scoped
    }

    /// Whether the variable's boxes cannot be given up, since something may be assigned through it.
    fn has_to_stay(&self, variable: ValueId) -> bool {
        let is_mutable = self.flow.is_mutable(variable);
        let mut uses = self.moves.uses[variable].iter().map(|&moment| self.flow.use_at(moment));
        self.borrows.may_hold_closure(variable)
            || uses.any(|used| match used.how {
                How::Assign => used.path.contains(&Projection::Deref),
                how => is_mutable && matches!(how, How::Unknown),
            })
    }
}
