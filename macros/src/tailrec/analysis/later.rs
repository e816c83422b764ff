//! Whether what the original evaluates after a call can be evaluated before it.

use std::ops::Range;

use quote::ToTokens;
use syn::Expr;

use super::Facts;
use super::route::{Piece, Route};
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::code::code;
use crate::tailrec::conditions::Conditions;
use crate::tailrec::context::option::follows_no_deref;
use crate::tailrec::context::pointer::Pointer;
use crate::tailrec::context::{Layer, constructor};
use crate::tailrec::flow::{
    Declared, Event, How, Kind, Moment, Operand, Origin, Passage, Use, ValueId, Written,
    kind_of_type,
};
use crate::tailrec::group::callees::Callee;
use crate::tailrec::group::signature::Receiver;
use crate::tailrec::obstacle::Reason;
use crate::tailrec::syntax::{self, Node, Place, Projection, bare, fields_of, overlap};

impl Piece<'_> {
    pub fn node(&self) -> Node {
        match self {
            Self::Field { expr, .. } => Node::of(*expr),
            Self::Statement(stmt) => Node::of(*stmt),
        }
    }
}

/// The operand of an expression that only wraps it in a pointer or in `Some`.
fn wrapped(expr: &Expr) -> Option<&Expr> {
    if let Some((pointer, operand)) = Pointer::of(bare(expr)) {
        return (!pointer.is_into() || Place::of(operand).is_simple()).then_some(operand);
    }
    let found = constructor::recognise(bare(expr))?;
    let crate::tailrec::context::Nature::Node(node) = found.context.nature() else { return None };
    node.as_wrapper(&["Some"]).map(|_| found.operands[0])
}

/// The innermost operand of `expr`, without what [`wrapped`] sees through.
pub fn unwrapped(expr: &Expr) -> &Expr {
    wrapped(expr).map_or(expr, unwrapped)
}

