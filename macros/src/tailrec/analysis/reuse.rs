//! Finds the cells that a function empties, and the pointers that could take them.
//!
//! A pointer whose whole value is moved out is simply emptied. A box whose fields are moved out one by
//! one is *opened*: its value moves to the stack at the first such move after which nothing looks at it
//! in place. All this is an optimisation, so any doubt rules it out.

use std::collections::{HashMap, HashSet};

use quote::ToTokens;

use super::Facts;
use super::moves::Taking;
use super::presence::Presence;
use super::types::Types;
use crate::tailrec::claim::{Claim, Inner, Question, Relation};
use crate::tailrec::flow::{Emptying, Event, How, Join, Kind, Moment, ValueId, replay};
use crate::tailrec::plan::{Needs, Opening, Redirect, Reuse, SpareId, Split};
use crate::tailrec::syntax::{Node, Projection};

/// The most spares that one pointer tries, which keeps the expansion linear.
const MAX_SPARES: usize = 16;

/// A use of an opened box.
type Redirected = (Moment, Node, Redirect);

/// The spares that a path may have, oldest first.
#[derive(Clone, Default, PartialEq)]
struct Available(Vec<SpareId>);

impl Join for Available {
    fn join(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0.sort();
        self.0.dedup();
        self.0.drain(..self.0.len().saturating_sub(MAX_SPARES));
    }
}

