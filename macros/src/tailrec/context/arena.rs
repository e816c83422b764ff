//! `arena.alloc(..)`, and `&*arena.alloc(..)`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, parse_quote};

use super::{Context, Layer, Level, Nature, Preparation, Recognised};
use crate::body::code::{self, code};
use crate::body::syntax::{self, Place, Projection};
use crate::tailrec::claim::{Question, Relation, Type};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::obstacle::Obstacle;

/// The arena, if it is a simple place. Any other is given a name before the operand.
struct Arena(Option<Expr>);

pub fn recognise(expr: &Expr) -> Option<Recognised<'_>> {
    let allocation = match expr {
        Expr::Reference(reference) => {
            let place = Place::of(&reference.expr);
            (place.path() == [Projection::Deref]).then_some(place.root)?
        }
        _ => expr,
    };
    let Expr::MethodCall(call) = allocation else { return None };
    let (arena, place) = (&*call.receiver, Place::of(&call.receiver));
    let is_plain = call.turbofish.is_none() && !matches!(place.root, Expr::Macro(_));
    (call.method == "alloc" && call.args.len() == 1 && is_plain).then(|| Recognised {
        receiver: Some(arena),
        ..Recognised::new(Arena(place.is_simple().then(|| arena.clone())), vec![&call.args[0]])
    })
}

impl Arena {
    fn place(&self, layer: &Layer) -> TokenStream {
        let named = || layer.name("receiver").into_token_stream();
        self.0.as_ref().map_or_else(named, |place| code!((#place)))
    }
}

impl Context for Arena {
    fn nature(&self) -> Nature<'_> {
        Nature::Cell { needs_node: false, place: self.0.as_ref() }
    }

    fn spelling(&self, _: &Layer) -> Option<String> {
        Some("pointer".to_owned())
    }

    fn declare(&self, layer: &Layer, _: Option<&Layer>, operand: Option<&Ident>) -> TokenStream {
        let (gate, inner, arena, place) =
            (layer.gate(), layer.inner(), layer.name("arena"), self.place(layer));
        let operand = operand.map_or_else(|| code!(__rt::Ty::NEW), ToTokens::to_token_stream);
        let is_arena = (layer.outer_type().relate(Relation::Refers, &layer.inner_type()))
            .and(Type::of(&code!(#place.__lend())).ask(Question::IsArena))
            .decided(&gate);
        // The original borrows the arena before it evaluates the operand.
        let borrow = layer.encloses_call.then(
            || code!(let #arena = __rt::when!(#gate, __rt::Some(#place.__lend()), __rt::None);),
        );
        code!(let #inner = #operand; #is_arena #borrow)
    }

    fn require(&self, layer: &Layer, conditions: &mut Conditions) {
        let remedy = "implement that trait or turn on the feature `bumpalo`";
        let obstacle = Obstacle::new("`alloc` is not called on a `modcons::Arena`", remedy);
        conditions.adopt(layer.gate(), obstacle);
    }

    fn prepares(&self, _: &Layer) -> bool {
        self.0.is_none()
    }

    fn prepare(&self, layer: &Layer, mut expr: Expr, around: Preparation) -> Expr {
        let (name, declarations) = (layer.name("receiver"), around.declarations);
        let allocation = match &mut expr {
            Expr::Reference(reborrow) => syntax::root_mut(&mut reborrow.expr),
            allocation => allocation,
        };
        let Expr::MethodCall(call) = allocation else { return expr };
        let mut arena = std::mem::replace(&mut *call.receiver, parse_quote!(#name));
        if !Place::of(&arena).projections.is_empty() {
            code::wrap(&mut arena, &code!(__fill.__lend()));
        }
        code::wrap(&mut expr, &code!({ #declarations __fill }));
        code::operands_before(vec![(name, arena)], expr)
    }

    fn add_to(&self, layer: &Layer, level: &mut Level) {
        let (gate, outer, place) = (layer.gate(), &layer.outer, self.place(layer));
        let borrowed = layer.name("arena");
        let arena =
            if layer.encloses_call { code!(#borrowed.unwrap()) } else { code!(#place.__lend()) };
        level.enter_cell(layer, &layer.inner(), &code!(#gate.arena_cell(#outer, #arena)));
    }
}