/// That making `expr`, of type `ty`, early and perhaps in vain cannot be noticed.
fn is_quiet(expr: &Expr, ty: &Type) -> Claim {
    match (wrapped(expr), Pointer::of(bare(expr)), bare(expr)) {
        (Some(operand), Some((pointer, _)), _) => {
            let target =
                if pointer.is_into() { Type::of(operand) } else { ty.inner(Inner::Target) };
            pointer.is_plain(ty, &target).and(is_quiet(operand, &ty.inner(Inner::Target)))
        }
        (Some(operand), _, Expr::Call(call)) => {
            let (written, inner) = (&call.func, ty.inner(Inner::Success));
            let is_std = Claim::Asked(code!(__rt::spelled(__some, __rt::Some).__answer()));
            let is_std =
                is_std.after(&code!(let __some = #written; #ty.of(__some(__rt::Ty::NEW.any()));));
            ty.ask(Question::IsOption).and(is_std).and(is_quiet(operand, &inner))
        }
        _ => {
            let is_variable = syntax::as_path(Place::of(expr).root)
                .is_some_and(|root| !syntax::is_constructor(root));
            // A reference may be coerced to the field's type.
            let own = Type::of(expr);
            let is_as_it_is = Claim::Known(!is_variable).or(own.is(ty)).or(own.has_no_deref());
            let makes_nothing = match syntax::as_path(expr) {
                Some(path) if syntax::is_constant(path) => ty.needs_no_drop(),
                Some(path) if syntax::is_constructor(path) => ty.drops_only_fields(),
                _ => Claim::Known(true),
            };
            Claim::all([follows_no_deref(expr), is_as_it_is, makes_nothing])
        }
    }
}

impl<'a> Facts<'a> {
    pub(super) fn extent(&self, node: Node) -> Range<Moment> {
        self.flow.extents.get(&node).cloned().unwrap_or_default()
    }

    /// The use of a variable that a piece is, apart from pointers and `Some` around it.
    pub(super) fn read_by(&self, piece: &Piece) -> Option<(Moment, &'a Use<'a>)> {
        let Piece::Field { expr, .. } = piece else { return None };
        let is_use = |moment: &Moment| matches!(self.flow.events[*moment], Event::Use(_));
        let moment = self
            .extent(piece.node())
            .find(is_use)
            .filter(|_| Place::of(unwrapped(expr)).is_simple())?;
        Some((moment, self.flow.use_at(moment)))
            .filter(|(_, used)| self.flow.variable(used.value).is_some())
    }

    /// Whether the use at `moment` is the base of one of `layers`.
    pub(super) fn is_base_of(&self, moment: Moment, layers: &[Layer]) -> bool {
        layers.iter().any(|layer| match &self.flow.frames[layer.id].passage {
            Passage::Operand(_, operands, _)
                if layer.as_node().is_some_and(|node| node.has_base) =>
            {
                operands.last().is_some_and(|&base| self.extent(Node::of(base)).end == moment + 1)
            }
            _ => false,
        })
    }

    /// Whether the piece does no more than read a place or a literal, and wrap it.
    fn only_reads(&self, piece: &Piece, in_unsafe: bool) -> bool {
        let Piece::Field { expr, is_base, .. } = *piece else { return false };
        let inner = if is_base { expr } else { unwrapped(expr) };
        let place = Place::of(inner);
        // Behind `unsafe`, a place may be a `static mut` or lie behind a raw pointer.
        let is_global = self.read_by(piece).is_none()
            && syntax::as_path(place.root).is_some_and(|root| !syntax::ends_in(root, &["None"]));
        let may_be_aliased = in_unsafe && (place.path().contains(&Projection::Deref) || is_global);
        let borrows_unit = matches!(bare(inner), Expr::Reference(constant)
            if syntax::as_path(&constant.expr).is_some_and(syntax::is_constructor));
        place.is_simple() && !may_be_aliased
            || !is_base && (syntax::is_literal(inner) || borrows_unit)
    }

    /// Adds the conditions under which the later pieces can be evaluated first.
    pub(super) fn require_quiet(
        &self,
        route: &Route,
        call: &Written,
        has_consent: bool,
        conditions: &mut Conditions,
    ) -> Result<(), Reason> {
        if !has_consent && !route.later.iter().all(|piece| self.only_reads(piece, call.in_unsafe)) {
            return Err(Reason::LaterEffect);
        }
        let operands = call.receiver.iter().chain(&call.arguments);
        let passed: Vec<_> =
            operands.flat_map(|operand| self.flow.uses(operand.extent.clone())).collect();
        let mut claims = Vec::new();
        for piece in &route.later {
            let Piece::Field { layer, position, expr, is_base } = *piece else { continue };
            // A base that is a place is read while the node is built, when nothing may panic.
            if let Some(layer) = route.layers.iter().find(|own| own.id == layer) {
                if !has_consent || is_base && Place::of(expr).is_simple() {
                    claims.push(is_quiet(expr, &Type::token(&layer.operand_type(position))));
                }
            }
            let Some((_, read)) = self.read_by(piece).filter(|_| !has_consent) else { continue };
            // A base is never moved whole.
            let length = read.path.len() + usize::from(is_base);
            let reaches = |used: &&Use| {
                let is_copy = matches!(used.how, How::Move) && used.path.len() >= length;
                used.value == read.value
                    && !is_copy
                    && overlap(&fields_of(&used.path), &fields_of(&read.path))
            };
            if length > 0 && passed.iter().any(reaches) {
                // Through a `&mut`, the call could change it before it is read.
                let place = Place::of(unwrapped(expr));
                claims.extend(
                    place.prefixes().map(|prefix| !Type::of(prefix).ask(Question::IsMutReference)),
                );
            }
        }
        conditions.require(&Claim::all(claims), Reason::LaterEffect);
        Ok(())
    }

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
            let ty = callee.parameter_type(position + usize::from(call.receiver.is_some()));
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
            Some(ty) => !matches!(kind_of_type(ty), Kind::Reference | Kind::Scalar),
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
            let ty = callee.parameter_type(position + usize::from(call.receiver.is_some()));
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
