//! Judges each recursive call: whether it can join the loop, and what has to hold if it does.

use std::collections::BTreeMap;

use syn::Type;

use super::Facts;
use super::alive::{Alive, outlives};
use super::borrows::{self, Borrow};
use super::moves::{Snapshot, Taking};
use super::route::{Piece, Route};
use super::types::{self, Types};
use crate::body::syntax::Place;
use crate::tailrec::claim::{self, Claim};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::flow::{
    self, Event, Guess, Moment, Operand, Origin, Passage, Written, kind_of_type,
};
use crate::tailrec::group::callees::{Callee, Home, Standing};
use crate::tailrec::group::signature::Receiver;
use crate::tailrec::known;
use crate::tailrec::markers::Marker;
use crate::tailrec::obstacle::{MAX_LAYERS, Obstacle, Reason};
use crate::tailrec::plan::{Call, Later, Needs, Site};

impl Facts<'_> {
    pub(super) fn judge_calls(&self) -> Vec<Call> {
        // The end of each piece of code that a site runs before its call, by its start.
        let (mut calls, mut repeated) = (Vec::new(), BTreeMap::new());
        for (moment, event) in self.flow.events.iter().enumerate() {
            let Event::Call(number) = *event else { continue };
            let call = &self.flow.calls[number];
            let is_repeated =
                repeated.range(..=moment).next_back().is_some_and(|(_, &end)| moment < end);
            let outcome = self.judge(number, moment, is_repeated).map_err(|reason| match reason {
                // Its remedy is a constructor, which would not help.
                Reason::ResultIsUsed if self.caller().is_async() => Reason::NotAwaitedLast,
                _ => reason,
            });
            for extent in
                outcome.iter().flat_map(|site| &site.later).map(|later| self.extent(later.node()))
            {
                repeated.extend((!extent.is_empty()).then_some((extent.start, extent.end)));
            }
            let frames = self.flow.frames.ancestry(call.destination.unwrap_or_default());
            let mut frames = frames.take(MAX_LAYERS).map(|id| &self.flow.frames[id]);
            let shared_node = frames.find(|frame| {
                matches!(&frame.passage, Passage::Operand(_, operands, _) if operands.len() > 1)
            });
            calls.push(Call {
                node: call.written.as_ref().map(|written| written.node),
                span: call.span,
                callee: call.callee,
                spelling: call.spelling.clone(),
                marker: call.marker,
                shared_node: shared_node.map(|frame| frame.node),
                tail: call.written.as_ref().and_then(|own| self.flow.tails.get(&own.node).copied()),
                outcome,
            });
        }
        calls
    }

    fn judge(&self, number: usize, moment: Moment, is_repeated: bool) -> Result<Site, Reason> {
        let call = &self.flow.calls[number];
        let (callee, caller) = (&self.group.callees.all[call.callee], self.caller());
        let found = match (call.destination, &call.written) {
            _ if matches!(call.marker, Some(Marker::Refusal)) => Err(Reason::Refused),
            (Err(reason), _) => Err(reason),
            _ if is_repeated => Err(Reason::OtherCallChosen),
            (Ok(frame), Some(written)) => {
                let snapshot = self.after_receiver(moment, written, callee);
                let route =
                    self.route(frame, &written.position, &snapshot, callee.returns_like(caller));
                route.map(|route| (written, snapshot, route))
            }
            (Ok(_), None) => Err(Reason::InMacro),
        };
        if callee.standing == Standing::Unmarked {
            return Err(Reason::Unmarked(found.is_ok()));
        }
        let (written, mut snapshot, mut route) = found?;
        let repins_self = self.repins_self(written, callee, &route);
        if repins_self {
            // `self` is the first value.
            snapshot.state.set(0, vec![vec![Taking::Whole]]);
        }
        self.check_callee(call, written, &route)?;
        let has_consent = call.marker.is_some();
        let identity =
            self.identity(call, has_consent || self.group.members[self.member].is_strict)?;

        let captures = self.captures(&mut route);
        let position = |id| route.layers.iter().position(|own| own.id == id).unwrap_or_default();
        let later = route.later.iter().map(|piece| match *piece {
            Piece::Field { layer, position: at, expr, is_base } => {
                let is_place_base = is_base && Place::of(expr).is_simple();
                Later::Field {
                    layer: position(layer),
                    position: at,
                    node: piece.node(),
                    is_place_base,
                }
            }
            Piece::Statement(_) => Later::Statement(piece.node()),
        });
        let is_interleaved = self.is_interleaved(written, callee);
        let makes_way = has_consent && !route.later.is_empty();
        let can_defer = is_interleaved || makes_way;
        let deferred =
            if can_defer { self.deferred(written, callee, &route, makes_way) } else { Vec::new() };
        if is_interleaved && self.reads_a_reborrow(written, callee, &deferred) {
            return Err(Reason::HiddenTemporary);
        }
        let mut site = Site {
            layers: route.layers.clone(),
            awaited: route.awaited.clone(),
            is_tried: route.is_tried,
            has_consent,
            has_receiver: written.receiver.is_some(),
            takes_whole_receiver: callee.receiver() == Some(Receiver::Owned)
                && written.receiver.iter().all(|own| Place::of(own.expr).projections.is_empty()),
            repins_self,
            has_turbofish: written.has_turbofish,
            identity,
            later: later.collect(),
            deferred,
            is_interleaved,
            conditions: Conditions { has_consent, ..Conditions::default() },
            kept: Vec::new(),
            captures,
            needs: Needs::default(),
            spares: Vec::new(),
            items: written.position.items.clone(),
        };
        self.require_lasting_arguments(written, callee, &snapshot, &mut site)?;
        route.obstacle.map_or(Ok(()), Err)?;
        if !has_consent && self.flow.takes_array_apart {
            return Err(Reason::ArrayPattern);
        }
        site.conditions.require(&route.has_no_coercion(), Reason::ResultIsUsed);
        self.require_quiet(&route, written, has_consent, &mut site.conditions)?;
        let ages = self.rank_parts(&mut site, &route, &snapshot)?;
        if !has_consent {
            let snapshot = self.after_later_fields(snapshot, &route);
            let mut alive = Alive {
                facts: self,
                site: &mut site,
                moment,
                snapshot: &snapshot,
                kept: Vec::new(),
            };
            alive.account_for_all()?;
            let mut kept = alive.kept;
            kept.sort_by_key(|(variable, _)| self.age(*variable, &site));
            for (variable, mut kept) in kept {
                kept.rank = ages.partition_point(|age| *age < self.age(variable, &site));
                site.kept.push(kept);
            }
            if route.is_tried_late && ages.len() + site.kept.len() > 1 {
                require_harmless_fields(&mut site);
            }
        }
        Ok(site)
    }

    /// Whether the receiver seems to lend a pinned `self` that no later code needs.
    fn repins_self(&self, call: &Written, callee: &Callee, route: &Route) -> bool {
        callee.has_wrapped_reference()
            && self.caller().has_wrapped_reference()
            && route.later.is_empty()
            && call.receiver.iter().any(|own| known::repinned(own.expr).is_some())
    }

    /// Fails unless the callee's rounds can follow the caller's.
    fn check_callee(
        &self,
        call: &flow::Occurrence,
        written: &Written,
        route: &Route,
    ) -> Result<(), Reason> {
        let (callee, caller) = (&self.group.callees.all[call.callee], self.caller());
        // A step in an impl cannot be named from a block, where `Self` means nothing.
        let is_in_impl = |own: &Callee| matches!(own.home, Home::Impl(_));
        let can_share = callee.generics.is_some()
            && callee.generics == caller.generics
            && is_in_impl(callee) == is_in_impl(caller);
        // Such a call must not tie two functions to one loop, which may need them to return alike.
        let may_return_alike = match (call.spelling.is_certain(), caller.returns_unit()) {
            (true, true) => callee.returns_unit(),
            (true, false) => true,
            // Asking whether a type is an `impl Trait` would be taken to define that.
            (false, _) => {
                callee.returned_name() == caller.returned_name() && !callee.returns_opaque()
            }
        };
        let awaits_itself = route.awaited.is_some() && call.callee == self.member;
        if callee.standing == Standing::Apart {
            Err(Reason::UnderAnotherMacro)
        } else if caller.is_async() && caller.returns_opaque() {
            Err(Reason::OpaqueOutput)
        } else if caller.is_async() != awaits_itself {
            Err(Reason::NotAwaitedLast)
        } else if written.has_other_generics {
            Err(Reason::OtherGenerics)
        } else if call.callee != self.member && !can_share {
            Err(Reason::SeparateLoop)
        } else if route.layers.is_empty() && !may_return_alike {
            Err(Reason::ResultIsUsed)
        } else if !self.is_steady(written, callee.receiver(), route) {
            Err(Reason::UnsteadyReceiver)
        } else {
            Ok(())
        }
    }

    /// What is known at the call, given that it is one of `callee`, which says how it takes `self`.
    fn after_receiver(&self, moment: Moment, call: &Written, callee: &Callee) -> Snapshot {
        let mut snapshot = self.moves.snapshots[&moment].clone();
        let Some((receiver, owner)) =
            call.receiver.as_ref().and_then(|own| Some((own, own.owner?)))
        else {
            return snapshot;
        };
        let is_own = |moment: &Moment| matches!(self.flow.events[*moment], Event::Supposed(_));
        let Some(moved) = receiver.extent.clone().rfind(is_own) else { return snapshot };
        let taking = match callee.receiver() {
            Some(Receiver::Owned) if self.flow.use_at(moved).path.is_empty() => Some(Taking::Whole),
            Some(Receiver::Owned) => Some(Taking::At(moved)),
            _ => None,
        };
        let ways = snapshot.state.ways(owner);
        let ways = ways.iter().map(|way| {
            way.iter().copied().filter(|own| *own != Taking::At(moved - 1)).chain(taking).collect()
        });
        snapshot.state.set(owner, ways.collect());
        snapshot
    }

    /// `snapshot`, once the level has taken the later fields and the updated variables.
    fn after_later_fields(&self, mut snapshot: Snapshot, route: &Route) -> Snapshot {
        for (moment, _) in route.later.iter().filter_map(|piece| self.read_by(piece)) {
            snapshot.state.apply(self.flow, moment);
        }
        for &(_, variable) in &route.updated {
            snapshot.state.set(variable, vec![vec![Taking::Whole]]);
        }
        snapshot
    }

    /// Adds the conditions under which what the arguments visibly borrow outlives the round.
    fn require_lasting_arguments(
        &self,
        call: &Written,
        callee: &Callee,
        snapshot: &Snapshot,
        site: &mut Site,
    ) -> Result<(), Reason> {
        let mut borrows = match (&call.receiver, callee.receiver()) {
            (Some(receiver), Some(Receiver::Owned)) if Place::of(receiver.expr).has_index() => {
                return Err(Reason::BorrowsLocal);
            }
            (Some(receiver), Some(Receiver::Shared | Receiver::Unique)) => {
                borrows::visible(self.flow, &receiver.loans)
            }
            (Some(Operand { owner: Some(owner), .. }), _)
                if callee.has_wrapped_reference() && !site.repins_self =>
            {
                let possible =
                    self.borrows.possible(*owner, snapshot).ok_or(Reason::BorrowsLocal)?;
                // Most methods of a `Pin` move it.
                let moved = possible
                    .iter()
                    .filter(|own| own.unless_moved_by.is_some() && own.path.is_empty());
                let moved: Vec<_> = moved.map(|own| own.value).collect();
                possible.into_iter().filter(|own| !moved.contains(&own.value)).cloned().collect()
            }
            _ => Vec::new(),
        };
        for (position, argument) in call.arguments.iter().enumerate() {
            let ty = callee.parameter_type(call.parameter_of(position));
            if ty.is_some_and(|ty| kind_of_type(ty) == Guess::Scalar) {
                continue;
            }
            let is_own_type = |name| callee.named_generics().all(|generic| generic != name);
            let is_plain =
                matches!(ty, Some(Type::Path(ty)) if ty.path.get_ident().is_some_and(is_own_type));
            for borrow in borrows::visible(self.flow, &argument.loans)
                .into_iter()
                .filter(|own| !(is_plain && own.is_guess))
            {
                let value = &self.flow.values[borrow.value];
                if borrow.path.is_empty()
                    && matches!(value.kind, Guess::Owned | Guess::Scalar)
                    && !borrow.is_guess
                {
                    return Err(Reason::BorrowsLocal);
                }
                borrows.extend((!borrows.contains(&borrow)).then_some(borrow));
            }
        }
        for Borrow { value, path, .. } in borrows {
            let origin = &self.flow.values[value].origin;
            // What has ended was a reference, or the original would not compile.
            if snapshot.alive.binary_search(&value).is_err() {
                continue;
            }
            if matches!(origin, Origin::Closure | Origin::Unseen(_)) {
                return Err(Reason::BorrowsLocal);
            }
            let (root, mut types) = (
                types::sample(self.flow, value, snapshot, &mut site.needs)?,
                Types::new(String::new(), false),
            );
            let claim = outlives(&root, &path, &mut types);
            let described = self
                .flow
                .variable(value)
                .map_or("a temporary".to_owned(), |own| format!("`{}`", own.ident));
            site.conditions.require(&types.with(claim), Obstacle::borrows_from(&described));
        }
        Ok(())
    }
}

/// A failure finds the fields before a late `?` moved, and a panic finds them in their variables.
fn require_harmless_fields(site: &mut Site) {
    let fields = site.later.iter().filter_map(|later| match *later {
        Later::Field { layer, position, .. } => Some(site.layers[layer].operand_type(position)),
        Later::Statement(_) => None,
    });
    let are_harmless = Claim::all(fields.map(|ty| claim::Type::token(&ty).is_harmless()));
    site.conditions.require(&are_harmless, Reason::StrayQuestionMark);
}