impl Facts<'_> {
    /// Also gives a spare to each of `splits` whose box is of use.
    pub(super) fn plan_reuse(&self, splits: &mut [(Moment, Split)]) -> Reuse {
        let mut reuse = Reuse::default();
        let mut sources = HashMap::new();
        for value in 0..self.flow.values.len() {
            let Some((opening, redirects)) = self.opening(value) else { continue };
            let first = redirects.iter().filter(|(_, _, redirect)| redirect.opens);
            sources.extend(first.map(|(moment, ..)| (*moment, opening.spare)));
            reuse
                .redirected
                .extend(redirects.into_iter().map(|(_, node, redirect)| (node, redirect)));
            reuse.openings.insert(value, opening);
        }
        let boxes =
            splits.iter().filter(|(_, split)| split.dereference.is_some() && split.slots.is_some());
        sources.extend(boxes.map(|(moment, _)| (*moment, SpareId(*moment))));
        for (moment, event) in self.flow.events.iter().enumerate() {
            let &Event::Empty(node, emptying, variable) = event else { continue };
            if !reuse.redirected.contains_key(&node)
                && !variable
                    .is_some_and(|id| self.is_filled_again(id) || self.borrows.may_hold_closure(id))
            {
                sources.insert(moment, SpareId(moment));
                reuse.emptied.insert(node, (emptying, SpareId(moment)));
            }
        }

        let wanted = self.offer(&sources, &mut reuse);
        reuse.emptied.retain(|_, (_, spare)| wanted.contains(spare));
        reuse.openings.retain(|_, opening| wanted.contains(&opening.spare));
        reuse.redirected.retain(|_, redirect| reuse.openings.contains_key(&redirect.value));
        for (moment, split) in splits {
            if let Some(slots) = &mut split.slots {
                slots.spare = Some(SpareId(*moment)).filter(|spare| wanted.contains(spare));
            }
        }
        reuse
    }

    /// Gives each pointer and call the spares that can reach it. Gives those that reach any.
    fn offer(&self, sources: &HashMap<Moment, SpareId>, reuse: &mut Reuse) -> HashSet<SpareId> {
        // A closure may stay as it is written, and then has no spares to leave.
        let ends = sources.values().map(|&spare| {
            let around =
                self.flow.option_closures.iter().filter(|closure| closure.contains(&spare.0));
            (spare, around.map(|closure| closure.end).min().unwrap_or(Moment::MAX))
        });
        let (ends, mut wanted): (HashMap<_, _>, HashSet<_>) = (ends.collect(), HashSet::new());
        replay(self.flow, |moment, event, available: &mut Available| {
            if let Some(&spare) = sources.get(&moment) {
                available.join(Available(vec![spare]));
            }
            let spares = |of_unions: bool| -> Vec<_> {
                let is_of_union = |spare: &SpareId| {
                    matches!(self.flow.events[spare.0], Event::Empty(_, Emptying::Unpack, _))
                };
                let spares = available.0.iter().copied();
                spares
                    .filter(|spare| moment < ends[spare] && (!of_unions || is_of_union(spare)))
                    .collect()
            };
            match *event {
                Event::Fill { node, is_variant } if !spares(is_variant).is_empty() => {
                    wanted.extend(spares(is_variant));
                    reuse.filled.insert(node, spares(is_variant));
                }
                Event::Call(call) if matches!(self.flow.calls[call].destination, Ok(Some(_))) => {
                    wanted.extend(spares(false));
                    reuse.at_calls.insert(call, spares(false));
                }
                _ => {}
            }
        });
        wanted
    }

    /// Whether something is assigned through the variable, whose box then has to stay.
    fn is_filled_again(&self, variable: ValueId) -> bool {
        let mut uses = self.moves.uses[variable].iter().map(|&moment| self.flow.use_at(moment));
        uses.any(|used| matches!(used.how, How::Assign) && used.path.contains(&Projection::Deref))
    }

    /// Whether the variable has been opened on all of `ways`. `None` if it has on some.
    pub(super) fn is_opened(&self, variable: ValueId, ways: &[Vec<Taking>]) -> Option<bool> {
        self.reuse.openings.get(&variable).map_or(Some(false), |own| has_passed(&own.moments, ways))
    }

    /// How to open the variable, and each use that is redirected.
    fn opening(&self, id: ValueId) -> Option<(Opening, Vec<Redirected>)> {
        let (value, variable) = (&self.flow.values[id], self.flow.variable(id)?);
        variable.declared?;
        let may_be_box = matches!(value.kind, Kind::Unknown | Kind::Function);
        if !may_be_box || self.flow.sees_addresses || self.moves.lost.contains(&id) {
            return None;
        }
        // A box stays closed until after the last use that is not a move of a field.
        let (uses, mut closed) = (&self.moves.uses[id], HashSet::new());
        for &moment in uses.iter().rev() {
            if closed.contains(&moment) || self.moved_field(moment).is_none() {
                closed.insert(moment);
                closed.extend(self.moves.before[&moment].concat().into_iter().filter_map(
                    |taking| match taking {
                        Taking::At(earlier) => Some(earlier),
                        _ => None,
                    },
                ));
            }
        }
        let moments: HashSet<_> =
            uses.iter().copied().filter(|moment| !closed.contains(moment)).collect();
        let spare = SpareId(*moments.iter().min()?);

        let (mut types, mut needs) = (Types::new(format!("{id}"), false), Needs::default());
        types.may_hold_closure = self.borrows.may_hold_closure(id);
        let own = types.of(&variable.ident);
        let target = own.inner(Inner::Unboxed);
        let mut claims =
            vec![own.relate(Relation::Links, &target), !target.ask(Question::HasDropImpl)];
        let (root, items) =
            (variable.ident.to_token_stream(), &self.group.members[self.member].items);
        let mut presence = Presence {
            facts: self,
            layers: &[],
            items,
            root,
            types: &mut types,
            needs: &mut needs,
        };
        let mut redirects = Vec::new();
        for &moment in uses.iter().filter(|moment| moments.contains(moment)) {
            let (used, ways) = (self.flow.use_at(moment), &self.moves.before[&moment]);
            let opens = !has_passed(&moments, ways)?;
            if opens {
                let snapshot = self.moves.snapshots.get(&moment)?;
                let is_borrowed = !self.borrows.borrowers(self.flow, id, snapshot).is_empty()
                    || self.borrows.is_lent_to_operand(self.flow, id, snapshot);
                (used.loop_depth == value.loop_depth && !is_borrowed).then_some(())?;
                for taking in ways.concat() {
                    let Taking::At(earlier) = taking else { return None };
                    claims.push(presence.takes_nothing(earlier));
                }
            }
            let path = self.moved_field(moment)?.to_vec();
            redirects.push((moment, used.node?, Redirect { value: id, path, opens }));
        }
        let gate = Some(Claim::all(claims)).filter(|claim| !claim.is_known(false))?;
        let (name, gate) = (variable.ident.clone(), types.with(gate).into_token_stream());
        Some((Opening { name, spare, gate, moments }, redirects))
    }

    /// The path from the target of a box, if the use at `moment` moves or copies one of its fields.
    fn moved_field(&self, moment: Moment) -> Option<&[Projection]> {
        let used = self.flow.use_at(moment);
        let path = used.path.strip_prefix(&[Projection::Deref]).unwrap_or(&used.path);
        let is_plain =
            used.node.is_some() && !used.is_captured && !path.contains(&Projection::Index);
        let is_field = matches!(path.first(), Some(Projection::Field(_)));
        (matches!(used.how, How::Move) && is_plain && is_field).then_some(path)
    }
}

/// Whether all of `ways` have a taking at one of `moments`. `None` if only some do.
fn has_passed(moments: &HashSet<Moment>, ways: &[Vec<Taking>]) -> Option<bool> {
    let has_one = |way: &&Vec<Taking>| {
        way.iter().any(|own| matches!(own, Taking::At(moment) if moments.contains(moment)))
    };
    match ways.iter().filter(has_one).count() {
        0 => Some(false),
        count => (count == ways.len()).then_some(true),
    }
}
