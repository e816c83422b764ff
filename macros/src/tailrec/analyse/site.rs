//! Judges one recursive call: whether it can join the loop, and what has to hold if it does.

use std::collections::HashSet;
use std::ops::Range;

use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprAssign, ExprPath, Stmt, Type};

use super::binding::kind_of_type;
use super::context::{self, Destination};
use super::place::Use;
use super::reuse::Mention;
use super::route::{Later, Route};
use super::scope::{Kind, Presence};
use super::{Hazard, Walker};
use crate::tailrec::markers::Marker;
use crate::tailrec::plan::{
    After, Borrow, Call, Check, MAX_ALIVE, Reason, Site, StepKind, Typed, VariableId,
};
use crate::tailrec::resolve::{Candidate, Receiver};
use crate::tailrec::syntax::{self, Node, Place, Projection, bare, fields_of};

impl<'a> Walker<'a> {
    fn is_hidden(&self, callee: usize, path: &Expr) -> bool {
        let is_one_word = syntax::as_path(path).is_some_and(|path| path.segments.len() == 1);
        self.variable_at(path).is_some() || is_one_word && self.hidden.contains(&callee)
    }

    pub(super) fn callee_at(&self, path: &ExprPath) -> Option<(usize, bool)> {
        let is_one_word = path.qself.is_none() && path.path.segments.len() == 1;
        self.callees
            .at_path(path)
            .filter(|(callee, _)| !(is_one_word && self.hidden.contains(callee)))
    }

