//! Which patterns are [split](Split), so that what they leave can be kept, or their box reused.

use std::collections::HashSet;

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Pat, parse_quote};

use super::Facts;
use super::leftover::Remainder;
use super::moves::Taking;
use super::types::Types;
use crate::body::code::numbered;
use crate::body::pattern::{self, Role};
use crate::body::syntax::{self, Node, Projection, bare_pattern, project};
use crate::tailrec::claim::{Claim, Question};
use crate::tailrec::flow::{Event, How, Matching, Moment, Origin, Use};
use crate::tailrec::plan::{Slots, Split};

impl Facts<'_> {
    /// The patterns that can be split, each with the moment that it matches.
    pub(super) fn possible_splits(&self) -> Vec<(Moment, Split)> {
        let (mut splits, mut spoiled) = (Vec::new(), HashSet::new());
        for (moment, event) in self.flow.events.iter().enumerate() {
            let Event::Use(used @ Use { how: How::Match(id), .. }) = event else { continue };
            let matching = &self.flow.matchings[*id];
            match self.split(moment, used, *id) {
                Some(split) => splits.push((moment, split)),
                // An arm that stays as it is could not move out of a scrutinee that others have changed.
                None if matching.has_matched && !pattern::bindings(matching.pattern).is_empty() => {
                    spoiled.extend(matching.scrutinee);
                }
                None => {}
            }
        }
        splits.retain(|(_, split)| split.dereference.is_none_or(|own| !spoiled.contains(&own)));
        splits
    }

    fn split(&self, moment: Moment, used: &Use, id: usize) -> Option<Split> {
        let (matching, value) = (&self.flow.matchings[id], &self.flow.values[used.value]);
        let rewriting = matching.rewriting.as_ref()?;
        let is_dereferenced = used.path == [Projection::Deref];
        let (name, naming) = match &value.origin {
            Origin::Variable(variable) => {
                (variable.declared.and(Some(variable.ident.clone()))?, None)
            }
            Origin::Temporary(_) if used.path.is_empty() => {
                (numbered("scrutinee", used.value), Some(rewriting.naming?))
            }
            _ => return None,
        };
        let snapshot = self.moves.snapshots.get(&moment)?;
        let is_telling_nothing =
            |taking: &Taking| self.matching_of(*taking).is_some_and(|(_, own)| !own.has_matched);
        let is_possible = (used.path.is_empty() || is_dereferenced)
            && value.kind.may_drop()
            && !self.flow.sees_addresses
            && !self.moves.lost.contains(&used.value)
            && snapshot.state.ways(used.value).concat().iter().all(is_telling_nothing)
            && can_match_again(matching.pattern);
        let can_move = is_possible
            && !value.is_out_of_order
            && used.loop_depth == value.loop_depth
            && self.moves.is_last_use(used.value, moment)
            && !self.borrows.is_lent_to_operand(self.flow, used.value, snapshot)
            && self
                .borrows
                .borrowers(self.flow, used.value, snapshot)
                .iter()
                .all(|own| matching.bindings.contains(own));
        let pattern = bare_pattern(matching.pattern).clone();
        let is_of_use = naming.is_some() || !matches!(pattern, Pat::Wild(_));
        let whole = || is_dereferenced.then(|| whole_slot(&pattern, id, &name)).flatten();
        let slots = (can_move && is_of_use)
            .then(|| slots(&pattern, id, &name, &used.path).or_else(whole))
            .flatten();
        is_possible.then(|| Split {
            id,
            node: Node::of(matching.pattern),
            pattern,
            owner: used.value,
            name,
            dereference: matching.scrutinee.filter(|_| is_dereferenced),
            naming,
            declared: rewriting.declared,
            slots,
        })
    }

    /// Those that leave a spare or something that a call may keep, and the other arms that must follow.
    pub(super) fn useful_splits(&self, mut splits: Vec<(Moment, Split)>) -> Vec<Split> {
        let mut at_calls = HashSet::new();
        for (moment, snapshot) in &self.moves.snapshots {
            if matches!(self.flow.events[*moment], Event::Call(_)) {
                let ways = snapshot.alive.iter().map(|&value| snapshot.state.ways(value));
                at_calls.extend(ways.filter(|ways| ways.len() == 1).flat_map(|ways| ways.concat()));
            }
        }
        let is_async = self.caller().is_async();
        for (moment, split) in &mut splits {
            let has = |test: fn(&Pat) -> bool| pattern::contains(&split.pattern, &test);
            let leaves_a_part = if pattern::may_move(&split.pattern) {
                has(|part| matches!(part, Pat::Wild(_)))
            } else {
                // A retry's `Err(_)` leaves all of a temporary. Only a call that would need a box is worth that.
                is_async
                    && split.naming.is_some()
                    && has(|part| matches!(pattern::role(part), Role::Leaves))
            };
            let is_kept = leaves_a_part && at_calls.contains(&Taking::At(*moment));
            split.slots.take_if(|slots| !is_kept && slots.spare.is_none());
        }
        let used = splits.iter().filter(|(_, split)| split.slots.is_some());
        let changed: HashSet<_> = used.filter_map(|(_, split)| split.dereference).collect();
        let must_follow = |split: &Split| {
            split.dereference.is_some_and(|own| changed.contains(&own))
                && !pattern::bindings(&split.pattern).is_empty()
        };
        splits
            .into_iter()
            .map(|(_, split)| split)
            .filter(|split| split.slots.is_some() || must_follow(split))
            .collect()
    }

    pub(super) fn matching_of(&self, taking: Taking) -> Option<(usize, &Matching<'_>)> {
        let Taking::At(moment) = taking else { return None };
        let How::Match(id) = self.flow.use_at(moment).how else { return None };
        Some((id, &self.flow.matchings[id]))
    }

    /// The splits with slots that any of `ways` has gone through.
    pub(super) fn splits_in(&self, ways: &[Vec<Taking>]) -> Vec<&Split> {
        let mut ids: Vec<_> =
            ways.concat().into_iter().filter_map(|own| Some(self.matching_of(own)?.0)).collect();
        ids.sort_unstable();
        ids.dedup();
        let found = ids
            .into_iter()
            .filter_map(|id| self.splits.binary_search_by_key(&id, |split| split.id).ok());
        found.map(|at| &self.splits[at]).filter(|split| split.slots.is_some()).collect()
    }
}

