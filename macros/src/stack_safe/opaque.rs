//! `impl Trait` in a return type, which the closure that takes over the body cannot name.

use syn::{Block, Expr, PathArguments, Type, TypeParamBound, parse_quote};

use super::exits;
use crate::common::options::Runtime;
use crate::common::spelling;
use crate::common::visit_mut::{self, VisitMut};
use crate::derives::local;

/// Leaves each `impl Trait` in `output` to inference, and tells `body` what it would have learnt.
pub fn adapt(output: &mut Type, body: &mut Block, runtime: &Runtime) {
    if let Some(signature) = closure_bound(output) {
        exits::each(body, &mut |exit| settle(exit, signature, runtime));
    }
    Infer.visit_type_mut(output);
}

/// The `Fn(..)` in `impl Fn(..)`.
fn closure_bound(output: &Type) -> Option<&TypeParamBound> {
    let Type::ImplTrait(opaque) = spelling::bare(output) else { return None };
    opaque.bounds.iter().find(|bound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last().is_some_and(|segment| {
            matches!(segment.arguments, PathArguments::Parenthesized(_))
                && !segment.ident.to_string().starts_with("Async")
        }),
        _ => false,
    })
}

/// Gives a closure that the function returns its signature.
fn settle(exit: &mut Expr, signature: &TypeParamBound, runtime: &Runtime) {
    if let Expr::Closure(closure) = exit {
        let slot = local("slot");
        *exit = parse_quote!({
            let mut #slot = #runtime::core::option::Option::None;
            let _: &dyn #signature = #runtime::hold(&mut #slot, #closure);
            #runtime::core::option::Option::unwrap(#slot)
        });
    }
}

struct Infer;

impl VisitMut for Infer {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Type::ImplTrait(_) = spelling::bare(ty) {
            *ty = parse_quote!(_);
        } else {
            visit_mut::visit_type_mut(self, ty);
        }
    }
}
