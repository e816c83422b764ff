//! `impl Trait` in a return type, which the closure that takes over the body cannot name.

use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprReturn, Item, PathArguments, Stmt, Type, TypeParamBound, parse_quote};

use crate::common::options::Runtime;
use crate::common::spelling;
use crate::derives::local;

/// Leaves each `impl Trait` in `output` to inference, and tells `body` what it would have learnt.
pub fn adapt(output: &mut Type, body: &mut Block, runtime: &Runtime) {
    if let Some(signature) = closure_bound(output) {
        let mut closures = ReturnedClosures { signature, runtime };
        closures.visit_block_mut(body);
        closures.tail_of(body);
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

/// Gives each closure that the function returns its signature.
struct ReturnedClosures<'a> {
    signature: &'a TypeParamBound,
    runtime: &'a Runtime,
}

impl ReturnedClosures<'_> {
    fn tail_of(&self, block: &mut Block) {
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut() {
            self.returned(tail);
        }
    }

    fn returned(&self, value: &mut Expr) {
        match value {
            Expr::Block(inner) => self.tail_of(&mut inner.block),
            Expr::Unsafe(inner) => self.tail_of(&mut inner.block),
            Expr::Group(inner) => self.returned(&mut inner.expr),
            Expr::Paren(inner) => self.returned(&mut inner.expr),
            Expr::Match(inner) => {
                inner.arms.iter_mut().for_each(|arm| self.returned(&mut arm.body));
            }
            Expr::If(inner) => {
                self.tail_of(&mut inner.then_branch);
                if let Some((_, otherwise)) = &mut inner.else_branch {
                    self.returned(otherwise);
                }
            }
            Expr::Closure(closure) => {
                let Self { signature, runtime } = self;
                let slot = local("slot");
                *value = parse_quote!({
                    let mut #slot = #runtime::core::option::Option::None;
                    let _: &dyn #signature = #runtime::hold(&mut #slot, #closure);
                    #runtime::core::option::Option::unwrap(#slot)
                });
            }
            _ => {}
        }
    }
}

impl VisitMut for ReturnedClosures<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Return(ExprReturn { expr: Some(value), .. }) => self.returned(value),
            // A `return` in these is not the function's.
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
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