/// Whether a second match, after the arm is chosen, binds what the first would have.
fn can_match_again(written: &Pat) -> bool {
    let binds = |pattern: &Pat| !pattern::bindings(pattern).is_empty();
    let guard = if let Pat::Guard(guarded) = written { Some(&guarded.guard) } else { None };
    let is_special = |part: &Pat| match part {
        Pat::Ident(binding) => binding.by_ref.is_some() || binding.subpat.is_some(),
        Pat::Or(_) => guard.is_some() && binds(part),
        Pat::Reference(_) => matches!(bare_pattern(written), Pat::Reference(_)),
        _ => matches!(part, Pat::Macro(_) | Pat::Slice(_) | Pat::Verbatim(_)),
    };
    let leaves_a_loop = guard.is_some_and(|guard| {
        ["break", "continue"].iter().any(|word| syntax::has_keyword(guard, word))
    });
    !pattern::contains(written, &is_special)
        && !pattern::has_unsure_order(written)
        && !leaves_a_loop
}

fn slots(pattern: &Pat, id: usize, name: &Ident, path: &[Projection]) -> Option<Slots> {
    if matches!(pattern::role(pattern), Role::Tests) {
        return None;
    }
    let mut names = Vec::new();
    let slotted = with_slots(pattern, id, &mut names)?;
    let mut types = Types::new(format!("{id}"), false);
    let is_box = path.first().map(|_| types.of(name).ask(Question::IsBox));
    let parts = Remainder::left_by(&slotted, &project(name, path), &mut types);
    let can_open = parts.opened.iter().map(|node| !node.ask(Question::HasDropImpl));
    let gate = types.with(Claim::all(is_box.into_iter().chain(can_open))).into_token_stream();
    Some(Slots { pattern: slotted, names, whole: None, gate, spare: None })
}

/// One slot for the value of a box, if `pattern` moves a part out and leaves others that have no names.
fn whole_slot(pattern: &Pat, id: usize, name: &Ident) -> Option<Slots> {
    pattern::may_move(pattern).then_some(())?;
    let mut types = Types::new(format!("{id}"), false);
    let is_box = types.of(name).ask(Question::IsBox);
    let parts = Remainder::of(pattern, &project(name, &[Projection::Deref]), &mut types);
    let gate = types.with(is_box.and(!parts.take_nothing())).into_token_stream();
    let whole = Some(numbered("whole_slot", id));
    Some(Slots { pattern: pattern.clone(), names: Vec::new(), whole, gate, spare: None })
}

/// `pattern` with a variable for each part that it leaves, if it has a known order of those.
fn with_slots(pattern: &Pat, id: usize, names: &mut Vec<(Ident, Ident)>) -> Option<Pat> {
    match pattern::role(pattern) {
        Role::Takes | Role::Tests => Some(pattern.clone()),
        _ if pattern::bindings(pattern).is_empty() => {
            let [part, slot] =
                ["part", "slot"].map(|name| numbered(&format!("{name}{id}_"), names.len()));
            names.push((part.clone(), slot));
            Some(parse_quote!(#part))
        }
        Role::Opens => {
            let (mut is_possible, mut fields_with_slots) = (true, 0);
            let node = pattern::with_fields(pattern, |field| {
                let (count, slotted) = (names.len(), with_slots(field, id, names));
                fields_with_slots += usize::from(names.len() > count);
                is_possible &= slotted.is_some();
                slotted.unwrap_or_else(|| field.clone())
            });
            // Named fields drop in the order of their declaration, which is not known here.
            (is_possible && (fields_with_slots < 2 || !matches!(node, Pat::Struct(_))))
                .then_some(node)
        }
        _ => None,
    }
}
