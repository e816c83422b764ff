//! In which order the receiver and the arguments of a call can be evaluated.

use std::ops::Range;

use quote::ToTokens;
use syn::Expr;

use super::Facts;
use super::route::Route;
use crate::body::syntax::{self, Node, Place, Projection, bare, fields_of, overlap};
use crate::tailrec::flow::{
    Declared, Event, How, Moment, Operand, Origin, Use, ValueId, Written, kind_of_type,
};
use crate::tailrec::group::callees::Callee;
use crate::tailrec::group::signature::Receiver;

impl<'a> Facts<'a> {
    /// The use that an operand is, if it is a variable's place or a borrow of one.
    fn place_of(&self, operand: &Operand) -> Option<&'a Use<'a>> {
        let place = match bare(operand.expr) {
            Expr::Reference(reference) => Place::of(&reference.expr),
            other => Place::of(other),
        };
        let used = self.flow.uses(operand.extent.clone()).next_back()?;
        (matches!(place.root, Expr::Path(_)) && self.flow.variable(used.value).is_some())
            .then_some(used)
    }

    /// Whether a later statement assigns to `place`, or to one on the way to it.
    fn is_assigned_later(&self, place: &Use, route: &Route) -> bool {
        let mut uses =
            route.later.iter().flat_map(|piece| self.flow.uses(self.extent(piece.node())));
        uses.any(|used| {
            let is_on_the_way = fields_of(&place.path).starts_with(&fields_of(&used.path));
            matches!(used.how, How::Assign)
                && used.value == place.value
                && is_on_the_way
                && used.path.last() != Some(&Projection::Deref)
        })
    }

    /// Whether the receiver is the same when it is read after the arguments and the later pieces.
    pub(super) fn is_steady(&self, call: &Written, kind: Option<Receiver>, route: &Route) -> bool {
        let Some(receiver) = &call.receiver else { return true };
        // The call is also left as it is written, for a receiver of another type.
        let is_tail_call = |event: &Event| {
            matches!(
                event, Event::Call(call) if self.flow.calls[*call].destination.is_ok()
            )
        };
        if call.arguments.iter().any(|own| {
            syntax::has_keyword(own.expr, "impl")
                || self.flow.events[own.extent.clone()].iter().any(is_tail_call)
        }) {
            return false;
        }
        let Some(own) = self.place_of(receiver) else {
            return !matches!(Place::of(receiver.expr).root, Expr::Macro(_));
        };
        let fields = fields_of(&own.path);
        let uses =
            call.arguments.iter().flat_map(|argument| self.flow.uses(argument.extent.clone()));
        let mut uses =
            uses.filter(|used| used.value == own.value && overlap(&fields_of(&used.path), &fields));
        // An element is borrowed before the arguments, which then cannot read around it.
        if own.path.contains(&Projection::Index) {
            return kind != Some(Receiver::Unique) || uses.next().is_none();
        }
        let is_shared = self.flow.values[own.value].is_shared;
        let is_fixed = self.flow.variable(own.value).is_some_and(|own| !own.is_mutable)
            && (is_shared || own.path.is_empty());
        let may_change = |used: &Use| match used.how {
            How::Move => fields_of(&used.path).len() < fields.len(),
            how => !matches!(how, How::Look),
        };
        (is_fixed || !uses.any(may_change)) && !self.is_assigned_later(own, route)
    }