    pub(super) fn candidate(&self, expr: &'a Expr) -> Option<Candidate<'a>> {
        let candidate = self.callees.candidate(expr)?;
        let is_hidden =
            matches!(expr, Expr::Call(call) if self.is_hidden(candidate.callee, &call.func));
        (!is_hidden).then_some(candidate)
    }

    /// Notes a use of a function that is not a call expression.
    pub(super) fn unreachable_call(&mut self, span: Span, callee: usize, reason: Reason) {
        let outcome =
            Err(if self.callees.all[callee].is_marked { reason } else { Reason::Unmarked(false) });
        self.calls.push(Call {
            node: None,
            span,
            callee,
            is_certain: true,
            has_receiver: false,
            marker: None,
            outcome,
        });
        self.call_frames.push(None);
    }

    pub(super) fn recursive_call(
        &mut self,
        expr: &'a Expr,
        call: &Candidate<'a>,
        destination: Destination,
    ) {
        let marker = self
            .consent
            .take()
            .map(Marker::Consent)
            .or(self.around.is_refused.then_some(Marker::Refusal));
        let (first_mention, waiting) = (self.usage.mentions.len(), self.waiting.len());
        if let Some(receiver) = call.receiver {
            let is_moved =
                Receiver::of(&self.callees.all[call.callee].signature) == Some(Receiver::Owned);
            if is_moved
                && Place::of(receiver).projections.is_empty()
                && self.variable_at(receiver).is_none()
            {
                self.value(receiver, Destination::Elsewhere);
            } else {
                self.place(receiver, Use::Receiver(String::new()));
            }
            self.waiting.push(Node::of(expr));
        }
        self.operands(expr, call.arguments.iter().copied());
        self.waiting.truncate(waiting);

        let mentions = first_mention..self.usage.mentions.len();
        let outcome = self.judge(call, destination, marker, mentions);
        self.calls.push(Call {
            node: Some(Node::of(expr)),
            span: call.span,
            callee: call.callee,
            is_certain: call.is_certain,
            has_receiver: call.receiver.is_some(),
            marker,
            outcome,
        });
        self.call_frames.push(match destination {
            Destination::Result(frame) => frame,
            Destination::Elsewhere => None,
        });
    }

    fn judge(
        &mut self,
        call: &Candidate<'a>,
        destination: Destination,
        marker: Option<Marker>,
        mentions: Range<usize>,
    ) -> Result<Site, Reason> {
        let (callee, caller) = (&self.callees.all[call.callee], &self.callees.all[self.caller]);
        let route = match destination {
            _ if matches!(marker, Some(Marker::Refusal)) => Err(Reason::Refused),
            _ if self.around.is_repeated => Err(Reason::OtherCallChosen),
            _ if self.around.in_closure => Err(Reason::InClosure),
            Destination::Elsewhere => Err(Reason::ResultIsUsed),
            Destination::Result(frame) => {
                let is_moved = Receiver::of(&callee.signature) == Some(Receiver::Owned);
                self.route(frame, callee.returns_like(caller), call.receiver.filter(|_| is_moved))
            }
        };
        if !callee.is_marked {
            return Err(Reason::Unmarked(route.is_ok()));
        }
        let route = route?;
        if call.has_other_generics {
            return Err(Reason::OtherGenerics);
        } else if call.callee != self.caller
            && (callee.generics.is_none() || callee.generics != caller.generics)
        {
            return Err(Reason::SeparateLoop);
        }

        // Such a call must not tie two functions to one loop, which may need them to return alike.
        let may_return_alike = match (call.is_certain, caller.returns_unit()) {
            (true, true) => callee.returns_unit(),
            (true, false) => true,
            (false, _) => callee.returned_name() == caller.returned_name(),
        };
        if route.steps.is_empty() && !may_return_alike {
            return Err(Reason::ResultIsUsed);
        } else if call.receiver.is_some_and(|receiver| {
            !self.is_steady(receiver, mentions.clone()) || is_assigned_later(receiver, &route)
        }) {
            return Err(Reason::UnsteadyReceiver);
        }

        let mut checks = self.borrow_checks(call)?;
        let has_consent = marker.is_some();
        route.obstacle.map_or(Ok(()), Err)?;
        if !has_consent && !route.later.iter().all(|later| self.is_quiet_later(later)) {
            return Err(Reason::LaterEffect);
        }
        for later in &route.later {
            if let Later::Field { step, position, expr, is_base } = *later {
                // A base that is a place is read while the node is built, when nothing may panic.
                if !has_consent || is_base && Place::of(expr).is_simple() {
                    checks.push(Check::Quiet { step, position, expr: Box::new(expr.clone()) });
                }
            }
        }
        if !has_consent {
            checks.extend(self.frozen_checks(&route, mentions));
            checks.extend(self.live_checks(call, &route)?);
        }
        for value in checks.iter_mut().filter_map(Check::value) {
            if let Some(id) = value.variable().filter(|&id| !self.scope.is_visible(id)) {
                *value = Typed::Shadowed(id);
            }
        }
        let deferred = if has_consent { self.deferred(call, &route) } else { Vec::new() };
        let anchor = self.around.anchor.ok_or(Reason::ResultIsUsed)?;
        let after: Vec<_> = route.later.iter().map(Later::to_plan).collect();
        self.repeated.extend(after.iter().map(After::node).chain(route.blocks));
        let Route { steps, is_tried, .. } = route;
        Ok(Site {
            steps,
            is_tried,
            after,
            deferred,
            checks,
            item_scope: self.around.item_scope,
            anchor,
        })
    }

    /// Whether `receiver` is the same when it is read after the arguments. The first of `mentions`
    /// is its own.
    fn is_steady(&self, receiver: &Expr, mentions: Range<usize>) -> bool {
        let place = Place::of(receiver);
        let Some(root) = self.variable_at(place.root) else {
            return !syntax::may_be_place_macro(place.root);
        };
        let (local, fields) = (&self.scope.locals[root], fields_of(&place.path()));
        let is_fixed =
            !local.variable.is_mutable && (local.is_shared || place.projections.is_empty());
        is_fixed
            || !self.usage.mentions[mentions][1..]
                .iter()
                .any(|mention| mention.may_change(root, &fields))
    }

    fn borrow_checks(&self, call: &Candidate) -> Result<Vec<Check>, Reason> {
        let callee = &self.callees.all[call.callee];
        let mut borrows = Vec::new();
        if let Some(receiver) = call.receiver {
            match Receiver::of(&callee.signature) {
                Some(Receiver::Owned) if Place::of(receiver).has_index() => {
                    return Err(Reason::BorrowsLocal);
                }
                Some(Receiver::Owned) => {}
                _ => borrows = self.borrows_of_place(receiver),
            }
        }
        for (position, argument) in call.arguments.iter().enumerate() {
            let ty = callee.parameter_type(position + usize::from(call.receiver.is_some()));
            let is_plain = matches!(ty, Some(Type::Path(ty)) if ty.path.get_ident().is_some_and(|name| {
                callee.named_generics().all(|generic| generic != name)
            }));
            if ty.is_some_and(|ty| kind_of_type(ty) == Kind::Scalar) {
                continue;
            }
            let mut own = self.borrows(argument);
            own.retain(|borrow| !(is_plain && borrow.is_guess));
            if own.iter().any(|borrow| self.is_surely_local(borrow, argument)) {
                return Err(Reason::BorrowsLocal);
            }
            borrows.extend(own);
        }
        Ok(borrows.into_iter().map(Check::Outlives).collect())
    }

    fn is_surely_local(&self, borrow: &Borrow, argument: &Expr) -> bool {
        let kind = match (borrow.root.variable(), bare(argument)) {
            (Some(id), _) => self.scope.locals[id].kind,
            (None, Expr::Reference(reference)) => self.describe(&reference.expr).kind,
            _ => Kind::Unknown,
        };
        borrow.path.is_empty() && matches!(kind, Kind::Owned | Kind::Scalar)
    }

    fn is_quiet_later(&self, later: &Later) -> bool {
        match later {
            Later::Field { expr, is_base: true, .. } => Place::of(expr).is_simple(),
            Later::Field { expr, .. } => self.quiet_place(expr).is_ok(),
            Later::Statement(_) => false,
        }
    }

    /// The place that `expr` reads, if any, provided that it does nothing else but wrap it.
    fn quiet_place<'e>(&self, expr: &'e Expr) -> Result<Option<Place<'e>>, Reason> {
        if let Some(operand) = context::quiet_operand(expr) {
            return self.quiet_place(operand);
        }
        let place = Place::of(expr);
        let is_local = self.variable_at(place.root).is_some();
        // Behind `unsafe`, a place may be a `static mut` or lie behind a raw pointer.
        let may_be_aliased = self.around.in_unsafe
            && (place.path().contains(&Projection::Deref)
                || !is_local
                    && syntax::as_path(place.root)
                        .is_some_and(|root| !syntax::ends_in(root, &["None"])));
        match bare(expr) {
            _ if syntax::is_literal(expr) => Ok(None),
            Expr::Reference(constant)
                if syntax::as_path(&constant.expr).is_some_and(syntax::is_constructor) =>
            {
                Ok(None)
            }
            _ if place.is_simple() && !may_be_aliased => Ok(is_local.then_some(place)),
            _ => Err(Reason::LaterEffect),
        }
    }

    fn later_places(&self, route: &Route<'a>) -> Vec<(VariableId, Vec<Projection>, &'a Expr)> {
        let places = route.later.iter().filter_map(|later| match later {
            Later::Field { expr, is_base, .. } => {
                let place = self.quiet_place(expr).ok()??;
                // A base is never moved whole.
                let path =
                    [place.path(), if *is_base { vec![Projection::Deref] } else { Vec::new() }];
                let whole = place.projections.last().map_or(place.root, |(_, whole)| whole);
                Some((self.variable_at(place.root)?, path.concat(), whole))
            }
            Later::Statement(_) => None,
        });
        places.collect()
    }

    /// The checks for places that are read after the call, and that its arguments may lead to.
    fn frozen_checks(&self, route: &Route<'a>, mentions: Range<usize>) -> Vec<Check> {
        let mut places = self.later_places(route);
        places.retain(|(variable, path, _)| {
            let reaches = |mention: &Mention| {
                let is_copy = mention.used == Use::Move && mention.path.len() >= path.len();
                !is_copy && mention.reaches(*variable, &fields_of(path))
            };
            !path.is_empty() && self.usage.mentions[mentions.clone()].iter().any(reaches)
        });
        places.into_iter().map(|(_, _, place)| Check::Frozen(Box::new(place.clone()))).collect()
    }

    /// The checks for the values, made in this round, that would be alive during the call.
    fn live_checks(&self, call: &Candidate, route: &Route<'a>) -> Result<Vec<Check>, Reason> {
        if self.waiting.iter().any(|node| route.steps.iter().all(|step| step.node != *node)) {
            return Err(Reason::HiddenTemporary);
        } else if self.scope.alive.len() + self.hazards.len() > MAX_ALIVE {
            return Err(Reason::TooManyValues);
        }
        let later = self.later_places(route).into_iter().filter(|(_, path, _)| path.is_empty());
        let updated = route.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Update(update) => self.scope.resolve(&update.variable),
            _ => None,
        });
        let is_moved =
            Receiver::of(&self.callees.all[call.callee].signature) == Some(Receiver::Owned);
        let receiver =
            call.receiver.filter(|_| is_moved).and_then(|receiver| self.variable_at(receiver));
        let mut gone: HashSet<_> =
            later.map(|(variable, ..)| variable).chain(updated).chain(receiver).collect();
        gone.extend(
            self.scope.alive.iter().filter(|&&id| self.scope.state(id).presence == Presence::Moved),
        );

        let mut checks = Vec::new();
        let mut matched = HashSet::new();
        for hazard in self.hazards.iter().rev() {
            let mut check = match hazard {
                Hazard::Check(check) => check.clone(),
                Hazard::Unknown(reason) => return Err(*reason),
            };
            if let Check::NoGuardBehind { .. } = check {
                checks.push(check);
                continue;
            }
            // The last pattern that a variable was matched with accounts for it.
            match check.value().and_then(|value| value.variable()) {
                Some(id) if gone.contains(&id) || self.scope.locals[id].variable.is_mutable => {
                    continue;
                }
                Some(id) if !self.scope.alive.contains(&id) => continue,
                Some(id) => drop(matched.insert(id)),
                None => {}
            }
            checks.push(check);
        }
        for &id in self.scope.alive.iter().filter(|id| !gone.contains(id) && !matched.contains(id))
        {
            let variable = &self.scope.locals[id].variable;
            if variable.is_made || variable.is_mutable {
                let consumer = match &self.scope.state(id).presence {
                    Presence::MovedBy(consumer) => Some(consumer.clone()),
                    _ => None,
                };
                checks.push(Check::Harmless { value: Typed::Variable(id), consumer });
            }
        }
        Ok(checks)
    }

    /// The arguments that only reborrow. Evaluated last, they do not conflict with the later code.
    fn deferred(&self, call: &Candidate, route: &Route) -> Vec<usize> {
        let callee = &self.callees.all[call.callee];
        let reborrows = |(position, argument): &(usize, &&Expr)| {
            let following = &call.arguments[position + 1..];
            let position = position + usize::from(call.receiver.is_some());
            let is_reference = match callee.parameter_type(position) {
                Some(ty) => matches!(ty, Type::Reference(_)),
                None => Receiver::of(&callee.signature) != Some(Receiver::Owned),
            };
            let place = match bare(argument) {
                Expr::Reference(reference) => Place::of(&reference.expr),
                name @ Expr::Path(_) => Place::of(name),
                _ => return false,
            };
            let is_fixed = self
                .variable_at(place.root)
                .is_some_and(|id| !self.scope.locals[id].variable.is_mutable);
            let may_change = !fields_of(&place.path()).is_empty()
                && syntax::as_ident(place.root).is_some_and(|root| {
                    following.iter().any(|next| syntax::words(next).contains(root))
                });
            is_reference
                && is_fixed
                && !may_change
                && place.is_simple()
                && !is_assigned_later(argument, route)
        };
        let deferred =
            call.arguments.iter().enumerate().filter(reborrows).map(|(position, _)| position);
        if route.later.is_empty() { Vec::new() } else { deferred.collect() }
    }
}

/// Whether a statement after the call assigns to `operand`, or to a place on the way to it.
fn is_assigned_later(operand: &Expr, route: &Route) -> bool {
    struct Finder<'a>(Place<'a>, bool);

    impl VisitMut for Finder<'_> {
        fn visit_expr_assign_mut(&mut self, assign: &mut ExprAssign) {
            let left = Place::of(&assign.left);
            let roots = syntax::as_ident(left.root).zip(syntax::as_ident(self.0.root));
            self.1 |= roots.is_some_and(|(assigned, own)| assigned == own)
                && fields_of(&self.0.path()).starts_with(&fields_of(&left.path()))
                && left.path().last() != Some(&Projection::Deref);
            visit_mut::visit_expr_assign_mut(self, assign);
        }
    }

    let place = match bare(operand) {
        Expr::Reference(reference) => &reference.expr,
        place => place,
    };
    let mut finder = Finder(Place::of(place), false);
    for later in &route.later {
        if let Later::Statement(stmt) = later {
            finder.visit_stmt_mut(&mut Stmt::clone(stmt));
        }
    }
    finder.1
}
