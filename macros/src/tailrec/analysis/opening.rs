//! Finds the boxes whose fields are moved out one by one.
//!
//! Such a box is *opened*: its value moves to the stack at the first such move after which nothing looks
//! at it in place. This is an optimisation, so any doubt rules it out.

use std::collections::HashSet;

use quote::ToTokens;
use syn::Expr;

use super::Facts;
use super::moves::Taking;
use super::presence::Presence;
use super::types::Types;
use crate::tailrec::claim::{Claim, Inner, Question, Relation, Type};
use crate::tailrec::flow::{Event, Guess, How, Moment, ValueId};

use crate::body::syntax::{Node, Projection};
use crate::tailrec::known;
use crate::tailrec::plan::{Needs, Opening, Redirect, Reuse, SpareId};

impl Facts<'_> {
    /// Adds the openings to `reuse`. Gives the moments at which they leave their spares.
    pub(super) fn plan_openings(
        &self,
        reuse: &mut Reuse,
        at_sites: &HashSet<ValueId>,
    ) -> Vec<(Moment, SpareId)> {
        let mut sources = Vec::new();
        let last_fill = self.flow.events.iter().rposition(|event| matches!(event, Event::Fill(..)));
        for id in 0..self.flow.values.len() {
            // A site has to know where the value is, whatever its type.
            let with_methods = (!at_sites.contains(&id)).then(|| self.opening(id, true, last_fill));
            let Some((opening, firsts)) =
                with_methods.flatten().or_else(|| self.opening(id, false, last_fill))
            else {
                continue;
            };
            for &moment in &opening.moments {
                let used = self.flow.use_at(moment);
                let redirect = Redirect { value: id, path: used.path.clone() };
                reuse.redirected.extend(used.node.map(|node| (node, redirect)));
                if firsts.contains(&moment) {
                    let node = if let How::Method(call) = used.how {
                        Some(Node::of(call))
                    } else {
                        used.node
                    };
                    reuse.opened_at.extend(node.map(|node| (node, id)));
                    sources.push((moment, opening.spare));
                }
            }
            reuse.openings.insert(id, opening);
        }
        sources
    }

    /// Whether the variable has been opened on all of `ways`. `None` if it has on some.
    pub(super) fn is_opened(&self, variable: ValueId, ways: &[Vec<Taking>]) -> Option<bool> {
        self.reuse.openings.get(&variable).map_or(Some(false), |own| has_passed(&own.moments, ways))
    }

    /// How to open the variable, and the uses that do.
    fn opening(
        &self,
        id: ValueId,
        with_methods: bool,
        last_fill: Option<Moment>,
    ) -> Option<(Opening, HashSet<Moment>)> {
        let (value, variable) = (&self.flow.values[id], self.flow.variable(id)?);
        variable.declared.filter(|_| !value.is_out_of_order)?;
        let may_be_box = matches!(value.kind, Guess::Unknown | Guess::Function);
        let may_be_pointed_to = self.flow.sees_addresses || self.flow.has_unsafe;
        if !may_be_box || may_be_pointed_to || self.moves.lost.contains(&id) {
            return None;
        }
        let moments = self.moves_after_last_look(id, with_methods);
        let spare = SpareId(*moments.iter().min()?);
        let is_filled_later = last_fill > Some(spare.0);
        // One field of a value that was made here is most likely a number or a name.
        (is_filled_later || value.is_input || moments.len() > 1).then_some(())?;
        let always_moves =
            moments.iter().any(|&own| matches!(self.flow.use_at(own).how, How::Method(_)));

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
        let (mut firsts, mut copies) = (HashSet::new(), Vec::new());
        for &moment in self.moves.uses[id].iter().filter(|moment| moments.contains(moment)) {
            let (used, ways) = (self.flow.use_at(moment), &self.moves.before[&moment]);
            let field = presence.types.of_part(&presence.root, &used.path[..1]);
            // The fields of anything else need not have been inferred yet.
            copies.push(field.only_if(&own.ask(Question::IsBox)).ask(Question::IsCopy));
            if let How::Method(call) = used.how {
                claims.push(
                    self.takes_receiver(call, &presence.types.of_part(&presence.root, &used.path)),
                );
            }
            if has_passed(&moments, ways)? {
                continue;
            }
            let snapshot = self.moves.snapshots.get(&moment)?;
            let is_borrowed = !self.borrows.borrowers(self.flow, id, snapshot).is_empty()
                || self.borrows.is_lent_to_operand(self.flow, id, snapshot);
            (used.loop_depth == value.loop_depth && !is_borrowed).then_some(())?;
            for taking in ways.concat() {
                let Taking::At(earlier) = taking else { return None };
                let takes_nothing = presence.takes_nothing(earlier);
                (takes_nothing.is_known(true) || !always_moves).then_some(())?;
                claims.push(takes_nothing);
            }
            firsts.insert(moment);
        }
        // A box that is only read may be large, so it is left alone unless there is a use for its cell.
        if !is_filled_later {
            claims.push(!Claim::all(copies));
        }
        let gate = Some(Claim::all(claims)).filter(|claim| !claim.is_known(false))?;
        let (variable, gate) = (self.variable(id)?, types.with(gate).into_token_stream());
        Some((Opening { variable, spare, gate, moments, always_moves }, firsts))
    }

    /// The moves of fields that no other kind of use follows.
    fn moves_after_last_look(&self, id: ValueId, with_methods: bool) -> HashSet<Moment> {
        let (uses, mut closed) = (&self.moves.uses[id], HashSet::new());
        for &moment in uses.iter().rev() {
            if closed.contains(&moment) || !self.moves_field(moment, with_methods) {
                closed.insert(moment);
                let earlier =
                    self.moves.before.get(&moment).into_iter().flat_map(|ways| ways.concat());
                closed.extend(earlier.filter_map(|taking| match taking {
                    Taking::At(earlier) => Some(earlier),
                    _ => None,
                }));
            }
        }
        uses.iter().copied().filter(|moment| !closed.contains(moment)).collect()
    }

    /// Whether the use at `moment` seems to move or copy a field.
    fn moves_field(&self, moment: Moment, with_methods: bool) -> bool {
        let used = self.flow.use_at(moment);
        let moves = match used.how {
            How::Method(call) => {
                with_methods && !self.takes_receiver(call, &Type::own()).is_known(false)
            }
            how => matches!(how, How::Move),
        };
        let is_plain =
            used.node.is_some() && !used.is_captured && !used.path.contains(&Projection::Index);
        // Without its `*`, the field of `(*pointer).0` could be the pointer's own.
        moves && is_plain && matches!(used.path.first(), Some(Projection::Field(_)))
    }

    /// That the method moves a receiver of this type.
    fn takes_receiver(&self, call: &Expr, receiver: &Type) -> Claim {
        let Expr::MethodCall(written) = call else { return Claim::Known(false) };
        let (callees, name) = (&self.group.callees, written.method.to_string());
        match callees.candidate(call, &self.group.members[self.member].items) {
            Some(own) => Claim::Known(self.caller().may_unbox_for(&callees.all[own.callee]))
                .and(receiver.inner(Inner::Unboxed).is(&Type::own())),
            None => Claim::Known(known::takes_a_link(&name)).and(known::consumes(&name, receiver)),
        }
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