    /// The arguments that only reborrow. Evaluated last, they do not conflict with the later code.
    ///
    /// Unless the user's consent `makes_way` for that code, none may run a `Deref` impl.
    pub(super) fn deferred(
        &self,
        call: &Written,
        callee: &Callee,
        route: &Route,
        makes_way: bool,
    ) -> Vec<usize> {
        let reborrows = |&position: &usize| {
            let (argument, following) =
                (&call.arguments[position], &call.arguments[position + 1..]);
            let ty = callee.parameter_type(call.parameter_of(position));
            let (is_reference, is_unique) = match ty {
                Some(syn::Type::Reference(ty)) => (true, ty.mutability.is_some()),
                Some(_) => (false, false),
                None => (
                    callee.receiver() != Some(Receiver::Owned),
                    callee.receiver() == Some(Receiver::Unique),
                ),
            };
            let is_written_so = matches!(bare(argument.expr), Expr::Reference(_) | Expr::Path(_));
            self.place_of(argument).filter(|_| is_reference && is_written_so).is_some_and(|own| {
                let mut uses =
                    following.iter().flat_map(|next| self.flow.uses(next.extent.clone()));
                let is_used_again = uses.any(|used| used.value == own.value);
                let may_change = !fields_of(&own.path).is_empty() && is_used_again;
                // A later argument can use a variable only if its `&mut` was not coerced by `DerefMut`.
                let is_plain = matches!(bare(argument.expr), Expr::Path(_))
                    && (is_used_again && is_unique || self.is_declared_as(own.value, ty));
                self.flow.variable(own.value).is_some_and(|variable| !variable.is_mutable)
                    && (makes_way || is_plain)
                    && !may_change
                    && !own.path.contains(&Projection::Index)
                    && !self.is_assigned_later(own, route)
            })
        };
        (0..call.arguments.len()).filter(reborrows).collect()
    }

    /// Whether the variable is a parameter whose type is written as `ty` is.
    fn is_declared_as(&self, variable: ValueId, ty: Option<&syn::Type>) -> bool {
        let declared = self.flow.variable(variable).and_then(|own| own.declared);
        let spelled = |ty: &syn::Type| ty.to_token_stream().to_string();
        self.group.members[self.member].function.sig.inputs.iter().any(|input| {
            matches!(input, syn::FnArg::Typed(own) if declared == Some(Declared::At(Node::of(&*own.pat)))
                && ty.map(spelled) == Some(spelled(&own.ty)))
        })
    }

    /// Whether the events make a temporary that may have something to drop.
    pub(super) fn has_temporaries(&self, extent: Range<Moment>) -> bool {
        self.flow.events[extent].iter().any(|event| {
            let Event::Begin(id) = *event else { return false };
            let value = &self.flow.values[id];
            matches!(
                value.origin,
                Origin::Temporary(_)
                    | Origin::InMacro(..)
                    | Origin::Unseen(_)
                    | Origin::Behind { .. }
                    | Origin::Constant(_)
            ) && !value.kind.has_nothing_to_drop()
        })
    }

    /// Whether the call ends a block, and makes a temporary while an operand with a destructor may wait.
    pub(super) fn is_interleaved(&self, call: &Written, callee: &Callee) -> bool {
        let may_drop = |&position: &usize| match callee.parameter_type(position) {
            Some(ty) => kind_of_type(ty).may_drop(),
            None => callee.receiver() == Some(Receiver::Owned),
        };
        let operands: Vec<_> = call.receiver.iter().chain(&call.arguments).collect();
        let first =
            (0..operands.len()).find(may_drop).filter(|_| self.flow.tails.contains_key(&call.node));
        first.is_some_and(|first| {
            operands[first + 1..].iter().any(|own| self.has_temporaries(own.extent.clone()))
        })
    }

    /// Whether an argument uses what an earlier one may reborrow, which only a real call allows.
    pub(super) fn reads_a_reborrow(
        &self,
        call: &Written,
        callee: &Callee,
        deferred: &[usize],
    ) -> bool {
        call.arguments.iter().enumerate().any(|(position, argument)| {
            let ty = callee.parameter_type(call.parameter_of(position));
            let is_unique = matches!(ty, Some(syn::Type::Reference(ty)) if ty.mutability.is_some())
                || ty.is_none() && callee.receiver() == Some(Receiver::Unique);
            let is_place = !matches!(bare(argument.expr), Expr::Reference(_));
            let own = self
                .place_of(argument)
                .filter(|_| is_unique && is_place && !deferred.contains(&position));
            let mut later = call.arguments[position + 1..]
                .iter()
                .flat_map(|next| self.flow.uses(next.extent.clone()));
            own.is_some_and(|own| {
                later.any(|used| {
                    used.value == own.value
                        && overlap(&fields_of(&used.path), &fields_of(&own.path))
                })
            })
        })
    }
}
