//! Whether what the original evaluates after a call can be evaluated before it.

use std::ops::Range;

use syn::Expr;

use super::Facts;
use super::route::{Piece, Route};
use crate::body::code::code;
use crate::body::syntax::{self, Node, Place, Projection, bare, fields_of, overlap};
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::context::option::follows_no_deref;
use crate::tailrec::context::pointer::Pointer;
use crate::tailrec::context::{Layer, constructor};
use crate::tailrec::flow::{Event, How, Moment, Passage, Use, Written};
use crate::tailrec::obstacle::Reason;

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
}
