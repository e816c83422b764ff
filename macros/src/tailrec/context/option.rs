//! `option.map(|item| ..)` and `option.and_then(|item| ..)`, whose closure is written out in place.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, ExprClosure};

use super::{Context, Layer, Level, Nature, Preparation, Recognised};
use crate::body::code::{self, code};
use crate::body::std_macros;
use crate::body::syntax::{self, Place, Projection, bare, bare_mut};
use crate::common::spelling::has_punct;
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::obstacle::Obstacle;

struct Closure {
    is_map: bool,
    is_move: bool,
}

pub fn recognise(expr: &Expr) -> Option<Recognised<'_>> {
    let (Expr::MethodCall(call), closure) = (expr, closure(expr)?) else { return None };
    let context = Closure { is_map: call.method == "map", is_move: closure.capture.is_some() };
    Some(Recognised { receiver: Some(&call.receiver), ..Recognised::new(context, Vec::new()) })
}

/// The closure in `expr`, if that is spelled as this context.
pub fn closure(expr: &Expr) -> Option<&ExprClosure> {
    let Expr::MethodCall(call) = expr else { return None };
    let Expr::Closure(closure) = bare(call.args.first()?) else { return None };
    let option = Place::of(&call.receiver);
    let is_value = option.projections.is_empty() && !matches!(option.root, Expr::Macro(_));
    let is_plain =
        call.turbofish.is_none() && call.args.len() == 1 && (is_value || option.is_simple());
    let is_named = call.method == "map" || call.method == "and_then";
    (is_plain && is_named && closure.inputs.len() == 1 && closure.asyncness.is_none())
        .then_some(closure)
}

/// Whether the body means the same when it is also written in place. `is_last` if what the closure
/// returns is what the function does.
pub fn can_write_out(closure: &ExprClosure, is_last: bool) -> bool {
    let body = &closure.body;
    let has_exit = has_punct(quote::quote!(#body), "?")
        || syntax::has_keyword(body, "return")
        || syntax::has_macro(body, |name| !std_macros::is_std_macro(name));
    !syntax::has_keyword(body, "impl") && (is_last || !has_exit)
}

/// That reaching the place `expr` runs no `Deref` impl but std's.
pub fn follows_no_deref(expr: &Expr) -> Claim {
    let place = Place::of(expr);
    Claim::all(place.prefixes().zip(&place.projections).map(|(prefix, (projection, _))| {
        let ty = Type::of(prefix);
        match projection {
            Projection::Deref => !ty.is(&ty.inner(Inner::Pointee)),
            _ => ty.has_no_deref(),
        }
    }))
}

impl Context for Closure {
    fn nature(&self) -> Nature<'_> {
        Nature::Closure { wraps: self.is_map, is_move: self.is_move }
    }

    fn spelling(&self, _: &Layer) -> Option<String> {
        self.is_map.then(|| "some".to_owned())
    }

    fn declare(&self, layer: &Layer, _: Option<&Layer>, _: Option<&Ident>) -> TokenStream {
        let (inner, item) = (layer.inner(), layer.name("item"));
        code!(__rt::types!(#inner, #item);)
    }

    fn require(&self, layer: &Layer, conditions: &mut Conditions) {
        let remedy = "write the closure out as a `match`";
        let problem = "its closure is not given to an `Option`, or that lies behind a `Deref`";
        conditions.adopt(layer.gate(), Obstacle::new(problem, remedy));
        let problem = "its closure may move a part of a value that has a destructor";
        conditions.adopt(layer.name("is_clear"), Obstacle::new(problem, remedy));
    }

    fn prepares(&self, _: &Layer) -> bool {
        true
    }

    /// All but a `Some` goes to the call as it was written.
    fn prepare(&self, layer: &Layer, expr: Expr, around: Preparation) -> Expr {
        let Preparation { declarations, closure: Some((as_written, bindings)) } = around else {
            return expr;
        };
        let Expr::MethodCall(mut call) = expr else { return expr };
        let Some(Expr::Closure(closure)) = call.args.first_mut().map(bare_mut) else {
            return Expr::MethodCall(call);
        };
        let body = code::take(&mut closure.body);
        let (gate, outer, inner) = (layer.gate(), &layer.outer, layer.inner());
        let (item, is_clear) = (layer.name("item"), layer.name("is_clear"));
        let hoisted = code::hoist(&mut call.receiver, &layer.name("receiver"));
        let (option, method) = (&call.receiver, &call.method);
        // The option is read twice.
        let is_option = Type::of(option).ask(Question::IsOption).and(follows_no_deref(option));
        let has_nothing_unclear = layer.unclear.iter().cloned();
        let verdicts =
            [is_option.decided(&gate), Claim::all(has_nothing_unclear).decided(&is_clear)];
        let (value, same_type) = if self.is_map {
            (code!(#gate.some(#outer, #inner.of(__fill))), None)
        } else {
            (code!(#inner.of(__fill)), Some(code!(, #outer.of(#inner.any()))))
        };
        let has_macros = syntax::has_macro(&as_written, std_macros::is_std_macro);
        let confirmed = has_macros.then(|| {
            code!(
                use __rt::std_macros::*;
            )
        });
        let note = frame::note(&[(Handling::Moved, &[&item])]);
        let template = code!({
            #declarations
            #note
            __rt::never!(
                #outer.of(#option.#method(|__item| { #item.is(&__item); #inner.any() })) #same_type
            );
            #(#verdicts)*
            if __rt::holds(#is_clear) && __rt::when!(#gate, #gate.is_some(&#option), false) {
                #confirmed
                let __item = __rt::when!(#gate, #gate.item(#option, #item), #item.any());
                #bindings
                match () { () => #value }
            } else {
                #outer.of(#option.#method(__fill))
            }
        });
        code::operands_before(hoisted, code::fill(&template, [body, as_written]))
    }

    fn add_to(&self, layer: &Layer, level: &mut Level) {
        let (gate, outer, inner, operand) =
            (layer.gate(), &layer.outer, layer.inner(), level.operand());
        let rest = &level.path;
        level.value = Some(code!(#gate.some(#outer, #inner.of(#operand))));
        level.path = code!(#gate.inside_some(#outer, #rest));
    }
}
